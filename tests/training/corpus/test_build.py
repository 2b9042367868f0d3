import json
import random
from collections import Counter

import pytest
from pydantic import ValidationError

from mrc_core.errors import MrcError
from mrc_core.training.corpus import selection
from mrc_core.training.corpus.build import build_corpus
from mrc_core.training.corpus.settings import CorpusSettings
from mrc_core.training.corpus.store import Corpus


def sentences(count, seed=0):
    """Of 31 characters each, and no two alike in any way."""
    chance = random.Random(seed)
    syllables = [chr(code) for code in range(ord("각"), ord("깋"))]
    return ["".join(chance.choices(syllables, k=29)) + "다." for _ in range(count)]


def source(path, lines, **options):
    path.write_text("\n".join(lines), encoding="utf-8")
    return {"path": path, "format": "lines", **options}


def build(folder, *sources, **options):
    return build_corpus(CorpusSettings(sources=sources, **options), folder / "corpus")


def texts(corpus, part):
    return [sentence for document in corpus.documents(part) for sentence in document.sentences]


def test_text_is_split_and_short_and_repeated_documents_are_counted(tmp_path):
    first, second = "이 법 제3조. 규정은 2025. 7. 22. 시행한다.", "수수료는 그때부터 낸다."
    lines = [f"1. {first} 끝. {second}", "짧다", f"{first} ★ {second.replace(' 낸', '낸')}"]
    corpus = build(tmp_path, source(tmp_path / "a.txt", lines), hold_out=0)
    assert texts(corpus, "train") == [first, second]
    assert [corpus.counts[key] for key in ("read", "short", "duplicates", "train")] == [3, 1, 1, 1]


def test_nothing_held_out_has_a_near_copy_in_training(tmp_path):
    own, common = sentences(300), sentences(1, seed=1)[0]
    lines = [f"{own[i]} {own[i + 1]} {common}" for i in range(0, 200, 2)]
    lines += [right + sentence for right in ("특허", "상표", "디자인") for sentence in own[200:]]
    corpus = build(tmp_path, source(tmp_path / "a.txt", lines), hold_out=0.3)
    train, held = ({s[-31:] for s in texts(corpus, part)} for part in ("train", "held_out"))
    assert len(held) > 40
    assert not held & train
    assert held | train == {*own, common}
    assert corpus.counts["train"] + corpus.counts["held_out"] == len(lines)


def test_a_document_sent_back_to_training_takes_its_copies_along(tmp_path):
    own = sentences(402)
    chain = [" ".join(own[i : i + 3]) for i in range(400)]
    corpus = build(tmp_path, source(tmp_path / "a.txt", chain), hold_out=0.9)
    assert corpus.counts["near_copies"] > 300
    assert not {*texts(corpus, "held_out")} & {*texts(corpus, "train")}


def test_the_seed_decides_what_is_held_out_and_the_order_does_not(tmp_path):
    def held(lines, seed):
        return {*texts(build(tmp_path, source(tmp_path / "a.txt", lines), seed=seed), "held_out")}

    lines = sentences(200)
    assert held(lines, 0) == held(lines[::-1], 0) != held(lines, 1)


def test_held_out_text_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(selection, "MOST_HELD_OUT", 31 * 50)
    corpus = build(tmp_path, source(tmp_path / "a.txt", sentences(1_000)), hold_out=0.5)
    assert 30 < corpus.counts["held_out"] < 70


@pytest.mark.parametrize(("share", "kept"), [(0.5, [200, 100, 300]), (0.9, [111, 56, 1_500])])
def test_shares_are_met_with_the_most_text_that_they_allow(tmp_path, share, kept):
    sources = [
        source(tmp_path / "a.txt", sentences(200, 1)),
        source(tmp_path / "b.txt", sentences(100, 2)),
        source(tmp_path / "c.txt", sentences(1_500, 3), share=share),
    ]
    corpus = build(tmp_path, *sources, hold_out=0)
    found = Counter(document.source for document in corpus.documents("train"))
    assert list(found.values()) == pytest.approx(kept, rel=0.2)
    assert corpus.counts["mixed_out"] == 1_800 - found.total()


@pytest.mark.parametrize("shares", [(0.5, 0.2), (1, None)])
def test_shares_that_cannot_be_met_are_refused(shares):
    with pytest.raises(ValidationError, match="shares"):
        CorpusSettings(sources=[{"path": "a", "share": share} for share in shares])


def test_a_corpus_is_reused_until_its_data_change_and_outlives_a_failed_build(tmp_path):
    text = source(tmp_path / "a.txt", sentences(20))
    first = build(tmp_path, text)
    made = (first.folder / "corpus.json").stat()
    assert build(tmp_path, text) == first
    with pytest.raises(MrcError, match="no text is left"):
        build(tmp_path, source(tmp_path / "a.txt", ["짧다"]))
    assert (first.folder / "corpus.json").stat().st_mtime_ns == made.st_mtime_ns
    assert Corpus.load(first.folder) == first
    assert build(tmp_path, source(tmp_path / "a.txt", sentences(30))).counts["read"] == 30


def test_a_cut_off_or_newer_corpus_is_refused(tmp_path):
    folder = build(tmp_path, source(tmp_path / "a.txt", sentences(20))).folder
    (folder / "corpus-train.jsonl").write_text("")
    with pytest.raises(MrcError, match="cut off"):
        Corpus.load(folder)
    (folder / "corpus.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(MrcError, match="Upgrade"):
        Corpus.load(folder)


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    settings = CorpusSettings(sources=[source(tmp_path / "a.txt", sentences(5))])
    with pytest.raises(MrcError, match="not a corpus"):
        build_corpus(settings, tmp_path)
    with pytest.raises(MrcError, match="lies in the source"):
        build(tmp_path, {"path": tmp_path, "format": "lines"})


def test_the_patent_texts_are_all_read(shared, tmp_path):
    names = "statutes", "notices", "headnotes.jsonl"
    corpus = build(tmp_path, *({"path": shared / name} for name in names))
    for part, least in ("train", 50), ("held_out", 1):
        found = Counter(document.source for document in corpus.documents(part) if document.date)
        assert all(found[(shared / name).as_posix()] >= least for name in names)
    assert not {*texts(corpus, "held_out")} & {*texts(corpus, "train")}
