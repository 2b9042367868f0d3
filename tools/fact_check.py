"""Finds each number and quote of an entry, and of its rules, in the laws that it cites."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date, timedelta
from itertools import chain
from pathlib import Path

from mrc_core.files import read_text
from mrc_core.law.casebook import Entry
from mrc_core.law.passage import law_key
from mrc_core.law.periods import Period
from mrc_core.law.statute_markdown import parse_statute, statute_files
from mrc_core.law.statutes import Article
from mrc_core.text.figures import figures
from mrc_core.text.normalize import normalize

_ADDENDA = re.compile(
    r"^부칙.*<제\d+호, ?(\d{4})\.(\d+)\.(\d+)>\s+.*?이 (?:법|영|규칙)은 (.*?)시행한다", re.MULTILINE
)


def check_facts(
    entries: Iterable[Entry],
    articles: Mapping[tuple[str, str], Article],
    amended: Mapping[str, Collection[date]],
) -> Iterator[str]:
    """A line for each fault. An entry of second-hand figures must say that it is one.

    `amended` has the days on which each law's amendments came into force.
    """
    for entry in entries:
        passage = entry.passage
        cited = [articles.get((law_key(c.law), c.article)) for c in passage.basis]
        for citation, article in zip(passage.basis, cited, strict=True):
            if article is None:
                yield f"{entry.id}: {citation} is not in the statutes."
        if entry.figure not in entry.answer:
            yield f"{entry.id}: its figure is not in its answer."
        days = {day for citation in passage.basis for day in amended.get(citation.law, ())}
        for period in entry.periods:
            if period.since and not _is_amendment(period.since, period.years, days):
                yield f"{entry.id}: no amendment of its laws came into force on {period.since}."
        if quote := entry.quote:
            quoted = [
                a for c, a in zip(passage.basis, cited, strict=True) if str(c) == quote.source
            ]
            pattern = ".*".join(re.escape(_unspaced(part)) for part in quote.words.split("…"))
            if not any(a and re.search(pattern, _unspaced(a.text)) for a in quoted):
                yield f"{entry.id}: its quote is not in {quote.source}."
        if passage.second_hand:
            if not passage.annexes:
                yield f"{entry.id}: second-hand figures must name the annex to check them in."
            continue
        words = "\n".join(article.text for article in cited if article)
        known = figures(words)
        for figure, spelling in figures(
            ", ".join([entry.own_text, *_rules_in_words(entry)])
        ).items():
            if figure not in known:
                yield f"{entry.id}: {spelling} is in none of its articles."
        for pattern in _counts_in_words(entry):
            if not re.search(pattern, words):
                yield f"{entry.id}: {pattern} is in none of its articles."


def amendment_days(*folders: Path) -> dict[str, set[date]]:
    """By law, from the first sentence of each of its addenda."""
    days: dict[str, set[date]] = {}
    for path, source in chain(*map(statute_files, folders)):
        if statute := parse_statute(text := read_text(path), source):
            days[statute.law] = set(map(_in_force, _ADDENDA.finditer(text)))
    return days


def _unspaced(text: str) -> str:
    return "".join(normalize(text).text.split())


def _in_force(addenda: re.Match[str]) -> date:
    year, month, day, sentence = addenda.groups()
    if named := re.search(r"(\d{4})년 (\d+)월 (\d+)일", sentence):
        return date(*map(int, named.groups()))
    waiting = {unit: int(n) for n, unit in re.findall(r"(\d+)(년|개?월)", sentence)}
    months = 12 * waiting.pop("년", 0) + sum(waiting.values())
    promulgated = date(int(year), int(month), int(day))
    period = Period.model_validate({"from": "공포일", "months": months, "procedure": False})
    return period.end(promulgated) + timedelta(days=1) if months else promulgated


def _is_amendment(since: date, years: int, days: Collection[date]) -> bool:
    """An amendment may also lengthen a period of whole years that is still running."""
    return any(
        (day.month, day.day) == (since.month, since.day)
        and 0 <= day.year - since.year < max(years, 1)
        for day in days
    )


def _counts_in_words(entry: Entry) -> Iterator[str]:
    """Patterns. Yearly rates and reductions stand in annexes, so only second-hand entries pass."""
    for item in entry.fee.items if entry.fee else ():
        if item.over:
            yield rf"(?<!\d){item.over}(?:면|개)[을를] 초과"
        if item.years:
            yield f"제{item.years[0]}년부터 제{item.years[1]}년까지"
    if reduction := entry.reduction:
        yield from (rf"100분의 {rate}(?!\d)" for rate in (reduction.early, reduction.later))


def _rules_in_words(entry: Entry) -> Iterator[str]:
    for period in entry.periods:
        yield period.length
    for item in entry.fee.items if entry.fee else ():
        yield f"{item.won}원"
