"""Fitting the reader's confidence on our held-out questions."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from mrc_core.data.metrics import f1
from mrc_core.data.records import Record
from mrc_core.progress import track
from mrc_core.reader.confidence import evidence
from mrc_core.reader.reader import Reader
from mrc_core.reader.settings import ReaderSettings
from mrc_core.text.figures import figures
from tools.patent_questions import PatentQuestions
from tools.softmax_fit import fit_logistic

T = TypeVar("T")

RIGHT_F1 = 0.5
_THRESHOLD = 0.35  # Low, because whoever gave the passage has it before their eyes.
_SPAN_QUESTIONS = 230  # Of each source. The other kinds are few, and all are taken.


def is_right(text: str, golds: Sequence[str]) -> bool:
    """F1 over characters alone would take `2개월` for `3개월`."""

    def same_figures(gold: str) -> bool:
        ours, theirs = figures(text).keys(), figures(gold).keys()
        return ours <= theirs or theirs <= ours

    return any(f1(text, [gold]) >= RIGHT_F1 and same_figures(gold) for gold in golds)


def golds_of(record: Record) -> list[str]:
    return [gold.text for gold in record.answers or ()]


def calibrate_shipped(own: PatentQuestions) -> None:
    held = [*held_out(own, "statutes"), *held_out(own, "handbook")]
    # One question in four has no answer: a near miss, or on another subject than its passage.
    answerable = sample([record for record in held if record.answers], 300)
    unanswerable = [record for record in held if not record.answers]
    unrelated = [r for r in own.read("out-of-scope-dev") if r.extra["kind"] == "off_topic"]
    unanswerable += [
        replace(record, passage=other.passage)
        for record, other in zip(sample(unrelated, 35), answerable, strict=False)
    ]
    reader = Reader.load()
    calibrate_reader(reader, answerable + sample(unanswerable, 100)).save(reader.checkpoint.folder)


def calibrate_reader(reader: Reader, records: Sequence[Record]) -> ReaderSettings:
    """Platt scaling of the best span of each passage."""
    read = [(r, reader.read([(r.question, r.passage)])[0][0]) for r in track(records, "Reading")]
    labels = [is_right(r.passage[span.start : span.end], golds_of(r)) for r, span in read]
    rows = [(*evidence(r.question, r.passage, span), 1.0) for r, span in read]
    slope, overlap, intercept = fit_logistic(rows, labels)
    return reader.settings.calibrated(
        slope=slope, overlap=overlap, intercept=intercept, threshold=_THRESHOLD
    )


def held_out(own: PatentQuestions, source: str) -> list[Record]:
    records = own.read(f"{source}-dev") + own.read(f"{source}-short-dev")
    spans = [record for record in records if record.extra["kind"] == "span"]
    return [r for r in records if r.extra["kind"] != "span"] + sample(spans, _SPAN_QUESTIONS)


def sample(items: Sequence[T], most: int) -> list[T]:
    return random.Random(0).sample(items, min(most, len(items)))
