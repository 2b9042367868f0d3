import random

import pytest
import tiny

from mrc_core import MrcError, Reader


def test_a_student_learns_from_its_teacher_what_the_labels_do_not_say(tmp_path):
    rows, chooser = tiny.records(300), random.Random(0)
    for row in rows:  # Any of the passage's facts, whatever was asked.
        text = chooser.choice(
            [v for *_, values in tiny.FACTS for v in values if v in row["context"]]
        )
        row["answers"] = {"text": [text], "answer_start": [row["context"].index(text)]}
    data = [{"path": str(tiny.write_rows(tmp_path / "noisy.jsonl", rows))}]
    tiny.train(tmp_path / "alone", data=data)
    tiny.train(tmp_path / "taught", data=data, teacher=str(tiny.trained_reader()))
    alone, taught = (
        tiny.accuracy(Reader.load(tmp_path / name / "run", backend="torch"))
        for name in ("alone", "taught")
    )
    assert alone < 0.6
    assert taught >= 0.8


@pytest.mark.parametrize(
    ("teacher", "cause"),
    [
        ({"architecture": "xlm-roberta"}, "another vocabulary"),
        ({"max_position_embeddings": 64}, "reads 64 tokens"),
    ],
)
def test_a_teacher_that_cannot_read_the_windows_is_refused(tmp_path, monkeypatch, teacher, cause):
    monkeypatch.setenv("MRC_BACKEND", "torch")
    with pytest.raises(MrcError, match=cause):
        tiny.train(tmp_path, teacher=str(tiny.make_reader(tmp_path / "teacher", **teacher)))
    assert not (tmp_path / "run" / "config.json").exists()
