"""The same matter under each of the four rights, for a question that names none."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from mrc_core.data.metrics import f1
from mrc_core.limits import MAX_QUESTION_CHARS
from mrc_core.search.index import Hit, Index
from mrc_core.search.rights import RIGHT_WORDS, Right
from mrc_core.search.scoring import Query
from mrc_core.search.terms import terms_of
from mrc_core.text.figures import figures

_CHUNKS = 2  # For each right.
_OWN_WORDS = {*RIGHT_WORDS.values(), "실용", "신안", "등록", "권", "등", "료", "관련"}


@dataclass(frozen=True, slots=True)
class Twin:
    """The question in one right's name, and that right's passages on the matter."""

    right: Right
    query: Query
    hits: list[Hit]


def find_twins(index: Index, query: Query, first: Hit) -> list[Twin]:
    """None, unless several rights have a passage like the search's first, or share that one."""
    twins = []
    for right, word in RIGHT_WORDS.items():
        named = Query.parse(f"{word} {query.text}"[:MAX_QUESTION_CHARS])
        hits = [
            hit
            for hit in index.rank(named)[:_CHUNKS]
            if (hit.rights | hit.applied) & right and _have_one_title(hit, first)
        ]
        twins += [Twin(right, named, hits)] if hits else []
    several = len({twin.hits[0].chunk for twin in twins}) > 1 or len(first.rights) > 1
    return twins if several else []


def disagree(answers: Sequence[str]) -> bool:
    """Whether any two say different things, and not one thing in more or fewer words."""

    def differ(one: str, other: str) -> bool:
        a, b = (figures(text).keys() for text in (one, other))
        return not (a <= b or b <= a) if a and b else f1(one, [other]) < 0.5

    return any(differ(*pair) for pair in combinations(answers, 2))


def _have_one_title(one: Hit, other: Hit) -> bool:
    """Much the same title, once the right's own words are left out."""
    a, b = (set(terms_of(hit.passage.title).words) - _OWN_WORDS for hit in (one, other))
    return len(a & b) >= min(len(a), len(b)) / 2
