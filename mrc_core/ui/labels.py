"""The work of the Label page: passages, their questions, and each tab's unsaved question."""

import json
import secrets
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import filelock
import pandas as pd
from pydantic import BaseModel, Field, ValidationError

from mrc_core.analysis.breakdown import occurrences
from mrc_core.data.records import Gold, Record, place
from mrc_core.errors import MrcError
from mrc_core.files import check_format, parse_json, read_text, write_text
from mrc_core.limits import check_passage, check_question
from mrc_core.paths import home_dir
from mrc_core.text.spans import Span

FORMAT_VERSION = 2

_DRAFTS = 20  # Those of the tabs that were used last are kept.


def new_id(prefix: str) -> str:
    """Random, so that none is used again, here or in another person's labels."""
    return f"{prefix}-{secrets.token_hex(5)}"


class Sheet(BaseModel):
    """A passage. Its `questions` are kept without the text, which they share."""

    id: str = Field(default_factory=lambda: new_id("p"))
    text: str
    title: str = ""
    category: str = ""
    questions: list[Record] = []

    def records(self) -> list[Record]:
        return [replace(question, passage=self.text) for question in self.questions]

    def put(self, record: Record) -> None:
        """In the place of the question with its ID, or else at the end."""
        by_id = {question.id: question for question in self.questions}
        self.questions = list((by_id | {record.id: replace(record, passage="")}).values())


class Draft(BaseModel, frozen=True):
    """The form's fields. `replaces` is the ID of the question that is being edited.

    The counters go into the widgets' keys: `form` counts the times that the form was filled anew,
    `marks` that the answer was, and `added` the passages that this tab has added.
    """

    sheet: str = ""
    question: str = ""
    answer: str = ""
    start: int = 0
    type: str = ""
    unanswerable: bool = False
    replaces: str = ""
    form: int = 0
    marks: int = 0
    added: int = 0

    def but(self, **fields: object) -> "Draft":
        return self.model_copy(update=fields)

    def cleared(self) -> "Draft":
        return Draft(sheet=self.sheet, type=self.type, form=self.form + 1, added=self.added)

    def editing(self, record: Record) -> "Draft":
        gold = record.answers[0] if record.answers else Gold("")
        return self.cleared().but(
            question=record.question,
            answer=gold.text,
            start=gold.start or 0,
            type=record.type,
            unanswerable=record.answers == (),
            replaces=record.id,
        )

    def places(self, passage: str) -> tuple[list[Span], Span | None]:
        """Where the answer's words stand, and the place that is meant: `start`, or the first."""
        words, spans = self.answer.strip(), occurrences(passage, self.answer)
        if words and self.start >= 0 and passage.startswith(words, self.start):
            spans = sorted((dict(spans) | {self.start: self.start + len(words)}).items())
        return spans, min(spans, key=lambda span: span[0] != self.start, default=None)

    def gold(self, passage: str) -> tuple[Gold, ...] | None:
        if self.unanswerable:
            return ()
        _, span = self.places(passage)
        return (Gold(passage[slice(*span)], span[0]),) if span else None


class Labels(BaseModel):
    """`drafts` are by tab, the latest last. They outlast a reload and the server's restart."""

    format_version: int = FORMAT_VERSION
    sheets: list[Sheet] = []
    drafts: dict[str, Draft] = {}

    @classmethod
    def parse(cls, stored: str, where: str) -> "Labels":
        value = parse_json(stored, where)
        check_format(isinstance(value, dict) and value.get("format_version"), FORMAT_VERSION, where)
        try:
            return cls.model_validate(_upgraded(value) if value["format_version"] == 1 else value)
        except (ValidationError, TypeError) as error:
            raise MrcError(f"{where}: the labels are damaged.") from error

    def dump(self) -> str:
        return json.dumps(self.model_dump(), ensure_ascii=False)

    def records(self) -> list[Record]:
        return [record for sheet in self.sheets for record in sheet.records()]

    def find(self, sheet_id: str) -> Sheet | None:
        return next((sheet for sheet in self.sheets if sheet.id == sheet_id), None)

    def latest(self) -> str:
        """The ID of the passage that was worked on last, or else of the first."""
        used = [draft.sheet for draft in self.drafts.values() if self.find(draft.sheet)]
        return next(iter(used[-1:] + [sheet.id for sheet in self.sheets]), "")

    def draft_of(self, tab: str) -> Draft:
        return self.drafts.get(tab) or Draft(sheet=self.latest())

    def keep_draft(self, tab: str, draft: Draft) -> None:
        others = [(key, kept) for key, kept in self.drafts.items() if key not in (tab, "")]
        self.drafts = dict([*others, (tab, draft)][-_DRAFTS:])

    def add_passage(self, text: str, title: str = "", category: str = "") -> Sheet:
        """The sheet of this text, which is added unless it is there already."""
        check_passage(text)
        for sheet in self.sheets:
            if sheet.text == text:
                return sheet
        self.sheets.append(Sheet(text=text, title=title.strip(), category=category.strip()))
        return self.sheets[-1]

    def correct_passage(self, sheet_id: str, text: str, title: str, category: str) -> None:
        """Its questions follow. An answer that cannot is left to be marked again."""
        check_passage(text)
        sheet = self._sheet(sheet_id)
        if any(other.text == text for other in self.sheets if other is not sheet):
            raise MrcError("Another passage has that text already.")
        given = {"title": title.strip(), "category": category.strip()}
        changed: dict[str, Any] = {k: v for k, v in given.items() if v != getattr(sheet, k)}
        for question in sheet.questions:
            sheet.put(replace(_following(question, sheet.text, text), **changed))
        sheet.text, sheet.title, sheet.category = text, given["title"], given["category"]

    def save(self, draft: Draft) -> None:
        """Saving the same draft again changes nothing."""
        sheet, question = self._sheet(draft.sheet), draft.question.strip()
        check_question(question)
        if (answers := draft.gold(sheet.text)) is None:
            raise MrcError("Mark the answer in the passage, or tick that the passage has none.")
        edited = [q for q in sheet.questions if q.id == draft.replaces]
        same = [q for q in sheet.questions if (q.question, q.answers) == (question, answers)]
        fresh = Record(new_id("q"), "", title=sheet.title, category=sheet.category)
        old = [*edited, *same, fresh][0]
        if old.answers and answers and old.answers[0].text == answers[0].text:
            answers += old.answers[1:]  # An imported question keeps its other gold answers.
        sheet.put(replace(old, question=question, answers=answers, type=draft.type))

    def delete(self, sheet_id: str, question_id: str | None = None) -> Sheet:
        """A question, or else the whole passage. Returns what `restore` needs to undo it."""
        sheet = self._sheet(sheet_id)
        if question_id is None:
            self.sheets.remove(sheet)
            return sheet
        gone = [question for question in sheet.questions if question.id == question_id]
        sheet.questions = [question for question in sheet.questions if question not in gone]
        return sheet.model_copy(update={"questions": gone})

    def restore(self, deleted: Sheet) -> Sheet:
        sheet = self.find(deleted.id)
        sheet = sheet or self.add_passage(deleted.text, deleted.title, deleted.category)
        for question in deleted.questions:
            sheet.put(_following(question, deleted.text, sheet.text))
        return sheet

    def _sheet(self, sheet_id: str) -> Sheet:
        if sheet := self.find(sheet_id):
            return sheet
        raise MrcError("That passage has been deleted. Choose another for this question.")


def is_unmarked(record: Record) -> bool:
    """Whether its answer still needs a place in the passage."""
    return record.answers is None or any(gold.start is None for gold in record.answers)


def labels_path() -> Path:
    return home_dir() / "labels.json"


def load_labels() -> Labels:
    path = labels_path()
    return Labels.parse(read_text(path), str(path)) if path.exists() else Labels()


def change_labels(change: Callable[[Labels], object]) -> None:
    """Apply a change to the file as it is now, so that two tabs lose none of each other's work."""
    path = labels_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(path.with_suffix(".lock")):
            labels = load_labels()
            change(labels)
            write_text(path, labels.dump())
    except OSError as error:
        raise MrcError(f"Cannot write {path}: {error.strerror}.") from error


def _following(question: Record, before: str, after: str) -> Record:
    golds = question.answers and tuple(_moved(gold, before, after) for gold in question.answers)
    return replace(question, answers=golds)


def _moved(gold: Gold, before: str, after: str) -> Gold:
    """An answer outside the corrected stretch keeps its place in the text around it."""
    if gold.start is not None:
        if after.startswith(before[: gold.span[1]]):
            return gold
        if after.endswith(before[gold.start :]):
            return Gold(gold.text, gold.start + len(after) - len(before))
    try:
        return place(Gold(gold.text), after)
    except MrcError:
        return Gold(gold.text)


def _upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """Version 1 knew a passage by its position, and had one draft, which the next tab takes."""
    sheets = [{**sheet, "id": f"p-{n}"} for n, sheet in enumerate(stored.get("sheets", ()))]
    draft = {"sheet": 0, **stored.get("draft", {})}
    drafts = {"": draft | {"sheet": f"p-{draft['sheet']}"}} if sheets else {}
    return {"sheets": sheets, "drafts": drafts}


def question_table(sheet: Sheet, to_mark: str) -> pd.DataFrame:
    """`to_mark` follows an answer whose place in the passage is not known yet."""
    return pd.DataFrame(
        {
            "question": found.question,
            "gold": "".join(found.gold_texts[:1]) + to_mark * is_unmarked(found),
            "start": found.answers[0].start if found.answers else None,
            "type": found.type,
            "id": found.id,
        }
        for found in sheet.questions
    )
