"""Reading CSV and TSV, with one rule on quotes for data sets, documents, corpora and tasks."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator

from mrc_core.errors import MrcError
from mrc_core.limits import MAX_FILE_BYTES

Line = tuple[int, list[str]]  # A row's number as a spreadsheet shows it, and its cells.

_EVIDENCE = 10_000  # The most lines of one quoted cell that are looked at.


def split_lines(text: str) -> Iterator[str]:
    """With their ends. Not `splitlines`, which also breaks at characters that texts have."""
    return (line[0] for line in re.finditer(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n", text))


def csv_rows(
    lines: Callable[[], Iterable[str]], delimiter: str, where: str, *, spaced: bool = False
) -> Iterator[Line]:
    """Every row, blank ones too. `lines` starts the file anew each time that it is called.

    Quotes follow RFC 4180, except in a tab-separated file that shows that it has no quoting.
    With `spaced`, spaces after a separator are no part of the cell.
    """
    csv.field_size_limit(MAX_FILE_BYTES)  # The default is shorter than a long passage.
    plain = delimiter == "\t" and _quotes_are_text(lines())
    reader = csv.reader(
        lines(),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL,
        skipinitialspace=spaced,
        strict=True,
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error as error:
        raise MrcError(
            f"{where}, row {number + 1}: a cell's quotes are broken ({error}). A cell with \" in "
            'it goes inside quotes, with each " doubled.'
        ) from error


def check_width(cells: list[str], width: int, where: str, *, at_least: int = 0) -> None:
    if len(cells) < at_least or any(cell.strip() for cell in cells[width:]):
        raise MrcError(
            f"{where}: {len(cells)} cells under a header of {width}. "
            "A cell with a separator or a line break in it goes inside quotes."
        )


def _quotes_are_text(lines: Iterable[str]) -> bool:
    """Whether words follow a closing quote (`"발명"이란?`), or a quote would swallow whole rows."""
    taken: list[str] = []  # The lines of the row that is being read.
    tabs, quoted_header = 1, None

    def feed() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line
            if len(taken) == _EVIDENCE:
                return

    def are_rows(tabs: int) -> bool:
        filled = filter(str.strip, taken)
        return not quoted_header and all(x.count("\t") >= tabs and x[0] != "\t" for x in filled)

    try:
        for cells in csv.reader(feed(), delimiter="\t", strict=True):
            if taken[1:] and are_rows(max(tabs, len(cells) - 1)):
                return True
            if quoted_header is None:
                quoted_header = taken[0].startswith('"')
            tabs = max(len(cells) - 1, 1)
            taken.clear()
    except csv.Error as error:
        return "expected after" in str(error) or are_rows(tabs)
    return False
