"""A glance: one short window, where the question's own words crowd in the passage."""

import re
from bisect import bisect_left
from collections import defaultdict

import numpy as np

from mrc_core.reader.decode import Span
from mrc_core.reader.kinds import wants_list
from mrc_core.reader.windows import Window, Windower
from mrc_core.text.normalize import normalize
from mrc_core.text.tokenizer import Tokens

_TOKENS = 88  # Beside the question.
_EDGE_TOKENS = 4
_REACH = 100  # In characters: a word of the question counts for the places this near to it.
_STEP = 4


def glance_at(
    question: str, passage: str, tokenized: tuple[Tokens, Tokens], windower: Windower
) -> Window | None:
    """None where a glance would save little, or the answer may be longer than a glance."""
    asked, tokens = tokenized
    if wants_list(question) or len(tokens) < 2 * _TOKENS:
        return None
    size = windower.room(asked, len(asked) + _TOKENS)
    return windower.window(asked, tokens, likeliest_stretch(question, passage, tokens, size))


def may_be_cut(span: Span, tokens: Tokens, window: Window) -> bool:
    """Whether a span is so near the window's edge that the answer may go on beyond it."""
    run, seen = tokens.covering(span.start, span.end), window.covers
    before = seen.start > 0 and run.start < seen.start + _EDGE_TOKENS
    return before or (seen.stop < len(tokens) and run.stop > seen.stop - _EDGE_TOKENS)


def likeliest_stretch(question: str, passage: str, tokens: Tokens, size: int) -> range:
    """`size` of the passage's tokens. Pairs of letters match whatever particle a word carries."""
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
    middle = bisect_left(tokens.starts, normalized.to_source(best, best + 1)[0])
    start = max(0, min(middle - size // 2, len(tokens) - size))
    return range(start, min(start + size, len(tokens)))
