"""A PDF page's letters as lines, by where they are drawn."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mrc_core.documents.lines import lowered, raised

Box = tuple[float, float, float, float]  # Left, bottom, right, top; points from the bottom left.

_SPACE = 0.17  # Of a line's height: the least gap that is a space.
_CELL_GAP = 1.3  # And the least that may part two cells.


class Letter(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    top: float
    before: str  # What PDFium has before it: "", "\n", " ", or "_" for a space that is drawn.

    @property
    def size(self) -> float:
        return self.top - self.bottom


@dataclass(frozen=True, slots=True)
class Printed:
    """A line. `pieces` are its stretches between wide gaps, each with its left and right."""

    text: str
    box: Box
    pieces: tuple[tuple[str, float, float], ...] = ()


def page_letters(page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> list[Letter]:
    """In the order of reading, and without those that are struck through."""
    letters: list[Letter] = []
    box, before = pdfium_c.FS_RECTF(), ""
    for i in range(text.count_chars()):
        code = pdfium_c.FPDFText_GetUnicode(text.raw, i)
        character = chr(code) if code <= 0x10FFFF else "\ufffd"
        if character in "\r\n":
            before += "\n"
        elif character.isspace():
            before += " " if pdfium_c.FPDFText_IsGenerated(text.raw, i) else "_"
        else:
            pdfium_c.FPDFText_GetLooseCharBox(text.raw, i, box)
            # PDFium may take a step to a lower line for a space.
            lower = before and letters and box.top < letters[-1].bottom
            if lower and not pdfium_c.FPDFText_GetCharAngle(text.raw, i):
                before += "\n"
            letters.append(Letter(character, box.left, box.bottom, box.right, box.top, before))
            before = ""
    return _unstruck(letters, page)


def printed_lines(letters: Iterable[Letter]) -> Iterator[Printed]:
    """PDFium ends a line after each letter of some fonts, so letters side by side are joined."""
    line: list[Letter] = []
    for letter in letters:
        if line and "\n" in letter.before and not _follows(line[-1], letter):
            yield _printed(line, letter.before.startswith("_"))
            line = []
        line.append(letter)
    if line:
        yield _printed(line, False)


def unmapped_letters(text: pdfium.PdfTextPage) -> int:
    """About how many letters the fonts give no code for. PDFium gives the glyph's number."""
    sample = range(0, text.count_chars(), 7)
    return 7 * sum(pdfium_c.FPDFText_HasUnicodeMapError(text.raw, i) == 1 for i in sample)


def _follows(last: Letter, letter: Letter) -> bool:
    overlap = min(last.top, letter.top) - max(last.bottom, letter.bottom)
    return overlap > min(last.size, letter.size) / 2 and letter.left > last.right - last.size / 3


def _printed(line: Sequence[Letter], ends_with_space: bool) -> Printed:
    pieces: list[tuple[str, float, float]] = []
    words, left, base = [line[0].text], line[0].left, line[0]
    for last, letter in pairwise(line):
        gap = (letter.left - last.right) / (max(last.size, letter.size) or 1)
        if letter.before and gap > _CELL_GAP:
            pieces.append((_decoded(words), left, last.right))
            words, left, base = [], letter.left, letter
        elif letter.before.strip("\n") or (letter.before and gap > _SPACE):
            words.append(" ")
        is_raised = (
            letter.size < 0.87 * base.size
            and base.size * 0.22 < letter.bottom - base.bottom < base.size * 0.8
            and letter.text in "0123456789()[]*†‡-−+,주"
        )
        words.append(raised(letter.text) if is_raised else letter.text)
        base = base if is_raised else letter
    pieces.append((_decoded(words), left, line[-1].right))
    first, last = line[0], line[-1]
    box = first.left, min(first.bottom, last.bottom), last.right, max(first.top, last.top)
    text = " ".join(piece[0] for piece in pieces) + " " * ends_with_space
    return Printed(text, box, tuple(pieces))


def _decoded(characters: Iterable[str]) -> str:
    """PDFium has its own code for a hyphen at a line's end, and may split a surrogate pair."""
    text = (
        lowered("".join(characters)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    )
    return unicodedata.normalize("NFC", " ".join(re.sub("[\x02\ufffe]", "-", text).split()))


def _unstruck(letters: list[Letter], page: pdfium.PdfPage) -> list[Letter]:
    """A strike is a thin rule through the middle of some letters, and no longer than they are."""
    paths = page.get_objects([pdfium_c.FPDF_PAGEOBJ_PATH], max_depth=1)
    by_height: dict[int, list[int]] = {}
    struck: set[int] = set()
    for left, bottom, right, top in (path.get_bounds() for path in paths):
        if top - bottom > 2.5 or right - left < 4:
            continue
        if not by_height:
            for i, letter in enumerate(letters):
                by_height.setdefault(int(letter.bottom + letter.top) // 2, []).append(i)
        y = (bottom + top) / 2
        crossed = [
            i
            for height in range(int(y) - 4, int(y) + 5)
            for i in by_height.get(height, ())
            if left < (letters[i].left + letters[i].right) / 2 < right
            and 0.3 < (y - letters[i].bottom) / (letters[i].size or 1) < 0.7
        ]
        if crossed and 2 * sum(letters[i].right - letters[i].left for i in crossed) > right - left:
            struck.update(crossed)
    kept, before = [], ""
    for i, letter in enumerate(letters):
        if i in struck:
            before += letter.before
        else:
            kept.append(letter._replace(before=before + letter.before) if before else letter)
            before = ""
    return kept
