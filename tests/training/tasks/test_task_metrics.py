import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.training.tasks.metrics import entities, measure, score


@pytest.mark.parametrize(
    ("tags", "found"),
    [
        ("PER-B PER-I O LOC-B", {("PER", 0, 2), ("LOC", 3, 4)}),
        ("PER-B PER-B", {("PER", 0, 1), ("PER", 1, 2)}),
        ("PER-B LOC-I LOC-I", {("PER", 0, 1), ("LOC", 1, 3)}),
        ("PER-B O PER-I", {("PER", 0, 1), ("PER", 2, 3)}),
        ("O O", set()),
    ],
)
def test_entities_are_runs_of_one_kind(tags, found):
    assert entities(tags.split()) == found


def test_half_an_entity_is_wrong():
    gold = [("DAT-B", "DAT-I", "O", "PER-B"), ("PER-B", "O")]
    predicted = [("DAT-B", "O", "O", "PER-B"), ("O", "O")]
    result = measure("entity_f1", gold, predicted)
    assert result.score == 40  # Precision 1/2, recall 1/3.
    assert result.baseline == 44.44  # PER-B on all six words: precision 2/6, recall 2/3.


@given(st.lists(st.tuples(st.integers(0, 5), st.floats(-9, 9)), min_size=2))
def test_spearman_agrees_with_pearson_on_mean_ranks(pairs):
    columns = list(zip(*pairs, strict=True))
    ranks = [[sum(y < x for y in c) + c.count(x) / 2 for x in c] for c in columns]
    varies = all(len(set(column)) > 1 for column in columns)
    wanted = 100 * statistics.correlation(*ranks) if varies else 0
    assert score("spearman", *columns) == pytest.approx(wanted, abs=1e-6)


def test_accuracy_has_the_binomial_interval_and_the_majority_as_its_baseline():
    result = measure("accuracy", [0] * 240 + [1] * 160, [0] * 320 + [1] * 80)
    assert (result.score, result.baseline) == (80, 60)
    assert (result.low, result.high) == pytest.approx((80 - 3.92, 80 + 3.92), abs=0.6)
