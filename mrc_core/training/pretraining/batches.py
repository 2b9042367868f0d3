"""Masked rows from a token file. A row depends on its number and the seed alone.

Rows are cut from the running text at a fixed length, so none is padded and a budget in tokens is
exact. BERT's own script pads, and masks each row once for all; here every pass has other edges,
another order and other masks.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mrc_core.text.special_tokens import SpecialTokens
from mrc_core.training.pretraining.recipe import Objective
from mrc_core.training.pretraining.tokens import TokenFile

FOLLOWS, RANDOM, NO_PAIR = 0, 1, -100  # Next-sentence labels, as transformers has them.

_TRIES = 10


@dataclass(frozen=True)
class Batch:
    ids: NDArray[np.int64]  # (rows, length), after masking.
    type_ids: NDArray[np.int64]  # (rows, length)
    masked: NDArray[np.bool_]  # (rows, length)
    originals: NDArray[np.int64]  # (masked places,), row by row.
    pair_labels: NDArray[np.int64]  # (rows,)


class Rows:
    """With `always_hide`, a chosen token is never left as it is, or swapped for a random one."""

    def __init__(
        self,
        tokens: TokenFile,
        special: SpecialTokens,
        objective: Objective,
        *,
        pairs: bool,
        seed: int,
        always_hide: bool = False,
    ) -> None:
        self._tokens, self._special, self._objective = tokens, special, objective
        self._pairs, self._seed, self._always_hide = pairs, seed, always_hide
        self._room = objective.length - (3 if pairs else 2)
        self._is_special = np.zeros(special.size, bool)
        self._is_special[list(special.all)] = True
        self._ordinary = np.flatnonzero(~self._is_special)
        self._pass = lru_cache(maxsize=2)(self._plan_pass)
        self.per_pass = math.ceil(len(tokens.ids) / self._room)

    def batch(self, numbers: Iterable[int]) -> Batch:
        ids, type_ids, masked, originals, labels = zip(*map(self._row, numbers), strict=True)
        return Batch(
            np.stack(ids),
            np.stack(type_ids),
            np.stack(masked),
            np.concatenate(originals),
            np.array(labels, np.int64),
        )

    def _plan_pass(self, number: int) -> tuple[NDArray, int]:
        chooser = np.random.default_rng([self._seed, 0, number])
        return chooser.permutation(self.per_pass), int(chooser.integers(self._room))

    def _row(self, number: int) -> tuple[NDArray, NDArray, NDArray, NDArray, int]:
        order, shift = self._pass(number // self.per_pass)
        start = (int(order[number % self.per_pass]) * self._room + shift) % len(self._tokens.ids)
        chooser = np.random.default_rng([self._seed, 1, number])
        segments, label = self._segments(start, chooser)
        closed = [np.append(segment, self._special.separator) for segment in segments]
        ids = np.concatenate([[self._special.start], *closed], dtype=np.int64)
        type_ids = (np.arange(len(ids)) > len(closed[0])).astype(np.int64)
        masked = self._choose(ids, chooser)
        originals = ids[masked]
        ids[masked] = self._stand_ins(originals, chooser)
        return ids, type_ids, masked, originals, label

    def _segments(self, start: int, chooser: np.random.Generator) -> tuple[list[NDArray], int]:
        """Two halves that meet at a joint. A row with no joint, as of comments, stays whole."""
        tokens, end = self._tokens, start + self._room
        joints = tokens.joints_between(start, end)
        if self._pairs and len(joints):
            joint = int(chooser.choice(joints))
            # Drawn for every row, so that the labels are even where it is hard to find.
            for other in chooser.choice(tokens.joints, _TRIES):
                if tokens.document_at(other) != tokens.document_at(joint):
                    label = int(chooser.choice([FOLLOWS, RANDOM]))
                    second = tokens.take(other if label == RANDOM else joint, end - joint)
                    return [tokens.take(start, joint - start), second], label
        return [tokens.take(start, self._objective.length - 2)], NO_PAIR

    def _choose(self, ids: NDArray, chooser: np.random.Generator) -> NDArray:
        places = np.flatnonzero(~self._is_special[ids])
        count = max(1, round(self._objective.mask_rate * len(places)))
        masked = np.zeros(len(ids), bool)
        masked[chooser.permutation(places)[: min(count, self._objective.most_masks or count)]] = 1
        return masked

    def _stand_ins(self, originals: NDArray, chooser: np.random.Generator) -> NDArray:
        """BERT's rule: the mask for 80%, a random token for 10%, and the token itself for 10%."""
        if self._always_hide:
            return np.full_like(originals, self._special.mask)
        lots = chooser.random(len(originals))
        others = np.where(lots < 0.9, chooser.choice(self._ordinary, len(originals)), originals)
        return np.where(lots < 0.8, self._special.mask, others)
