"""The judge: a cross-encoder that says how likely a text is to answer a question."""

from collections.abc import Sequence
from functools import cache, lru_cache

from mrc_core.paths import resource
from mrc_core.runtime.checkpoint import Checkpoint, find_checkpoint
from mrc_core.runtime.text_models import load_text_model
from mrc_core.search.model_input import pair_ids

FOLDER = resource("assets", "judge")


class Judge:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._model = load_text_model(checkpoint, "classification")
        self._cached = lru_cache(maxsize=64)(self._logits)

    def logits(self, question: str, texts: Sequence[str]) -> list[float]:
        """For each text, the log-odds that it answers the question, against none doing so."""
        return list(self._cached(question, tuple(texts))) if texts else []

    def _logits(self, question: str, texts: tuple[str, ...]) -> tuple[float, ...]:
        pairs = [pair_ids(self._model.tokenizer, question, text) for text in texts]
        return tuple(self._model(pairs).tolist())


@cache
def load_judge() -> Judge:
    return Judge(find_checkpoint(FOLDER))
