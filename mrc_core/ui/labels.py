"""The work of the Label page: passages, their questions, and the question being written."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import filelock
from pydantic import BaseModel, ValidationError

from mrc_core.analysis.breakdown import occurrences
from mrc_core.data.records import Gold, Record
from mrc_core.errors import MrcError
from mrc_core.files import check_format, parse_json, read_text, write_text
from mrc_core.limits import check_passage, check_question
from mrc_core.paths import home_dir
from mrc_core.text.spans import Span

FORMAT_VERSION = 1


class Sheet(BaseModel):
    """A passage. Its `questions` are kept without the text, which they share."""

    text: str
    title: str = ""
    category: str = ""
    questions: list[Record] = []

    def records(self) -> list[Record]:
        return [replace(question, passage=self.text) for question in self.questions]


class Draft(BaseModel):
    """The form's fields. `replaces` is the ID of the question that is being edited."""

    sheet: int = 0
    question: str = ""
    answer: str = ""
    start: int = 0
    type: str = ""
    unanswerable: bool = False
    replaces: str = ""

    def places(self, passage: str) -> tuple[list[Span], Span | None]:
        """Where the answer's words stand, and the place that is meant: `start`, or the first."""
        words, spans = self.answer.strip(), occurrences(passage, self.answer)
        if words and self.start >= 0 and passage.startswith(words, self.start):
            meant = self.start, self.start + len(words)
            return sorted({*spans, meant}), meant
        return spans, spans[0] if spans else None

    def gold(self, passage: str) -> tuple[Gold, ...] | None:
        if self.unanswerable:
            return ()
        _, span = self.places(passage)
        return (Gold(passage[slice(*span)], span[0]),) if span else None


class Labels(BaseModel):
    format_version: int = FORMAT_VERSION
    sheets: list[Sheet] = []
    draft: Draft = Draft()

    @classmethod
    def parse(cls, stored: str, where: str) -> "Labels":
        value = parse_json(stored, where)
        check_format(isinstance(value, dict) and value.get("format_version"), FORMAT_VERSION, where)
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            raise MrcError(f"{where}: the labels are damaged.") from error

    def dump(self) -> str:
        return json.dumps(self.model_dump(), ensure_ascii=False)

    @property
    def sheet(self) -> Sheet:
        """The passage that is being labelled."""
        if not 0 <= self.draft.sheet < len(self.sheets):
            raise MrcError("That passage has been deleted.")
        return self.sheets[self.draft.sheet]

    def records(self) -> list[Record]:
        return [record for sheet in self.sheets for record in sheet.records()]

    def resume(self, draft: Draft) -> None:
        """Go on with one tab's own draft, unless another tab has deleted its passage."""
        self.draft = draft.model_copy() if 0 <= draft.sheet < len(self.sheets) else Draft()

    def open_passage(self, text: str, title: str = "", category: str = "") -> None:
        """Add a passage, unless it is there already, and turn to it."""
        check_passage(text)
        texts = [sheet.text for sheet in self.sheets]
        if text not in texts:
            self.sheets.append(Sheet(text=text, title=title.strip(), category=category.strip()))
        self.draft = Draft(sheet=[*texts, text].index(text))

    def delete_passage(self, text: str) -> None:
        self.sheets = [sheet for sheet in self.sheets if sheet.text != text]
        self.draft = Draft()

    def save_draft(self) -> None:
        draft, sheet = self.draft, self.sheet
        check_question(draft.question)
        if (answers := draft.gold(sheet.text)) is None:
            raise MrcError("Mark the answer in the passage, or tick that the passage has none.")
        ids = [question.id for question in sheet.questions]
        if draft.replaces not in ids:
            ids.append(self._free_id({record.id for record in self.records()}))
            sheet.questions.append(Record(ids[-1], "", title=sheet.title, category=sheet.category))
        place = ids.index(draft.replaces) if draft.replaces in ids else -1
        old = sheet.questions[place]
        if old.answers and old.answers[:1] == answers:
            answers = old.answers  # An imported question keeps its other gold answers.
        question = draft.question.strip()
        sheet.questions[place] = replace(old, question=question, answers=answers, type=draft.type)
        self.draft = Draft(sheet=draft.sheet, type=draft.type)

    def edit(self, question_id: str) -> None:
        for found in self.sheet.questions:
            if found.id == question_id:
                gold = found.answers[0] if found.answers else Gold("")
                self.draft = Draft(
                    sheet=self.draft.sheet,
                    question=found.question,
                    answer=gold.text,
                    start=gold.start or 0,
                    type=found.type,
                    unanswerable=found.answers == (),
                    replaces=found.id,
                )

    def delete(self, question_id: str) -> None:
        self.sheet.questions = [q for q in self.sheet.questions if q.id != question_id]

    def add_records(self, records: Sequence[Record]) -> None:
        """Import. A question that is here already is skipped, and an ID that is taken replaced."""
        sheets = {sheet.text: sheet for sheet in self.sheets}
        present = {(r.passage, r.question, r.answers) for r in self.records()}
        taken = {record.id for record in self.records()}
        reserved = taken | {record.id for record in records}
        for record in records:
            if not record.passage:
                raise MrcError(f"Row {record.id} has no passage to label.")
            if (record.passage, record.question, record.answers) in present:
                continue
            if record.passage not in sheets:
                sheet = Sheet(text=record.passage, title=record.title, category=record.category)
                sheets[record.passage] = sheet
                self.sheets.append(sheet)
            key = self._free_id(reserved) if record.id in taken else record.id
            reserved.add(key)
            sheets[record.passage].questions.append(replace(record, id=key, passage=""))

    @staticmethod
    def _free_id(taken: set[str]) -> str:
        return next(key for n in count(len(taken) + 1) if (key := f"q{n:05}") not in taken)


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
