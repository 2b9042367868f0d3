import pytest

from mrc_core.analysis.run_folders import budgets, curves, folders_with
from mrc_core.errors import MrcError
from mrc_core.training.runs import LOG_FILE, append_log, read_run, write_scores


def start_run(folder):
    folder.mkdir(parents=True)
    append_log(folder, {"step": 20, "tokens": 900, "seconds": 30, "loss": 3.0})
    append_log(folder, {"step": 40, "tokens": 1800, "seconds": 60, "loss": 2.0})
    append_log(folder, {"step": 40, "validation": {"f1": 50.0}})
    return folder


def test_a_killed_run_counts_as_far_as_its_whole_lines_go(tmp_path):
    folder = start_run(tmp_path / "run")
    with (folder / LOG_FILE).open("a") as log:
        log.write('{"step": 60, "tok')
    runs = {"mine": read_run(folder)}
    assert curves(runs)[["trained_tokens", "loss"]].to_numpy().tolist() == [[900, 3], [1800, 2]]
    assert budgets(runs).iloc[0].tolist() == ["mine", False, 40, 1800, 1, 50]


def test_a_finished_run_gives_its_best_validation_and_not_its_last(tmp_path):
    folder = start_run(tmp_path / "run")
    write_scores(folder, {"seed": 3, "validation": {"f1": 70.0}})
    run = read_run(folder)
    assert (run.finished, run.seed, run.validation) == (True, 3, {"f1": 70})


@pytest.mark.parametrize(
    "log", [b"", b"[1]\n", b"hello\n", b"\xff\xfe\n", b'{"loss": "low"}\n', b'{"event": "x"}\n']
)
def test_a_log_of_something_else_is_refused_by_its_folder(tmp_path, log):
    (tmp_path / LOG_FILE).write_bytes(log)
    with pytest.raises(MrcError, match=tmp_path.name):
        read_run(tmp_path)


def test_runs_are_found_two_levels_down_and_no_deeper(tmp_path):
    near = [start_run(tmp_path / name) for name in ("a", "grid/b")]
    start_run(tmp_path / "far" / "too" / "deep")
    assert folders_with(LOG_FILE, tmp_path) == near
    assert folders_with(LOG_FILE, near[0]) == near[:1]
    assert folders_with(LOG_FILE, tmp_path / "absent") == []
