"""The results in `assets/results` that fill the app's pages, each with the command that made it.

Questions and answers are recorded for our own held-out handbook set alone. Of any other data set
there are totals only, so that no evaluation set is quoted.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import pandas as pd

from mrc_core.analysis.predictions import Prediction, Predictions
from mrc_core.analysis.token_errors import FAILURE_COLUMNS
from mrc_core.analysis.token_report import PARTICLE_COLUMNS, TokenReport
from mrc_core.data.dataset import read_dataset
from mrc_core.data.records import Record
from mrc_core.files import read_stored_json
from mrc_core.paths import resource

FORMAT_VERSION = 1
HELD_OUT = "handbook-dev"
SHIPPED = "shipped"

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Recorded(Generic[T]):
    command: str
    data: str
    name: str  # The reader's, or for token errors the vocabulary's.
    result: T


def results_dir() -> Path:
    return resource("assets", "results")


@cache
def held_out() -> list[Record]:
    return read_dataset(resource("assets", "qa", f"{HELD_OUT}.json"))


def load_token_errors(folder: Path | None = None) -> list[Recorded[TokenReport]]:
    return [
        Recorded(
            *head,
            TokenReport(
                pd.DataFrame(found["totals"]),
                pd.DataFrame(found["particles"], columns=PARTICLE_COLUMNS),
                pd.DataFrame(found["failures"], columns=FAILURE_COLUMNS)
                if "failures" in found
                else None,
            ),
        )
        for head, found in _read(folder, "token-errors")
    ]


def load_scores(folder: Path | None = None) -> list[Recorded[dict[str, Any]]]:
    """Each result is what `mrc score --json` prints."""
    return [Recorded(*head, found) for head, found in _read(folder, "scores")]


def load_predictions(folder: Path | None = None) -> list[Recorded[Predictions]]:
    """The shipped reader is first. Answers to questions that have changed since are left out."""
    loaded = [
        Recorded(
            *head,
            Predictions(
                {row["id"]: Prediction(**row) for row in found["guesses"]}, found["threshold"]
            ),
        )
        for head, found in _read(folder, "predictions")
        if found["questions_digest"] == questions_digest(held_out())
    ]
    return sorted(loaded, key=lambda recorded: recorded.name != SHIPPED)


def questions_digest(records: Sequence[Record]) -> str:
    asked = json.dumps([(record.id, record.question, record.passage) for record in records])
    return hashlib.sha256(asked.encode()).hexdigest()[:16]


def _read(folder: Path | None, kind: str) -> Iterator[tuple[tuple[str, str, str], dict[str, Any]]]:
    for path in sorted((folder or results_dir()).glob(f"{kind}-*.json")):
        found = read_stored_json(path, FORMAT_VERSION, f"The result {path.name}")
        del found["format_version"]
        yield (found.pop("command"), found.pop("data"), found.pop("name")), found
