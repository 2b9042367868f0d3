"""Asking with no passage: search, read, choose, and cite."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice, takewhile
from typing import Any

from mrc_core.consult.annexes import annex_instead, is_pointer
from mrc_core.consult.citing import applying, cite
from mrc_core.consult.narrowing import narrowed
from mrc_core.consult.ranking import Candidate, Choice, Weights, shipped_weights
from mrc_core.consult.scope import asks_foreign_law
from mrc_core.consult.twins import disagree, find_twins
from mrc_core.errors import MrcError
from mrc_core.reader.answer import Answer
from mrc_core.reader.kinds import wants_figure
from mrc_core.reader.reader import Reader
from mrc_core.search.index import Hit, Index, one_per_article
from mrc_core.search.rights import as_patent_question
from mrc_core.search.scoring import Query
from mrc_core.text.spans import strip

_FIGURE_WORDS = re.compile(r"\d|액|별표|면제|무료|없")
_RETRIEVED = 20
_SPANS = 2  # From each chunk.
# Reading stops at these many chunks or characters, or this far under the best chunk's score.
_MOST_CHUNKS = 8
_MOST_CHARS = 1_900
_MARGIN = 5.0


@dataclass(frozen=True, slots=True)
class Consultation:
    """No answers means "not found"; `hits` are the closest passages either way."""

    question: str
    answers: list[Answer]
    hits: list[Hit]
    foreign_law: bool = False

    def to_json(self) -> dict[str, Any]:
        return {"question": self.question, "answers": [answer.to_json() for answer in self.answers]}


class Consultant:
    """Answers from an index, by default the handbook and any downloaded statutes."""

    def __init__(
        self,
        index: Index | None = None,
        reader: Reader | None = None,
        *,
        weights: Weights | None = None,
    ) -> None:
        self.index = index or Index.load()
        self.reader = reader or Reader.load()
        self._weights = weights

    def ask(self, question: str, *, top_k: int = 1, always_answer: bool = False) -> list[Answer]:
        """Answers with their citations, best first. An empty list means "not found".

        Where the question names no right and the rights differ, each gets its answer, even
        past `top_k`.
        """
        return self.consult(question, top_k=top_k, always_answer=always_answer).answers

    def consult(
        self, question: str, *, top_k: int = 1, always_answer: bool = False
    ) -> Consultation:
        """As `ask`, with the passages that the search found."""
        if top_k < 1:
            raise MrcError("The number of answers must be at least 1.")
        query = Query.parse(question)
        hits = self.index.rank(query)
        closest = list(islice(one_per_article(hits), _RETRIEVED))
        foreign = asks_foreign_law(query.text)
        if (
            foreign and not always_answer
        ):  # The user's own documents may well cover other countries.
            hits = (
                [hit for hit in hits if not hit.passage.law]
                if hits and not hits[0].passage.law
                else []
            )
        answers = self.decide(
            query, hits, self.read(query, hits), top_k=top_k, always_answer=always_answer
        )
        if hits and hits[0].rights and not query.rights:
            answers = self._for_each_right(query, hits[0], answers, top_k)
        return Consultation(question, answers, closest, foreign_law=foreign and not answers)

    def read(self, query: Query, hits: Sequence[Hit]) -> list[Candidate]:
        """The best spans of the chunks that can still win."""
        chosen = [narrowed(hit, query) for hit in _worth_reading(hits)]
        pairs = [
            (
                as_patent_question(query.text) if applying(query.rights, hit) else query.text,
                hit.chunk.text,
            )
            for hit in chosen
        ]
        return [
            Candidate(
                hit,
                *strip(hit.passage.text, *hit.chunk.to_passage(span.start, span.end)),
                self.reader.log_odds(*pair, span),
                span.probability,
            )
            for hit, pair, spans in zip(
                chosen, pairs, self.reader.read(pairs, top_k=_SPANS), strict=True
            )
            for span in spans
        ]

    def decide(
        self,
        query: Query,
        hits: Sequence[Hit],
        candidates: Sequence[Candidate],
        *,
        top_k: int = 1,
        always_answer: bool = False,
    ) -> list[Answer]:
        weights = self._weights or shipped_weights()
        if wants_figure(query.text):  # "It depends on the kind of filing" is not how much.
            candidates = [c for c in candidates if _FIGURE_WORDS.search(c.text)] or candidates
        choices = weights.choose(candidates)
        if pointer := annex_instead(query, hits, choices[0].best if choices else None):
            choices = [Choice(pointer, 0.9)]
        elif choices and is_pointer(choices[0].best.text):
            choices = choices[:1]  # What else was found is a neighbouring amount.
        if not choices:
            return []

        ranked = choices[:top_k]
        # A runner-up is never surer than the answers before it.
        confidences = accumulate((weights.confidence_of(choice, query) for choice in ranked), min)
        answers = [
            cite(self.index, query, choice.best, confidence, candidates)
            for choice, confidence in zip(ranked, confidences, strict=True)
        ]
        own_threshold = self.reader.settings.calibration.threshold
        sure = takewhile(
            lambda a: a.confidence >= (weights.threshold if a.law else own_threshold), answers
        )
        return answers if always_answer else list(sure)

    def _for_each_right(
        self, query: Query, first: Hit, answers: list[Answer], top_k: int
    ) -> list[Answer]:
        """Ask again in each right's name. `answers` stand, unless the rights turn out to differ."""
        found = [
            replace(answer, right=str(twin.right.name).lower())
            for twin in find_twins(self.index, query, first)
            for answer in self.decide(twin.query, twin.hits, self.read(twin.query, twin.hits))
        ]
        texts = [answer.text for answer in found]
        if not disagree(texts):
            return answers
        if answers:
            found.sort(key=lambda answer: answer.text != answers[0].text)
        others = [answer for answer in answers if answer.text not in texts]
        return found + others[: max(top_k - len(found), 0)]


def _worth_reading(hits: Sequence[Hit]) -> list[Hit]:
    chosen: list[Hit] = []
    characters = 0
    for hit in hits[:_MOST_CHUNKS]:
        if characters < _MOST_CHARS and hit.score > hits[0].score - _MARGIN:
            chosen.append(hit)
            characters += len(hit.chunk.text)
    return chosen
