"""Reading each task's files as their makers publish them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from mrc_core.csv_rows import Line, check_width, csv_rows, split_lines
from mrc_core.errors import MrcError
from mrc_core.files import read_text
from mrc_core.training.tasks.catalog import OUTSIDE, TOP_SCORE, Item, Label, Task

_NO_LABEL = ("", "-")  # SNLI has "-" where its annotators disagreed.
_HEADER_REACH = 10
_TAG = re.compile(
    r"(?P<kind>[A-Z]{2,})[-_](?P<edge>[BI])|(?P<edge_first>[BI])[-_](?P<last>[A-Z]{2,})"
)


def read_items(path: Path, task: Task) -> tuple[list[Item], int]:
    """The file's examples, and how many rows were left out for want of a text or a label."""
    lines = list(split_lines(read_text(path)))
    found = list(_tagged(lines, path) if task.metric == "entity_f1" else _table(lines, path, task))
    items = [item for item in found if item]
    if not items:
        raise MrcError(f"{path}: the file has no example with both its text and its label.")
    return items, len(found) - len(items)


def _table(lines: list[str], path: Path, task: Task) -> Iterator[Item | None]:
    wanted = [*task.text_columns, task.label_column]
    start, delimiter, header = _header(lines, path, wanted)
    columns = [header.index(name) for name in wanted]
    for number, cells in _rows(lines, delimiter, path)[start:]:
        if not any(cells) or [cell.lower() for cell in cells] == header:  # Files were joined.
            continue
        where = f"{path}, row {number}"
        check_width(cells, len(header), where, at_least=max(columns))
        *texts, label = ([*cells, ""][column] for column in columns)  # A last blank may lack a tab.
        if label in _NO_LABEL or any(text in task.no_text for text in texts):
            yield None
        else:
            yield Item(tuple(texts), _label(label, task, where))


def _header(lines: list[str], path: Path, wanted: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_HEADER_REACH], 1):
        for delimiter in "\t,;":
            names = [cell.strip().strip('"').strip().lower() for cell in line.split(delimiter)]
            if set(wanted) <= set(names):
                if twice := [name for name in wanted if names.count(name) > 1]:
                    raise MrcError(f"{path}: the header has the column {twice[0]} twice.")
                return number, delimiter, names
    raise MrcError(f"{path}: no header with the columns {', '.join(wanted)}.")


def _rows(lines: list[str], delimiter: str, path: Path) -> list[Line]:
    rows = csv_rows(lambda: lines, delimiter, str(path), spaced=delimiter != "\t")
    return [(number, [cell.strip() for cell in cells]) for number, cells in rows]


def _label(text: str, task: Task, where: str) -> Label:
    if not task.classes:
        with suppress(ValueError):
            if 0 <= float(text) <= TOP_SCORE:
                return float(text)
        raise MrcError(f"{where}: the score {text[:30]!r} is not a number from 0 to 5, as 3.8 is.")
    spelled = re.sub(r"\.0+$", "", text.lower())  # pandas writes 1.0 in a column with blanks.
    if spelled not in task.classes:
        raise MrcError(f"{where}: the label {text[:30]!r} is none of {', '.join(task.classes)}.")
    return list(task.classes).index(spelled)


def _tagged(lines: list[str], path: Path) -> Iterator[Item | None]:
    """A sentence and its tags on each line or, as Naver has it, a number, a word and a tag."""
    rows = _rows(lines, "\t", path)
    first = next((cells for _, cells in rows if any(cells)), [])
    if len(first) > 2 and first[0].isdecimal() and first[2]:
        for filled, sentence in groupby(rows, key=lambda row: any(row[1])):
            if filled:
                yield from _word_lines(sentence, path)
        return
    for number, cells in rows:
        where = f"{path}, line {number}"
        if not any(cells):
            continue
        if len(cells) < 2 or any(cells[2:]):
            raise MrcError(f"{where}: expected a sentence, a tab and a tag for each word.")
        words, tags = cells[0].split(), cells[1].split()
        if not words or not tags:
            yield None
        elif len(words) != len(tags):
            raise MrcError(f"{where}: {len(words)} words have {len(tags)} tags.")
        else:
            yield Item((" ".join(words),), tuple(_tag(tag, where) for tag in tags))


def _word_lines(rows: Iterable[Line], path: Path) -> Iterator[Item]:
    words: list[str] = []
    tags: list[str] = []
    for number, cells in rows:
        where = f"{path}, line {number}"
        if len(cells) < 3 or any(cells[3:]) or len(cells[1].split()) != 1:
            raise MrcError(f"{where}: expected a number, one word and a tag, with tabs between.")
        if cells[0] == "1" and words:  # The blank line before this sentence was lost.
            yield Item((" ".join(words),), tuple(tags))
            words, tags = [], []
        words.append(cells[1])
        tags.append(_tag(cells[2], where))
    yield Item((" ".join(words),), tuple(tags))


def _tag(text: str, where: str) -> str:
    """`PER_B` and `B-PER` become `PER-B`."""
    if text in (OUTSIDE, "-"):
        return OUTSIDE
    if found := _TAG.fullmatch(text):
        return f"{found['kind'] or found['last']}-{found['edge'] or found['edge_first']}"
    raise MrcError(f"{where}: {text[:30]!r} is not a tag such as PER-B, PER-I or O.")
