"""Training the judge to pick a question's answer from among its rivals, or none of them."""

from collections.abc import Sequence
from random import Random
from typing import Any

import torch

from mrc_core.search.model_input import pair_ids
from mrc_core.training.engine import Job
from tools.matching.examples import Example
from tools.matching.recipe import MatchRecipe, like_batches, padded

_WITHOUT_ANSWER = 0.15  # This share of the questions have their own answer taken out.


def judge_job(
    judge: Any, tokenizer: Any, examples: Sequence[Example], recipe: MatchRecipe, random: Random
) -> Job:
    """A softmax over the candidates and "none", whose logit is 0: a logit is then log-odds."""
    wanted = round(recipe.training.epochs * len(examples))
    order: list[Example] = []
    while len(order) < wanted:
        order += random.sample(examples, len(examples))
    groups = []
    for example in order[:wanted]:
        answered = bool(example.answers) and random.random() > _WITHOUT_ANSWER
        texts = [random.choice(example.answers)] if answered else []
        texts += random.sample(example.rivals, len(example.rivals))
        if len(texts) >= recipe.candidates:
            pairs = [pair_ids(tokenizer, example.question, t) for t in texts[: recipe.candidates]]
            groups.append((pairs, answered))
    lengths = [max(map(len, pairs)) for pairs, _ in groups]
    batches = like_batches(groups, lengths, recipe.training.batch_size, random)

    def loss(wrapped: torch.nn.Module, index: int) -> tuple[torch.Tensor, int]:
        rows = [ids for pairs, _ in batches[index] for ids in pairs]
        logits = wrapped(**padded(rows, judge.config.pad_token_id)).logits.float()
        logits = torch.nn.functional.pad(logits.view(-1, recipe.candidates), (1, 0))
        targets = torch.tensor([int(answered) for _, answered in batches[index]])
        return torch.nn.functional.cross_entropy(logits, targets), sum(map(len, rows))

    return Job(judge, len(batches), loss, None)
