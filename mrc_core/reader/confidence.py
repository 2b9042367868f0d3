"""What a reader's confidence in a span is made of."""

import math
import re

from mrc_core.reader.decode import ScoredSpan
from mrc_core.text.normalize import normalize

_NEAR = 300  # Characters on each side of a span.


def evidence(question: str, passage: str, span: ScoredSpan) -> tuple[float, float]:
    """The model's own log-odds that the span is right, and how much of the question is near it.

    A reader will pick a plausible period or name out of a passage on another subject altogether;
    that the question's words are missing there gives it away.
    """
    # The score adds up two judgements of one matter, the start's and the end's.
    probability = sigmoid(span.score / 2) * (span.probability + span.variants)
    probability = min(max(probability, 1e-9), 1 - 1e-6)
    near = normalize(passage[max(span.start - _NEAR, 0) : span.end + _NEAR]).text.lower()
    stems = {word[:2] for word in re.findall(r"\w\w+", normalize(question).text.lower())}
    overlap = sum(stem in near for stem in stems) / len(stems) if stems else 0.5
    return math.log(probability / (1 - probability)), math.sqrt(overlap)


def sigmoid(x: float) -> float:
    return (1 + math.tanh(x / 2)) / 2
