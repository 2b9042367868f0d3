"""Question sets as Excel workbooks."""

import io
import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape

from mrc_core.csv_rows import Line
from mrc_core.data.columns import (
    MAX_COLUMNS,
    NO_HEADER,
    FailedFormula,
    find_header,
    table_rows,
)
from mrc_core.data.records import Row
from mrc_core.documents.cell_text import shown
from mrc_core.documents.sheets import merged_ranges, visible_sheets
from mrc_core.errors import MrcError, first_line
from mrc_core.files import read_bytes
from mrc_core.limits import check_archive

_LONGEST_CELL = 32_767  # Excel's limits. openpyxl cuts a longer cell without a word.
_MOST_ROWS = 1_048_576
_WIDTHS = {"context": 60, "question": 50, "answer": 30, "title": 24}
# XML cannot hold these, so the format spells them `_x000D_`, and escapes text that looks so.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def read_workbook(path: Path) -> list[Row]:
    """The rows of every visible sheet that has a question column."""
    content = read_bytes(path)
    if not content.startswith(b"PK"):
        raise MrcError(
            f"{path}: not an .xlsx workbook. It may have a password, or be an .xls or text file."
        )
    check_archive(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions that it skips.
            sheets = {sheet.title: _lines(sheet) for sheet in visible_sheets(content)}
    except Exception as error:  # openpyxl passes on whatever a damaged part raises.
        raise MrcError(f"{path}: the workbook is damaged ({first_line(error)}).") from error
    headers = {title: found[0] for title, lines in sheets.items() if (found := find_header(lines))}
    if not headers:
        raise MrcError(f"{path}: {NO_HEADER}")
    rows: list[Row] = []
    for title, place in headers.items():
        lines = sheets[title]
        own = list(table_rows(lines[place][1], lines[place + 1 :], f"{path}, sheet {title!r}"))
        ids = _ids(rows + own)
        if not set(ids[: len(rows)]).isdisjoint(ids[len(rows) :]):  # Each sheet counts from 1.
            own = [
                {**row, "id": f"{title}-{key}"}
                for row, key in zip(own, ids[len(rows) :], strict=True)
            ]
        rows += own
    return rows


def to_workbook(table: Sequence[Sequence[str]]) -> bytes:
    """Every cell is text, so `001` keeps its zeros and `=1+1` is no formula."""
    if len(table) > _MOST_ROWS:
        raise MrcError(f"Excel holds {_MOST_ROWS:,} rows; write .csv or .jsonl instead.")
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "questions", "A2"
    for row, cells in enumerate(table, 1):
        for column, text in enumerate(cells, 1):
            escaped = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
            if len(escaped.encode("utf-16-le")) > 2 * _LONGEST_CELL:
                raise MrcError(
                    f"The {table[0][column - 1]} of {cells[0]!r} is longer than Excel's "
                    f"{_LONGEST_CELL:,} characters a cell; write .csv or .jsonl instead."
                )
            if escaped:
                cell = sheet.cell(row, column, escaped)
                cell.data_type, cell.number_format = "s", "@"
    for column, name in enumerate(table[0], 1):
        sheet.cell(1, column).font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(column)].width = _WIDTHS.get(name, 14)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _ids(rows: Sequence[Row]) -> list[str]:
    return [str(row.get("id", number)).strip() for number, row in enumerate(rows, 1)]


def _lines(sheet: Any) -> list[Line]:
    """The rows that are not empty. A cell merged down several rows stands in each of them."""
    lines = [
        (number, cells)
        for number, row in enumerate(islice(sheet.iter_rows(), _MOST_ROWS), 1)
        if row and any(cells := [_text(cell) for cell in row[:MAX_COLUMNS]])
    ]
    numbers = [number for number, _ in lines]
    for column, top, _, bottom in merged_ranges(sheet):
        first = bisect_left(numbers, top)
        if numbers[first : first + 1] == [top] and column <= len(lines[first][1]):
            for _, cells in lines[first + 1 : bisect_right(numbers, bottom)]:
                cells += [""] * (column - len(cells))
                cells[column - 1] = lines[first][1][column - 1]
    return lines


def _text(cell: Any) -> str:
    if cell.value is None:
        return ""
    if cell.data_type == "e":
        return FailedFormula(cell.value)
    if isinstance(cell.value, str):
        return str(unescape(cell.value))
    return shown(cell.value, cell.number_format)
