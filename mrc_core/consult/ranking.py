"""Ranking candidates by their features, and calibrating the confidence in each."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Generic, TypeVar

from mrc_core.paths import resource
from mrc_core.reader.confidence import sigmoid

T = TypeVar("T")
Features = Mapping[str, float]

WEIGHTS = resource("assets", "consult", "weights.json")


@dataclass(frozen=True, slots=True)
class Candidate(Generic[T]):
    """Candidates of one `group` are one answer, and their probabilities add up."""

    item: T
    group: str
    features: Features


@dataclass(frozen=True, slots=True)
class Ranked(Generic[T]):
    """A group, best candidate first, with the features of that one and of the group."""

    items: tuple[T, ...]
    features: Features
    within_group: float  # The first candidate's probability, given the group.
    confidence: float  # That it answers the question.
    relevance: float  # That it is worth offering as a choice, also for a vague question.

    @property
    def item(self) -> T:
        return self.items[0]


@dataclass(frozen=True, slots=True)
class Ranker:
    """Linear weights: a softmax for the order, and logistic regressions for the probabilities."""

    ranking: Features
    confidence: Features = field(default_factory=dict)
    relevance: Features = field(default_factory=dict)
    search: Features = field(default_factory=dict)  # These pick the entries to be judged.
    threshold: float = 0.5

    def rank(self, candidates: Sequence[Candidate[T]]) -> list[Ranked[T]]:
        logits = [weighted(self.ranking, candidate.features) for candidate in candidates]
        top = max(logits, default=0.0)
        groups: dict[str, list[tuple[float, Candidate[T]]]] = defaultdict(list)
        for logit, candidate in sorted(zip(logits, candidates, strict=True), key=lambda x: -x[0]):
            groups[candidate.group].append((math.exp(max(logit - top, -50.0)), candidate))
        mass = {name: sum(weight for weight, _ in group) for name, group in groups.items()}

        ranked: list[Ranked[T]] = []
        confidence, total = 1.0, sum(mass.values())
        for name in sorted(groups, key=lambda name: -mass[name]):
            probability = min(max(mass[name] / total, 1e-3), 0.995)
            weight, best = groups[name][0]
            features = {
                **best.features,
                "log_odds": math.log(probability / (1 - probability)),
                "first": float(not ranked),
                "constant": 1.0,
            }
            # A runner-up is never surer than the answers before it.
            confidence = min(confidence, sigmoid(weighted(self.confidence, features)))
            items = tuple(candidate.item for _, candidate in groups[name])
            relevance = sigmoid(weighted(self.relevance, features))
            ranked.append(Ranked(items, features, weight / mass[name], confidence, relevance))
        return ranked


@cache
def shipped_rankers(fast: bool = False) -> dict[str, Ranker]:
    """For the `casebook`, a user's `faq`, the `law` and a user's `documents`.

    The last leans most on the reader, so the fast reader has its own.
    """
    stored = json.loads(WEIGHTS.read_bytes())
    names = "casebook", "faq", "law", "documents"
    return {name: Ranker(**stored[stored_name(name, fast)]) for name in names}


def stored_name(name: str, fast: bool) -> str:
    return f"{name}.fast" if fast and name == "documents" else name


def weighted(weights: Features, features: Features) -> float:
    return sum(weight * features[name] for name, weight in weights.items())
