"""A document that is not a law, as a passage for each page, heading, slide or sheet's row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby

from mrc_core.documents.lines import TextLine, text_lines
from mrc_core.documents.questions import with_entries
from mrc_core.law.passage import Passage
from mrc_core.law.statutes import ARTICLE

WHOLE_CHARS = 100_000
_PART_CHARS = 10_000
_LONGEST_TITLE = 120
# A patent specification's claims and paragraphs, as filed (【0020】) and as published ([0020]).
SPECIFICATION_MARK = re.compile(r"[【\[](청구항\s?\d{1,3}|0\d{3})[】\]]|(청구항\s?\d{1,3})\s*$")
# Korean offices type their headings more often than they give them a style.
_TYPED_HEADING = re.compile(
    r"(?:제\s?\d+\s?[편장절관]\s|[Ⅰ-Ⅻ][.\s]|[IVX]{1,4}\.\s?(?=[가-힣])|\[별[표지][^\]]{0,20}\])"
    rf".{{0,60}}(?<!다\.)$|부\s?칙(?=$|\s?[<(])|{ARTICLE}\s?[(【][^()【】]{{1,60}}[)】](?=$|\s|①)"
    r"|【[^【】]{1,40}】"
)
_IN_CONTENTS = re.compile(r"(?:\t|[.·…]{3})\s*\d{1,4}$")  # It ends with a page's number.


def sections(lines: Sequence[TextLine], source: str) -> list[Passage]:
    """A section's text begins with its heading, and with any that stand right above that."""
    passages = []
    for (title, page, is_entry), group in _groups(with_entries(lines, _is_heading)):
        if is_entry:
            passages += [Passage(x.text, source, title, page, question=x.question) for x in group]
            continue
        text = "\n".join(line.text for line in group)
        ends = accumulate(len(line.text) + 1 for line in group)
        rows = [(e - len(x.text) - 1, e - 1) for x, e in zip(group, ends, strict=True) if x.row]
        start = 0
        for part in _parts(text):
            end = start + len(part)
            held = tuple((a - start, b - start) for a, b in rows if start <= a and b <= end)
            passages.append(Passage(part, source, title, page, rows=held))
            start = end
    return passages


def plain_passages(text: str, source: str) -> list[Passage]:
    """Slices of the text as it is. Those of a long one are cited by their first line's number.

    A list of questions and a patent specification have their own parts.
    """
    lines = text_lines(text)
    marks = sum(bool(SPECIFICATION_MARK.match(line.text)) for line in lines)
    if marks > 1 or any(line.question for line in with_entries(lines, _is_heading)):
        return sections(lines, source)
    if len(text) <= WHOLE_CHARS:
        return [Passage(text, source)]
    passages, line = [], 1
    for part in _parts(text):
        passages.append(Passage(part, source, f"line {line}"))
        line += part.count("\n")
    return passages


def _groups(
    lines: Sequence[TextLine],
) -> Iterator[tuple[tuple[str, int | None, bool], list[TextLine]]]:
    """Each passage's lines, by its title, its page and whether they are entries."""
    found: list[tuple[str, list[TextLine]]] = []
    title, group, has_body = "", list[TextLine](), False
    for line in lines:
        heading = _heading(line)
        if has_body and (heading or line.place != group[-1].place):
            found.append((title, group))
            group, has_body = [], False
        title = line.place or heading[:_LONGEST_TITLE] or title
        group.append(line)
        has_body = has_body or heading != line.text
    for name, section in [*found, (title, group)]:
        for (page, is_entry), part in groupby(section, lambda x: (x.page, bool(x.question))):
            yield (name, page, is_entry), list(part)


def _is_heading(line: TextLine) -> bool:
    return bool(_heading(replace(line, page=None)))


def _heading(line: TextLine) -> str:
    if line.place or line.row or line.question:
        return ""
    if mark := SPECIFICATION_MARK.match(line.text):
        return "【{}】".format(re.sub(r"항\s?", "항 ", mark[1] or mark[2]))
    if line.heading:
        return line.text
    typed = _TYPED_HEADING.match(line.text)
    if not typed or _IN_CONTENTS.search(line.text[-20:]):
        return ""
    return typed[0] if not line.page or typed[0].startswith("【") else ""  # A page cites the rest.


def _parts(text: str) -> Iterator[str]:
    start = 0
    while len(text) > WHOLE_CHARS and len(text) - start > _PART_CHARS:
        low, high = start + _PART_CHARS // 2, start + _PART_CHARS
        breaks = ((text.rfind(gap, low, high), gap) for gap in ("\n\n", "\n\r\n", "\n", ". ", " "))
        end = next((at + len(gap) for at, gap in breaks if at >= 0), high)
        yield text[start:end]
        start = end
    if text[start:]:
        yield text[start:]
