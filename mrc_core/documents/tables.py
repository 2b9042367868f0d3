"""A table as lines of text, so that each row can be read without the others."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from mrc_core.documents.headers import Cell, Row, header_depth, is_form
from mrc_core.documents.lines import TextLine, text_lines
from mrc_core.documents.questions import is_question
from mrc_core.errors import MrcError
from mrc_core.law.passage import CELL_BREAK, NAME_BREAK
from mrc_core.limits import MAX_TABLE_COLUMNS, check_document_length

_SAMPLE = 24  # The rows that a header is judged by.
_LONGEST_FORM = 12  # Rows. A form is about one thing, so its rows are read together.
_QUESTION = re.compile(
    r"(?:자주[묻하]는|예상|주요)?(?:질문|질의|문의)(?:내용|사항|제목|요지)?|q|문"
)
_ANSWER = re.compile(r"(?:표준|모범)?(?:답변|회신|응답|답)(?:내용|사항|요지)?|a")


class Table:
    """Reads a table, or its parts in turn: the header carries over from page to page."""

    def __init__(self) -> None:
        self._header: Sequence[Row] = ()
        self._labels: dict[int, str] = {}
        self._asking: tuple[int, int] | None = None  # The columns of questions and answers.
        self._last: Row = ()

    def lines(self, cells: Iterable[Cell]) -> Iterator[tuple[int, TextLine]]:
        """Each line with its row's number. A cell that spans rows is repeated in each."""
        numbered = list(_rows(self._continued(list(cells))))
        rows = [row for _, row in numbered]
        apart = len(rows) > _LONGEST_FORM
        length, body_from, widest, after_break = 0, 0, len(self._last), True
        for i, (number, row) in enumerate(numbered):
            if i < body_from or any(_texts(row) == _texts(names) for names in self._header):
                continue
            sample, lines = rows[i : i + _SAMPLE], []
            after_break = after_break or number > numbered[i - 1][0] + 1
            # A narrower row above may be a note, such as the date and the author.
            first = not self._header and len(_texts(row)) > widest
            if _stands_alone(row, self._labels):
                lines = [line for cell in row for line in text_lines(cell.text)]
                after_break = True
            elif (after_break or first) and (depth := header_depth(sample, first=first)):
                body_from, after_break = i + depth, False
                lines = self._take_header(sample[:depth], rows[body_from:])
            elif not self._header and is_form(sample):
                pairs = zip(row[::2], row[1::2], strict=True)
                lines = _row_line([(name.name, value.words) for name, value in pairs], apart)
                after_break = True
            else:
                if first:
                    self._asking = _asking_columns(sample)
                lines = self._entry(row) or self._record(row, apart)
                self._last, after_break, widest = row, False, max(widest, len(_texts(row)))
            check_document_length(length := length + sum(len(line.text) for line in lines))
            yield from ((number, line) for line in lines)

    def _continued(self, cells: list[Cell]) -> list[Cell]:
        """A merged cell that a page break cuts has its words on the earlier page only."""
        above = {cell.column: cell.text for cell in self._last}
        for i, cell in enumerate(cells):
            if cell.row or cell.words or not above:
                break
            cells[i] = replace(cell, text=above.get(cell.column, ""))
        return cells

    def _take_header(self, header: Sequence[Row], body: Sequence[Row]) -> list[TextLine]:
        """Gives the names of empty columns as a line, since no row will carry them."""
        cells = [cell for cell in dict.fromkeys(c for row in header for c in row) if cell.words]
        names: dict[int, list[str]] = defaultdict(list)
        for cell in cells:
            for column in _columns(cell):
                names[column].append(cell.name)
        tops = [cell for cell in header[0] if cell.words]
        for column in names.keys() - {column for cell in tops for column in _columns(cell)}:
            names[column][:0] = [cell.name for cell in tops if cell.column < column][-1:]
        self._header = header
        self._labels = {column: " ".join(words) for column, words in names.items()}
        question, answer = (
            next((c.column for c in cells if name.fullmatch(c.key) or c.key == english), None)
            for name, english in ((_QUESTION, "question"), (_ANSWER, "answer"))
        )
        self._asking = _asking_columns(body[:_SAMPLE])
        if question is not None and answer is not None:
            self._asking = question, answer
        filled = {
            column
            for row in body
            if not _stands_alone(row, self._labels)
            for cell in row
            if cell.words
            for column in _columns(cell)
        }
        return _row_line([("", c.words) for c in cells if filled.isdisjoint(_columns(c))], True)

    def _entry(self, row: Row) -> list[TextLine]:
        """A question's answer and then, after a blank line, the row's other cells."""
        at = {cell.column: cell for cell in row if cell.words}
        if not self._asking or not at.keys() >= set(self._asking):
            return []
        question, answer = (at.pop(column) for column in self._asking)
        others = [c for c in at.values() if c is not row[0] or not c.words.isdigit()]
        parts = (
            text_lines(answer.text),
            _row_line([(self._label(c), c.words) for c in others], True),
        )
        text = "\n\n".join("\n".join(line.text for line in part) for part in parts if part)
        return [TextLine(text, question=text_lines(question.text, heading=True)[0].text)]

    def _record(self, row: Row, apart: bool) -> list[TextLine]:
        if not self._header:
            if len(row) == 2:
                return _row_line([(row[0].words, row[1].words)], apart)
            return _row_line([("", cell.words) for cell in row], True)
        # A long table may be set in two halves side by side, each under the same names.
        named = [(self._label(cell), cell.words) for cell in row]
        half = len(named) // 2
        twice = half > 1 and [n for n, _ in named[:half]] == [n for n, _ in named[half:]]
        parts = [named[:half], named[half:]] if twice else [named]
        return [line for part in parts for line in _row_line([c for c in part if c[1]], True)]

    def _label(self, cell: Cell) -> str:
        """A cell across several columns stands under the names of them all."""
        names = dict.fromkeys(self._labels.get(column) for column in _columns(cell)[:20])
        return "/".join(filter(None, names))


def table_lines(cells: Iterable[Cell]) -> list[TextLine]:
    """A line for each row: `구분: 전자; 출원료: 4만원.`, or with no header, `전자; 4만원; 없음.`"""
    return [line for _, line in Table().lines(cells)]


def _row_line(cells: Sequence[tuple[str, str]], apart: bool) -> list[TextLine]:
    """A tokenizer drops line breaks, so a full stop tells the models where the row ends."""
    parts = (
        f"{name.rstrip(': ') or name}{NAME_BREAK}{value}" if name and value else name or value
        for name, value in cells
    )
    text = CELL_BREAK.join(filter(None, parts))
    text += "." if text and not text.endswith((".", "?", "!")) else ""
    return [replace(line, row=apart) for line in text_lines(text)]


def _rows(cells: Iterable[Cell]) -> Iterator[tuple[int, list[Cell]]]:
    starting: dict[int, list[Cell]] = defaultdict(list)
    for cell in cells:
        starting[cell.row].append(cell)
    row: list[Cell] = []
    length = 0
    for number in sorted(starting):
        row = [cell for cell in row if cell.row + cell.rows > number] + starting[number]
        row.sort(key=lambda cell: cell.column)
        if len(row) > MAX_TABLE_COLUMNS:
            raise MrcError(f"a table is over the limit of {MAX_TABLE_COLUMNS:,} columns.")
        check_document_length(length := length + sum(len(cell.text) + 1 for cell in row))
        if any(cell.text.strip() for cell in starting[number]):
            yield number, row


def _stands_alone(row: Row, labels: dict[int, str]) -> bool:
    """A title, a note or a band across the table, and not a row with one cell filled."""
    filled = [cell for cell in row if cell.words]
    return len(filled) == 1 and (not labels or filled[0] is row[0])


def _asking_columns(rows: Sequence[Row]) -> tuple[int, int] | None:
    """A column of questions, and the column of sentences after it, whatever their names."""
    asked = [
        (cell.column, following.column)
        for row in rows
        for cell, following in pairwise(row)
        if is_question(cell.words) and len(following.words) > 5
    ]
    best = max(asked, key=asked.count, default=None)
    return best if best and asked.count(best) >= max(0.6 * len(rows), 2) else None


def _columns(cell: Cell) -> range:
    return range(cell.column, cell.column + min(cell.columns, MAX_TABLE_COLUMNS))


def _texts(row: Row) -> list[str]:
    return [cell.words for cell in row if cell.words]
