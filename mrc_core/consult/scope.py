"""What a question is about, by logistic regression on its terms: whose law, and whether any."""

import json
from functools import cache

from mrc_core.consult.post import Part
from mrc_core.paths import resource
from mrc_core.search.query import Query

WEIGHTS = resource("assets", "consult", "scope.json")


def asks_foreign_law(part: Part) -> bool:
    """`미국 특허 존속기간은?` does; `미국 회사가 한국에 출원하려면?` does not."""
    return bool(part.query.places) and _log_odds("foreign", foreign_terms(part)) > 0


def statutes_log_odds(query: Query) -> float:
    """That the statutes answer a question worded like this one."""
    return _log_odds("statutes", set(query.terms.all))


def figure_log_odds(query: Query) -> float:
    """That the law gives the figure or name asked for, as it gives no statistic or going price."""
    return min(_log_odds("figure", set(query.terms.all)), 2.0)


def fact_log_odds(query: Query) -> float:
    """That it asks for a statistic, a person or an address, and not for the law."""
    return _log_odds("fact", set(query.terms.all))


def foreign_terms(part: Part) -> set[str]:
    """The terms, without the place's own name, and the words that follow the place."""
    query = part.query
    places = " ".join(query.places)
    terms = {term for term in query.terms.all if term.lstrip("#") not in places}
    for place in query.places:
        after = query.text.lower().partition(place.lower())[2]
        terms |= {f"<place>{after[:length]}" for length in range(6)}
    return terms | {f"<{query.answer_type.name}>", f"<in focus: {bool(part.focus.places)}>"}


def _log_odds(name: str, terms: set[str]) -> float:
    weights = _weights()[name]
    return sum(weights.get(term, 0.0) for term in sorted(terms)) / max(len(terms), 1) ** 0.5


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_bytes())
    return weights
