"""Where one law applies another's articles (준용), as the Utility Model Act does throughout."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from mrc_core.law.passage import Citation, Passage, law_key
from mrc_core.law.statutes import ARTICLE, article_order

_APPLIES = re.compile(
    r"((?:「[^「」\n]{1,80}」|같은 법)\s?제\d+조[^.\n]{0,1500}?)(?:을|를) (?:각각 )?준용한다"
)
_PART = re.compile(rf"「([^「」]{{1,80}})」|({ARTICLE})|제(\d+)항|(부터|내지)")


@dataclass(frozen=True, slots=True)
class _Applied:
    first: tuple[int, ...]
    last: tuple[int, ...]
    paragraphs: frozenset[str]  # Empty for the whole article.
    by: Citation


class Applications:
    """Which articles of these passages apply which articles of other laws."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self._by_law: dict[str, list[_Applied]] = {}
        for passage in passages:
            if passage.is_statute and "준용한다" in passage.text:
                by = Citation(passage.law, passage.article, passage.effective_date)
                for clause in _APPLIES.finditer(re.sub(r"\([^()]*\)", "", passage.text)):
                    for law, applied in _parse(clause[1], by):
                        self._by_law.setdefault(law_key(law), []).append(applied)

    def of(self, law: str, article: str, paragraph: str = "") -> tuple[Citation, ...]:
        """The articles of other laws that apply this one."""
        order = article_order(article)
        found = (
            applied.by
            for applied in self._by_law.get(law_key(law), ())
            if applied.first <= order <= applied.last
            and (not paragraph or not applied.paragraphs or paragraph in applied.paragraphs)
            and law_key(applied.by.law) != law_key(law)
        )
        return tuple(dict.fromkeys(found))


def _parse(clause: str, by: Citation) -> Iterator[tuple[str, _Applied]]:
    """`「특허법」 제3조부터 제7조까지, 제9조제1항ㆍ제3항` as ranges."""
    ranges: list[tuple[str, list[tuple[int, ...]], list[int]]] = []
    law, through = "", False
    for named, article, paragraph, until in _PART.findall(clause):
        law = named or law
        if article and through and ranges:
            ranges[-1][1].append(article_order(article))
        elif article and law:
            ranges.append((law, [article_order(article)], []))
        elif paragraph and ranges:
            numbers = ranges[-1][2]
            last = min(int(paragraph), 99)
            numbers += range(numbers[-1] if through and numbers else last, last + 1)
        through = bool(until)
    for law, articles, numbers in ranges:
        paragraphs = frozenset(f"제{number}항" for number in numbers if len(articles) == 1)
        yield law, _Applied(articles[0], articles[-1], paragraphs, by)
