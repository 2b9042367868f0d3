"""The lines of a PDF file, without running headers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mrc_core.documents.lines import TextLine
from mrc_core.documents.pdf_tables import Grid, TableFinder
from mrc_core.documents.pdf_text import Printed, page_letters, unmapped_letters
from mrc_core.documents.tables import Table
from mrc_core.errors import MrcError
from mrc_core.limits import MAX_PAGES, check_document_length

_Page = list[Printed | Grid]

_MARGIN = 0.12  # Of a page's height, at the top and at the bottom.
_PAGE_NUMBER = re.compile(
    r"[-–—(\[]?(?:page|p\.|페이지)?\d{1,4}(?:(?:/|of)\d{1,4})?(?:쪽|페이지)?[-–—)\]]?"
)
_UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_COLUMN_LINES = 5  # The fewest that begin at one place where a column of text does.


def read_pdf(content: bytes) -> tuple[list[TextLine], list[int]]:
    """The printed lines, and the pages that hold a picture and no text."""
    if b"%%EOF" not in content.rstrip(b"\0 \r\n")[-4096:]:  # PDFium would read what is left.
        raise MrcError("the PDF is cut off; download it again.")
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
            raise MrcError("the file has a password; save a copy without one.") from error
        raise
    pages: list[_Page] = []
    edges, widths, pictures, length, unmapped = [], [], set(), 0, 0
    with closing(document), closing(TableFinder(content)) as finder:
        if len(document) > MAX_PAGES:
            raise MrcError(f"the PDF is over the limit of {MAX_PAGES:,} pages.")
        for index in range(len(document)):
            with closing(document[index]) as page, closing(page.get_textpage()) as text:
                check_document_length(length := length + text.count_chars())
                unmapped += unmapped_letters(text)
                pages.append(list(finder.blocks(index, page, page_letters(page, text))))
                edges.append(_at_edge(pages[-1], page))
                if next(page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE]), None):
                    pictures.add(index + 1)
                widths.append(round(page.get_cropbox()[2]))

    pages = _without_furniture(pages, edges)
    lines = [line for line in _text_lines(pages, widths) if line.text.strip()]
    everything = "".join(line.text for line in lines)
    if not everything:
        raise MrcError("the PDF has no text; if it is a scan, run OCR on it first.")
    if len(_UNREADABLE.findall(everything)) > len(everything) / 4 or unmapped > length / 2:
        raise MrcError("the PDF's fonts do not say which letters they draw; run OCR on it first.")
    return lines, [number for number in sorted(pictures) if not pages[number - 1]]


def _at_edge(blocks: _Page, page: pdfium.PdfPage) -> list[Printed]:
    """The two first and two last lines, if they are in the margins."""
    _, bottom, _, top = page.get_cropbox()
    margin = (top - bottom) * _MARGIN
    ordered = sorted(_printed(blocks), key=lambda line: line.box[1])
    outer = ordered[:2] + ordered[-2:]
    return [line for line in outer if line.box[3] < bottom + margin or line.box[1] > top - margin]


def _printed(page: _Page) -> list[Printed]:
    return [block for block in page if isinstance(block, Printed)]


def _without_furniture(pages: list[_Page], edges: list[list[Printed]]) -> list[_Page]:
    """Without the lines in the margins that are a page number, or recur at the same height."""

    def keys(line: Printed, number: int) -> Iterator[tuple[object, ...]]:
        """Its words as they are, and with a number that rises with the page's taken out."""
        words, height = "".join(line.text.split())[:200], round(line.box[1] / 4)
        yield words, height
        for found in re.finditer(r"\d{1,4}", words):
            if words[found.end() : found.end() + 1] not in tuple("조장절항호"):
                yield words[: found.start()], words[found.end() :], int(found[0]) - number, height

    seen = Counter(
        key
        for number, edge in enumerate(edges)
        for key in {key for line in edge for key in keys(line, number)}
    )
    often = min(max(len(pages), 2), 3)

    def is_furniture(line: Printed, number: int) -> bool:
        if _PAGE_NUMBER.fullmatch("".join(line.text.lower().split())):
            return (
                not line.text.strip().isdigit()
                or int(line.text) <= len(pages)
                or recurs(line, number)
            )
        return not line.text.rstrip().endswith(("다.", "]", ">")) and recurs(line, number)

    def recurs(line: Printed, number: int) -> bool:
        return any(seen[key] >= often for key in keys(line, number))

    dropped = [[x for x in edge if is_furniture(x, n)] for n, edge in enumerate(edges)]
    return [[x for x in page if x not in drop] for page, drop in zip(pages, dropped, strict=True)]


def _text_lines(pages: list[_Page], widths: list[int]) -> Iterator[TextLine]:
    rights: dict[int, list[float]] = defaultdict(list)
    for page, width in zip(pages, widths, strict=True):
        rights[width] += [line.box[2] for line in _printed(page)]
    margins = {
        width: max(sorted(found)[len(found) * 19 // 20] if found else 0, 0.75 * width)
        for width, found in rights.items()
    }
    tables: dict[int, Table] = {}
    above = None  # The lowest block of the page before.
    for number, (page, width) in enumerate(zip(pages, widths, strict=True), 1):
        gutters = _gutters(_printed(page), width)
        first = max(page, key=lambda block: block.box[3], default=None)
        for line, following in zip(page, [*page[1:], None], strict=False):
            if isinstance(line, Grid):
                goes_on = line is first and isinstance(above, Grid) and line.continues(above)
                tables[id(line)] = tables[id(above)] if goes_on else Table()
                for _, row in tables[id(line)].lines(line.cells):
                    yield replace(row, page=number, left=line.box[0])
                continue
            left, bottom, right, top = line.box
            size = min(top - bottom, 20)
            margin = next((x - size for x in gutters if right < x), margins[width])
            next_word = following.text.partition(" ")[0] if isinstance(following, Printed) else ""
            full = (
                right > margin - size * (4 + min(len(next_word), 8) / 2)
                and right - left > width / (4 + 2 * len(gutters))
                and right - left < 1.2 * size * len(line.text)  # Not a row of spread-out cells.
                and not isinstance(following, Grid)
            )
            yield TextLine(line.text, number, left=left, full=full)
        above = min(page, key=lambda block: block.box[1], default=None)


def _gutters(lines: Sequence[Printed], width: int) -> list[float]:
    """Where each column of text after the first begins: many lines do, and few run across."""
    gutters = [0.0]
    for x, count in sorted(Counter(int(line.box[0]) for line in lines).items()):
        if count >= _COLUMN_LINES and x > gutters[-1] + width / 5:
            before = sum(gutters[-1] <= line.box[0] and line.box[2] < x for line in lines)
            across = sum(line.box[0] < x - 1 < line.box[2] for line in lines)
            gutters += [x] if before >= max(_COLUMN_LINES, across) else []
    return gutters[1:]
