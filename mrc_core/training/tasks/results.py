"""A benchmark's results, as they are stored. They hold no text of any task."""

from collections.abc import Sequence
from pathlib import Path

from mrc_core.errors import MrcError
from mrc_core.files import write_json
from mrc_core.schema import Strict, read_versioned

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


class Measure(Strict):
    """A score times 100. `low` to `high` is its 95% bootstrap interval."""

    metric: str  # A key of METRIC_TITLES.
    score: float
    low: float
    high: float
    baseline: float
    baseline_kind: str


class TaskRow(Measure):
    encoder: str
    task: str  # A key of TASK_TITLES.
    test_examples: int
    training_examples: int  # Each counts as often as it was shown.
    training_tokens: int
    note: str
    command: str


class _Stored(Strict):
    format_version: int = FORMAT_VERSION
    rows: tuple[TaskRow, ...]


def is_benchmark(folder: Path) -> bool:
    return (folder / RESULTS_FILE).is_file()


def read_benchmark(folder: Path) -> tuple[TaskRow, ...]:
    if not is_benchmark(folder):
        raise MrcError(f"{folder} is not an output of `mrc benchmark`: it has no {RESULTS_FILE}.")
    return read_rows(folder / RESULTS_FILE)


def read_rows(path: Path) -> tuple[TaskRow, ...]:
    return read_versioned(path, _Stored, FORMAT_VERSION, str(path)).rows


def write_rows(path: Path, rows: Sequence[TaskRow]) -> None:
    write_json(path, _Stored(rows=tuple(rows)).model_dump())
