"""Fitting the reader's confidence on our held-out questions."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from mrc_core.data.records import Record
from mrc_core.reader.reader import Reader
from mrc_core.training.calibration import calibrate_reader
from tools.contrast_examples import contrast_records
from tools.patent_questions import PatentQuestions

T = TypeVar("T")

_SPAN_QUESTIONS = 230  # Of each source. The other kinds are few, and all are taken.
# Up to here, raising it removes more wrong answers than right ones on the held-out questions.
_LARGE_THRESHOLD = 0.5


def calibrate_shipped(own: PatentQuestions, reader: Reader) -> None:
    held = [*held_out(own, "statutes"), *held_out(own, "handbook")]
    # One question in four has no answer: a near miss, or on another subject than its passage.
    answerable = sample([record for record in held if record.answers], 300)
    unanswerable = [record for record in held if not record.answers]
    unrelated = [r for r in own.read("out-of-scope-dev") if r.extra["kind"] == "off_topic"]
    unanswerable += [
        replace(record, passage=other.passage)
        for record, other in zip(sample(unrelated, 35), answerable, strict=False)
    ]
    records = [*answerable, *sample(unanswerable, 100), *contrast_records("dev")]
    records += contrast_records("dev", "sparse")
    settings = calibrate_reader(reader, records)
    if not reader.checkpoint.is_fast:
        settings = settings.calibrated(threshold=_LARGE_THRESHOLD)
    settings.save(reader.checkpoint.folder)


def held_out(own: PatentQuestions, source: str) -> list[Record]:
    records = own.read(f"{source}-dev") + own.read(f"{source}-short-dev")
    spans = [record for record in records if record.extra["kind"] == "span"]
    return [r for r in records if r.extra["kind"] != "span"] + sample(spans, _SPAN_QUESTIONS)


def sample(items: Sequence[T], most: int) -> list[T]:
    return random.Random(0).sample(items, min(most, len(items)))
