"""KorQuAD's exact match and character-level F1, and the interval of any score."""

import string
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 1_000
_TO_SPACE = str.maketrans(dict.fromkeys("'\"《》<>〈〉()‘’", " "))
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def normalize_answer(text: str) -> str:
    """KorQuAD's normalisation. We also compose NFD Hangul, which the official scorer does not."""
    if any("\u1161" <= character <= "\u1175" for character in text):
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.translate(_TO_SPACE).lower().translate(_NO_PUNCTUATION).split())


def exact_match(prediction: str, golds: Iterable[str]) -> float:
    return float(normalize_answer(prediction) in map(normalize_answer, golds))


def f1(prediction: str, golds: Iterable[str]) -> float:
    """The best F1, from 0 to 1, over the multisets of characters."""
    predicted = _characters(prediction)
    best = 0.0
    for gold in map(_characters, golds):
        if shared := (predicted & gold).total():
            best = max(best, 2 * shared / (predicted.total() + gold.total()))
    return best


def bootstrap_interval(
    rows: ArrayLike, statistic: Callable[[np.ndarray], float] = np.mean
) -> tuple[float, float]:
    """The 95% percentile bootstrap interval over the rows, always from the same seed."""
    table, generator = np.asarray(rows), np.random.default_rng(0)
    draws = [statistic(generator.choice(table, len(table))) for _ in range(_RESAMPLES)]
    low, high = np.percentile(draws, [2.5, 97.5])
    return float(low), float(high)


def _characters(text: str) -> Counter[str]:
    return Counter(normalize_answer(text).replace(" ", ""))
