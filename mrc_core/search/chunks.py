"""The parts of a passage that are ranked and read: short, and each whole in its meaning."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from mrc_core.law.outline import ancestors, descendants, outline
from mrc_core.law.passage import CAPTION_CHARS, CELL_BREAK, NAME_BREAK, Passage
from mrc_core.text.sentences import split_sentences
from mrc_core.text.spans import Span

_LIST_CHARS = 260  # Of items; the lines that introduce them come on top.
_WHOLE_CHARS = 420
_PROSE_CHARS = 700
_WHOLE_CELL = 30


@dataclass(frozen=True, slots=True)
class Chunk:
    """Spans of a passage, read as lines of one text."""

    passage: Passage
    spans: tuple[Span, ...]

    @property
    def text(self) -> str:
        return "\n".join(self.passage.text[start:end] for start, end in self.spans)

    @property
    def is_row(self) -> bool:
        rows = self.passage.rows
        return bisect_left(rows, self.spans[-1]) < bisect_right(rows, self.spans[-1])

    def to_cell(self, start: int, end: int) -> Span:
        """A span of the passage, kept within one cell if it is in a row. A short cell is whole."""
        if not self.is_row:
            return start, end
        at, last = self.spans[-1]
        values = []
        for cell in self.passage.text[at:last].removesuffix(".").split(CELL_BREAK):
            at += len(cell)
            values.append((at - len(cell.split(NAME_BREAK, 1)[-1]), at))
            at += len(CELL_BREAK)
        first, last = max(values, key=lambda value: min(value[1], end) - max(value[0], start))
        if last <= start or end <= first:  # It is in a name, or in the caption.
            return start, end
        return (first, last) if last - first <= _WHOLE_CELL else (max(first, start), min(last, end))

    def to_passage(self, start: int, end: int) -> Span:
        """A span of `text` in the passage. Across left-out lines it keeps its longest part."""
        parts, offset = [], 0
        for first, last in self.spans:
            parts.append((max(first, first + start - offset), min(last, first + end - offset)))
            offset += last - first + 1
        return max(parts, key=lambda part: part[1] - part[0])

    def from_passage(self, start: int, end: int) -> Span | None:
        offset = 0
        for first, last in self.spans:
            if first <= start and end <= last:
                return offset + start - first, offset + end - first
            offset += last - first + 1
        return None


def split_passage(passage: Passage) -> list[tuple[Span, ...]]:
    text = passage.text
    if passage.rows:
        return _split_rows(text, passage.rows)
    if len(text) <= (_WHOLE_CHARS if passage.is_statute else _PROSE_CHARS):
        return [((0, len(text)),)]
    return _split_list(text) if passage.is_statute else _split_prose(text)


def _split_rows(text: str, rows: Sequence[Span]) -> list[tuple[Span, ...]]:
    """Each row alone under its table's caption, and the prose between the tables."""
    chunks: list[tuple[Span, ...]] = []
    caption: tuple[Span, ...] = ()
    done = 0
    for start, end in [*rows, (len(text), len(text))]:
        if (prose := text[done:start]).strip():
            chunks += [((a + done, b + done),) for ((a, b),) in _split_prose(prose)]
            last = done + len(prose.rstrip())
            starts = [done + line.start() for line in re.finditer(r"\S.*", prose)][-2:]
            caption = tuple((first, last) for first in starts if last - first <= CAPTION_CHARS)[:1]
        chunks += [(*caption, (start, end))] if start < end else []
        done = end
    return chunks


def _split_list(text: str) -> list[tuple[Span, ...]]:
    """Groups of neighbouring items, each under the heading and the lines that introduce it."""
    lines = outline(text)

    def size(first: int, last: int) -> int:
        return lines[last].end - lines[first].start

    groups: list[list[int]] = []  # First and last line.
    index = 1
    while index < len(lines):
        last = max([index, *descendants(lines, index)])
        if last > index and size(index, last) > _LIST_CHARS:
            index += 1  # Too long with its items; it comes back as what introduces them.
            continue
        first = groups[-1][0] if groups else 0
        joins = first and lines[first].parent == lines[index].parent
        if joins and groups[-1][1] == index - 1 and size(first, last) <= _LIST_CHARS:
            groups[-1][1] = last
        else:
            groups.append([index, last])
        index = last + 1

    chunks = []
    for first, last in groups:
        spans: list[Span] = []
        held = sorted({0, *ancestors(lines, first), *range(first, last + 1)})
        for previous, i in zip([-2, *held], held, strict=False):
            spans.append((spans.pop()[0] if previous == i - 1 else lines[i].start, lines[i].end))
        chunks.append(tuple(spans))
    return chunks or [((0, len(text)),)]


def _split_prose(text: str) -> list[tuple[Span, ...]]:
    """Runs of whole sentences. A sentence with no end in sight is cut, with an overlap."""
    spans: list[Span] = []
    for start, end in split_sentences(text):
        if spans and end - spans[-1][0] <= _PROSE_CHARS:
            spans[-1] = (spans[-1][0], end)
        else:
            starts = range(start, max(end - _PROSE_CHARS, start + 1), _PROSE_CHARS)
            spans += [(first, min(first + 2 * _PROSE_CHARS, end)) for first in starts]
    return [(span,) for span in spans if text[slice(*span)].strip()]
