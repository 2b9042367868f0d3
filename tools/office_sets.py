"""Our model-written sets on users' own files: look-alike documents, and FAQ sheets."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from mrc_core.documents.markup import markdown_lines
from mrc_core.documents.sections import sections
from mrc_core.files import read_text
from mrc_core.law.casebook import Entry
from mrc_core.law.passage import Passage
from mrc_core.search.chunks import Chunk
from mrc_core.search.entries import EntrySearch
from mrc_core.search.index import Index
from tools.office_mockups import mock_collections

FOLDER = Path(__file__).with_name("data")

Split = Literal["train", "dev"]


@dataclass(frozen=True, slots=True)
class Question:
    """A near miss has no `source` and no `answer`."""

    text: str
    kind: str
    source: str
    answer: str

    def is_in(self, chunk: Chunk) -> bool:
        return chunk.passage.source == self.source and self.answer in chunk.text


def load_collections(split: Split) -> Iterator[tuple[Index, list[Question]]]:
    """An index of each collection, whose documents are read as a user's Markdown files are."""
    mocked = mock_collections() if split == "dev" else ()
    for row in chain(read_rows(f"contrast-{split}-*.jsonl"), mocked):
        names = [document["name"] for document in row["documents"]]
        questions = [
            Question(q["question"], q["kind"], names[q["document"]], q["answer"])
            if "answer" in q
            else Question(q["question"], q["kind"], "", "")
            for q in row["questions"]
        ]
        yield collection_index(row), questions


def collection_index(row: dict[str, Any]) -> Index:
    return Index.build(
        passage
        for document in row["documents"]
        for passage in sections(markdown_lines(document["text"]), document["name"])
    )


def load_sheets(split: Split) -> Iterator[tuple[EntrySearch, list[tuple[str, Entry | None]]]]:
    """Each sheet, and questions in other words with the row that answers each, if one does."""
    for sheet in read_rows(f"faq-{split}-*.jsonl"):
        entries = [
            Entry(Passage(row["answer"], sheet["name"], question=row["question"]), row["answer"])
            for row in sheet["rows"]
        ]
        asked: list[tuple[str, Entry | None]] = [
            (text, entry)
            for row, entry in zip(sheet["rows"], entries, strict=True)
            for text in row["wordings"]
        ]
        yield EntrySearch(entries), asked + [(text, None) for text in sheet["unanswered"]]


def read_rows(pattern: str) -> Iterator[dict[str, Any]]:
    for path in sorted(FOLDER.glob(pattern)):
        yield from map(json.loads, read_text(path).splitlines())
