"""Models that give one result for a whole text: a sentence encoder, or a cross-encoder."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.runtime.cpu import CpuModel, thread_count


class TextModel:
    """Maps rows of token IDs to one result each. Threads may share it."""

    def __init__(self, model: CpuModel, shape: tuple[int, ...]) -> None:
        self.tokenizer = model.vocabulary.backend
        self._model = model
        self._shape = shape

    def __call__(self, rows: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        results = self._model([(ids, [0] * len(ids)) for ids in rows])
        return np.array(results, np.float32).reshape(len(rows), *self._shape)


def load_text_model(
    checkpoint: Checkpoint, task: Literal["embedding", "classification"]
) -> TextModel:
    """`embedding` gives mean-pooled vectors (rows, width), and `classification` logits (rows,)."""
    shape = (checkpoint.config["hidden_size"],) if task == "embedding" else ()
    return TextModel(CpuModel(checkpoint, task, streams=thread_count()), shape)
