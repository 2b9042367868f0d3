import pandas as pd
import pytest

from mrc_core.analysis import charts, published
from mrc_core.analysis import dataset_statistics as statistics
from mrc_core.data.records import Gold, Record

ROWS = statistics.question_rows(
    {
        "train": [
            Record("1", "기간은 (언제)?", "글", (Gold("가" * 11),), "제목", type="A"),
            Record("2", "누가?", "글", (), "제목", type="B"),
        ],
        "dev": [Record("1", "어디?", "", (Gold("법원"),), extra={"context_hash": "ab"})],
    }
)


def test_splits_count_distinct_titles_and_passages():
    sizes = statistics.split_sizes(ROWS).to_numpy().tolist()
    assert sizes == [["train", 1, 1, 2, 1], ["dev", 0, 1, 1, 0]]


def test_shares_put_series_on_the_same_values():
    counts = {"ours": statistics.count(ROWS["answer_length"]), "paper": {"31+": 4}, "none": {}}
    table = statistics.shares(counts, "bin").set_index(["series", "bin"])["percent"]
    assert table["ours"].to_dict() == {"11-20": 50, "1-10": 50, "31+": 0}
    assert len(table) == 6


def test_the_last_bar_takes_the_longer_answers():
    table = statistics.length_counts({"gold": ROWS["gold_length"]}, longest=5)
    assert table.to_numpy().tolist() == [["gold", 2, 50, 1], ["gold", 5, 50, 1]]


def test_spaces_around_an_answer_are_no_part_of_its_length():
    rows = statistics.question_rows({"a": [Record("1", "왜?", "", (Gold(f" {'가' * 10} "),))]})
    assert rows[["gold_length", "answer_length"]].to_numpy().tolist() == [[10, "1-10"]]


def test_a_search_is_for_text_and_no_pattern():
    assert statistics.matching(ROWS, "(언제", type=[])["id"].tolist() == ["1"]
    assert statistics.matching(ROWS, "", split=["train"], type=["B"])["id"].tolist() == ["2"]


def test_the_published_tables_add_up():
    assert sum(published.CATEGORIES.values()) == pytest.approx(100, abs=0.05)
    assert sum(published.ANSWER_LENGTHS.values()) == published.splits()["questions"].sum() == 6_011


def test_bars_draw_intervals_and_set_published_figures_apart():
    rows = [("<b>ours", "A", 60.0, [50, 65]), ("paper", "A", 66.8, None)]
    table = pd.DataFrame(rows, columns=["series", "type", "f1", "f1_interval"])
    ours, paper = charts.bars(table, "type", "f1", axis="F1", published=["paper"]).data
    assert (ours.name, ours.error_y.array, ours.error_y.arrayminus) == (
        "&lt;b&gt;ours",
        (5,),
        (10,),
    )
    assert (paper.error_y.array, paper.marker.pattern.shape) == (None, "/")
