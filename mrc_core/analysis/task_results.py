"""Scores on KcBERT's seven tasks: ours, a user's, and the published ones."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from mrc_core.analysis.recorded import check_name, results_dir
from mrc_core.errors import MrcError
from mrc_core.files import check_format, read_json, write_json
from mrc_core.schema import Strict, describe

FORMAT_VERSION = 1
RESULTS_FILE = "benchmark.json"

TASK_TITLES = {
    "nsmc": "NSMC",
    "naver-ner": "Naver NER",
    "paws": "PAWS",
    "kornli": "KorNLI",
    "korsts": "KorSTS",
    "question-pair": "Question Pair",
    "korquad": "KorQuAD",
}
METRIC_TITLES = {
    "accuracy": "accuracy",
    "entity_f1": "entity F1",
    "spearman": "Spearman",
    "exact_match": "EM",
    "f1": "F1",
}

_PUBLISHED_COLUMNS = (
    ("nsmc", "accuracy"),
    ("naver-ner", "entity_f1"),
    ("paws", "accuracy"),
    ("kornli", "accuracy"),
    ("korsts", "spearman"),
    ("question-pair", "accuracy"),
    ("korquad", "exact_match"),
    ("korquad", "f1"),
)
_PUBLISHED = {
    "KcBERT-base": (89.62, 84.34, 66.95, 74.85, 75.57, 93.93, 60.25, 84.39),
    "KcBERT-large": (90.68, 85.53, 70.15, 76.99, 77.49, 94.06, 62.16, 86.64),
    "KoBERT": (89.63, 86.11, 80.65, 79.00, 79.64, 93.93, 52.81, 80.27),
    "XLM-R base": (89.49, 86.26, 82.95, 79.92, 79.09, 93.53, 64.70, 88.94),
    "HanBERT": (90.16, 87.31, 82.40, 80.89, 83.33, 94.19, 78.74, 92.02),
    "KoELECTRA-base": (90.21, 86.87, 81.90, 80.85, 83.21, 94.20, 61.10, 89.59),
    "KoELECTRA-base-v2": (89.70, 87.02, 83.90, 80.61, 84.30, 94.72, 84.34, 92.58),
    "DistilKoBERT": (88.41, 84.13, 62.55, 70.55, 73.21, 92.48, 54.12, 77.80),
}


class TaskRow(Strict):
    """One metric of one task, times 100. `low` to `high` is its 95% bootstrap interval."""

    encoder: str
    task: str  # A key of TASK_TITLES.
    metric: str  # A key of METRIC_TITLES.
    score: float
    low: float
    high: float
    baseline: float
    baseline_kind: str
    test_examples: int
    training_examples: int  # Each counts as often as it was shown.
    training_tokens: int
    note: str
    command: str


class _Stored(Strict):
    format_version: int = FORMAT_VERSION
    rows: tuple[TaskRow, ...]


COLUMNS = tuple(TaskRow.model_fields)


def recorded_tasks() -> pd.DataFrame:
    """The rows in `assets/results`, with the columns of `TaskRow`. KorQuAD has two: EM and F1."""
    return as_table([row for p in sorted(results_dir().glob("tasks-*.json")) for row in _read(p)])


def is_benchmark(folder: Path) -> bool:
    return (folder / RESULTS_FILE).is_file()


def read_tasks(folder: Path | str) -> pd.DataFrame:
    """The finished tasks in an output folder of `mrc benchmark`, as `recorded_tasks` gives them."""
    return as_table(read_rows(Path(folder)))


def published_tasks() -> pd.DataFrame:
    """As Lee (2020) published them, from the tasks' whole training sets. We measured none."""
    rows = [
        (encoder, *column, score)
        for encoder, scores in _PUBLISHED.items()
        for column, score in zip(_PUBLISHED_COLUMNS, scores, strict=True)
    ]
    return pd.DataFrame(rows, columns=["encoder", "task", "metric", "score"])


def as_table(rows: Sequence[TaskRow]) -> pd.DataFrame:
    return pd.DataFrame([row.model_dump() for row in rows], columns=list(COLUMNS))


def read_rows(folder: Path) -> tuple[TaskRow, ...]:
    if not is_benchmark(folder):
        raise MrcError(f"{folder} is not an output of `mrc benchmark`: it has no {RESULTS_FILE}.")
    return _read(folder / RESULTS_FILE)


def write_rows(folder: Path, rows: Sequence[TaskRow]) -> None:
    write_json(folder / RESULTS_FILE, _Stored(rows=tuple(rows)).model_dump())


def record_tasks(folder: Path, name: str, *, into: Path | None = None) -> Path:
    """Copy a benchmark's rows, which hold no text of any task, to the recorded results."""
    check_name(name)
    if not (rows := read_rows(folder)):
        raise MrcError(f"{folder} has no finished task to record.")
    path = (into or results_dir()) / f"tasks-{name}.json"
    write_json(path, _Stored(rows=rows).model_dump())
    return path


def _read(path: Path) -> tuple[TaskRow, ...]:
    found = read_json(path)
    version = found.get("format_version") if isinstance(found, dict) else None
    check_format(version, FORMAT_VERSION, str(path))
    try:
        return _Stored.model_validate(found).rows
    except ValidationError as error:
        raise MrcError(f"{path}: {describe(error)}") from error
