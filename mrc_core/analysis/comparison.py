"""Several readers' scores on one data set, as tables with a series for each reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mrc_core.analysis import published, recorded
from mrc_core.analysis.predictions import Predictions, precision_by_coverage
from mrc_core.analysis.scores import MISSES
from mrc_core.data.records import Record

OUTCOMES = ("right", *MISSES, "not_found", "answered")

_TOTALS = ("questions", "exact_match", "exact_match_interval", "f1", "f1_interval")


@dataclass(frozen=True, slots=True)
class Scored:
    """`rows` and `summary` are what `score_rows` and `summarize` give."""

    name: str
    predictions: Predictions
    rows: pd.DataFrame
    summary: dict[str, Any]

    def count(self, outcome: str) -> int:
        return int((self.rows["outcome"] == outcome).sum())


def totals(scored: Sequence[Scored]) -> pd.DataFrame:
    return pd.DataFrame(
        {"reader": one.name, "right": one.count("right")} | {f: one.summary[f] for f in _TOTALS}
        for one in scored
    )


def slices(scored: Sequence[Scored], column: str, paper: str) -> pd.DataFrame:
    """Scores by the values of `column`. By type, the published ones follow, named `paper`."""
    rows = pd.DataFrame(
        {"series": one.name, column: value, **means}
        for one in scored
        for value, means in one.summary[f"by_{column}"].items()
    )
    if column != "type" or rows.empty:
        return rows
    theirs = published.scores_by_type().assign(series=paper)
    return pd.concat([rows, theirs[theirs["type"].isin(rows["type"])]], ignore_index=True)


def outcomes(scored: Sequence[Scored]) -> pd.DataFrame:
    rows = [(one.name, outcome, one.count(outcome)) for one in scored for outcome in OUTCOMES]
    return pd.DataFrame(rows, columns=["series", "outcome", "questions"])


def coverage(records: Sequence[Record], scored: Sequence[Scored]) -> pd.DataFrame:
    return pd.concat(
        precision_by_coverage(records, one.predictions).assign(series=one.name) for one in scored
    )


def recorded_totals() -> pd.DataFrame:
    """The recorded scores on each data set, the best reader first."""
    table = pd.DataFrame(
        {"data": found.data, "reader": found.name}
        | {field: found.result[field] for field in _TOTALS}
        | {"command": found.command}
        for found in recorded.load_scores()
    )
    return table.sort_values(["data", "exact_match"], ascending=[True, False])
