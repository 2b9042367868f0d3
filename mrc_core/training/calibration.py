"""Fitting a reader's confidence on questions that it was not trained on."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from sklearn.linear_model import LogisticRegression

from mrc_core.data.metrics import f1
from mrc_core.data.records import Record
from mrc_core.progress import track
from mrc_core.reader.confidence import evidence
from mrc_core.reader.reader import Reader
from mrc_core.reader.settings import ReaderSettings
from mrc_core.text.figures import figures_agree

RIGHT_F1 = 0.5
FEWEST_QUESTIONS = 100
_MOST_QUESTIONS = 300
_FEWEST_OF_EACH = 10  # Right answers, and wrong ones.
_THRESHOLD = 0.35  # Low, because whoever gave the passage has it before their eyes.


def is_right(text: str, golds: Sequence[str]) -> bool:
    """F1 over characters alone would take `2개월` for `3개월`."""
    return any(f1(text, [gold]) >= RIGHT_F1 and figures_agree(text, gold) for gold in golds)


def calibration_set(held_out: Sequence[Record]) -> list[Record]:
    """Empty where there are too few questions. One in four has no answer, as for the shipped
    reader: the set's own, and then its questions on other passages.
    """
    shuffled = [record for record in held_out if record.passage]
    random.Random(0).shuffle(shuffled)
    answerable = [record for record in shuffled if record.answers][:_MOST_QUESTIONS]
    if len(answerable) < FEWEST_QUESTIONS:
        return []
    unanswerable = [record for record in shuffled if record.answers == ()]
    unanswerable += [
        replace(record, passage=other.passage, answers=())
        for record, other in pairwise(answerable)
        if not any(gold in other.passage for gold in record.gold_texts)
    ]
    return answerable + unanswerable[: len(answerable) // 3]


def calibrate_reader(reader: Reader, records: Sequence[Record]) -> ReaderSettings:
    """Platt scaling of the best span of each passage, if enough are right and enough are wrong."""
    read = [
        (record, span)
        for record in track(records, "Calibrating")
        for span in reader.read([(record.question, record.passage)])[0]
    ]
    labels = [is_right(r.passage[span.start : span.end], r.gold_texts) for r, span in read]
    if min(labels.count(True), labels.count(False)) < _FEWEST_OF_EACH:
        return reader.settings
    rows = [(*evidence(r.question, r.passage, span), 1.0) for r, span in read]
    slope, overlap, intercept = fit_logistic(rows, labels)
    return reader.settings.calibrated(
        slope=slope, overlap=overlap, intercept=intercept, threshold=_THRESHOLD, fitted=True
    )


def fit_logistic(
    rows: Sequence[Sequence[float]], labels: Sequence[bool], *, penalty: float = 1e-3
) -> list[float]:
    """The rows carry their own constant. The L2 penalty is on the weights of scaled features."""
    table, right = np.array(rows, float), np.array(labels, bool)
    scale = np.vstack([table, 0 * table]).std(axis=0, ddof=1).clip(min=1e-3)
    # A row's mirror image has the same loss, and makes two classes even of labels that all agree.
    model = LogisticRegression(
        C=1 / (4 * len(table) * penalty), fit_intercept=False, tol=1e-8, max_iter=1_000
    )
    model.fit(np.vstack([table, -table]) / scale, np.concatenate([right, ~right]))
    return [round(weight, 5) for weight in (model.coef_[0] / scale).tolist()]
