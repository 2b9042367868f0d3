"""The order of training examples. It is the same on every process and after every restart."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


def shuffled_passes(items: Sequence[T], count: int, random: Random) -> list[T]:
    """`count` items, from as many passes over them as that takes."""
    order: list[T] = []
    while len(order) < count:
        order += random.sample(items, len(items))
    return order[:count]


def deal(by_length: list[T], size: int, processes: int, random: Random) -> list[list[T]]:
    """Shuffled batches. Those that run at once are of like length, so that no process waits."""
    joint = [by_length[i : i + size] for i in range(0, len(by_length), size)]
    shuffled = random.sample(joint, len(joint))
    return [batch[rank::processes] for batch in shuffled for rank in range(processes)[: len(batch)]]
