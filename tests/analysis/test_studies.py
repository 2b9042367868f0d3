import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrc_core.analysis import charts
from mrc_core.analysis.studies import compare_cells
from mrc_core.errors import MrcError
from mrc_core.training.grid import results
from mrc_core.training.grid.results import CellResult, Plan, SetScores, Study
from mrc_core.training.runs import Run


def cell(name, right, *, seed=1, like=None, questions="q", oracle=False):
    marks = [100 * hit for hit in right]
    return CellResult(
        command="mrc grid g",
        name=name,
        changes={},
        oracle=oracle,
        settings=name,
        settings_but_seed=like or name,
        run=name,
        training=Run(finished=True, seed=seed),
        scores={"dev": SetScores(questions=questions, token_errors=0, exact_match=marks, f1=marks)},
    )


def first(count):
    """The first `count` of 200 questions are right."""
    return [number < count for number in range(200)]


def exact_match(*cells, reference=None):
    table = compare_cells(Study(cells[0].name, cells), reference)
    return table[table["metric"] == "exact_match"].set_index("cell")


def test_pairing_tells_a_steady_gain_from_the_same_gain_among_many_flips():
    flipped = first(110)[::-1]
    table = exact_match(cell("a", first(100)), cell("steady", first(110)), cell("flips", flipped))
    assert table["score"].tolist() == [50, 55, 55]
    assert table["verdict"].tolist() == ["reference", "better", "no difference"]
    assert table.loc["steady", ["difference", "low", "high"]].tolist() == pytest.approx(
        [5, 2, 8], abs=0.6
    )


def test_a_difference_within_the_seeds_spread_is_none_whatever_its_interval():
    seeds = cell("a", first(100)), cell("a2", first(112), seed=2, like="a")
    table = exact_match(*seeds, cell("in", first(110)), cell("out", first(87)))
    assert table["seed_spread"].tolist() == [6] * 4
    assert table.loc["in", "low"] > 0
    assert table["verdict"].tolist() == ["reference", "no difference", "no difference", "worse"]


def test_scores_on_other_questions_are_never_paired():
    other = cell("b", first(200), questions="other", seed=2, like="a")
    row = exact_match(cell("a", first(100)), other).loc["b"]
    assert (row["score"], row["verdict"]) == (100, "")
    assert row[["difference", "seed_spread"]].isna().all()


def test_cells_have_scores_while_their_reference_is_not_done():
    table = compare_cells(Study("a", (cell("b", first(50)),), missing=("a",)))
    assert (table["score"].tolist(), set(table["verdict"])) == ([25, 25], {""})
    with pytest.raises(MrcError, match="'c' is no cell"):
        exact_match(cell("a", first(1)), reference="c")


@settings(max_examples=8)
@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=40))
def test_swapping_the_reference_mirrors_the_difference(pairs):
    cells = cell("a", [a for a, _ in pairs]), cell("b", [b for _, b in pairs])
    there, back = exact_match(*cells).loc["b"], exact_match(*cells, reference="b").loc["a"]
    assert [there["low"], there["high"]] == pytest.approx([-back["high"], -back["low"]])
    assert {there["verdict"], back["verdict"]} in ({"no difference"}, {"better", "worse"})


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ({"format_version": 2}, "Upgrade"),
        ({"training": None}, "training"),
        (
            {"scores": {"d": {"questions": "", "token_errors": 0, "exact_match": [0], "f1": []}}},
            "differ in length",
        ),
    ],
)
def test_a_damaged_result_is_refused(tmp_path, damage, words):
    results.write_stored(tmp_path / results.PLAN_FILE, Plan(reference="a", cells={"a": "a"}))
    path = results.cell_file(tmp_path, "a")
    results.write_stored(path, cell("a", first(3)))
    assert results.read_study(tmp_path).cells == (cell("a", first(3)),)
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    with pytest.raises(MrcError, match=words):
        results.read_study(tmp_path)


def test_the_chart_marks_the_oracle_the_verdict_and_the_seeds_spread():
    seeds = cell("a", first(100)), cell("<b>", first(104), seed=2, like="a")
    rows = exact_match(*seeds, cell("oracle", first(150), oracle=True))
    figure = charts.differences(rows.assign(label=rows.index), axis="EM")
    _, seed, oracle = figure.data
    assert seed.y == ("&lt;b&gt;",)
    assert (oracle.x, oracle.marker.symbol) == ((25,), "diamond-open")
    assert seed.marker.color != oracle.marker.color == charts.COLOURS[0]
    assert (figure.layout.shapes[0].x0, figure.layout.shapes[0].x1) == (-2, 2)
