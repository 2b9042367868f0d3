"""A reader's answers to a data set with their confidences, and precision against coverage."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from pydantic import BaseModel, Field, ValidationError, field_validator

from mrc_core.data.metrics import exact_match
from mrc_core.data.predictions import read_predictions
from mrc_core.data.records import Record
from mrc_core.errors import MrcError
from mrc_core.files import parse_json, read_text

if TYPE_CHECKING:
    from mrc_core.reader.reader import Reader


class Prediction(BaseModel, frozen=True):
    """A predictions file gives the text alone."""

    text: str
    start: int | None = None
    confidence: float | None = Field(default=None, ge=0, le=1)
    calibrated: bool = Field(default=True, exclude=True)  # As an `Answer`'s.

    def span(self, passage: str, *, near: int = 0) -> tuple[int, int] | None:
        """Its own place, or else the occurrence that is closest to `near`."""
        if not self.text:
            return None
        if self.start is not None and self.start >= 0 and passage.startswith(self.text, self.start):
            return self.start, self.start + len(self.text)
        around = passage.rfind(self.text, 0, near + len(self.text)), passage.find(self.text, near)
        start = min((at for at in around if at >= 0), key=lambda at: abs(at - near), default=None)
        return None if start is None else (start, start + len(self.text))


class _DetailsLine(BaseModel):
    id: str
    answers: list[Prediction]

    @field_validator("answers", mode="before")
    @classmethod
    def _spans(cls, answers: Any) -> Any:
        """The reader's span is scored, and not a headline of a whole sentence."""
        return [
            answer | {"text": answer["span"], "start": answer["marked"][0]}
            if isinstance(answer, dict) and answer.keys() >= {"span", "marked"}
            else answer
            for answer in answers
        ]


@dataclass(frozen=True, slots=True)
class Predictions:
    """The best answer to each question, however weak. The reader withholds under `threshold`."""

    by_id: Mapping[str, Prediction]
    threshold: float = 0.0

    def texts(self, *, always_answer: bool = False) -> dict[str, str]:
        """What `mrc predict` writes."""
        least = 0.0 if always_answer else self.threshold
        return {
            key: "" if found.confidence is not None and found.confidence < least else found.text
            for key, found in self.by_id.items()
        }


def predict_all(
    reader: "Reader",
    records: Sequence[Record],
    *,
    progress: Callable[[Sequence[Record]], Iterable[Record]] = iter,
) -> Predictions:
    by_id = {}
    for record in progress(records):
        by_id[record.id] = Prediction(text="")
        if record.passage:
            for best in reader.ask(record.question, record.passage, always_answer=True):
                by_id[record.id] = Prediction(
                    text=best.span,
                    start=best.marked[0],
                    confidence=best.confidence,
                    calibrated=best.calibrated,
                )
    return Predictions(by_id, reader.settings.calibration.threshold)


def read_predictions_file(path: Path) -> Predictions:
    """From `mrc predict`: its `{id: answer}` JSON, or the JSON Lines of `--details`."""
    if path.suffix.lower() != ".jsonl":
        return Predictions(
            {key: Prediction(text=text) for key, text in read_predictions(path).items()}
        )
    by_id = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        try:
            found = _DetailsLine.model_validate(parse_json(line, where))
        except ValidationError as error:
            raise MrcError(f"{where}: not a line of `mrc predict --details`.") from error
        by_id[found.id] = found.answers[0] if found.answers else Prediction(text="")
    return Predictions(by_id)


def precision_by_coverage(records: Sequence[Record], predictions: Predictions) -> pd.DataFrame:
    """For each threshold, the percentage of questions answered and the EM of those answers.

    An answer to an unanswerable question is wrong. Without confidences the table is empty.
    """
    labelled = [record for record in records if record.answers is not None]
    answered = pd.DataFrame(
        [
            (found.confidence, exact_match(found.text, record.gold_texts))
            for record in labelled
            if (found := predictions.by_id.get(record.id)) and found.confidence is not None
        ],
        columns=["threshold", "right"],
        dtype=float,
    )
    steps = answered.groupby("threshold")["right"].agg(["size", "sum"])[::-1].cumsum()
    return pd.DataFrame(
        {
            "coverage": 100 * steps["size"] / len(labelled),
            "precision": 100 * steps["sum"] / steps["size"],
        }
    ).reset_index()
