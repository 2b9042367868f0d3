"""Tuning the sentence encoder to put the wordings of one question close together."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import Any

import torch
from torch.nn.functional import normalize

from mrc_core.progress import track
from mrc_core.search.model_input import single_ids
from mrc_core.training.engine import Job
from tools.matching.examples import Example
from tools.matching.recipe import MatchRecipe, like_batches, padded

_SCALE = 20.0
_MARGIN = 0.1
_SEEDS = 3  # A prototype starts as the mean of this many of its wordings.
_PROTOTYPE_LENGTH = 0.4  # Adam moves a short vector's direction faster.


class Classifier(torch.nn.Module):
    """Each answer has a learned prototype, so that all others are a question's negatives at no
    cost. The prototypes are not shipped.
    """

    def __init__(self, encoder: Any, answers: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.prototypes = torch.nn.Parameter(torch.zeros(answers, encoder.config.hidden_size))

    def embed(self, rows: Sequence[Sequence[int]]) -> torch.Tensor:
        inputs = padded(rows, self.encoder.config.pad_token_id)
        states = self.encoder(**inputs).last_hidden_state.float()  # (texts, tokens, width)
        return normalize((states * inputs["attention_mask"][..., None]).sum(1))

    def forward(self, rows: Sequence[Sequence[int]]) -> torch.Tensor:
        vectors = self.embed(rows)
        with torch.autocast(vectors.device.type, enabled=False):
            return vectors @ normalize(self.prototypes).T  # (texts, answers)


def encoder_job(
    encoder: Any, tokenizer: Any, examples: Sequence[Example], recipe: MatchRecipe, random: Random
) -> Job:
    numbers: dict[str, int] = {}
    rows = [
        (
            single_ids(tokenizer, example.question),
            [numbers.setdefault(answer, len(numbers)) for answer in example.answers],
        )
        for example in examples
        if example.answers
    ]
    model = Classifier(encoder, len(numbers))
    _seed_prototypes(model, rows)
    lengths, size = [len(ids) for ids, _ in rows], recipe.training.batch_size
    wanted = round(recipe.training.epochs * len(rows) / size)
    batches: list[list[tuple[list[int], list[int]]]] = []
    while len(batches) < wanted:
        batches += like_batches(rows, lengths, size, random)

    def loss(wrapped: torch.nn.Module, index: int) -> tuple[torch.Tensor, int]:
        texts = [ids for ids, _ in batches[index]]
        cosines = wrapped(texts)
        right = torch.zeros_like(cosines, dtype=torch.bool)
        for row, (_, answers) in enumerate(batches[index]):
            right[row, answers] = True
        logits = (_SCALE * (cosines - _MARGIN * right)).log_softmax(1)
        return -((logits * right).sum(1) / right.sum(1)).mean(), sum(map(len, texts))

    return Job(model, wanted, loss, None)


def _seed_prototypes(model: Classifier, rows: Sequence[tuple[list[int], list[int]]]) -> None:
    wordings = defaultdict(list)
    for ids, answers in rows:
        for answer in answers:
            wordings[answer].append(ids)
    seeds = [(ids, answer) for answer, group in wordings.items() for ids in group[:_SEEDS]]
    seeds.sort(key=lambda seed: len(seed[0]))
    with torch.no_grad():
        for first in track(range(0, len(seeds), 64), "Seeding prototypes"):
            texts, numbers = zip(*seeds[first : first + 64], strict=True)
            model.prototypes.index_add_(0, torch.tensor(numbers), model.embed(texts))
        model.prototypes.copy_(normalize(model.prototypes) * _PROTOTYPE_LENGTH)
