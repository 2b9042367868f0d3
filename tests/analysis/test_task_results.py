import json

import pytest
from checks import assert_refused

from mrc_core.analysis import task_results
from mrc_core.analysis.task_results import read_tasks
from mrc_core.errors import MrcError
from mrc_core.training.tasks.results import RESULTS_FILE, TaskRow, write_rows

ROW = TaskRow(
    encoder="mine",
    task="nsmc",
    metric="accuracy",
    score=80,
    low=78,
    high=82,
    baseline=50,
    baseline_kind="majority class",
    test_examples=1_000,
    training_examples=10,
    training_tokens=200,
    note="",
    command="mrc benchmark mine.toml",
)


def test_recorded_rows_are_those_of_the_benchmark(tmp_path, monkeypatch, tools):
    monkeypatch.setattr(task_results, "results_dir", lambda: tmp_path / "results")
    assert tuple(task_results.recorded_tasks().columns) == task_results.COLUMNS
    command = ["record", "tasks", tmp_path, "--name", "mine", "-o", tmp_path / "results"]
    assert_refused(tools(*command), "has no benchmark.json")
    write_rows(tmp_path / RESULTS_FILE, [ROW])
    assert tools(*command).returncode == 0
    assert task_results.recorded_tasks().to_dict("records") == [ROW.model_dump()]


@pytest.mark.parametrize(
    ("stored", "words"),
    [
        ({"format_version": 2, "rows": []}, "Upgrade"),
        ({"format_version": 1, "rows": [ROW.model_dump() | {"score": "high"}]}, "rows.0.score"),
        ([], "no valid format version"),
    ],
)
def test_a_newer_or_damaged_result_is_refused(tmp_path, stored, words):
    (tmp_path / "benchmark.json").write_text(json.dumps(stored))
    with pytest.raises(MrcError, match=words):
        read_tasks(tmp_path)


def test_our_rows_and_the_published_ones_name_tasks_and_metrics_alike():
    ours, published = (
        set(zip(table["task"], table["metric"], strict=True))
        for table in (task_results.recorded_tasks(), task_results.published_tasks())
    )
    assert ours == published
