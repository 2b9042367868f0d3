"""The lines of a DOCX file.

python-docx opens it. We walk the body ourselves, because its `text` leaves out tracked insertions,
content controls, text boxes and the numbers of list items.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn
from lxml.etree import QName, _Element

from mrc_core.documents.headers import Cell
from mrc_core.documents.lines import TextLine, raised, text_lines
from mrc_core.documents.tables import table_lines
from mrc_core.law.outline import ITEM_LETTERS, PARAGRAPH_MARKS

_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rt"}  # Fallback repeats a text box.
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = "footnoteReference", "endnoteReference"
_LEFT_OUT = "vanish", "strike", "dstrike"
_NUMERALS = {
    "ganada": ITEM_LETTERS,
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "decimalEnclosedCircle": PARAGRAPH_MARKS,
    "upperRoman": "ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫ",
    "lowerRoman": "ⅰⅱⅲⅳⅴⅵⅶⅷⅸⅹⅺⅻ",
    "upperLetter": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
}


def docx_lines(content: bytes) -> list[TextLine]:
    document = docx.Document(BytesIO(content))
    parts = {
        link.reltype: link.target_part
        for link in document.part.rels.values()
        if not link.is_external
    }
    numbering = parts.get(RELATIONSHIP_TYPE.NUMBERING)
    notes = {
        (f"{QName(note).localname}Reference", note.get(qn("w:id"))): note
        for kind in (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
        if kind in parts
        for note in parse_xml(parts[kind].blob).iterchildren("{*}*")
    }
    numbers = _Numbering(numbering.element if numbering else None)
    return list(_Body(document.styles.element, numbers, notes).lines(document.element.body))


class _Numbering:
    """Counts the items of automatic lists, whose numbers are not in the text."""

    def __init__(self, root: _Element | None) -> None:
        self._lists = {x.get(qn("w:numId")): x for x in _all(root, "w:num")}
        self._kinds = {x.get(qn("w:abstractNumId")): x for x in _all(root, "w:abstractNum")}
        self._counts: dict[str, dict[int, int]] = {}

    def next_mark(self, list_id: str, depth: int) -> str:
        kind = _value(self._lists.get(list_id), "w:abstractNumId")
        levels = _all(self._kinds.get(kind), "w:lvl")
        if not 0 <= depth < len(levels):
            return ""
        counts = self._counts.setdefault(kind, {})
        for override in _all(self._lists[list_id], "w:lvlOverride[w:startOverride]"):
            if override.get(qn("w:ilvl")) == str(depth):  # It restarts the list, once.
                counts[depth] = int(_value(override, "w:startOverride")) - 1
                self._lists[list_id].remove(override)
        counts[depth] = counts.get(depth, int(_value(levels[depth], "w:start") or 1) - 1) + 1
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]
        if _value(levels[depth], "w:numFmt") == "bullet":
            return "- "

        def numeral(place: re.Match[str]) -> str:
            level = min(int(place[1]) - 1, depth)
            count, signs = (
                counts.get(level, 1),
                _NUMERALS.get(_value(levels[level], "w:numFmt"), ""),
            )
            return signs[count - 1] if 0 < count <= len(signs) else str(count)

        return re.sub(r"%([1-9])", numeral, _value(levels[depth], "w:lvlText")) + " "


class _Body:
    def __init__(
        self, styles: _Element, numbering: _Numbering, notes: dict[tuple[str, str], _Element]
    ) -> None:
        self._styles = {style.get(qn("w:styleId")): style for style in _all(styles, "w:style")}
        self._numbering = numbering
        self._notes = notes

    def lines(self, element: _Element) -> Iterator[TextLine]:
        for block in _nearest(element, "p", "tbl"):
            if block.tag == qn("w:tbl"):
                yield from table_lines(self._cells(block))
            else:
                yield from self._paragraph(block)

    def _paragraph(self, paragraph: _Element) -> Iterator[TextLine]:
        """Its own words, and then its text boxes and its footnotes."""
        words, boxes = [], []
        style = self._styles.get(_value(paragraph, "w:pPr/w:pStyle"))
        for part in _nearest(paragraph, "t", "txbxContent", *_SIGNS, *_NOTES):
            name, run = QName(part).localname, part.getparent()
            formats = run, self._styles.get(_value(run, "w:rPr/w:rStyle")), style
            if name == "txbxContent":
                boxes.append(part)
            elif any(_is_on(f"w:rPr/w:{flag}", *formats) for flag in _LEFT_OUT):
                continue
            elif name in _NOTES:
                note = self._notes.pop((name, part.get(qn("w:id"))), None)
                boxes += [] if note is None else [note]
            else:
                places = (_value(holder, "w:rPr/w:vertAlign") for holder in formats)
                text = _SIGNS.get(name) or part.text or ""
                words.append(
                    raised(text) if next(filter(None, places), "") == "superscript" else text
                )
        if (text := "".join(words)).strip():
            holders = paragraph, style, self._styles.get(_value(style, "w:basedOn"))
            level, list_id, depth = (
                next(filter(None, (_value(holder, f"w:pPr/{path}") for holder in holders)), "")
                for path in ("w:outlineLvl", "w:numPr/w:numId", "w:numPr/w:ilvl")
            )
            named = _value(style, "w:name").lower().startswith(("heading", "title"))
            mark = self._numbering.next_mark(list_id, int(depth or 0))
            yield from text_lines(mark + text, heading=named or level not in ("", "9"))
        for box in boxes:
            yield from self.lines(box)

    def _cells(self, table: _Element) -> list[Cell]:
        cells: list[Cell] = []
        above: dict[int, int] = {}  # By column, the index of the last cell.
        for number, row in enumerate(_nearest(table, "tr")):
            column = int(_value(row, "w:trPr/w:gridBefore") or 0)
            repeated = _is_on("w:trPr/w:tblHeader", row)
            for cell in _nearest(row, "tc"):
                columns = int(_value(cell, "w:tcPr/w:gridSpan") or 1)
                merged = any(x.get(qn("w:val")) != "restart" for x in _all(cell, "w:tcPr/w:vMerge"))
                if merged and column in above:
                    top = cells[above[column]]
                    cells[above[column]] = replace(top, rows=number - top.row + 1)
                else:
                    above[column] = len(cells)
                    text = "\n".join(line.text for line in self.lines(cell))
                    runs = [part.getparent() for part in _nearest(cell, "t")]
                    header = repeated or (bool(runs) and all(_is_on("w:rPr/w:b", r) for r in runs))
                    cells.append(Cell(number, column, text, columns=columns, header=header))
                column += columns
        return cells


def _nearest(element: _Element, *names: str) -> Iterator[_Element]:
    """The descendants with these names that lie in no other."""
    for child in element.iterchildren("{*}*"):
        if (name := QName(child).localname) in names:
            yield child
        elif name not in _UNSEEN:
            yield from _nearest(child, *names)


def _is_on(path: str, *holders: _Element | None) -> bool:
    """The first holder that has the flag decides, and `w:val="0"` turns it off."""
    flags = (flag for holder in holders for flag in _all(holder, path))
    return next((flag.get(qn("w:val")) not in ("0", "false", "off") for flag in flags), False)


def _all(element: _Element | None, path: str) -> list[_Element]:
    return [] if element is None else element.findall(path, nsmap)


def _value(element: _Element | None, path: str) -> str:
    return next((found.get(qn("w:val"), "") for found in _all(element, path)), "")
