"""Choosing among the spans of several passages, and saying how sure the choice is."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from mrc_core.consult.scope import in_scope
from mrc_core.data.metrics import normalize_answer
from mrc_core.paths import resource
from mrc_core.reader.confidence import sigmoid
from mrc_core.reader.kinds import wants_list, wants_yes_or_no
from mrc_core.search.index import Hit
from mrc_core.search.scoring import Query


@dataclass(frozen=True, slots=True)
class Candidate:
    """A span of the hit's passage. `belief` is the reader's calibrated log-odds."""

    hit: Hit
    start: int
    end: int
    belief: float
    share: float

    @property
    def text(self) -> str:
        return self.hit.passage.text[self.start : self.end]

    @property
    def words(self) -> str:
        """Candidates with the same words are one answer."""
        return normalize_answer(self.text).replace(" ", "")

    def features(self) -> dict[str, float]:
        return {
            "search": self.hit.score,
            "belief": self.belief,
            "doubt": min(self.belief, 0.0),
            "share": math.log(max(self.share, 1e-4)),
            "summary": float(self.hit.passage.is_summary),
        }


@dataclass(frozen=True, slots=True)
class Choice:
    """An answer by its best candidate. `support` is its probability among all the candidates."""

    best: Candidate
    support: float

    def features(self, query: Query) -> dict[str, float]:
        hit, support = self.best.hit, min(max(self.support, 1e-3), 0.99)
        return {
            "constant": 1.0,
            "support": math.log(support / (1 - support)),
            "belief": self.best.belief,
            "search": max(hit.score, -8.0),
            "match": math.log1p(hit.match),
            "similarity": hit.similarity,
            "scope": min(in_scope(query), 4.0),
            "summary": float(hit.passage.is_summary),
            # The reader is less sure of a long answer's edges, and of a question of few words.
            "list": float(wants_list(query.text)),
            "yes_no": float(wants_yes_or_no(query.text)),
            "question_length": math.log(min(len(query.text), 60)),
        }


@dataclass(frozen=True, slots=True)
class Weights:
    ranking: Mapping[str, float]
    confidence: Mapping[str, float]
    threshold: float

    def choose(self, candidates: Sequence[Candidate]) -> list[Choice]:
        """Distinct answers, best first. Passages that agree add up."""
        if not candidates:
            return []
        logits = np.array([_dot(self.ranking, candidate.features()) for candidate in candidates])
        chances = np.exp(logits - logits.max())
        pooled: dict[str, list[int]] = defaultdict(list)
        for i in np.argsort(-logits, kind="stable").tolist():
            pooled[candidates[i].words].append(i)
        choices = [
            Choice(candidates[g[0]], float(chances[g].sum() / chances.sum()))
            for g in pooled.values()
        ]
        return sorted(choices, key=lambda choice: -choice.support)

    def confidence_of(self, choice: Choice, query: Query) -> float:
        if choice.best.hit.passage.law:
            return sigmoid(_dot(self.confidence, choice.features(query)))
        # What we know of the statutes' scope says nothing about the user's own documents.
        return sigmoid(choice.best.belief) * choice.support**0.5


@cache
def shipped_weights() -> Weights:
    """Fitted by `python -m tools fit confidence`."""
    return Weights(**json.loads(resource("assets", "consult", "weights.json").read_bytes()))


def _dot(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum(weight * features[name] for name, weight in weights.items())
