"""The sentence encoder, which puts the wordings of one question close together."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from mrc_core.paths import resource
from mrc_core.runtime.checkpoint import Checkpoint, find_checkpoint
from mrc_core.runtime.text_models import load_text_model
from mrc_core.search.model_input import single_ids

FOLDER = resource("assets", "encoder")


class SentenceEncoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._model = load_text_model(checkpoint, "embedding")
        self.encode_one = lru_cache(maxsize=64)(lambda text: self.encode([text])[0])

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors, of shape (texts, width)."""
        return unit(self._model([single_ids(self._model.tokenizer, text) for text in texts]))


@cache
def load_sentence_encoder() -> SentenceEncoder:
    return SentenceEncoder(find_checkpoint(FOLDER))


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    scaled: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled
