import json

import pytest
import tiny
from typer.testing import CliRunner

from mrc_core import MrcError, Reader
from mrc_core.cli.main import app

ROWS = tiny.records(70)


@pytest.fixture
def predict(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = ["--model", str(tiny.trained_reader()), "--backend", "torch"]

    def run(rows, *options):
        tiny.write_rows(tmp_path / "in.jsonl", rows)
        return CliRunner().invoke(app, ["predict", "in.jsonl", *model, *options])

    return run


def written(path):
    return json.loads(path.read_bytes())


def test_each_bad_row_is_named_and_the_others_are_answered(predict, tmp_path):
    faults = [{"context": " "}, {"question": "?"}, {"context": 7}, {"context": "가" * 1_000_001}]
    bad = [ROWS[0] | {"id": f"bad{number}"} | fault for number, fault in enumerate(faults)]
    done = predict([ROWS[0], *bad, ROWS[0], ROWS[1]], "-o", "out.json", "--always-answer")
    assert done.exit_code == 3
    named = [line.split(": ")[1] for line in done.stderr.splitlines() if "skipped" in line]
    assert named == [f"skipped row {row['id']}" for row in [*bad, ROWS[0]]]
    answers = written(tmp_path / "out.json")
    assert list(answers) == ["0-0", "0-1"]
    assert all(answers.values())


@pytest.mark.parametrize(
    "outputs", [["-o", "in.jsonl/out.json"], ["-o", "out.json", "--details", "in.jsonl/a/b"]]
)
def test_an_output_that_cannot_be_written_is_refused_first(predict, monkeypatch, outputs):
    monkeypatch.setattr(Reader, "load", None)
    error = predict(ROWS, *outputs).exception
    assert isinstance(error, MrcError)
    assert "Cannot write" in str(error)


@pytest.mark.parametrize(("more", "repeated"), [([], 7), (["--always-answer"], 70)])
def test_a_stopped_run_resumes_with_what_still_holds(
    predict, tmp_path, monkeypatch, more, repeated
):
    rows = [row | {"context": f"{row['context']} {number}"} for number, row in enumerate(ROWS)]
    read, asked, stopping = Reader.read, [], [True]

    def watched(reader, pairs, **options):
        if asked and stopping:
            raise KeyboardInterrupt
        asked.extend(pairs)
        return read(reader, pairs, **options)

    monkeypatch.setattr(Reader, "read", watched)
    assert predict(rows, "-o", "out.json").exit_code == 130
    with (tmp_path / "out.json.partial").open("a") as file:
        file.write('\n{"half a li')
    rows[0]["question"] = rows[1]["question"]
    asked.clear()
    stopping.clear()
    assert predict(rows, "-o", "out.json", "--details", "resumed", *more).exit_code == 0
    assert len(asked) == repeated
    assert not (tmp_path / "out.json.partial").exists()
    predict(rows, "-o", "whole.json", "--details", "whole", *more)
    assert written(tmp_path / "out.json") == written(tmp_path / "whole.json")
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "whole").read_bytes()
