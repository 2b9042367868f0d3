"""Splitting a data set so that no passage or title stands on both sides."""

import random
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

from mrc_core.data.records import Record
from mrc_core.errors import MrcError
from mrc_core.text.normalize import normalize

T = TypeVar("T")


def split_dataset(
    records: Sequence[Record], *, dev_fraction: float = 0.1, seed: int = 0
) -> tuple[list[Record], list[Record]]:
    """Train and dev records. Titles are kept together too, unless that leaves nothing to split."""
    if not 0 < dev_fraction < 1:
        raise MrcError("The dev fraction must be above 0 and below 1.")
    spelling = {p: "".join(normalize(p).text.split()) for p in {r.passage for r in records}}
    keys = [(("passage", spelling[r.passage]), ("title", r.title)) for r in records]
    for used in 2, 1:
        groups = linked_groups([key for key in own[:used] if key[1]] for own in keys)
        if len(groups) > 1:
            return split_groups(records, groups, dev_fraction, seed=seed)
    raise MrcError("A split needs at least two different passages.")


def linked_groups(keys: Iterable[Iterable[Hashable]]) -> list[list[int]]:
    """The indices of the items that shared keys tie together. `keys` has each item's."""
    from scipy.cluster.hierarchy import DisjointSet  # It is slow to import.

    linked, first = DisjointSet(), dict[Hashable, int]()
    for i, own in enumerate(keys):
        linked.add(i)
        for key in own:
            linked.merge(i, first.setdefault(key, i))
    return sorted(map(sorted, linked.subsets()))


def split_groups(
    items: Sequence[T], groups: list[list[int]], fraction: float, *, seed: int = 0
) -> tuple[list[T], list[T]]:
    """The rest, and whole groups that make up about `fraction` of the items."""
    random.Random(seed).shuffle(groups)
    held: set[int] = set()
    for group in groups:
        closer = len(held) + len(group) / 2 < fraction * len(items)
        if closer and len(held) + len(group) < len(items):
            held.update(group)
    smallest = min(groups, key=len)
    held = held or set(smallest)
    return (
        [item for i, item in enumerate(items) if i not in held],
        [item for i, item in enumerate(items) if i in held],
    )
