"""The lines of HTML, and of Markdown by way of HTML."""

import re
from collections.abc import Iterator

from lxml import etree
from markdown_it import MarkdownIt

from mrc_core.documents.headers import Cell
from mrc_core.documents.lines import TextLine, raised, text_lines
from mrc_core.documents.tables import table_lines
from mrc_core.errors import MrcError
from mrc_core.law.outline import ITEM_LETTERS
from mrc_core.limits import MAX_NESTING, MAX_TABLE_COLUMNS, TOO_DEEP

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend"),
    *("li", "main", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}
_UNSEEN = {
    *("iframe", "nav", "noscript", "script", "select", "style", "svg", "template", "title"),
    *("del", "s", "strike"),
}
_FRONT_MATTER = re.compile(r"\A---[ \t]*\r?\n(?=[^\s:]+:)(.{0,5000}?\n)---[ \t]*\r?\n", re.DOTALL)


def markdown_lines(text: str) -> list[TextLine]:
    """List marks and single stars stay as typed, or `2025. 7. 22.` and `3*4*5` would change."""
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": MAX_NESTING + 1})
    parser.enable(["table", "strikethrough"]).disable(["list", "code", "emphasis"])
    text = re.sub(r"\*\*(?=[^\s*])([^*\n]{1,500})\*\*", r"\1", _FRONT_MATTER.sub(r"\1\n", text))
    try:
        return html_lines(parser.render(text.replace("\0", " ")))
    except RecursionError as error:
        raise MrcError(TOO_DEEP) from error


def html_lines(text: str) -> list[TextLine]:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # libxml2 drops what follows an early </html>, which browsers show.
    text = re.sub(r"(?i)</(?:html|body)>", "", text).replace("\0", " ")
    root = etree.fromstring(text.encode(errors="replace"), parser) if text.strip() else None
    if root is None:
        return []
    depth = 0
    for event, _ in etree.iterwalk(root, ("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MAX_NESTING:
            raise MrcError(TOO_DEEP)
    return _Flow().read(root)


class _Flow:
    """Gathers inline text, and ends a line at each block."""

    def __init__(self) -> None:
        self._lines: list[TextLine] = []
        self._words: list[str] = []
        self._mark = ""  # Of the list item whose first words are awaited.

    def read(self, element: etree._Element) -> list[TextLine]:
        self._inside(element, heading=False, verbatim=False)
        self._end_line(heading=False)
        return self._lines

    def _inside(self, element: etree._Element, *, heading: bool, verbatim: bool) -> None:
        self._add(element.text, verbatim)
        number = _number(element.get("start"), 1) - 1
        for child in element:
            tag = child.tag
            if tag == "br":
                self._words.append("\n")
            elif tag not in _UNSEEN and not _hidden(child):
                if tag in _BLOCKS:
                    self._end_line(heading=heading)
                if tag == "li":
                    number = _number(child.get("value"), number + 1)
                    self._mark = f"{number}. " if element.tag == "ol" else "- "
                within = heading or tag in _HEADINGS
                if tag == "table" and _holds_data(child):
                    self._lines += _table(child)
                elif tag == "sup":
                    self._words.append(raised(re.sub(r"\s+", " ", "".join(child.itertext()))))
                else:
                    self._inside(child, heading=within, verbatim=verbatim or tag == "pre")
                if tag in _BLOCKS:
                    self._end_line(heading=within)
                if tag == "li":
                    self._mark = ""
            self._add(child.tail, verbatim)

    def _add(self, text: str | None, verbatim: bool) -> None:
        if text:
            self._words.append(text if verbatim else re.sub(r"\s+", " ", text))

    def _end_line(self, *, heading: bool) -> None:
        text, self._words = "".join(self._words).strip(), []
        if text:
            numbered = re.match(rf"[①-⑳]|\(?(?:\d{{1,3}}|[{ITEM_LETTERS}])[.)]\s", text)
            self._lines += text_lines(text if numbered else self._mark + text, heading=heading)
            self._mark = ""


def _hidden(element: etree._Element) -> bool:
    style = element.get("style", "").replace(" ", "").lower()
    return element.get("hidden") is not None or "display:none" in style or "line-through" in style


def _holds_data(table: etree._Element) -> bool:
    """A table around headings or other tables only lays out the page."""
    return next(table.iterdescendants("table", *_HEADINGS), None) is None


def _table(table: etree._Element) -> list[TextLine]:
    cells = list(_cells(table))
    etree.strip_elements(table, "td", "th", with_tail=False)  # What is left is its caption.
    return _Flow().read(table) + table_lines(cells)


def _cells(table: etree._Element) -> Iterator[Cell]:
    row, column, parent = -1, 0, None
    free_from: dict[int, int] = {}  # By column, the first row that no cell above covers.
    for element in _outer_cells(table):
        if element.getparent() is not parent:
            row, column, parent = row + 1, 0, element.getparent()
        if _hidden(element) or _hidden(parent):
            continue
        while free_from.get(column, 0) > row:
            column += 1
        rows, columns = (max(_number(element.get(name), 1), 1) for name in ("rowspan", "colspan"))
        text = "\n".join(line.text for line in _Flow().read(element))
        header = element.tag == "th" or next(element.iterancestors("thead"), None) is not None
        yield Cell(row, column, text, rows, columns, header)
        if rows > 1:
            covered = range(column, min(column + columns, MAX_TABLE_COLUMNS))
            free_from.update(dict.fromkeys(covered, row + rows))
        column += columns


def _outer_cells(table: etree._Element) -> Iterator[etree._Element]:
    walk = etree.iterwalk(table, ("start",))
    for _, element in walk:
        if element.tag in ("td", "th"):
            walk.skip_subtree()
            yield element


def _number(text: str | None, default: int) -> int:
    found = re.match(r"\s*(\d{1,6})", text or "")
    return int(found[1]) if found else default
