"""Which sentences of a small set of documents stand, nearly, in a text of any size.

A letter is repeated if it lies in a run of `RUN` letters that the text has too, and a sentence is
a near copy if half of its letters are. Spaces, numbers and punctuation do not count. Unlike MinHash
on whole documents, this finds a sentence that is quoted in part, or pieced together from two.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

RUN = 10
REPEATED = 0.5

_NOT_A_LETTER = re.compile(r"[\W\d_]+")
_BATCH = 500_000  # Letters.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_FILTER_BITS = 26


class NearCopies:
    """Holds only the documents' own runs, so the text that is shown to it may be of any size."""

    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        letters = [_letters(sentence) for sentences in documents for sentence in sentences]
        self._edges = np.array([0, *accumulate(map(len, letters))])
        self._firsts = [0, *accumulate(map(len, documents))]
        hashes, self._starts = _runs(letters)
        self._known, self._which = np.unique(hashes, return_inverse=True)
        self._seen = np.zeros(len(self._known), bool)
        self._maybe = np.zeros(2**_FILTER_BITS, bool)  # Spares most runs the binary search.
        self._maybe[self._known >> (64 - _FILTER_BITS)] = True

    def see(self, sentences: Iterable[str]) -> None:
        batch: list[str] = []
        size = 0
        for letters in map(_letters, sentences):
            batch.append(letters)
            size += len(letters)
            if size >= _BATCH:
                self._mark(batch)
                batch, size = [], 0
        self._mark(batch)

    def copied(self) -> list[list[bool]]:
        """For each sentence of each document, whether it is a near copy of what was seen."""
        repeated = np.zeros(self._edges[-1], bool)
        starts = self._starts[self._seen[self._which]]
        for offset in range(RUN):
            repeated[starts + offset] = True
        counts = np.diff(np.concatenate([[0], np.cumsum(repeated)])[self._edges])
        flags = (counts >= REPEATED * np.diff(self._edges)).tolist()
        return [flags[a:b] for a, b in zip(self._firsts, self._firsts[1:], strict=False)]

    def _mark(self, batch: list[str]) -> None:
        hashes, _ = _runs(batch)
        hashes = hashes[self._maybe[hashes >> (64 - _FILTER_BITS)]]
        places = np.searchsorted(self._known, hashes).clip(max=len(self._known) - 1)
        self._seen[places[self._known[places] == hashes]] = True


def _letters(sentence: str) -> str:
    """A sentence shorter than a run is padded to one, so that it matches only as a whole."""
    return (_NOT_A_LETTER.sub("", sentence).lower() or sentence).ljust(RUN)


def _runs(letters: Sequence[str]) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """The hash of each run that lies within one sentence, and where it starts among all letters."""
    codes = np.frombuffer("".join(letters).encode("utf-32-le"), "<u4")
    count = max(len(codes) - RUN + 1, 0)
    hashes = np.zeros(count, np.uint64)
    inside = np.ones(len(codes), bool)
    ends = np.cumsum([len(sentence) for sentence in letters], dtype=np.intp)
    for offset in range(RUN):
        hashes += codes[offset : offset + count]
        hashes *= _MULTIPLIER
        if offset:
            inside[ends - offset] = False
    starts = np.flatnonzero(inside)
    return hashes[starts], starts
