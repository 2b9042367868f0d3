from collections import Counter

import laws
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.training.corpus import vocabulary
from mrc_core.training.corpus.build import build_corpus
from mrc_core.training.corpus.settings import CorpusSettings, VocabularySettings
from mrc_core.training.corpus.store import Document
from mrc_core.training.corpus.vocabulary import sample_by_date, train_vocabulary


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    sources = [{"path": laws.write_laws(folder / "laws")}]
    return build_corpus(CorpusSettings(sources=sources, hold_out=0.3), folder / "corpus")


def corpus_of(text, folder):
    (folder / "a.txt").write_text(text, encoding="utf-8")
    sources = [{"path": folder / "a.txt", "format": "lines"}]
    return build_corpus(CorpusSettings(sources=sources, hold_out=0), folder / "corpus")


def entries(corpus, folder, **settings):
    train_vocabulary(corpus, VocabularySettings(**settings), folder)
    return (folder / "vocab.txt").read_text("utf-8").splitlines()


def test_the_same_text_gives_the_same_entries_and_no_more_than_asked(corpus, tmp_path):
    first = entries(corpus, tmp_path / "a", size=200)
    assert first == entries(corpus, tmp_path / "b", size=200)
    assert len(first) == len(set(first)) == 200
    assert first[0] == "[PAD]"


def test_held_out_text_is_not_seen(corpus, tmp_path):
    train, held = (
        set("".join(s for document in corpus.documents(part) for s in document.sentences))
        for part in ("train", "held_out")
    )
    found = {c for c in "".join(entries(corpus, tmp_path)) if not c.isascii()}
    assert {c for c in held - train if not c.isascii()}
    assert found == {c for c in train if not c.isascii()}


def test_transformers_and_the_reader_tokenize_alike_and_keep_case(corpus, tmp_path):
    from transformers import AutoTokenizer

    entries(corpus, tmp_path)
    text = "특허출원은 PCT와 pct, 進步性 [MASK]"
    ours = Checkpoint("new", tmp_path).load_tokenizer().encode(text, "수수료")
    theirs = AutoTokenizer.from_pretrained(tmp_path)(text, "수수료", return_token_type_ids=True)
    assert (ours.ids, ours.type_ids) == (theirs["input_ids"], theirs["token_type_ids"])
    assert {"[CLS]", "[MASK]", "p", "##c"} <= set(ours.tokens)
    assert Checkpoint("new", tmp_path).load_tokenizer().encode("PC").tokens[1:3] == ["P", "##C"]


def test_on_morphemes_a_particle_is_an_entry_of_its_own(tmp_path):
    corpus = corpus_of("서류는 법원에서 받고 학교에서 낸다.", tmp_path)
    assert "법원에서" in entries(corpus, tmp_path / "plain")
    cut = set(entries(corpus, tmp_path / "cut", analyzer="mecab"))
    assert {"법원", "##에서"} <= cut
    assert not {"법원에서", "에서", "서류는", "##"} & cut


def test_only_the_commonest_words_are_kept_when_there_are_too_many(tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary, "MOST_WORDS", 1)
    found = entries(
        corpus_of("상표 특허 디자인 특허 고안\n발명 특허 출원 심사", tmp_path), tmp_path
    )
    assert {entry for entry in found if not entry.isascii()} == {"특허", "특", "허", "##특", "##허"}


@given(
    st.lists(st.sampled_from(["", "2019-01-01", "2019-01-02"]), max_size=200), st.floats(0.01, 1)
)
def test_each_date_gives_its_share_of_the_sample(dates, share):
    taken = Counter(d.date for d in sample_by_date([Document(("글",), d) for d in dates], share))
    assert all(abs(taken[date] - share * count) <= 1 for date, count in Counter(dates).items())


def test_dates_with_one_document_are_sampled_too():
    documents = [Document(("글",), f"{year}-01-01") for year in range(1000, 2000)]
    assert 70 < len(list(sample_by_date(documents, 0.1))) < 130
