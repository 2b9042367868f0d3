import json
import shutil

import pytest
import tiny
from checks import assert_refused

from mrc_core.analysis import recorded
from mrc_core.analysis.predictions import predict_all
from mrc_core.errors import MrcError

ROW = {
    "id": "1",
    "question": "서류는 어디에 내나요?",
    "context": "서류는 특허심판원에 낸다.",
    "answer": "특허심판원",
}


def test_of_another_data_set_only_totals_are_recorded(tools, tmp_path):
    data = tiny.write_rows(tmp_path / "exam.jsonl", [ROW])
    (tmp_path / "answers.json").write_text(json.dumps({"1": "특허심판원에"}))
    for command in (
        ["token-errors", data.name, "--analyzer", "basic", "--analyzer", "mecab"],
        ["scores", data.name, "answers.json", "--name", "mine"],
    ):
        done = tools("record", *command, "-o", "out", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        stored = (tmp_path / done.stdout.strip()).read_text("utf-8")
        assert "심판원" not in stored
        assert json.loads(stored)["command"] == f"python -m tools record {' '.join(command)} -o out"

    (errors,) = recorded.load_token_errors(tmp_path / "out")
    assert errors.result.totals["word"].tolist() == [1, 0]
    assert ["basic", "word", "에", 1] in errors.result.particles.to_numpy().tolist()
    (scores,) = recorded.load_scores(tmp_path / "out")
    assert (scores.data, scores.name, scores.result["misses"]["boundary"]) == ("exam", "mine", 1)


def test_a_name_is_no_path(tools, tmp_path):
    assert_refused(tools("record", "predictions", "--name", "../x", "-o", tmp_path), "file name")


def test_a_result_of_other_questions_is_left_out_and_a_newer_one_refused(tmp_path):
    path = tmp_path / "predictions-shipped.json"
    shutil.copyfile(recorded.results_dir() / path.name, path)
    assert recorded.load_predictions(tmp_path)
    stored = json.loads(path.read_text("utf-8"))
    path.write_text(json.dumps(stored | {"questions_digest": "0"}))
    assert not recorded.load_predictions(tmp_path)
    path.write_text(json.dumps(stored | {"format_version": 2}))
    with pytest.raises(MrcError, match="Upgrade"):
        recorded.load_predictions(tmp_path)


def test_the_recorded_answers_are_those_of_the_reader_that_ships(reader):
    """If this fails after a new reader, run `python -m tools record predictions`."""
    shipped, *others = recorded.load_predictions()
    assert (shipped.name, [other.name for other in others]) == ("shipped", ["general"])
    live = predict_all(reader, recorded.held_out()[::34])
    assert live.threshold == shipped.result.threshold
    # Int8 differs a little between processors.
    gaps = [
        abs(g.confidence - shipped.result.by_id[key].confidence) for key, g in live.by_id.items()
    ]
    assert sum(gaps) / len(gaps) < 0.06
