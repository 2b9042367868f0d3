"""The lines of a PPTX file, each cited by its slide."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BytesIO
from typing import Any

import pptx
from lxml.etree import QName, _Element
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from mrc_core.documents.headers import Cell
from mrc_core.documents.lines import TextLine, raised, text_lines
from mrc_core.documents.tables import table_lines

_FURNITURE = PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE


def pptx_lines(content: bytes) -> list[TextLine]:
    """A slide's title, its shapes from the top down, and then the speaker's notes."""
    lines = []
    for number, slide in enumerate(pptx.Presentation(BytesIO(content)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            continue
        found = list(_shape_lines(slide.shapes, slide.shapes.title))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            found += text_lines(_text(notes))
        lines += [replace(line, place=f"slide {number}") for line in found]
    return lines


def _shape_lines(shapes: Iterable[Any], title: Any = None) -> Iterator[TextLine]:
    for shape in sorted(shapes, key=lambda s: (s != title, s.top or 0, s.left or 0)):
        if shape.is_placeholder and shape.placeholder_format.type in _FURNITURE:
            continue
        if isinstance(shape, GroupShape):
            yield from _shape_lines(shape.shapes)
        elif shape.has_text_frame:
            yield from text_lines(_text(shape.text_frame))
        elif getattr(shape, "has_table", False):
            yield from table_lines(
                Cell(r, c, _text(cell.text_frame), cell.span_height, cell.span_width)
                for r, row in enumerate(shape.table.rows)
                for c, cell in enumerate(row.cells)
                if not cell.is_spanned
            )


def _text(frame: Any) -> str:
    paragraphs = ("".join(map(_run_text, paragraph._p)) for paragraph in frame.paragraphs)
    return "\n".join(line.text for line in text_lines("\n".join(paragraphs)))


def _run_text(run: _Element) -> str:
    if QName(run).localname == "br":
        return "\n"
    text, style = run.findtext("{*}t") or "", run.find("{*}rPr")
    if style is None:
        return text
    if style.get("strike", "noStrike") != "noStrike":
        return ""
    return raised(text) if float(style.get("baseline", "0").rstrip("%")) > 0 else text
