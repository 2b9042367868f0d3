import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.errors import MrcError
from mrc_core.training.tasks.catalog import TASKS, Item
from mrc_core.training.tasks.parts import load_parts, split
from mrc_core.training.tasks.recipe import TaskData

SENTENCES = st.tuples(st.integers(0, 40), st.sampled_from(["문장 {}.", "문장{}", "문장 {}!"]))


def reviews(path, *texts):
    path.write_text("document\tlabel\n" + "".join(f"{text}\t1\n" for text in texts), "utf-8")
    return path


@given(st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1), st.floats(0.01, 0.99))
def test_a_split_loses_nothing_and_has_no_sentence_on_both_sides(pairs, share):
    pairs = [*pairs, ((99, "문장 {}"), (98, "문장 {}"))]
    items = [Item(tuple(form.format(n) for n, form in pair), i) for i, pair in enumerate(pairs)]
    parts = split(items, share, "x")
    assert all(parts)
    assert sorted(item.label for part in parts for item in part) == list(range(len(pairs)))
    rest, held = ({n for item in part for n, _ in pairs[item.label]} for part in parts)
    assert not rest & held


def test_one_premise_cannot_be_split():
    with pytest.raises(MrcError, match=r"nli\.tsv cannot be split"):
        split([Item(("전제", f"가설 {n}"), 0) for n in range(9)], 0.5, "nli.tsv")


def test_a_held_out_example_is_neither_trained_nor_validated_on(tmp_path):
    data = TaskData(
        train=reviews(tmp_path / "train", "최고!!", "별로", "볼만하다", ""),
        validation=reviews(tmp_path / "dev", "별로", "최 고"),
        test=reviews(tmp_path / "test", "최고"),
    )
    parts = load_parts(TASKS["nsmc"], data)
    kept = [[item.texts[0] for item in p] for p in (parts.train, parts.validation, parts.test)]
    assert kept == [["볼만하다"], ["별로"], ["최고"]]
    assert [note.split(": ")[1] for note in parts.notes] == ["3.", "1."]
    with pytest.raises(MrcError, match="Every example of test is also in another part"):
        load_parts(TASKS["nsmc"], TaskData(train=data.test, test=data.test))
