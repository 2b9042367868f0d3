"""Question sets as CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from mrc_core.csv_rows import Line, check_width, csv_rows, split_lines
from mrc_core.data.columns import HEADER_REACH, NO_HEADER, find_header, table_rows
from mrc_core.data.records import Row
from mrc_core.errors import MrcError

_HEAD = 2**20  # The characters in which the header is looked for.
# A spreadsheet runs a cell that begins so. An apostrophe goes before it, and comes off on reading.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]|'*[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def read_delimited(text: str, where: str) -> list[Row]:
    """The separator is the one that gives the fullest header, whatever the file's extension."""
    lines = list(_lines(text, where, *_dialect(text, where)))
    found = find_header(lines)
    if found is None:
        raise MrcError(f"{where}: {NO_HEADER}")
    header, body = lines[found[0]][1], lines[found[0] + 1 :]
    for number, cells in body:
        check_width(cells, len(header), f"{where}, row {number}")
    return list(table_rows(header, body, where))


def to_delimited(table: Sequence[Sequence[str]], delimiter: str) -> bytes:
    """UTF-8 with a byte-order mark, without which Korean Excel takes the file for CP949."""
    file = io.StringIO(newline="")
    # All is quoted, so that no cell comes apart where Excel's separator is another.
    csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(
        map(_escaped, cells) for cells in table
    )
    try:
        return file.getvalue().encode("utf-8-sig")
    except UnicodeEncodeError as error:
        raise MrcError("The data set has a lone surrogate, which only JSON can hold.") from error


def _escaped(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def _dialect(text: str, where: str) -> tuple[str, bool]:
    """The separator, and whether a space follows it."""
    known = {}
    # A tab comes first, so that a single column keeps its commas.
    for delimiter, spaced in product("\t,;", (False, True)):
        lines: list[Line] = []
        with suppress(MrcError):
            lines.extend(islice(_lines(text[:_HEAD], where, delimiter, spaced), HEADER_REACH))
        found = find_header(lines)
        # A space after the separator belongs to the cell, unless the header has one too.
        if found and (spaced or not any(cell[:1] == " " for cell in lines[found[0]][1][1:])):
            known[delimiter, spaced] = found[1]
    if not known:
        raise MrcError(f"{where}: {NO_HEADER if text.strip() else 'the file is empty.'}")
    return max(known, key=known.__getitem__)


def _lines(text: str, where: str, delimiter: str, spaced: bool) -> Iterator[Line]:
    for number, cells in csv_rows(lambda: split_lines(text), delimiter, where, spaced=spaced):
        if any(cells):
            yield number, [c[1:] if c[:1] == "'" and _FORMULA.match(c, 1) else c for c in cells]
