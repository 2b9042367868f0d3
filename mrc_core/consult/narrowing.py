"""Keeping from the reader the figures that it mistakes: another right's, and an exception's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from mrc_core.law.outline import Span
from mrc_core.search.chunks import Chunk
from mrc_core.search.index import Hit
from mrc_core.search.rights import Right, rights_named
from mrc_core.search.scoring import Query
from mrc_core.search.terms import terms_of
from mrc_core.text.sentences import split_sentences

_CLAUSE_END = re.compile(r"(?:[고며원]|지만), |이고 |이며 ")
_CONDITION = re.compile(r"면(?![제허])|경우|때|는데|[해어아여]도|[뒤후]")


def narrowed(hit: Hit, query: Query) -> Hit:
    """A summary of several rights, without its clauses on those that were not asked about.

    A clause that names no right goes with the one before it in its sentence.
    """
    passage, rights = hit.passage, query.rights
    if not (rights and passage.is_summary) or len(hit.rights) == 1:
        return hit
    kept: list[Span] = []
    mentioned = False
    for start, end in _sentences_that_apply(passage.text, query.text):
        about = Right(0)
        cuts = [found.end() for found in _CLAUSE_END.finditer(passage.text, start, end)]
        for first, last in pairwise([start, *cuts, end]):
            about = rights_named(passage.text[first:last]) or about
            mentioned |= bool(about & rights)
            if not about or about & rights:
                follows = kept and not passage.text[kept[-1][1] : first].strip()
                kept.append((kept.pop()[0] if follows else first, last))
    return replace(hit, chunk=Chunk(passage, tuple(kept))) if mentioned else hit


def _sentences_that_apply(text: str, question: str) -> Iterator[Span]:
    """All but what holds only under a proviso (`다만, … 경우. 이때 …`) that is not asked about.

    The question asks about it if it states any condition, or has a word that the proviso brings.
    """
    exception = False
    for start, end in split_sentences(text):
        sentence = text[start:end]
        if not (exception and sentence.startswith(("이때", "이 경우"))):
            yield start, end
        exception = sentence.startswith("다만") and not _CONDITION.search(question)
        if exception:
            brought = set(terms_of(sentence).words) - set(terms_of(text[:start]).words)
            exception = brought.isdisjoint(terms_of(question).words)
