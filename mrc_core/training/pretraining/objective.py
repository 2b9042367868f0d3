"""The model with its pre-training heads, its loss and its accuracies."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from accelerate import Accelerator
from torch.nn.functional import cross_entropy
from transformers import AutoModelForMaskedLM, AutoModelForPreTraining

from mrc_core.errors import MrcError
from mrc_core.progress import note
from mrc_core.reader.masked_places import head_only_at
from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.training.models import load_base, ready_to_train
from mrc_core.training.pretraining.batches import NO_PAIR, Batch
from mrc_core.training.pretraining.recipe import PretrainRecipe

_PAIR_HEAD = ("seq_relationship", "pooler")
_CACHED_LOGITS = 2**19


class Learner:
    """`pairs` tells whether it learns the next sentence too, which takes BERT's head for that."""

    def __init__(self, base: Checkpoint, recipe: PretrainRecipe, accelerator: Accelerator) -> None:
        self._pair_weight = recipe.objective.next_sentence
        is_bert = base.config.get("model_type") == "bert" and base.segment_types > 1
        self.pairs = is_bert and self._pair_weight > 0
        model, missing = load_base(self.auto_class, base, recipe, accelerator)
        if recipe.lora and any(part in name for name in missing for part in _PAIR_HEAD):
            self.pairs = False  # LoRA would leave a new head random.
            model, missing = load_base(self.auto_class, base, recipe, accelerator)
        if recipe.lora and missing:
            raise MrcError(
                f"{base.name} has no masked-word head, and LoRA trains none; leave out [lora]."
            )
        if accelerator.is_main_process and self._pair_weight and not self.pairs:
            note(f"{base.name} has no next-sentence head, so it learns masked words alone.")
        self.model = ready_to_train(model, base, recipe, accelerator)
        self._device = accelerator.device

    @property
    def auto_class(self) -> Any:
        return AutoModelForPreTraining if self.pairs else AutoModelForMaskedLM

    def loss(self, wrapped: torch.nn.Module, batch: Batch) -> torch.Tensor:
        words, pairs = self._logits(wrapped, batch)
        loss = _mean_loss(words, self._tensor(batch.originals))
        if pairs is None:
            return loss
        return loss + self._pair_weight * _mean_loss(pairs, self._tensor(batch.pair_labels))

    @torch.no_grad()
    def score(self, batches: Iterable[Batch]) -> dict[str, float]:
        """Accuracies in percent, and how many masks and pairs they are over."""
        sums: dict[str, float] = defaultdict(int)
        for batch in batches:
            words, pairs = self._logits(self.model, batch)
            originals, labels = self._tensor(batch.originals), self._tensor(batch.pair_labels)
            sums["masks"] += len(originals)
            sums["right words"] += int((words.argmax(-1) == originals).sum())
            sums["loss"] += cross_entropy(words.float(), originals, reduction="sum").item()
            if pairs is not None:
                sums["pairs"] += int((labels != NO_PAIR).sum())
                sums["right pairs"] += int((pairs.argmax(-1) == labels).sum())
        scores = {
            "masked_word_accuracy": 100 * sums["right words"] / max(1, sums["masks"]),
            "masked_word_loss": sums["loss"] / max(1, sums["masks"]),
            "masks": sums["masks"],
        }
        if sums["pairs"]:
            scores["next_sentence_accuracy"] = 100 * sums["right pairs"] / sums["pairs"]
            scores["pairs"] = sums["pairs"]
        return scores

    def _logits(
        self, wrapped: torch.nn.Module, batch: Batch
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        """Shapes (masked places, vocabulary) and (rows, 2)."""
        inputs = {"input_ids": self._tensor(batch.ids)}
        if self.pairs:
            inputs["token_type_ids"] = self._tensor(batch.type_ids)
        with head_only_at(self.model, self._tensor(batch.masked)):
            output = wrapped(**inputs)
        if self.pairs:
            return output.prediction_logits[0], output.seq_relationship_logits
        return output.logits[0], None

    def _tensor(self, array: Any) -> torch.Tensor:
        return torch.from_numpy(array).to(self._device)


def _mean_loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Zero for a batch with no label. Its head still gets a gradient, as many processes need."""
    # A CPU is ten times as fast on as many rows as fit in its cache.
    rows = max(1, _CACHED_LOGITS // logits.shape[1] if logits.is_cpu else len(logits))
    total = sum(
        cross_entropy(part.float(), right, ignore_index=NO_PAIR, reduction="sum")
        for part, right in zip(logits.split(rows), labels.split(rows), strict=True)
    )
    return total / (labels != NO_PAIR).sum().clamp(min=1)
