"""The paper's record, and how a row of any file becomes one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

from mrc_core.errors import MrcError
from mrc_core.limits import check_passage, check_question
from mrc_core.text.normalize import normalize
from mrc_core.text.spans import strip

Row = Mapping[str, Any]
Subject = Literal["row", "passage", "answers", "offsets", "rule"]

OUT_OF_SCOPE = ("off_topic", "foreign_law", "not_in_law")  # Values of a row's `kind`.
_KNOWN = {"id", "question", "context", "title", "category", "type", "is_impossible"}
_KNOWN |= {"answers", "answer", "answer_start", "index", "format_version"}
_YES = ("true", "1", "1.0", "yes", "y", "o", "예", "참")
_NO = ("", "false", "0", "0.0", "no", "n", "x", "아니오", "아니요", "거짓")
_NO_INDEX = ("", "-", "nan", "na", "n/a", "null", "none")
_COUNTED = 20  # Occurrences of an answer.


@dataclass(frozen=True, slots=True)
class Gold:
    """A gold answer. `start` is None where its place in the passage is not known."""

    text: str
    start: int | None = None

    @property
    def span(self) -> tuple[int, int]:
        if self.start is None:
            raise MrcError(f"The answer {self.text!r} has no place in its passage.")
        return self.start, self.start + len(self.text)


@dataclass(frozen=True, slots=True)
class Record:
    """`answers` is empty for an unanswerable question, and None for an unlabelled one."""

    id: str
    question: str
    passage: str = ""
    answers: tuple[Gold, ...] | None = None
    title: str = ""
    category: str = ""
    type: str = ""
    extra: Mapping[str, Any] = field(default_factory=dict)  # Other fields, kept as they came.

    @property
    def gold_texts(self) -> list[str]:
        return [gold.text for gold in self.answers or ()]


@dataclass(frozen=True, slots=True)
class Problem:
    """Something wrong with a row. The paper's rules give warnings, and all else errors."""

    id: str
    subject: Subject
    message: str

    def __str__(self) -> str:
        return f"{self.id}: {self.message}"


def parse_row(row: Row, default_id: str) -> tuple[Record | None, list[Problem]]:
    """The record, as far as the row gives one, and what is wrong with it."""
    if not isinstance(row, Mapping):
        return None, [Problem(default_id, "row", "The row is not an object.")]
    if isinstance(row.get("id"), dict | list | bool):
        return None, [Problem(default_id, "row", "The ID must be text or a number.")]
    record_id = _text(row.get("id")) or default_id
    problems: list[Problem] = []
    question, passage = row.get("question") or "", row.get("context") or ""
    try:
        if not isinstance(question, str) or not isinstance(passage, str):
            raise MrcError("The question and the context must be text.")
        check_question(question)
    except MrcError as error:
        return None, [Problem(record_id, "row", str(error))]
    try:
        # An off-topic question has no passage.
        if passage or row.get("kind") not in OUT_OF_SCOPE:
            check_passage(passage)
    except MrcError as error:
        problems.append(Problem(record_id, "passage", str(error)))

    answers = None
    try:
        answers = _answers(row)
    except MrcError as error:
        problems.append(Problem(record_id, "answers", str(error)))
    if answers and passage:
        placed = []
        for gold in answers:
            try:
                placed.append(place(gold, passage))
            except MrcError as error:
                placed.append(Gold(gold.text))
                problems.append(Problem(record_id, "offsets", str(error)))
        answers = tuple(placed)

    # A hierarchical category may come as the list of its levels.
    title, category, kind = (
        "/".join(map(_text, _listed(row.get(key)))).strip() for key in ("title", "category", "type")
    )
    extra = {key: value for key, value in row.items() if key not in _KNOWN}
    if (letter := normalize(kind[:3]).text.upper()) in ("A", "B", "C"):
        kind = letter
    return Record(record_id, question, passage, answers, title, category, kind, extra), problems


def place(gold: Gold, passage: str) -> Gold:
    """The answer at its index, or at its only occurrence where the index is wrong or missing."""
    if gold.start is not None and gold.start >= 0 and passage.startswith(gold.text, gold.start):
        start, end = strip(passage, *gold.span)
        return Gold(passage[start:end], start)
    normalized = normalize(passage)
    pattern = r"\s+".join(map(re.escape, normalize(gold.text).text.split()))
    matches = re.finditer(f"(?=({pattern}))", normalized.text)
    found = [match.span(1) for match in islice(matches, _COUNTED)]
    if not found or not pattern:
        raise MrcError(f"The answer {gold.text[:60]!r} is not in the passage.")
    if len(found) > 1:
        times = f"{len(found)}{' or more' * (len(found) == _COUNTED)} times"
        index = "is missing" if gold.start is None else f"{gold.start} fits none"
        raise MrcError(f"The answer {gold.text[:60]!r} occurs {times}; its index {index}.")
    start, end = normalized.to_source(*found[0])
    return Gold(passage[start:end], start)


def whole_number(value: Any) -> int | None:
    """`1200`, also as spreadsheets and pandas spell it: `1200.0`, `1,200` or `1.2E+03`."""
    spelled = re.sub(r"(?<=\d),(?=\d{3}\b)", "", _text(value))
    try:
        number = float(spelled)
    except ValueError:
        return None
    return int(number) if number.is_integer() else None


def _answers(row: Row) -> tuple[Gold, ...] | None:
    """From SQuAD's list of objects, Hugging Face's object of lists, or the paper's two fields."""
    impossible = _text(row.get("is_impossible")).lower()
    if impossible in _YES:
        return ()
    if impossible not in _NO:
        raise MrcError(f"`is_impossible` is {impossible[:20]!r}; write TRUE or FALSE.")
    given = row.get("answers")
    if given is None:
        if row.get("answer") is None:
            return None
        if not _text(row["answer"]):
            return ()
        given = row["answer"]
    if not isinstance(given, Mapping) and not any(isinstance(g, Mapping) for g in _listed(given)):
        given = {"text": given, "answer_start": row.get("answer_start", row.get("index"))}
    if isinstance(given, Mapping) and "text" in given:
        texts, starts = _listed(given["text"]), _listed(given.get("answer_start"))
        starts += [None] * len(texts)
        given = [{"text": t, "answer_start": s} for t, s in zip(texts, starts, strict=False)]
    return tuple(map(_gold, _listed(given)))


def _gold(given: Any) -> Gold:
    text, start = (
        (given.get("text"), given.get("answer_start"))
        if isinstance(given, Mapping)
        else (given, None)
    )
    if isinstance(text, bool | dict | list | None) or not normalize(str(text)).text.strip():
        raise MrcError("An answer has no text.")
    if _text(start).lower() in _NO_INDEX:
        return Gold(str(text))
    index = whole_number(start)
    if index is None:
        raise MrcError(f"The answer's index {_text(start)[:20]!r} is not a whole number.")
    return Gold(str(text), index)


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    return "" if value is None else str(value).strip()
