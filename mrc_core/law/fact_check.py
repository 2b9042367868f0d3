"""Finds each period, amount and rate of a handbook passage in the articles that it cites."""

from collections.abc import Iterable, Iterator, Mapping

from mrc_core.law.passage import Passage, law_key
from mrc_core.law.statutes import Article
from mrc_core.text.figures import figures


def check_facts(
    passages: Iterable[Passage], articles: Mapping[tuple[str, str], Article]
) -> Iterator[str]:
    """A line for each fault. A passage of second-hand figures must say that it is one."""
    for passage in passages:
        cited = [articles.get((law_key(c.law), c.article)) for c in passage.basis]
        for citation, article in zip(passage.basis, cited, strict=True):
            if article is None:
                yield f"{passage.id}: {citation} is not in the statutes."
        if passage.second_hand:
            if not passage.annexes:
                yield f"{passage.id}: second-hand figures must name the annex to check them in."
            continue
        known = figures("\n".join(article.text for article in cited if article))
        for figure, spelling in figures(passage.text).items():
            if figure not in known:
                yield f"{passage.id}: {spelling} is in none of its articles."
