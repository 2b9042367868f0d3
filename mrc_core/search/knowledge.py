"""What we know beyond the text: everyday questions for each article, and a table of lay terms.

Only training questions are here. The held-out ones are in no index and no model.
"""

import csv
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from mrc_core.data.formats import read_rows
from mrc_core.files import contents_digest
from mrc_core.law.passage import Passage, law_key
from mrc_core.paths import resource

Key = tuple[str, str, str]  # (law, article, paragraph).

_TABLES_VERSION = 3  # Raise it when the same passages would get other terms, chunks or tables.
_TRAINING_FILES = ("statutes-train.jsonl", "handbook-train.json")


@dataclass(frozen=True, slots=True)
class Hint:
    text: str
    key: Key
    article: tuple[str, str]
    labelled: bool  # A training question, and not one written as a hint.


def key_of(passage: Passage) -> Key:
    return law_key(passage.law), passage.article, passage.paragraph


def load_hints() -> list[Hint]:
    def hint(text: str, row: dict[str, str], labelled: bool) -> Hint:
        article = law_key(row.get("law", "")), row.get("article", "")
        key = (*article, row.get("paragraph", "-"))  # A question on a summary names no paragraph.
        return Hint(text, key, article, labelled)

    lines = resource("assets", "search", "hints.jsonl").read_text("utf-8").splitlines()
    hints = [hint(text, row, False) for row in map(json.loads, lines) for text in row["hints"]]
    for name in _TRAINING_FILES:
        rows = read_rows(resource("assets", "qa", name))
        hints += [hint(row["question"], dict(row), True) for row in rows if row.get("type")]
    return hints


def legal_words(question: str) -> str:
    """The statutes' words for the lay terms that begin a word of the question."""
    words = question.lower().split()
    joined, found, position = "".join(words), [], 0
    for word in words:
        start = position + len(word) - len(re.sub(r"^\W+", "", word))
        for lay, legal in _lay_terms().get(joined[start : start + 2], ()):
            if joined.startswith(lay, start):
                found.append(legal)
        position += len(word)
    return ", ".join(dict.fromkeys(" ".join(found).split()))


@cache
def knowledge_digest() -> str:
    """Changes with all that goes into an index besides its passages."""
    files = [
        *(
            resource("assets", "search", name)
            for name in ("hints.jsonl", "term-vectors.safetensors")
        ),
        *(resource("assets", "qa", name) for name in _TRAINING_FILES),
    ]
    return contents_digest(files, f"tables {_TABLES_VERSION}")


@cache
def _lay_terms() -> dict[str, list[tuple[str, str]]]:
    """By their first two characters."""
    table = defaultdict(list)
    with resource("assets", "search", "lay-terms.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            lay = "".join(row["lay"].lower().split())
            table[lay[:2]].append((lay, row["legal"]))
    return dict(table)
