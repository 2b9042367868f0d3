"""A glance: one short window, where the question's own words crowd in the passage."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from mrc_core.reader.decode import Span
from mrc_core.reader.kinds import wants_list
from mrc_core.reader.windows import Window, Windower
from mrc_core.text.normalize import normalize
from mrc_core.text.tokenizer import Tokens

_TOKENS = 88  # Beside the question.
_EDGE_TOKENS = 4
_LEAST_LEAD = 1.0
# In characters: a word of the question counts for the places within reach of it, and a place
# that is this far apart from the best one is another.
_REACH, _APART = 100, 120
_STEP = 4


@dataclass(frozen=True, slots=True)
class Glance:
    """`lead` is about how many more of the question's pairs of letters it has than any other place.

    A law's paragraphs are much alike, and a reader that sees one alone is sure of the wrong period.
    So its score is not enough: the question's words must point there too.
    """

    window: Window
    tokens: Tokens
    lead: float

    def settles(self, span: Span, bar: float) -> bool:
        run, seen = self.tokens.covering(span.start, span.end), self.window.covers
        # Near an edge that is not the passage's own, the answer may go on beyond the window.
        cut = (seen.start > 0 and run.start < seen.start + _EDGE_TOKENS) or (
            seen.stop < len(self.tokens) and run.stop > seen.stop - _EDGE_TOKENS
        )
        return span.score + self.lead >= bar and not cut


def glance_at(
    question: str, passage: str, tokenized: tuple[Tokens, Tokens], windower: Windower
) -> Glance | None:
    """None where it would save little, no place stands out, or the answer may be a long list."""
    asked, tokens = tokenized
    if wants_list(question) or len(tokens) < 2 * _TOKENS:
        return None
    place, lead = _likeliest_place(question, passage)
    if lead < _LEAST_LEAD:
        return None
    size = windower.room(asked, len(asked) + _TOKENS)
    start = max(0, min(bisect_left(tokens.starts, place) - size // 2, len(tokens) - size))
    return Glance(windower.window(asked, tokens, range(start, start + size)), tokens, lead)


def _likeliest_place(question: str, passage: str) -> tuple[int, float]:
    """Its offset and its lead. Pairs of letters match whatever particle a word carries."""
    words = re.findall(r"\w+", normalize(question).text.lower())
    pairs = {word[i : i + 2] for word in words for i in range(len(word) - 1)}
    normalized = normalize(passage)
    text = normalized.text
    found = defaultdict(list)
    for i in range(len(text) - 1):
        if (pair := text[i : i + 2].lower()) in pairs:
            found[pair].append(i)

    places = np.arange(0, len(text), _STEP)
    crowding = np.zeros(len(places))
    for positions in found.values():
        at = np.array([-np.inf, *positions, np.inf])
        after = np.searchsorted(at, places)
        distance = np.minimum(at[after] - places, places - at[after - 1])
        crowding += np.maximum(1 - distance / _REACH, 0) / len(positions) ** 0.5
    best = int(places[crowding.argmax()])
    lead = crowding.max() - crowding[abs(places - best) > _APART].max(initial=0)
    return normalized.to_source(best, best + 1)[0], float(lead)
