"""A question, parsed once for every later stage."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from mrc_core.files import read_text
from mrc_core.law.rights import Right, rights_named
from mrc_core.limits import check_question
from mrc_core.paths import resource
from mrc_core.search.knowledge import legal_words
from mrc_core.search.term_encoder import Vector, load_term_encoder
from mrc_core.search.terms import Terms, terms_in, terms_of
from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.answer_type import AnswerType, answer_type_of
from mrc_core.text.morphemes import Morpheme
from mrc_core.text.normalize import normalize
from mrc_core.text.phrases import Phrases


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    terms: Terms
    lay: tuple[str, ...]  # Terms of the legal words for its lay ones.
    vector: Vector  # From the term encoder.
    rights: Right
    answer_type: AnswerType
    places: tuple[str, ...]  # The foreign countries and offices that it names.

    @classmethod
    def parse(cls, question: str) -> "Query":
        check_question(question)
        text = " ".join(normalize(question).text.split())
        morphemes = get_analyzer("mecab").analyze(text.lower())
        terms = terms_in(morphemes)
        return cls(
            text,
            terms,
            lay=tuple(sorted(set(terms_of(legal_words(text)).all) - set(terms.all))),
            vector=load_term_encoder().encode(terms.all),
            rights=rights_named(morphemes),
            answer_type=answer_type_of(morphemes),
            places=places_named(morphemes),
        )


def places_named(morphemes: Sequence[Morpheme]) -> tuple[str, ...]:
    return tuple(_places().find(morphemes))


@cache
def _places() -> Phrases[str]:
    names = read_text(resource("assets", "consult", "places.txt")).splitlines()
    return Phrases({name: [name] for name in names})
