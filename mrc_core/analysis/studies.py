"""A grid's results: how they are stored, and the table that compares its cells.

A result has each question's EM and F1, and nothing of its text, so that no data set is quoted.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Self, TypeVar

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field, model_validator

from mrc_core.analysis.recorded import results_dir
from mrc_core.analysis.run_folders import Run
from mrc_core.analysis.scores import METRICS, interval
from mrc_core.errors import MrcError
from mrc_core.files import write_text
from mrc_core.schema import read_versioned

FORMAT_VERSION = 1
PLAN_FILE = "grid.json"
REFERENCE, BETTER, WORSE, NO_DIFFERENCE = "reference", "better", "worse", "no difference"
COLUMNS = (
    *("cell", "oracle", "trained_tokens", "data", "questions", "token_errors", "metric", "score"),
    *("difference", "low", "high", "seed_spread", "verdict"),
)

_ROUNDING = 1e-9

M = TypeVar("M", bound=BaseModel)
Percent = Annotated[int | float, Field(ge=0, le=100)]


class Plan(BaseModel, frozen=True):
    """The grid's cells in order, each with a digest of its settings."""

    reference: str
    cells: dict[Annotated[str, Field(pattern=r"^[\w.+=,-]+$")], str]


class SetScores(BaseModel, frozen=True):
    questions: str  # A digest. Scores pair up, by their order, only where it is the same.
    token_errors: int  # Gold answers that are no run of the reader's tokens: what ReTE would mend.
    exact_match: tuple[Percent, ...] = Field(min_length=1)
    f1: tuple[Percent, ...]

    @model_validator(mode="after")
    def _has_both_for_each_question(self) -> Self:
        if len(self.exact_match) != len(self.f1):
            raise ValueError("exact_match and f1 differ in length")
        return self


class CellResult(BaseModel, frozen=True):
    command: str
    name: str
    changes: dict[str, Any]
    oracle: bool
    settings: str
    settings_but_seed: str
    run: str
    training: Run
    base: Run | None = None  # Where the base is itself the folder of a run.
    scores: dict[str, SetScores]

    @property
    def questions(self) -> dict[str, str]:
        return {data: scores.questions for data, scores in self.scores.items()}


@dataclass(frozen=True, slots=True)
class Study:
    reference: str
    cells: tuple[CellResult, ...]
    missing: tuple[str, ...] = ()

    def runs(self) -> dict[str, Run]:
        """Each run once, under the name of its first cell."""
        first: dict[str, CellResult] = {}
        for cell in self.cells:
            first.setdefault(cell.run, cell)
        return {cell.name: cell.training for cell in first.values()}

    def bases(self) -> dict[str, Run]:
        """The runs that made the cells' bases, each once."""
        bases: dict[str, Run] = {}
        for cell in self.cells:
            if cell.base and cell.base not in bases.values():
                bases[cell.name] = cell.base
        return bases


def cell_file(folder: Path, name: str) -> Path:
    return folder / f"cell-{name}.json"


def write_stored(path: Path, value: BaseModel) -> None:
    fields = {"format_version": FORMAT_VERSION, **value.model_dump(mode="json")}
    lines = (f' "{key}": {json.dumps(field, ensure_ascii=False)}' for key, field in fields.items())
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def read_stored(path: Path, kind: type[M]) -> M:
    return read_versioned(path, kind, FORMAT_VERSION, f"The result {path}")


def read_study(folder: Path, plan: Plan | None = None) -> Study:
    """A result from before its cell's settings changed counts as missing."""
    plan = plan or read_stored(folder / PLAN_FILE, Plan)
    files = {name: cell_file(folder, name) for name in plan.cells}
    found = {name: read_stored(path, CellResult) for name, path in files.items() if path.exists()}
    done = {name: cell for name, cell in found.items() if cell.settings == plan.cells[name]}
    missing = tuple(name for name in plan.cells if name not in done)
    return Study(plan.reference, tuple(done.values()), missing)


def recorded_study(name: str) -> Study:
    """`tokens` or `pretraining`."""
    return read_study(results_dir() / f"study-{name}")


def compare_cells(study: Study, reference: str | None = None) -> pd.DataFrame:
    """A row for each cell, data set and metric, with its paired 95% interval against the reference.

    A cell has no difference and no verdict while the reference has no scores on its questions.
    """
    reference = reference or study.reference
    cells = {cell.name: cell for cell in study.cells}
    if reference not in (*cells, *study.missing):
        raise MrcError(f"The reference {reference!r} is no cell of this grid.")
    against = cells[reference].scores if reference in cells else {}
    spreads = seed_spreads(study.cells)
    rows = []
    for cell in study.cells:
        for data, scores in cell.scores.items():
            for metric in METRICS:
                values, spread = getattr(scores, metric), spreads.get((data, metric))
                row = {"cell": cell.name, "oracle": cell.oracle}
                row |= {"trained_tokens": cell.training.tokens}
                row |= {"data": data, "questions": len(values), "token_errors": scores.token_errors}
                row |= {"metric": metric, "score": fmean(values), "seed_spread": spread}
                if cell.name == reference:
                    row["verdict"] = REFERENCE
                elif data in against and against[data].questions == scores.questions:
                    gains = pd.Series(np.subtract(values, getattr(against[data], metric)))
                    gain, (low, high) = float(gains.mean()), interval(gains)
                    row |= {"difference": gain, "low": low, "high": high}
                    row["verdict"] = verdict(gain, low, high, spread)
                rows.append({"verdict": ""} | row)
    numbers = dict.fromkeys(("difference", "low", "high", "seed_spread"), float)
    return pd.DataFrame(rows, columns=COLUMNS).astype(numbers)


def seed_spreads(cells: Sequence[CellResult]) -> dict[tuple[str, str], float]:
    """For each data set and metric, the widest gap between cells that differ in seed alone."""
    groups: dict[tuple[str, ...], dict[int | None, float]] = defaultdict(dict)
    for cell in cells:
        for data, scores in cell.scores.items():
            for metric in METRICS:
                group = groups[data, metric, cell.settings_but_seed, scores.questions]
                group[cell.training.seed] = fmean(getattr(scores, metric))
    spreads: dict[tuple[str, str], float] = {}
    for (data, metric, *_), by_seed in groups.items():
        if len(by_seed) > 1:
            gap = max(by_seed.values()) - min(by_seed.values())
            spreads[data, metric] = max(gap, spreads.get((data, metric), 0.0))
    return spreads


def verdict(difference: float, low: float, high: float, seed_spread: float | None) -> str:
    holds_zero = low - _ROUNDING <= 0 <= high + _ROUNDING
    if holds_zero or abs(difference) <= (seed_spread or 0) + _ROUNDING:
        return NO_DIFFERENCE
    return BETTER if difference > 0 else WORSE


def change(difference: float, low: float, high: float) -> str:
    """A difference with its interval, as tables print it."""
    return "" if np.isnan(difference) else f"{difference:+z.1f} ({low:+z.1f} to {high:+z.1f})"
