"""The lines of XLSX, CSV and TSV files, each cited by its row."""

import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from mrc_core.csv_rows import check_width, csv_rows, split_lines
from mrc_core.documents.cell_text import shown
from mrc_core.documents.headers import Cell
from mrc_core.documents.lines import TextLine, lowered, raised
from mrc_core.documents.tables import Table
from mrc_core.errors import MrcError
from mrc_core.law.passage import CAPTION_CHARS
from mrc_core.limits import check_document_length

_MERGED = re.compile(rb"mergeCell\s+ref=[\"']([A-Z]+[0-9]+:[A-Z]+[0-9]+)")
_SEPARATOR = re.compile(r"\Asep=(.)(?=\r|\n)")  # Excel's own hint, on the first line.


def xlsx_lines(content: bytes) -> list[TextLine]:
    with warnings.catch_warnings(action="ignore"):  # Of styles and extensions that it skips.
        sheets = visible_sheets(content, rich_text=True)
        return [x for sheet in sheets for x in _cited(_cells(sheet), f"{sheet.title}, row")]


def delimited_lines(text: str) -> list[TextLine]:
    """The separator is the one that splits the most rows alike, whatever the file's extension."""
    hint = _SEPARATOR.match(text)
    text = _SEPARATOR.sub("", text).replace("\0", " ")
    delimiter = hint[1] if hint else max("\t;|,", key=lambda mark: _usual_width(text, mark))
    rows = list(_rows(text, delimiter))
    _, usual = _usual_width(text, delimiter)
    # The header may be the one row whose commas are all separators.
    width = next((len(r) for r in rows if len(r) >= usual or _names_columns(r)), 0)
    for number, row in enumerate(rows if usual else (), 1):
        check_width(row, width, f"row {number}")
    rows = rows if usual else [[delimiter.join(row)] for row in rows]
    cells = (Cell(r, c, words) for r, row in enumerate(rows, 1) for c, words in enumerate(row))
    return list(_cited(cells, "row"))


def visible_sheets(content: bytes, *, rich_text: bool = False) -> list[Any]:
    """A formula's cell holds the value that was saved with it."""
    book = openpyxl.load_workbook(
        io.BytesIO(content), read_only=True, data_only=True, keep_links=False, rich_text=rich_text
    )
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs write a wrong size, and rows would be lost.
    return sheets


def merged_ranges(sheet: Any) -> list[tuple[int, int, int, int]]:
    """Left, top, right and bottom, from 1. A read-only sheet does not list them itself."""
    with sheet._get_source() as source:
        return [range_boundaries(x.decode()) for x in sorted(set(_MERGED.findall(source.read())))]


def _cells(sheet: Any) -> Iterator[Cell]:
    merged = {(top, left): (bottom, right) for left, top, right, bottom in merged_ranges(sheet)}
    length = 0
    for cell in _filled(sheet):
        if not cell.font.strike:
            text, place = _text(cell), (cell.row, cell.column)
            check_document_length(length := length + len(text) + 1)
            bottom, right = merged.get(place, place)
            size = bottom - cell.row + 1, right - cell.column + 1
            yield Cell(*place, text, *size, header=bool(cell.font.bold))


def _filled(sheet: Any) -> Iterator[ReadOnlyCell]:
    """Not `iter_rows`, which flattens inline rich text, and with it a struck figure."""
    book = sheet.parent
    dates = book.epoch, book._date_formats, book._timedelta_formats
    with sheet._get_source() as source:
        parser = WorkSheetParser(source, sheet._shared_strings, True, *dates, rich_text=True)
        for _, row in parser.parse():
            yield from (ReadOnlyCell(sheet, **cell) for cell in row if cell["value"] is not None)


def _text(cell: Any) -> str:
    if isinstance(cell.value, CellRichText):
        runs = [(str(run), getattr(run, "font", None)) for run in cell.value]
        return lowered(
            "".join(
                raised(words) if font and font.vertAlign == "superscript" else unescape(words)
                for words, font in runs
                if not (font and font.strike)
            )
        )
    if isinstance(cell.value, str):
        return str(unescape(cell.value))
    return shown(cell.value, cell.number_format)


def _cited(cells: Iterable[Cell], prefix: str) -> Iterator[TextLine]:
    """Each row is a passage, so each repeats the title and the unit that stand above the table."""
    caption: list[TextLine] = []
    in_table = False
    for number, found in groupby(Table().lines(cells), lambda pair: pair[0]):
        lines = [line for _, line in found]
        if lines[0].row:
            lines, in_table = [*caption, *lines], True
        elif not lines[0].question:
            caption, in_table = ([] if in_table else caption[-1:]) + lines[-1:], False
            while sum(len(line.text) for line in caption) > CAPTION_CHARS:
                del caption[0]
        yield from (replace(line, place=f"{prefix} {number}") for line in lines)


def _names_columns(row: list[str]) -> bool:
    return len(row) > 1 and all(Cell(0, 0, words).is_name for words in row)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    rows = csv_rows(lambda: split_lines(text), delimiter, "CSV", spaced=delimiter != "\t")
    return (cells for _, cells in rows)


def _usual_width(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows have the commonest number of cells above one, and that number."""
    rows: list[list[str]] = []
    with suppress(MrcError):  # Another separator's quotes, or a cell that the sample cuts off.
        rows.extend(islice(_rows(text[:100_000], delimiter), 100))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))
