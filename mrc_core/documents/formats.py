"""Which format a file has, and the part of reading it that runs in the worker."""

import zipfile
from pathlib import Path
from typing import Any

from mrc_core.documents.lines import TextLine
from mrc_core.documents.printed_laws import parse_printed
from mrc_core.documents.sections import sections
from mrc_core.documents.unwrap import unwrap
from mrc_core.errors import MrcError
from mrc_core.files import read_bytes, read_text
from mrc_core.limits import TOO_DEEP, check_archive, check_document_length

FORMATS = {
    ".txt": "text",
    ".text": "text",
    ".md": "Markdown",
    ".markdown": "Markdown",
    ".html": "HTML",
    ".htm": "HTML",
    ".xhtml": "HTML",
    ".pdf": "PDF",
    ".docx": "DOCX",
    ".hwp": "HWP",
    ".hwpx": "HWPX",
    ".xlsx": "XLSX",
    ".xlsm": "XLSX",
    ".csv": "CSV",
    ".tsv": "TSV",
    ".pptx": "PPTX",
}
UNSUPPORTED = f"not a format that can be read ({', '.join(dict.fromkeys(FORMATS.values()))})."
_BINARY = ("PDF", "DOCX", "HWP", "HWPX", "XLSX", "PPTX")
_ZIPPED = {"word": "DOCX", "Contents": "HWPX", "xl": "XLSX", "ppt": "PPTX"}  # By a folder inside.
_SIGNATURES = {
    b"%PDF-": "PDF",
    b"PK\x03\x04": "zip",
    b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": "OLE",
    b"HWP Document File V": "HWP 3",
    b"{\\rtf": "RTF",
    b"\x89PNG": "PNG",
    b"\xff\xd8\xff": "JPEG",
    b"\x1f\x8b": "gzip",
}


def file_format(path: Path, suffix: str) -> str:
    """The format that the extension names, if the content agrees. Any other extension is text."""
    named = FORMATS.get(suffix, "text")
    if not path.is_file() and named == "text":  # A pipe can be read only once.
        return named
    with path.open("rb") as file:
        head = file.read(1024)
    if not head:
        raise MrcError("the file is empty.")
    found = next((name for start, name in _SIGNATURES.items() if head.startswith(start)), "")
    if found == "zip" and suffix in FORMATS:
        check_archive(path)
        with zipfile.ZipFile(path) as archive:
            folders = {name.partition("/")[0] for name in archive.namelist()}
        found = next((name for folder, name in _ZIPPED.items() if folder in folders), found)
    if found in ("OLE", "HWPX") and named in ("HWP", "HWPX"):  # Hangul opens either under both.
        return "HWP" if found == "OLE" else found
    if found == named or (named == "PDF" and not found and b"%PDF-" in head):
        return named
    if not found and named not in _BINARY:
        return named
    if suffix not in FORMATS:
        raise MrcError(UNSUPPORTED)
    if found == "HWP 3" or (named == "HWP" and b"<HWPML" in head):
        raise MrcError("it is in an old Hangul format; save it as HWPX.")
    if found == "OLE" and named in _ZIPPED.values():
        old = named.removesuffix("X")
        raise MrcError(f"the file has a password, or is {old} or HWP with the wrong extension.")
    if found:
        content = "HWP or old Office" if found == "OLE" else found
        raise MrcError(f"wrong extension: the content is {content}, not {named}.")
    raise MrcError(f"the content is not {named}: it has the wrong extension, or is locked by DRM.")


def parse_file(path: str, kind: str, source: str) -> dict[str, Any]:
    """A file's passages as JSON, and the pages that are only pictures."""
    lines, scanned = _lines(Path(path), kind)
    check_document_length(sum(len(line.text) for line in lines))
    passages = [passage for law in parse_printed(lines, source) for passage in law.passages()]
    passages = passages or sections(unwrap(lines, by_page=True), source)
    return {"passages": [passage.to_json() for passage in passages], "scanned": scanned}


def _lines(path: Path, kind: str) -> tuple[list[TextLine], list[int]]:
    if kind == "PDF":
        from mrc_core.documents.pdf import read_pdf

        return read_pdf(read_bytes(path))
    if kind in ("XLSX", "CSV", "TSV"):
        from mrc_core.documents.sheets import delimited_lines, xlsx_lines

        return xlsx_lines(read_bytes(path)) if kind == "XLSX" else delimited_lines(
            read_text(path)
        ), []

    from lxml.etree import XMLSyntaxError

    from mrc_core.documents import hangul, markup, word

    try:
        if kind in ("Markdown", "HTML"):
            read = markup.html_lines if kind == "HTML" else markup.markdown_lines
            return read(read_text(path)), []
        if kind == "PPTX":
            from mrc_core.documents.slides import pptx_lines

            return pptx_lines(read_bytes(path)), []
        if kind == "HWP":
            return hangul.hwp_lines(path), []
        return (word.docx_lines if kind == "DOCX" else hangul.hwpx_lines)(read_bytes(path)), []
    except XMLSyntaxError as error:
        if "Excessive depth" in str(error):  # libxml2's limit is ours.
            raise MrcError(TOO_DEEP) from error
        raise
