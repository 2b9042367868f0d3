"""A document that is not a law, as a passage for each page or heading."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from mrc_core.documents.lines import TextLine
from mrc_core.law.passage import Passage
from mrc_core.law.statutes import ARTICLE

WHOLE_CHARS = 100_000
_PART_CHARS = 10_000
_LONGEST_TITLE = 120
# Korean offices type their headings more often than they give them a style.
_TYPED_HEADING = re.compile(
    rf"(?:제\s?\d+\s?[편장절관]\s|[Ⅰ-Ⅻ][.\s]|\[별[표지][^\]]{{0,20}}\]).{{0,60}}(?<!다\.)$"
    rf"|부\s?칙(?=$|\s?[<(])|{ARTICLE}\s?[(【][^()【】]{{1,60}}[)】](?=$|\s|①)"
)


def sections(lines: Sequence[TextLine], source: str) -> list[Passage]:
    """A section's text begins with its heading, and with any that stand right above that."""
    if any(line.page for line in lines):
        return [
            Passage("\n".join(line.text for line in on_page), source, page=page)
            for page, on_page in groupby(lines, lambda line: line.page)
        ]
    found: list[tuple[str, list[str]]] = []
    title, texts, has_body = "", list[str](), False
    for line in lines:
        typed = _TYPED_HEADING.match(line.text)
        heading = line.text if line.heading else typed[0] if typed else ""
        if heading and has_body:
            found.append((title, texts))
            texts, has_body = [], False
        title = heading[:_LONGEST_TITLE] or title
        texts.append(line.text)
        has_body = has_body or heading != line.text
    found.append((title, texts))
    return [
        Passage(part, source, title) for title, texts in found for part in _parts("\n".join(texts))
    ]


def plain_passages(text: str, source: str) -> list[Passage]:
    """Slices of the text as it is. Those of a long one are cited by their first line's number."""
    if len(text) <= WHOLE_CHARS:
        return [Passage(text, source)]
    passages, line = [], 1
    for part in _parts(text):
        passages.append(Passage(part, source, f"line {line}"))
        line += part.count("\n")
    return passages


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
