from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.reader.confidence import sigmoid
from mrc_core.reader.decode import decode
from mrc_core.reader.windows import Window
from mrc_core.text.tokenizer import Tokens


def spans(passage, *read, top_k=1, longest=5):
    """A token is a character. `read` has each window's first token and its logits."""
    count = len(passage)
    tokens = Tokens((0,) * count, tuple(range(count)), tuple(range(1, count + 1)))
    windows = [(Window((), (), 1, range(at, at + len(z) - 1)), z) for at, z in read]
    return decode(passage, tokens, windows, longest=longest, mend=lambda *s: s, top_k=top_k)


def logits(count, *peaks, shift=0.0):
    """Each peak is a first token, a last token and a height above "no answer"."""
    values = np.full((count + 1, 2), -20, np.float32)
    values[0] = 0
    for first, last, height in peaks:
        values[first + 1, 0] = values[last + 1, 1] = height
    return values + shift


@given(st.text("가나다라마.", min_size=1, max_size=40), st.integers(0, 999))
def test_answers_are_distinct_in_order_and_the_same_however_many_are_asked(passage, seed):
    noise = np.random.default_rng(seed).normal(0, 2, (len(passage) + 1, 2)).astype(np.float32)
    many = spans(passage, (0, noise), top_k=8)
    for count in 1, 3:
        assert spans(passage, (0, noise), top_k=count) == many[:count] != []
    assert sum(span.probability for span in many) <= 1 + 1e-9
    for a, b in combinations(many, 2):
        assert a.end <= b.start or b.end <= a.start
        assert passage[a.start : a.end] != passage[b.start : b.end]
        assert a.probability * sigmoid(a.score / 2) >= b.probability * sigmoid(b.score / 2) - 1e-9


def test_windows_are_compared_by_their_odds_against_no_answer():
    unsure, sure = logits(3, (0, 0, -3), shift=50), logits(3, (1, 2, 4), shift=-50)
    [best] = spans("가나다라마바", (0, unsure), (3, sure))
    assert (best.start, best.end, best.score) == (4, 6, 8)


def test_the_same_words_in_two_places_pool_their_probability():
    [best] = spans("가나가", (0, logits(3, (0, 0, 5), (1, 1, 5.1), (2, 2, 5))), longest=1)
    assert best.start != 1
    assert best.probability > 0.6


def test_an_answer_is_never_too_long_or_backwards():
    for peak in (0, 5, 9), (4, 1, 9):
        [best] = spans("가나다라마바", (0, logits(6, peak)), longest=3)
        assert 0 < best.end - best.start <= 3


def test_punctuation_is_an_answer_only_when_there_is_nothing_else():
    assert [s.start for s in spans(".가", (0, logits(2, (0, 0, 9))), longest=1, top_k=2)] == [1]
    assert spans("..", (0, logits(2, (0, 0, 9))))
