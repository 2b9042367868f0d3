"""The spans of statutes and documents that may answer a question: judged, and then read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from mrc_core.consult.judge import load_judge
from mrc_core.consult.keywords import keyword_features, keywords_of
from mrc_core.consult.matching import has_figure
from mrc_core.consult.post import Part
from mrc_core.consult.ranking import Candidate, Features, weighted
from mrc_core.consult.scope import statutes_log_odds
from mrc_core.data.metrics import normalize_answer
from mrc_core.law.passage import Citation
from mrc_core.law.rights import Right, as_patent_question, right_of_law
from mrc_core.reader.reader import Reader
from mrc_core.search.index import Hit
from mrc_core.search.query import Query
from mrc_core.search.tables import searched_text
from mrc_core.search.terms import terms_of
from mrc_core.text.answer_type import AnswerType
from mrc_core.text.spans import strip

_SPANS = 2  # From each chunk.
# Reading stops at these many chunks or characters, or this far under the best chunk's score.
_MOST_CHUNKS = 8
_LEAST_CHUNKS = 3  # Of the user's documents, and of the best one among them.
_MOST_CHARS = 1_900
MARGIN = 5.0
_LONGEST_QUESTION = 120  # Of a longer one, the reader gets the asking words alone.


@dataclass(frozen=True, slots=True)
class Finding:
    """A span of the hit's passage."""

    hit: Hit
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.hit.passage.text[self.start : self.end]


def read_hits(reader: Reader, part: Part, hits: Sequence[Hit]) -> list[Candidate[Finding]]:
    """The best spans of the chunks that can still win. Spans with the same words are one group."""
    query, chosen = part.query, _worth_reading(hits)
    question = reader_question(part)
    questions = [
        as_patent_question(question) if applying(query.rights, hit) else question for hit in chosen
    ]
    measured = query.answer_type in (AnswerType.AMOUNT, AnswerType.PERIOD)
    pairs = [(q, with_lead(hit)) for q, hit in zip(questions, chosen, strict=True)]
    judged = [_lead(hit) + searched_text(hit.chunk) for hit in chosen]
    logits = load_judge().logits(query.text, judged)
    candidates = []
    for hit, pair, logit, spans in zip(
        chosen, pairs, logits, reader.read(pairs, top_k=_SPANS), strict=True
    ):
        of_hit = {"judge": logit, **_hit_features(query, hit)}
        lead = len(_lead(hit))
        for span in (span for span in spans if span.start >= lead):
            found = strip(
                hit.passage.text, *hit.chunk.to_passage(span.start - lead, span.end - lead)
            )
            finding = Finding(hit, *hit.chunk.to_cell(*found))
            log_odds = reader.log_odds(*pair, span)
            features = {
                "reader": log_odds,
                "reader.negative": min(log_odds, 0.0),
                "span": math.log(max(span.probability, 1e-4)),
                "no_figure": float(measured and not has_figure(finding.text, query.answer_type)),
            }
            words = normalize_answer(finding.text).replace(" ", "")
            candidates.append(Candidate(finding, words, features | of_hit))
    return candidates


def read_own_hits(
    reader: Reader, part: Part, hits: Sequence[Hit], weights: Features
) -> list[Candidate[Finding]]:
    """As `read_hits`, for the user's documents. `weights` pick the chunks to be read."""
    features = own_features(part.query, hits)
    scores = np.array([weighted(weights, found) for found in features])
    scores -= np.logaddexp.reduce(scores)
    order = np.argsort(-scores, kind="stable").tolist()
    # The chunk that repeats a name can far outscore the next of its file, which has the answer.
    source = hits[order[0]].passage.source
    of_file = islice((i for i in order if hits[i].passage.source == source), _LEAST_CHUNKS)
    always = [*of_file, *order[:_LEAST_CHUNKS]]
    scores[always] = scores[always].clip(scores[order[0]] - MARGIN + 1)
    best = list(dict.fromkeys([*always, *order[:_MOST_CHUNKS]]))[:_MOST_CHUNKS]
    chosen = {replace(hits[i], score=float(scores[i])): features[i] for i in best}
    asked = [keyword.letters for keyword in keywords_of(part.query.text) if keyword.letters[1:]]
    return [
        # An answer seldom repeats the question's own words.
        replace(
            c,
            features={
                **chosen[c.item.hit],
                **c.features,
                "echo": float(any(word in c.group for word in asked)),
            },
        )
        for c in read_hits(reader, part, list(chosen))
    ]


def own_features(query: Query, hits: Sequence[Hit]) -> list[dict[str, float]]:
    """Those of each hit that need no model."""
    return [
        {"index": max(hit.score - hits[0].score, -12.0), **features}
        for hit, features in zip(hits, keyword_features(query, hits), strict=True)
    ]


def reader_question(part: Part) -> str:
    return part.query.text if len(part.query.text) <= _LONGEST_QUESTION else part.focus.text


def applying(rights: Right, hit: Hit) -> Citation | None:
    """The article through which a passage on another right applies to these."""
    if hit.rights & rights:
        return None
    return next((by for by in hit.passage.applied_by if right_of_law(by.law) & rights), None)


def with_lead(hit: Hit) -> str:
    """The text that the reader gets."""
    return _lead(hit) + hit.chunk.text


def _lead(hit: Hit) -> str:
    """A later section may not repeat the name that its document opens with."""
    title = "" if hit.passage.law else hit.file_title
    return "" if title in hit.chunk.text else f"{title.removesuffix('.')}.\n"


def _hit_features(query: Query, hit: Hit) -> dict[str, float]:
    asked = set(query.terms.all)
    words = f"{hit.passage.source} {_lead(hit)}{searched_text(hit.chunk)}"
    missing = asked.difference(terms_of(words).all)
    return {
        "search": max(hit.score, -8.0),
        "match": math.log1p(hit.match),
        "similarity": hit.similarity,
        "missing": len(missing) / max(len(asked), 1),
        "scope": min(statutes_log_odds(query), 4.0) if hit.passage.law else 0.0,
        # The reader is less sure of a long answer's edges, and of a question of few words.
        "list": float(query.answer_type is AnswerType.LIST),
        "yes_no": float(query.answer_type is AnswerType.YES_NO),
        "length": math.log(min(len(query.text), 60)),
        "story": math.log(max(len(query.text) / 60, 1)),
    }


def _worth_reading(hits: Sequence[Hit]) -> list[Hit]:
    chosen: list[Hit] = []
    characters = 0
    for hit in hits[:_MOST_CHUNKS]:
        if characters < _MOST_CHARS and hit.score > hits[0].score - MARGIN:
            chosen.append(hit)
            characters += len(hit.chunk.text)
    return chosen
