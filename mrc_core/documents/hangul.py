"""The lines of Hangul's files: HWP 5 through syhwp, and HWPX, which is zipped XML.

syhwp's own HWPX reader skips a damaged section in silence, and knows no merged cells or headings.
"""

import re
import struct
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import olefile
import syhwp
from lxml import etree
from syhwp import _hwp5

from mrc_core.documents.headers import Cell
from mrc_core.documents.lines import TextLine, lowered, raised, text_lines
from mrc_core.documents.tables import table_lines
from mrc_core.errors import MrcError

_PASSWORD = "the file has a password; save a copy without one."
_CONTROL = re.compile(r"[\x01-\x09\x0b\x0c\x0e-\x17].{0,7}|[\x00-\x1f]", re.DOTALL)
_CONTROL_SIGNS = {"\t": "\t", "\n": "\n", "\r": "\n", "\x18": "-", "\x1e": " ", "\x1f": " "}
# Hangul itself writes `hypen`.
_SIGNS = {
    "tab": "\t",
    "lineBreak": "\n",
    "hyphen": "-",
    "hypen": "-",
    "nbSpace": " ",
    "fwSpace": " ",
}
_UNSEEN = {"header", "footer", "hiddenComment", "secPr", "fieldBegin"}  # The last holds memos.
_CHAR_SHAPE, _PARA_CHAR_SHAPE = 21, 68  # The tags of HWP 5's records.
_Record = tuple[int, int, bytes]  # Tag, level and payload.


@dataclass(frozen=True, slots=True)
class _Shape:
    """How a run of letters is drawn."""

    struck: bool = False
    superscript: bool = False

    def apply(self, text: str) -> str:
        return "" if self.struck else raised(text) if self.superscript else text


def hwp_lines(path: Path) -> list[TextLine]:
    with olefile.OleFileIO(str(path)) as container:  # syhwp would read what is left of the text.
        for stream in container.listdir():
            if len(container.openstream(stream).read()) < container.get_size(stream):
                raise MrcError("the file is damaged or cut off; download it again.")
        try:
            _, sections = _hwp5._read_hwp5(str(path))
        except syhwp.EncryptedDocumentError as error:
            raise MrcError(_PASSWORD) from error
        shapes = list(_shapes(container))
    _hwp5.decode_para_text = bytes.decode  # type: ignore[assignment]
    blocks: list = []
    for records in sections:
        for node in _hwp5._build_tree(list(_with_text(records, shapes))).children:
            if node.tag == _hwp5.HWPTAG_PARA_HEADER:
                _hwp5._emit_paragraph(node, blocks)
    lines = []
    for block in blocks:
        if isinstance(block, syhwp.Table):
            lines += table_lines(
                Cell(
                    cell.row,
                    cell.col,
                    cell.text.replace("[그림]", ""),
                    cell.row_span,
                    cell.col_span,
                )
                for cell in block.cells
            )
        elif not isinstance(block, syhwp.Image):
            lines += text_lines(block.text)
    return lines


def _shapes(container: olefile.OleFileIO) -> Iterator[_Shape]:
    content = container.openstream("DocInfo").read()
    if container.openstream("FileHeader").read()[36] & 1:
        content = _hwp5._inflate(content)
    for tag, _, payload in _hwp5.iter_records(content):
        if tag == _CHAR_SHAPE:
            flags = int.from_bytes(payload[46:50], "little")
            drawn = flags >> 26 & 15 < 13  # Hangul draws no strike in the shapes of 3D lines.
            yield _Shape(bool(flags >> 18 & 7) and drawn, bool(flags >> 15 & 1))


def _with_text(records: Sequence[_Record], shapes: Sequence[_Shape]) -> Iterator[_Record]:
    """With each paragraph's text in UTF-8. The record after it says where its shapes change."""
    for (tag, level, payload), after in zip(records, [*records[1:], None], strict=False):
        if tag == _hwp5.HWPTAG_PARA_TEXT:
            changes = after[2] if after and after[0] == _PARA_CHAR_SHAPE else b""
            runs = {at: shapes[n] for at, n in struct.iter_unpack("<II", changes) if shapes[n:]}
            payload = paragraph_text(payload, runs).encode()
        yield tag, level, payload


def paragraph_text(payload: bytes, shapes: Mapping[int, _Shape] | None = None) -> str:
    """In the place of syhwp's, which drops tabs and fixed spaces, so that `10⇥20` reads 1020."""
    units = "".join(map(chr, struct.unpack_from(f"<{len(payload) // 2}H", payload)))
    runs = {0: _Shape(), **(shapes or {})}
    text = "".join(
        shape.apply(_CONTROL.sub(lambda sign: _CONTROL_SIGNS.get(sign[0][0], ""), units[start:end]))
        for (start, shape), end in zip(runs.items(), [*runs, len(units)][1:], strict=True)
    )
    return lowered(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def hwpx_lines(content: bytes) -> list[TextLine]:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    with zipfile.ZipFile(BytesIO(content)) as archive:
        names = archive.namelist()
        if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read(
            "META-INF/manifest.xml"
        ):
            raise MrcError(_PASSWORD)
        header = etree.fromstring(archive.read("Contents/header.xml"), parser)
        headings = {
            style.get("id")
            for style in header.iter("{*}style")
            if re.match(r"개요 [123]$|제목", style.get("name", ""))
        }
        shapes = {
            shape.get("id"): _Shape(
                any(x.get("shape") not in ("NONE", "3D") for x in shape.iter("{*}strikeout")),
                shape.find("{*}supscript") is not None,
            )
            for shape in header.iter("{*}charPr")
        }
        parts = [name for name in names if re.fullmatch(r"Contents/section\d+\.xml", name)]
        return [
            line
            for name in sorted(parts, key=lambda name: (len(name), name))
            for line in _lines(etree.fromstring(archive.read(name), parser), headings, shapes)
        ]


def _lines(
    element: etree._Element, headings: set[str], shapes: Mapping[str, _Shape]
) -> Iterator[TextLine]:
    """A paragraph's own words come first, then the tables, boxes and notes anchored in it."""
    name = etree.QName(element).localname
    if name == "tbl":
        for caption in element.iterchildren("{*}caption"):
            yield from _lines(caption, headings, shapes)
        yield from table_lines(_cell(cell, shapes) for cell in element.iterfind("{*}tr/{*}tc"))
    elif name == "script":
        yield from text_lines(f"[수식: {element.text or ''}]")
    elif name not in _UNSEEN:
        if name == "p":
            text = "".join(_words(element, shapes))
            styled = element.get("styleIDRef") in headings and not text.rstrip().endswith("다.")
            yield from text_lines(text, heading=styled)
        for child in element.iterchildren("{*}*"):
            yield from _lines(child, headings, shapes)


def _words(paragraph: etree._Element, shapes: Mapping[str, _Shape]) -> Iterator[str]:
    deleted = False  # Between the marks of a tracked deletion.
    for run in paragraph.iterfind("{*}run/{*}t"):
        shape = shapes.get(run.getparent().get("charPrIDRef"), _Shape())
        yield "" if deleted else shape.apply(run.text or "")
        for mark in run.iterchildren("{*}*"):
            name = etree.QName(mark).localname
            deleted = name == "deleteBegin" or (deleted and name != "deleteEnd")
            yield "" if deleted else shape.apply(_SIGNS.get(name, "") + (mark.tail or ""))


def _cell(cell: etree._Element, shapes: Mapping[str, _Shape]) -> Cell:
    place, span = cell.find("{*}cellAddr"), cell.find("{*}cellSpan")
    return Cell(
        int(place.get("rowAddr")),
        int(place.get("colAddr")),
        "\n".join(line.text for line in _lines(cell, set(), shapes)),
        int(span.get("rowSpan")),
        int(span.get("colSpan")),
        cell.get("header") == "1",
    )
