"""Printed lines joined back into paragraphs and items."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from mrc_core.documents.lines import TextLine
from mrc_core.documents.questions import ANSWER_MARK, QUESTION_MARK
from mrc_core.documents.sections import SPECIFICATION_MARK
from mrc_core.documents.spacing import spaces_at
from mrc_core.law.outline import ITEM_LETTERS, PARAGRAPH_MARKS, item_depth
from mrc_core.law.statutes import ARTICLE

_SAME_INDENT = 3.0  # Points.
_ARTICLE = re.compile(rf"{ARTICLE}(?: 삭제|\s?\((?![^()]*\)[가-힣,ㆍ]))")
_OPENER = re.compile(
    rf"[{PARAGRAPH_MARKS}□■◦●▶※*❍]|[ㅇo]\s|[Ⅰ-Ⅻ]\.|부\s*칙\s*(?:$|[<(])"
    r"|제\d+[편장절관](?:의\d+)?\s(?!.*다\.)"
    r"|\[(?:시행|본[조장]신설|전문개정|제목개정|종전|제\d+조|별[표지])"
    rf"|【|{SPECIFICATION_MARK.pattern}|{QUESTION_MARK.pattern}|{ANSWER_MARK.pattern}"
)
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.?!]) ")
_LONGEST_OVERHANG = 300


def unwrap(lines: Sequence[TextLine], *, by_page: bool = False) -> list[TextLine]:
    """A line for each paragraph, on the page where it begins.

    With `by_page`, only the sentence that runs over stays with the earlier page.
    """
    groups = list(_paragraphs(lines))
    breaks = [(a.text, b.text) for group in groups for a, b in pairwise(group)]
    spaces = iter(spaces_at(breaks, (line.text for line in lines)))
    joined = []
    for first, *rest in groups:
        parts, turns, length = [first.text.rstrip()], [], len(first.text.rstrip())
        for previous, line in pairwise([first, *rest]):
            if by_page and line.page != previous.page:
                turns.append((length, line.page))
            parts.append(" " * next(spaces) + line.text.rstrip())
            length += len(parts[-1])
        text, start, page = "".join(parts), 0, first.page
        for turn, next_page in turns:
            turn = max(turn, start)
            if stop := _SENTENCE_END.search(text, turn, turn + _LONGEST_OVERHANG):
                end = stop.start()
            else:
                end = length if length - turn < _LONGEST_OVERHANG else turn
            joined.append(TextLine(text[start:end].strip(), page))
            start, page = end, next_page
        joined.append(replace(first, text=text[start:].strip(), page=page, full=False))
    return [line for line in joined if line.text]


def _paragraphs(lines: Sequence[TextLine]) -> Iterator[list[TextLine]]:
    group: list[TextLine] = []
    reached: dict[int, int] = {}  # By depth, the number of the last item.
    article_left = None
    in_note = False  # Within <개정 2014. 6. 11., …>, whose dates look like items.
    for line in lines:
        depth, number = _item(line.text)
        is_article = bool(_ARTICLE.match(line.text))
        if not group or not group[-1].full or line.heading or line.row or line.question:
            opens = True
        elif is_article:
            opens = article_left is None or (line.left or 0) < article_left + _SAME_INDENT
        elif depth and not (in_note and line.text[0].isdigit()):
            in_order = not number or 0 <= number - reached.get(depth, 0) <= 1 or number == 1
            opens = in_order and not _ends_a_verb(group, line)
        else:
            opens = bool(_OPENER.match(line.text))
        if opens:
            if group:
                yield group
            group, in_note = [], False
            if is_article:
                article_left = line.left
            if depth:
                reached = {d: n for d, n in reached.items() if d < depth} | {depth: number}
            elif is_article or line.text[0] in PARAGRAPH_MARKS:
                reached = {}
        group.append(line)
        opened, closed = line.text.rfind("<"), line.text.rfind(">")
        in_note = opened > closed or (in_note and closed < 0)
    if group:
        yield group


def _item(text: str) -> tuple[int, int]:
    """An item's depth and its place in its list, which is 0 for a bullet."""
    depth = item_depth(text)
    mark = re.match(r"\(?(?:(\d+)|([가-힣]))", text) if depth else None
    if not mark:
        return depth, 0
    return depth, int(mark[1]) if mark[1] else ITEM_LETTERS.index(mark[2]) + 1


def _ends_a_verb(group: list[TextLine], line: TextLine) -> bool:
    """`다.` after item 나 is the next item, or the end of `한다.`"""
    if not line.text.startswith(("다.", "다)")):
        return False
    first = group[0]
    if line.left is not None and first.left is not None and line.left > first.left + _SAME_INDENT:
        return True
    return bool(re.search(r"(?:(?<![기권제])한|[된있없같본는않른])$", group[-1].text[-2:]))
