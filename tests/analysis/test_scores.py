import unicodedata

import pandas as pd
import pytest

from mrc_core.analysis.scores import compare, length_bin, score_rows, summarize
from mrc_core.data.dataset import read_dataset
from mrc_core.data.metrics import bootstrap_interval, exact_match, f1
from mrc_core.data.predictions import read_predictions
from mrc_core.data.records import Gold, Record
from mrc_core.errors import MrcError

PASSAGE = "기한은 3개월 이내이고 연장하면 13개월이다."


def asked(name, answers=(Gold("3개월", 4),), **labels):  # noqa: B008
    return Record(name, "기한은?", PASSAGE, answers, **labels)


@pytest.fixture(scope="module")
def korquad(shared):
    return read_dataset(shared / "qa" / "korquad-dev-part.json")


@pytest.mark.parametrize(
    ("name", "official"),
    [
        ("kpf-bert", (87.0778, 95.0989)),
        ("klue-bert-base", (85.0307, 93.4306)),
        ("koelectra-base-v3", (84.9284, 93.5453)),
        ("kobert", (52.9683, 77.7790)),
    ],
)
def test_scores_are_the_official_scorers_to_four_decimals(shared, korquad, name, official):
    summary = summarize(score_rows(korquad, read_predictions(shared / "peers" / f"{name}.json")))
    assert (round(summary["exact_match"], 4), round(summary["f1"], 4)) == official


@pytest.mark.parametrize(
    ("prediction", "golds", "scores"),
    [
        ("《PCT》 출원.", ["pct 출원"], (1, 1)),
        ("석달", ["석 달"], (0, 1)),
        ("특허심판원에", ["법원", "특허심판원"], (0, 10 / 11)),
        ("「특허법」", ["특허법"], (0, 0.75)),
        (unicodedata.normalize("NFD", "석 달"), ["석 달"], (1, 1)),
        ("", ["석 달"], (0, 0)),
    ],
)
def test_em_and_f1_follow_korquad(prediction, golds, scores):
    assert (exact_match(prediction, golds), f1(prediction, golds)) == pytest.approx(scores)


@pytest.mark.parametrize(
    ("prediction", "outcome"),
    [
        ("3개월", "right"),
        ("3개월 이내", "boundary"),
        ("기한은 3", "boundary"),
        ("##개월", "boundary"),
        ("13개월", "other_span"),
        ("이내", "other_span"),
        (" ", "no_answer"),
    ],
)
def test_a_miss_has_a_kind(prediction, outcome):
    assert score_rows([asked("1")], {"1": prediction})["outcome"].item() == outcome


def test_only_answerable_questions_are_in_the_scores():
    records = [asked("1", type="A"), asked("2", type="B"), asked("3", ()), asked("4", ())]
    summary = summarize(score_rows([*records, asked("5", None)], {"1": "3개월", "3": ""}))
    assert (summary["exact_match"], summary["f1"], summary["questions"]) == (50, 50, 2)
    assert summary["unanswerable"] == {"questions": 2, "not_found": 1}
    assert summary["missing_predictions"] == 2
    assert {kind: row["f1"] for kind, row in summary["by_type"].items()} == {"A": 100, "B": 0}
    assert summary["by_category"] == {}


def test_answer_lengths_fall_in_the_papers_bins():
    bins = [length_bin("가" * n) for n in (1, 10, 11, 30, 31, 99)]
    assert bins == ["1-10", "1-10", "11-20", "21-30", "31+", "31+"]


def test_predictions_for_another_data_set_are_refused():
    with pytest.raises(MrcError, match="No ID"):
        score_rows([asked("1")], {"x": "3개월"})


def test_the_interval_agrees_with_the_normal_approximation():
    assert bootstrap_interval(pd.Series([0, 100] * 200)) == pytest.approx((45.1, 54.9), abs=0.7)


def test_a_comparison_is_paired():
    records = [asked(str(i)) for i in range(40)]
    first = score_rows(records, {str(i): "3개월" * (i < 20) for i in range(40)})
    second = score_rows(records, {str(i): "3개월" * (i < 26) for i in range(40)})
    row = compare(first, second).iloc[0]
    assert row["difference"] == 15
    assert 0 < row["low"] < 15 < row["high"]
