"""The table that compares a grid's cells."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import pandas as pd

from mrc_core.analysis.recorded import results_dir
from mrc_core.analysis.scores import METRICS
from mrc_core.data.metrics import bootstrap_interval
from mrc_core.errors import MrcError
from mrc_core.training.grid.results import CellResult, Study, read_study

REFERENCE, BETTER, WORSE, NO_DIFFERENCE = "reference", "better", "worse", "no difference"
COLUMNS = (
    *("cell", "oracle", "trained_tokens", "data", "questions", "token_errors", "metric", "score"),
    *("difference", "low", "high", "seed_spread", "verdict"),
)

_ROUNDING = 1e-9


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
                    gains = np.subtract(values, getattr(against[data], metric))
                    gain, (low, high) = float(gains.mean()), bootstrap_interval(gains)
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
