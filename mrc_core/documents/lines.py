"""What every file format is read into: lines, with what is known of their place."""

import re
import unicodedata
from dataclasses import dataclass

_GAPS = re.compile(r"[^\S\t]+")
_UP, _DOWN = "\ufdd0", "\ufdd1"  # Noncharacters, which no document holds.
_RAISED = re.compile(rf"(?<=(.)){_UP}([^{_UP}{_DOWN}]*){_DOWN}")
_NOTE_MARK = re.compile(r"(?:[(\[]?주?\s?\d{1,3}[)\]],?\s?)+|주\s?\d*|[*†‡※]+\d*")


@dataclass(frozen=True, slots=True)
class TextLine:
    """A paragraph, a table's row, or one printed line of a paragraph."""

    text: str
    page: int | None = None
    heading: bool = False
    left: float | None = None  # In points, where the file has a layout.
    full: bool = False  # It reaches the right margin, so the next line may continue it.
    row: bool = False  # A table's row, which is searched and read without the others.
    question: str = ""  # Where the text is the answer to a listed question.
    place: str = ""  # What cites it where there are no pages: `slide 3`, `요금, row 12`.


def text_lines(text: str, *, heading: bool = False) -> list[TextLine]:
    """The lines of a paragraph that are not blank. A heading is one line."""
    text = lowered(unicodedata.normalize("NFC", text))
    parts = [" ".join(text.split())] if heading else text.splitlines()
    return [
        TextLine(line, heading=heading) for part in parts if (line := _GAPS.sub(" ", part).strip())
    ]


def raised(text: str) -> str:
    """Marks a superscript for `lowered`, which sees what stands before it."""
    return f"{_UP}{text}{_DOWN}"


def lowered(text: str) -> str:
    """An exponent becomes `10^3` and a footnote's mark goes, so that neither joins a figure."""

    def plain(found: re.Match[str]) -> str:
        before, words = found[1], found[2].strip()
        after = " " * found[2].endswith(" ")
        if _NOTE_MARK.fullmatch(words) or (words.isdigit() and re.match("[가-힣.,]", before)):
            return after
        return f"^{words}{after}" if re.match(r"[-−+]?\d", words) else found[2]

    if _UP not in text:
        return text
    return re.sub(f"[{_UP}{_DOWN}]", "", _RAISED.sub(plain, text.replace(_DOWN + _UP, "")))
