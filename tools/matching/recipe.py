"""A recipe for the sentence encoder or the judge, and what their training shares."""

from collections.abc import Sequence
from random import Random
from typing import Literal, TypeVar

import torch
from pydantic import PositiveInt

from mrc_core.training.recipe import FilePath, RunRecipe

T = TypeVar("T")

_SORTED_BATCHES = 20


class MatchRecipe(RunRecipe):
    """The counts say how many questions of each source are sampled."""

    model: Literal["encoder", "judge"]
    statutes: tuple[FilePath, ...] = ()
    statute_questions: int = 0
    wordings: int = 0  # With any, all the training posts come too.
    office_questions: int = 0
    candidates: PositiveInt = 4  # The judge sees this many for each question.


def like_batches(
    examples: Sequence[T], lengths: Sequence[int], size: int, random: Random
) -> list[list[T]]:
    """Shuffled batches, each of like lengths to spare padding."""
    order = random.sample(range(len(examples)), len(examples))
    batches = []
    for first in range(0, len(order), size * _SORTED_BATCHES):
        stretch = sorted(order[first : first + size * _SORTED_BATCHES], key=lengths.__getitem__)
        group = [stretch[i : i + size] for i in range(0, len(stretch), size)]
        batches += random.sample(group, len(group))
    return [[examples[i] for i in batch] for batch in batches]


def padded(rows: Sequence[Sequence[int]], pad: int) -> dict[str, torch.Tensor]:
    ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, pad)
    return {"input_ids": ids, "attention_mask": (ids != pad).long()}
