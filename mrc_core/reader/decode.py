"""From the logits of a passage's windows to distinct spans."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from mrc_core.reader.windows import Window
from mrc_core.text.tokenizer import Tokens

Logits = NDArray[np.float32]  # (window length, 2): start and end.
Backend = Callable[[Sequence[Window]], list[Logits]]
Mend = Callable[[int, int], tuple[int, int]]

_EDGES = 12  # The best starts and ends that are paired in each window.
_POOLED = 40  # Fixed, so that the first answer does not depend on how many are asked for.


@dataclass(frozen=True, slots=True)
class ScoredSpan:
    """`score` is the log-odds against "no answer", and `probability` its softmax over the passage.

    `in_window` is its softmax over its own window alone.
    `variants` is the total probability of the spans that differ from it only at their edges.
    """

    start: int
    end: int
    score: float
    probability: float
    in_window: float
    variants: float = 0.0


def decode(
    passage: str,
    tokens: Tokens,
    read: Sequence[tuple[Window, Logits]],
    *,
    longest: int,
    mend: Mend,
    top_k: int,
) -> list[ScoredSpan]:
    """The best spans that neither overlap nor repeat each other's text.

    Logits count from their window's first token, where the model points when there is no answer.
    That makes windows and passages comparable, as a softmax over each window does not.
    """
    scores: dict[tuple[int, int], float] = {}
    in_window: dict[tuple[int, int], float] = {}
    for window, logits in read:
        pairs = _pairs(tokens, window, logits, longest)
        total = float(np.logaddexp.reduce([score for _, _, score in pairs]))
        for first, last, score in pairs:
            span = tokens.starts[first], tokens.ends[last]
            scores[span] = max(score, scores.get(span, score))
            # The least, since a window that also holds a better span has weighed the two.
            in_window[span] = min(math.exp(score - total), in_window.get(span, 1.0))
    if not scores:
        return []
    best = sorted(scores, key=scores.__getitem__, reverse=True)
    weights = np.exp(np.array([scores[span] for span in best]) - scores[best[0]])
    probabilities = (weights / weights.sum()).tolist()
    mended = (
        ScoredSpan(*mend(*s), scores[s], p, in_window[s])
        for s, p in zip(best, probabilities, strict=True)
    )
    spans = (span for span in mended if passage[span.start : span.end].strip())
    leading = _pool(passage, islice(spans, _POOLED))
    # Bare punctuation is an answer only where the passage has nothing else.
    chosen = list(islice(_distinct(passage, chain(leading, spans)), top_k)) or leading[:1]
    return [
        replace(c, variants=sum(s.probability for s in leading if _is_variant(passage, c, s)))
        for c in chosen
    ]


def _is_variant(passage: str, one: ScoredSpan, other: ScoredSpan) -> bool:
    """Whether another span would score an F1 of a half or more against this one."""

    def size(start: int, end: int) -> int:
        return len(unicodedata.normalize("NFC", passage[start:end]))

    shared = size(max(one.start, other.start), min(one.end, other.end))
    return one != other and 4 * shared >= size(one.start, one.end) + size(other.start, other.end)


def _pool(passage: str, spans: Iterable[ScoredSpan]) -> list[ScoredSpan]:
    """Spans with the same text pool their probability, and the first of them stands for all."""
    pooled: dict[str, ScoredSpan] = {}
    for span in spans:
        text = passage[span.start : span.end]
        known = pooled.get(text)
        pooled[text] = (
            replace(known, probability=known.probability + span.probability) if known else span
        )

    def log_probability(span: ScoredSpan) -> float:
        return math.log(max(span.probability, 1e-300)) - float(np.logaddexp(0, -span.score / 2))

    return sorted(pooled.values(), key=log_probability, reverse=True)


def _distinct(passage: str, spans: Iterable[ScoredSpan]) -> Iterator[ScoredSpan]:
    chosen: dict[str, ScoredSpan] = {}
    for span in spans:
        text = passage[span.start : span.end]
        apart = all(span.end <= c.start or c.end <= span.start for c in chosen.values())
        if apart and text not in chosen and any(map(str.isalnum, text)):
            chosen[text] = span
            yield span


def _pairs(
    tokens: Tokens, window: Window, logits: Logits, longest: int
) -> list[tuple[int, int, float]]:
    covers = window.covers
    odds = logits[window.offset : window.offset + len(covers)] - logits[0]  # (tokens, 2)
    visible = np.array([i for i, t in enumerate(covers) if tokens.starts[t] < tokens.ends[t]], int)
    starts, ends = (
        visible[np.argsort(-odds[visible, side], kind="stable")[:_EDGES]].tolist()
        for side in (0, 1)
    )
    return [
        (covers[first], covers[last], float(odds[first, 0] + odds[last, 1]))
        for first in starts
        for last in {first, *ends}
        if 0 <= last - first < longest
    ]
