from collections import Counter

import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.data.records import Gold, Record
from mrc_core.errors import MrcError
from mrc_core.reader.settings import WindowSettings
from mrc_core.reader.windows import Windower
from mrc_core.runtime.checkpoint import find_checkpoint
from mrc_core.text.tokenizer import Tokenizer
from mrc_core.training.examples import ExampleMaker, load_file
from mrc_core.training.recipe import DataFile, ReaderRecipe

FILLER = "출원은 서면으로 한다. "


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    checkpoint = find_checkpoint(tiny.make_base(tmp_path_factory.mktemp("base")))
    return checkpoint, checkpoint.load_vocabulary()


def maker(base, **values):
    recipe = ReaderRecipe(base="b", output="o", data=[{"path": "d"}], **values)
    windower = Windower(base[1], WindowSettings(length=48, overlap=12), base[0])
    return ExampleMaker(recipe, Tokenizer(base[1], None), windower)


def record(before=20, after=20, answer="특허심판원", question="어디에 내나요?"):
    passage = f"{FILLER * before}서류는 특허심판원에 낸다. {FILLER * after}"
    return Record("r", question, passage, (Gold(answer, passage.index(answer)),) if answer else ())


def spelled(base, ids):
    return "".join(base[1].token(i).removeprefix("##") for i in ids)


def target(base, example):
    return spelled(base, example.window.ids[example.start : example.end + 1])


@given(st.integers(0, 30), st.integers(0, 30), st.sampled_from([(), (20,), (32, 400)]))
def test_targets_spell_the_answer_and_negatives_lack_it(base, before, after, crop):
    examples = list(maker(base, examples={"negatives": 2}).examples(record(before, after), crop))
    assert {target(base, e) for e in examples if e.end} == {"특허심판원"}
    for example in examples:
        assert len(example.window.ids) <= 48
        assert example.end or "특허심판원" not in spelled(base, example.window.ids)


def test_without_rete_the_target_keeps_its_particle(base):
    example = next(maker(base, tokenization={"rete": False}).examples(record(0, 0)))
    assert target(base, example) == "특허심판원에"


@pytest.mark.parametrize("crop", [(), (32,)])
@pytest.mark.parametrize("negatives", [0, 0.5, 2])
def test_negatives_come_at_the_rate_asked(base, crop, negatives):
    made = maker(base, examples={"negatives": negatives})
    count = sum(not e.end for _ in range(200) for e in made.examples(record(), crop))
    assert count == pytest.approx(200 * negatives, rel=0.2)


def test_an_unanswerable_question_points_at_the_first_token(base):
    examples = list(maker(base, examples={"negatives": 0}).examples(record(answer="")))
    assert [(e.start, e.end) for e in examples] == [(0, 0)]


def test_weights_and_epochs_set_how_often_a_file_is_shown(base):
    files = [
        (DataFile(path="a", weight=weight), [record(0, 0, answer)] * 20)
        for weight, answer in [(3, "특허심판원"), (0.5, "서류"), (0, "낸다")]
    ]
    batches = maker(base, training={"epochs": 2}).batches(files)
    assert Counter(target(base, e) for b in batches for e in b) == {"특허심판원": 120, "서류": 20}


def test_the_seed_alone_decides_the_batches(base):
    files = [(DataFile(path="a", crop=(24, 40)), [record(i) for i in range(30)])]
    first, again, other = (maker(base, seed=seed).batches(files) for seed in (1, 1, 2))
    assert first == again != other


def test_a_files_answers_can_be_trimmed_and_filtered(tmp_path):
    passage = "서류는 특허심판원에 낸다. 신청은 전문가가 한다."
    rows = [
        {"question": "무엇인가요?", "context": passage, "answer": answer}
        for answer in ("특허심판원에", "전문가", "신청은 전문가가 한다")
    ]
    path = tiny.write_rows(tmp_path / "d.jsonl", rows)
    train, _ = load_file(DataFile(path=path, trim_particles=True, longest_answer=5))
    assert [r.answers[0].text for r in train] == ["특허심판원", "전문가"]
    with pytest.raises(MrcError, match=r"d\.jsonl is too small for hold_out"):
        load_file(DataFile(path=path, hold_out=0.2))


def test_a_file_is_first_shown_after_its_share_of_the_run(base):
    files = [
        (DataFile(path="a", after=after), [record(0, 0, answer)] * 100)
        for after, answer in [(0, "특허심판원"), (0.8, "서류")]
    ]
    batches = maker(base, training={"batch_size": 1}).batches(files)
    shown = [target(base, example) for batch in batches for example in batch]
    assert (shown[:80].count("서류"), shown.count("서류")) == (0, 100)
