"""A corpus on disk: `corpus.json`, and a file of JSON Lines for each part."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mrc_core.errors import MrcError
from mrc_core.files import read_stored_json

FORMAT_VERSION = 1
MANIFEST = "corpus.json"  # Written last, so it marks a finished corpus.
Part = Literal["train", "held_out"]
PART_FILES: dict[Part, str] = {"train": "corpus-train.jsonl", "held_out": "corpus-held-out.jsonl"}


@dataclass(frozen=True, slots=True)
class Document:
    """`date` is ISO or empty. `source` is its source's path, as the settings give it."""

    sentences: tuple[str, ...]
    date: str = ""
    source: str = ""

    def to_line(self) -> str:
        fields = {"sentences": self.sentences, "date": self.date, "source": self.source}
        return json.dumps(fields, ensure_ascii=False) + "\n"

    @classmethod
    def from_line(cls, line: str) -> "Document":
        fields = json.loads(line)
        return cls(tuple(fields["sentences"]), fields["date"], fields["source"])


@dataclass(frozen=True, slots=True)
class Corpus:
    """`counts` says what became of the documents that were read. docs/corpus.md has its keys."""

    folder: Path
    counts: dict[str, int]
    digest: str  # Of the settings and the data.

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        if not (folder / MANIFEST).is_file():
            raise MrcError(f"{folder} is not a finished corpus; make one with `mrc corpus`.")
        stored = read_stored_json(folder / MANIFEST, FORMAT_VERSION, str(folder / MANIFEST))
        if not all(isinstance(stored.get(key), dict) for key in ("counts", "bytes")):
            raise MrcError(f"{folder / MANIFEST} does not describe a corpus.")
        if stored["bytes"] != part_sizes(folder):
            raise MrcError(f"The corpus in {folder} was changed or cut off; delete the folder.")
        return cls(folder, stored["counts"], str(stored.get("digest")))

    def documents(self, part: Part) -> Iterator[Document]:
        """In the order of the sources."""
        path = self.folder / PART_FILES[part]
        try:
            with path.open(encoding="utf-8") as file:
                yield from map(Document.from_line, file)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise MrcError(f"{path} is missing or damaged; delete its folder.") from error


def part_sizes(folder: Path) -> dict[str, int]:
    paths = (folder / name for name in PART_FILES.values())
    return {path.name: path.stat().st_size for path in paths if path.is_file()}
