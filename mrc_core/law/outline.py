"""The outline of legal text (①, 1., 가., 1)), which says what introduces each list item."""

import re
from dataclasses import dataclass

PARAGRAPH_MARKS = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳㉑㉒㉓㉔㉕㉖㉗㉘㉙㉚"
ITEM_LETTERS = "가나다라마바사아자차카타파하거너더러머버서어저처커터퍼허"
_ITEM_MARKS = [
    re.compile(pattern)
    for pattern in (
        r"\d{1,3}(?:의\d+)*\\?\.\s(?!\d+\.)",
        rf"[{ITEM_LETTERS}](?:의\d+)?\\?\.\s",
        r"\d{1,2}\)\s",
        r"\(\d{1,2}\)\s",
        rf"\(?[{ITEM_LETTERS}]\)\s",
        r"[-•○]\s",
    )
]


@dataclass(frozen=True, slots=True)
class Line:
    """`parent` is the index of the line that introduces it; plain text has none."""

    start: int
    end: int
    depth: int
    parent: int | None


def item_depth(line: str) -> int:
    """0 for a paragraph or plain text, 1 for `1.`, 2 for `가.`, and so on."""
    return next((depth for depth, mark in enumerate(_ITEM_MARKS, 1) if mark.match(line)), 0)


def outline(text: str) -> list[Line]:
    lines: list[Line] = []
    open_lines: list[int] = []
    for match in re.finditer(r"\S(?:[^\r\n]*\S)?", text):
        depth = item_depth(match[0])
        if not depth and lines and lines[-1].depth and match[0].startswith(("(", "다만", "단,")):
            depth = len(_ITEM_MARKS) + 1  # A remark on the item above.
        while open_lines and lines[open_lines[-1]].depth >= depth:
            open_lines.pop()
        lines.append(Line(*match.span(), depth, open_lines[-1] if open_lines else None))
        open_lines.append(len(lines) - 1)
    return lines


def ancestors(lines: list[Line], index: int) -> list[int]:
    """The lines that introduce a line, outermost first."""
    parent = lines[index].parent
    return [] if parent is None else [*ancestors(lines, parent), parent]


def descendants(lines: list[Line], index: int) -> range:
    """The items that a line introduces, with their own items."""
    end = index + 1
    while end < len(lines) and lines[end].depth > lines[index].depth:
        end += 1
    return range(index + 1, end)
