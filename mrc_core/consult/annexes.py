"""Questions whose figure stands in an annex (별표) that we do not have."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mrc_core.consult.ranking import Candidate
from mrc_core.law.passage import Annex
from mrc_core.law.statutes import annex_names
from mrc_core.reader.kinds import wants_figure
from mrc_core.search.index import Hit
from mrc_core.search.scoring import Query
from mrc_core.search.terms import terms_of
from mrc_core.text.sentences import split_sentences

_ANNEX = re.compile(r"별표(?:\s?\d+(?:의\d+)?)?")
_AMOUNT = re.compile(r"\d[\d,만천백억]*\s?(?:원|%|퍼센트|배)|\d+분의\s?\d")
_DEPTH = 3  # How far down the search's list an annex can still be what is asked for.


def annex_instead(query: Query, hits: Sequence[Hit], best: Candidate | None) -> Candidate | None:
    """The pointer to an annex, where that is the nearest that the law's text comes to the figure.

    The reader would take a neighbouring amount, which looks more like an answer.
    """
    if best and (_ANNEX.search(best.text) or best.hit.passage.second_hand):
        return None
    if not (wants_figure(query.text) or (best and _AMOUNT.search(best.text))):
        return None
    asked = {*query.terms.all, *query.lay}
    for rank, hit in enumerate(hits[:_DEPTH]):
        passage = hit.passage
        if not passage.annexes or passage.second_hand:
            continue
        # The sentences that give a figure or point to one; the closest to the question decides.
        sentences = [
            (
                len(asked & set(terms_of(text + _titles(passage.annexes, text)).all)),
                bool(found),
                found,
                start,
            )
            for start, end in split_sentences(hit.chunk.text)
            if (found := _ANNEX.search(text := hit.chunk.text[start:end])) or _AMOUNT.search(text)
        ]
        if not sentences:
            continue
        overlap, _, pointer, start = max(sentences, key=lambda sentence: sentence[:2])
        if pointer and (rank == 0 or (best and overlap > _overlap(asked, best))):
            span = hit.chunk.to_passage(start + pointer.start(), start + pointer.end())
            sure = Candidate(hit, *span, belief=2.0, share=1.0)
            return replace(sure, belief=max(sure.belief, best.belief)) if best else sure
    return None


def annexes_in(text: str, annexes: Sequence[Annex]) -> tuple[Annex, ...]:
    named = annex_names(text, own=False)
    return tuple(annex for annex in annexes if annex.name in named)


def is_pointer(text: str) -> bool:
    return bool(_ANNEX.search(text))


def _titles(annexes: Sequence[Annex], text: str) -> str:
    return "".join(f", {annex.title}" for annex in annexes_in(text, annexes))


def _overlap(asked: set[str], candidate: Candidate) -> int:
    return len(asked & set(terms_of(candidate.hit.chunk.text).all))
