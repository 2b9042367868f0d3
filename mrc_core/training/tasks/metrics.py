"""Each task's metric, times 100, with its interval and the score of knowing nothing."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from mrc_core.data.metrics import bootstrap_interval
from mrc_core.training.tasks.catalog import OUTSIDE
from mrc_core.training.tasks.results import Measure

Statistic = Callable[[np.ndarray], float]  # Of a table with a row for each example.


def score(metric: str, golds: Sequence[Any], predictions: Sequence[Any]) -> float:
    table, statistic = _table(metric, golds, predictions)
    return 100 * float(statistic(table))


def measure(metric: str, golds: Sequence[Any], predictions: Sequence[Any]) -> Measure:
    return measure_table(metric, *_table(metric, golds, predictions), *_baseline(metric, golds))


def measure_table(
    metric: str, table: np.ndarray, statistic: Statistic, baseline: float, baseline_kind: str
) -> Measure:
    low, high = bootstrap_interval(table, statistic)
    return Measure(
        metric=metric,
        score=round(100 * float(statistic(table)), 2),
        low=round(100 * low, 2),
        high=round(100 * high, 2),
        baseline=round(baseline, 2),
        baseline_kind=baseline_kind,
    )


def entities(tags: Sequence[str]) -> set[tuple[str, int, int]]:
    """Kinds, with half-open spans of words. As in CoNLL's scorer, a stray `-I` begins an entity."""
    found: list[tuple[str, int, int]] = []
    for i, tag in enumerate(tags):
        kind, _, edge = tag.rpartition("-")
        if edge == "I" and found and (found[-1][0], found[-1][2]) == (kind, i):
            found[-1] = kind, found[-1][1], i + 1
        elif tag != OUTSIDE:
            found.append((kind, i, i + 1))
    return set(found)


def _table(
    metric: str, golds: Sequence[Any], predictions: Sequence[Any]
) -> tuple[np.ndarray, Statistic]:
    pairs = list(zip(golds, predictions, strict=True))
    if metric == "accuracy":
        return np.array([gold == predicted for gold, predicted in pairs]), np.mean
    if metric == "spearman":
        return np.array(pairs), _spearman
    spans = [(entities(gold), entities(predicted)) for gold, predicted in pairs]
    return np.array([(len(a & b), len(a) + len(b)) for a, b in spans]), _micro_f1


def _spearman(table: np.ndarray) -> float:
    """A constant has no order, and scores 0."""
    return float(spearmanr(*table.T).statistic) if np.ptp(table, axis=0).all() else 0.0


def _micro_f1(table: np.ndarray) -> float:
    shared, in_either = table.sum(axis=0)
    return float(2 * shared / max(in_either, 1))


def _baseline(metric: str, golds: Sequence[Any]) -> tuple[float, str]:
    """The best constant answer on these very examples, which no other constant can beat."""
    if metric == "spearman":
        return 0.0, "chance"
    if metric == "accuracy":
        return 100 * max(Counter(golds).values()) / len(golds), "majority class"
    # All "O" would score 0, so every word is given the commonest kind of one-word entity.
    kinds = Counter(k for tags in golds for k, start, end in entities(tags) if end == start + 1)
    tag = f"{max(sorted(kinds), key=kinds.__getitem__)}-B" if kinds else OUTSIDE
    return score(metric, golds, [[tag] * len(tags) for tags in golds]), "majority entity tag"
