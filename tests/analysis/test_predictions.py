import pytest

from mrc_core.analysis.predictions import (
    Prediction,
    Predictions,
    precision_by_coverage,
    read_predictions_file,
)
from mrc_core.data.records import Gold, Record
from mrc_core.errors import MrcError

RECORDS = [
    *(Record(key, "언제?", "3년 5년", (Gold("3년", 0),)) for key in "abc"),
    Record("d", "누가?", "3년 5년", ()),
]
GIVEN = {"a": ("3년", 0.9), "b": ("5년", 0.5), "c": ("3년", 0.5), "d": ("3년", 0.1)}
PREDICTIONS = Predictions(
    {key: Prediction(text=t, confidence=c) for key, (t, c) in GIVEN.items()}, 0.5
)


def test_ties_enter_the_curve_together_and_answering_the_unanswerable_is_wrong():
    curve = precision_by_coverage(RECORDS, PREDICTIONS).round(1).to_numpy().tolist()
    assert curve == [[0.9, 25, 100], [0.5, 75, 66.7], [0.1, 100, 50]]
    assert precision_by_coverage(RECORDS, Predictions({"a": Prediction(text="3년")})).empty


def test_answers_under_the_threshold_are_withheld():
    assert PREDICTIONS.texts() == {"a": "3년", "b": "5년", "c": "3년", "d": ""}
    assert PREDICTIONS.texts(always_answer=True)["d"] == "3년"


def test_a_bare_prediction_is_placed_nearest_to_the_gold_answer():
    passage = "3년 또는 3년"
    assert Prediction(text="3년").span(passage, near=7) == (6, 8)
    assert Prediction(text="3년", start=0).span(passage, near=7) == (0, 2)
    assert Prediction(text="4년").span(passage) is None


def test_details_files_bring_confidences(tmp_path):
    path = tmp_path / "details.jsonl"
    line = '{"id": "a", "answers": [{"text": "3년", "start": 0, "confidence": 0.7, "end": 2}]}\n'
    path.write_text(line + '{"id": "b", "answers": []}\n', "utf-8")
    assert read_predictions_file(path).by_id == {
        "a": Prediction(text="3년", start=0, confidence=0.7),
        "b": Prediction(text=""),
    }
    path.write_text(line.replace('"end": 2', '"calibrated": false'), "utf-8")
    assert not read_predictions_file(path).by_id["a"].calibrated
    path.write_text(line + '{"id": "b"}\n', "utf-8")
    with pytest.raises(MrcError, match="line 2"):
        read_predictions_file(path)
