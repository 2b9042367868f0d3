"""Scores on KcBERT's seven tasks: ours, a user's, and the published ones."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from mrc_core.analysis.recorded import results_dir
from mrc_core.training.tasks.results import (
    METRIC_TITLES,
    TASK_TITLES,
    TaskRow,
    read_benchmark,
    read_rows,
)

COLUMNS = tuple(dict.fromkeys(("encoder", "task", *TaskRow.model_fields)))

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


def recorded_tasks() -> pd.DataFrame:
    """The rows in `assets/results`, with the columns of `TaskRow`. KorQuAD has two: EM and F1."""
    paths = sorted(results_dir().glob("tasks-*.json"))
    return as_table([row for path in paths for row in read_rows(path)])


def read_tasks(folder: Path | str) -> pd.DataFrame:
    """The finished tasks in an output folder of `mrc benchmark`, as `recorded_tasks` gives them."""
    return as_table(read_benchmark(Path(folder)))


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


def joined(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Several benchmarks as one, with each one's name after its encoder's."""
    named = [rows.assign(encoder=rows["encoder"] + f" ({name})") for name, rows in tables.items()]
    return pd.concat(named, ignore_index=True)


def by_encoder(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each encoder of each series, and a column for each task."""
    wide = [
        {"encoder": encoder, "series": series}
        | {task_title(row.task, row.metric): row.score for row in rows.itertuples()}
        for series, table in tables.items()
        for encoder, rows in table.groupby("encoder", sort=False)
    ]
    titles = [task_title(*column) for column in _PUBLISHED_COLUMNS]
    return pd.DataFrame(wide, columns=["encoder", "series", *titles])


def task_title(task: str, metric: str) -> str:
    """KorQuAD alone has two metrics."""
    title = TASK_TITLES.get(task, task)
    return f"{title} {METRIC_TITLES[metric]}" if task == "korquad" else title
