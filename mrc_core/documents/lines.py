"""What every file format is read into: lines, with what is known of their place."""

import re
import unicodedata
from dataclasses import dataclass

_GAPS = re.compile(r"[^\S\t]+")


@dataclass(frozen=True, slots=True)
class TextLine:
    """A paragraph, a table's row, or one printed line of a paragraph."""

    text: str
    page: int | None = None
    heading: bool = False
    left: float | None = None  # In points, where the file has a layout.
    full: bool = False  # It reaches the right margin, so the next line may continue it.


def text_lines(text: str, *, heading: bool = False) -> list[TextLine]:
    """The lines of a paragraph that are not blank. A heading is one line."""
    text = unicodedata.normalize("NFC", text)
    parts = [" ".join(text.split())] if heading else text.splitlines()
    return [
        TextLine(line, heading=heading) for part in parts if (line := _GAPS.sub(" ", part).strip())
    ]
