"""A task's training, validation and test parts, with nothing of one in another.

No seed of the recipe comes into this, so that all encoders and seeds meet the same test.
"""

import random
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from mrc_core.data.split import linked_groups, split_groups
from mrc_core.errors import MrcError
from mrc_core.training.tasks.catalog import Item, Task
from mrc_core.training.tasks.files import read_items
from mrc_core.training.tasks.recipe import TaskData

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Parts:
    train: list[Item]
    validation: list[Item]
    test: list[Item]
    notes: list[str]  # What a reader of the score must know of the data.


def load_parts(task: Task, data: TaskData) -> Parts:
    blank = 0

    def read(paths: Sequence[Path]) -> list[Item]:
        nonlocal blank
        found = [read_items(path, task) for path in paths]
        blank += sum(left_out for _, left_out in found)
        return [item for items, _ in found for item in items]

    notes = []
    if data.split:
        train, test = split(read(data.split), data.test_share, names(data.split))
        notes.append(
            f"No training split: {names(data.split)} split into {len(train):,} examples for "
            f"training and {len(test):,} for the test, with no sentence in both."
        )
    else:
        train, test = read(data.train), read(data.test)
    given = read(data.validation)
    before = len(train) + len(given)
    given = _without(given, test)
    train = _without(train, [*test, *given])
    if not train or (data.validation and not given):
        files = names(data.validation if train else data.train or data.split)
        raise MrcError(f"Every example of {files} is also in another part; give separate files.")
    if repeats := before - len(train) - len(given):
        notes.append(f"Left out of training, as repeats of held-out examples: {repeats:,}.")
    if blank:
        notes.append(f"Rows left out for want of a text or a label: {blank:,}.")
    if data.hold_out:
        train, held = split(train, data.hold_out, names(data.train or data.split))
        given += held
    return Parts(train, sample(given, data.validation_limit), test, notes)


def split(items: Sequence[Item], fraction: float, where: str) -> tuple[list[Item], list[Item]]:
    """The rest, and about `fraction` of the items. Those that a sentence ties stay together."""
    groups = linked_groups(map(spelling, item.texts) for item in items)
    if len(groups) < 2:
        raise MrcError(f"{where} cannot be split: shared sentences tie all its examples together.")
    return split_groups(items, groups, fraction)


def sample(items: Sequence[T], limit: int | None) -> list[T]:
    if limit is None or limit >= len(items):
        return list(items)
    return random.Random(0).sample(items, limit)


def spelling(text: str) -> str:
    """What is left of a text without its spaces, punctuation and case."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(filter(str.isalnum, folded)) or folded


def names(paths: Sequence[Path]) -> str:
    return ", ".join(path.name for path in paths)


def _without(items: Sequence[Item], others: Sequence[Item]) -> list[Item]:
    taken = {frozenset(map(spelling, item.texts)) for item in others}
    return [item for item in items if frozenset(map(spelling, item.texts)) not in taken]
