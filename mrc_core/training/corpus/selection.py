"""Which documents stay, and which are drawn to be held out. Each is known by a 64-bit hash.

The hash is seeded and serves as a document's random number too, so its fate does not depend on
the order of the files or on the other sources.
"""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mrc_core.errors import MrcError
from mrc_core.training.corpus.settings import CorpusSettings

DUPLICATE, MIXED_OUT, TRAIN, DRAWN = range(4)
MOST_HELD_OUT = 5_000_000  # Characters. They are kept in memory, and no evaluation needs more.

_BUCKETS = 16


def fingerprint(sentences: Sequence[str], seed: int) -> bytes:
    """The same for the same text, however it is spaced."""
    text = "".join(sentences).replace(" ", "")
    return blake2b(text.encode(), digest_size=8, salt=seed.to_bytes(4, "little")).digest()


def choose(
    hashes: NDArray[np.uint64],
    lengths: NDArray[np.uint32],
    edges: Sequence[int],
    settings: CorpusSettings,
) -> NDArray[np.uint8]:
    """The fate of each document. Those of source `i` are `edges[i]:edges[i + 1]`."""
    first = _first_copies(hashes)
    parts = [slice(*edge) for edge in pairwise(edges)]
    sizes = [int(lengths[part].sum(where=first[part])) for part in parts]
    for source, size in zip(settings.sources, sizes, strict=True):
        if not size:
            raise MrcError(f"{source.path}: all of its text is in an earlier source.")
    rates = _mixing_rates(sizes, [source.share for source in settings.sources])
    hold_out = min(settings.hold_out, MOST_HELD_OUT / float(np.dot(rates, sizes)))
    fates = first.astype(np.uint8)
    for part, rate in zip(parts, rates, strict=True):
        halves = hashes[part].view("<u4")  # One decides the mixing, and the other the drawing.
        kept = first[part] & (halves[0::2] < round(rate * 2**32))
        fates[part] += kept
        fates[part] += kept & (halves[1::2] < round(hold_out * 2**32))
    return fates


def _first_copies(hashes: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Sorts a sixteenth at a time: sorting all would take several times the hashes' memory."""
    first = np.zeros(len(hashes), bool)
    buckets = hashes.view(np.uint8)[::8] % _BUCKETS
    for bucket in range(_BUCKETS):
        members = np.flatnonzero(buckets == bucket)
        first[members[np.unique(hashes[members], return_index=True)[1]]] = True
    return first


def _mixing_rates(characters: Sequence[int], shares: Sequence[float | None]) -> list[float]:
    """How much of each source to keep, for the most text in these shares with none repeated."""
    rest = sum(size for size, share in zip(characters, shares, strict=True) if share is None)
    # Each source's supply: how large a corpus it could fill its share of.
    supplies = [
        size / share if share else rest / (1 - sum(filter(None, shares)))
        for size, share in zip(characters, shares, strict=True)
    ]
    return [min(supplies) / supply for supply in supplies]
