"""The tables on a PDF's pages: those with ruled cells, and those that only line up."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from io import BytesIO
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mrc_core.documents.headers import Cell
from mrc_core.documents.lines import TextLine
from mrc_core.documents.pdf_text import Box, Letter, Printed, printed_lines
from mrc_core.documents.unwrap import unwrap

_TABLE_SEGMENTS = 8  # The fewest points that draw two rows by two columns, with open sides.
_NEAR = 3.0  # Points.
_LONGEST_ALIGNED = 40  # Characters. Longer stretches side by side are columns of prose.


@dataclass(frozen=True, slots=True)
class Grid:
    """`columns` has a point inside each column, for a ruled table its edges."""

    cells: list[Cell]
    box: Box
    columns: list[float]
    ruled: bool

    def continues(self, above: "Grid") -> bool:
        """Facing pages may have different margins, so only the columns' widths are compared."""
        if (self.ruled, len(self.columns)) != (above.ruled, len(above.columns)):
            return False
        shifts = [x - y for x, y in zip(self.columns, above.columns, strict=True)]
        return not self.ruled or max(shifts) - min(shifts) < 2 * _NEAR


class TableFinder(ExitStack):
    """pdfplumber finds ruled tables. It is slow, so it opens only the pages that have rules."""

    def __init__(self, content: bytes) -> None:
        super().__init__()
        self._content = content
        self._pages: list = []

    def blocks(
        self, index: int, page: pdfium.PdfPage, letters: list[Letter]
    ) -> Iterator[Printed | Grid]:
        """The page's lines, with each table in the place of its first letter."""
        grids: dict[int, Grid] = {}
        taken: set[int] = set()
        for boxes in self._ruled(index) if letters and _has_rules(page) else ():
            grid, held = _grid(boxes, letters)
            if held and taken.isdisjoint(held):
                grids[min(held)] = grid
                taken |= held
        start = 0
        for end in [*sorted(grids), len(letters)]:
            free = (letters[i] for i in range(start, end) if i not in taken)
            yield from _with_aligned(list(printed_lines(free)))
            yield from [grids[end]] if end in grids else []
            start = end

    def _ruled(self, index: int) -> list[list[Box]]:
        """The boxes of each table's cells, the smallest table first."""
        import pdfplumber

        try:
            if not self._pages:
                self._pages = self.enter_context(pdfplumber.open(BytesIO(self._content))).pages
            with closing(self._pages[index]) as page:
                found = page.debug_tablefinder()
                if sides := list(_open_sides(found.edges)):
                    found = page.debug_tablefinder({"explicit_vertical_lines": sides})
                return [
                    [(x0, page.height - y1, x1, page.height - y0) for x0, y0, x1, y1 in table.cells]
                    for table in sorted(found.tables, key=lambda t: t.bbox[3] - t.bbox[1])
                    if len(table.columns) > 1
                ]
        except (pdfplumber.utils.exceptions.PdfminerException, IndexError):
            return []  # PDFium has read the words, and they stay as lines.


def _has_rules(page: pdfium.PdfPage) -> bool:
    if page.get_rotation() or any(page.get_mediabox()[:2]):  # The libraries' coordinates differ.
        return False
    paths = page.get_objects([pdfium_c.FPDF_PAGEOBJ_PATH])
    return sum(pdfium_c.FPDFPath_CountSegments(path.raw) for path in paths) >= _TABLE_SEGMENTS


def _open_sides(edges: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Korean tables often have no rule at the left and right. These stand where the rows end."""
    upright, level = ([e for e in edges if e["orientation"] == way] for way in "vh")
    for rule in upright:
        top, bottom = rule["top"] - _NEAR, rule["bottom"] + _NEAR
        met = [
            e
            for e in level
            if top < e["top"] < bottom and e["x0"] - _NEAR < rule["x0"] < e["x1"] + _NEAR
        ]
        for x in (min(e["x0"] for e in met), max(e["x1"] for e in met)) if met[1:] else ():
            if not any(
                abs(e["x0"] - x) < _NEAR and e["top"] < bottom and top < e["bottom"]
                for e in upright
            ):
                yield rule | {"x0": x, "x1": x, "object_type": "line"}


def _grid(boxes: list[Box], letters: Sequence[Letter]) -> tuple[Grid, set[int]]:
    """A ruled table, and which letters it holds. It holds none if a word lies in no cell."""
    xs = sorted({x for box in boxes for x in (box[0], box[2])})
    ys = sorted({-y for box in boxes for y in (box[1], box[3])})  # From the top down.
    column, row = ({edge: i for i, edge in enumerate(edges)} for edges in (xs, ys))
    spans = {b: (row[-b[3]], row[-b[1]], column[b[0]], column[b[2]]) for b in boxes}
    owner = {
        (r, c): box
        for box, (top, bottom, left, right) in spans.items()
        for r in range(top, bottom)
        for c in range(left, right)
    }
    inside: dict[Box | None, list[int]] = defaultdict(list)
    for i, letter in enumerate(letters):
        x, y = (letter.left + letter.right) / 2, -(letter.bottom + letter.top) / 2
        if xs[0] < x < xs[-1] and ys[0] < y < ys[-1]:
            inside[owner.get((bisect(ys, y) - 1, bisect(xs, x) - 1))].append(i)
    cells = [
        Cell(top, left, _cell_text([letters[i] for i in inside[b]], b), bottom - top, right - left)
        for b, (top, bottom, left, right) in sorted(spans.items(), key=lambda x: x[1][::2])
    ]
    grid = Grid(cells, (xs[0], -ys[-1], xs[-1], -ys[0]), xs, ruled=True)
    if any(letters[i].text.isalnum() for i in inside[None]):  # A drawing.
        return grid, set()
    return grid, {i for held in inside.values() for i in held}


def _cell_text(letters: Sequence[Letter], box: Box) -> str:
    # Short lines in a cell are mostly separate values, and a longer one is wrapped prose.
    lines = [
        TextLine(line.text.strip(), full=len(line.text) * 12 > box[2] - box[0] > 120)
        for line in printed_lines(letters)
        if line.text.strip()
    ]
    return "\n".join(line.text for line in (unwrap(lines) if lines[1:] else lines))


def _with_aligned(lines: Sequence[Printed]) -> Iterator[Printed | Grid]:
    """Three lines or more whose wide gaps stand over one another are a table without rules."""
    start = 0
    while start < len(lines):
        end = start + 1
        while end < len(lines) and _line_up(lines[end - 1], lines[end]):
            end += 1
        run, start = lines[start:end], end
        if len(run) < 3:
            yield from run
            continue
        cells = [Cell(r, c, p[0]) for r, line in enumerate(run) for c, p in enumerate(line.pieces)]
        box = run[0].box[0], run[-1].box[1], run[0].box[2], run[0].box[3]
        yield Grid(cells, box, [left for _, left, _ in run[0].pieces], ruled=False)


def _line_up(above: Printed, line: Printed) -> bool:
    if not 1 < len(above.pieces) == len(line.pieces):
        return False
    pairs = list(zip(above.pieces, line.pieces, strict=True))
    longest = _LONGEST_ALIGNED if len(pairs) > 2 else _LONGEST_ALIGNED / 2
    return all(len(piece[0]) <= longest for pair in pairs for piece in pair) and all(
        max(a[2], b[2]) < min(c[1], d[1]) for (a, b), (c, d) in pairwise(pairs)
    )
