"""Finds each period, amount and rate of an entry in the articles that it cites."""

from collections.abc import Iterable, Iterator, Mapping

from mrc_core.law.casebook import Entry
from mrc_core.law.passage import law_key
from mrc_core.law.statutes import Article
from mrc_core.text.figures import figures


def check_facts(
    entries: Iterable[Entry], articles: Mapping[tuple[str, str], Article]
) -> Iterator[str]:
    """A line for each fault. An entry of second-hand figures must say that it is one."""
    for entry in entries:
        passage = entry.passage
        cited = [articles.get((law_key(c.law), c.article)) for c in passage.basis]
        for citation, article in zip(passage.basis, cited, strict=True):
            if article is None:
                yield f"{entry.id}: {citation} is not in the statutes."
        if entry.figure not in entry.answer:
            yield f"{entry.id}: its figure is not in its answer."
        if passage.second_hand:
            if not passage.annexes:
                yield f"{entry.id}: second-hand figures must name the annex to check them in."
            continue
        known = figures("\n".join(article.text for article in cited if article))
        for figure, spelling in figures(", ".join([passage.text, *_rules_in_words(entry)])).items():
            if figure not in known:
                yield f"{entry.id}: {spelling} is in none of its articles."


def _rules_in_words(entry: Entry) -> Iterator[str]:
    for period in entry.periods:
        yield period.length
    for item in entry.fee.items if entry.fee else ():
        yield f"{item.won}원"
