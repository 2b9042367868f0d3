"""Fitting and comparing the weights of the search's features, on our held-out questions."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from mrc_core.data.records import Record
from mrc_core.law.passage import Passage
from mrc_core.progress import track
from mrc_core.search.chunks import Chunk
from mrc_core.search.index import Index
from mrc_core.search.query import Query
from tools.softmax_fit import Choice, fit_softmax

_CANDIDATES = 60  # From each of several features, so that no variant lacks its own favourites.
_BM25 = (
    "text.words",
    "text.bigrams",
    "title.words",
    "title.bigrams",
    "article.words",
    "article.bigrams",
)
_RIGHT = ("right.named", "right.assumed", "decree")
_LAY = ("text.lay", "title.lay", "article.lay")
_HINTS = (
    *(f"{f}.{g}" for f in ("hints", "article_hints") for g in ("words", "bigrams", "lay")),
    "asked",
)
_DENSE = ("dense.text", "dense.hints")

_LEXICAL = _BM25 + _RIGHT + _LAY + _HINTS
_NAMES = _LEXICAL + _DENSE

# Each is the mean of one fit for each set of features. Alone, a fit leans almost wholly on the
# encoder, which knows our own wording best and cannot see a word that it has never met.
_BLENDS: dict[str, list[tuple[str, ...]]] = {
    "BM25": [_BM25 + _RIGHT],
    "BM25, lay terms": [_BM25 + _RIGHT + _LAY],
    "BM25, hints": [_BM25 + _RIGHT + _HINTS],
    "BM25, lay terms, hints": [_LEXICAL],
    "BM25, dense encoder": [_BM25 + _RIGHT + _DENSE[:1]],
    "all in one fit": [_NAMES],
    "shipped": [_NAMES, _NAMES, _LEXICAL],
}
_PLAIN = [_BM25 + _RIGHT + _LAY, _BM25 + _RIGHT + _LAY + _DENSE[:1]]


def is_source(passage: Passage, record: Record) -> bool:
    """Whether this is the question's own handbook passage, or part of its article."""
    if passage.is_summary:
        return passage.id == record.extra.get("passage_id")
    return (passage.law, passage.article) == (record.extra["law"], record.extra["article"])


def holds_answer(chunk: Chunk, record: Record) -> bool:
    """In the question's own source, the start of its answer with the words before it."""
    if not record.answers or not is_source(chunk.passage, record):
        return False
    start, end = record.answers[0].span
    words = record.passage[max(start - 25, record.passage.rfind("\n", 0, start) + 1) : end]
    return words.partition("\n")[0] in chunk.text


def fit_search(
    sets: Sequence[tuple[Index, Sequence[Record]]],
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The weights to ship, and each variant's recall under five-fold cross-validation."""
    questions = [q for index, records in sets for q in _candidates(index, records)]
    report = {}
    for name, fits in _BLENDS.items():
        ranks = []
        for fold in range(5):
            weights = _blend([q[0] for i, q in enumerate(questions) if i % 5 != fold], fits)
            ranks += [(_rank(*q[:3], weights), q[3]) for q in questions[fold::5]]
        report[name] = {
            "first": _percent([rank < 1 for rank, _ in ranks]),
            "first_5": _percent([rank < 5 for rank, _ in ranks]),
            "first_5_type_c": _percent([rank < 5 for rank, kind in ranks if kind == "C"]),
        }
    choices = [q[0] for q in questions]
    shipped = {"hinted": _blend(choices, _BLENDS["shipped"]), "plain": _blend(choices, _PLAIN)}
    return shipped, {"questions": len(questions), **report}


def _candidates(
    index: Index, records: Sequence[Record]
) -> list[tuple[Choice, list[object], list[bool], str]]:
    chunks = list(index.chunks())
    found = []
    for record in track([r for r in records if r.answers], "Searching"):
        query = Query.parse(record.question)
        features = index.scorer.features(query, _NAMES)
        rows = np.flatnonzero(index.scorer.fits(query.rights))
        table = np.stack([features[name][rows] for name in _NAMES], axis=1)
        groups = [_BM25, _BM25 + _LAY, _HINTS[:-1], _DENSE[:1], _DENSE[1:]]
        sums = [table[:, [_NAMES.index(name) for name in group]].sum(axis=1) for group in groups]
        kept = np.unique([np.argsort(-total)[:_CANDIDATES] for total in sums])
        candidates = [chunks[row] for row in rows[kept]]
        right = np.array([holds_answer(chunk, record) for chunk in candidates])
        articles: list[object] = [
            c.passage.id or (c.passage.law, c.passage.article) for c in candidates
        ]
        sources = [is_source(chunk.passage, record) for chunk in candidates]
        found.append(((table[kept], right), articles, sources, record.type))
    return found


def _blend(choices: Sequence[Choice], fits: Sequence[tuple[str, ...]]) -> dict[str, float]:
    fitted = {names: _fit(choices, names) for names in fits}
    means = {name: fmean(fitted[names].get(name, 0.0) for names in fits) for name in _NAMES}
    return {name: round(mean, 5) for name, mean in means.items() if mean}


def _fit(choices: Sequence[Choice], names: Sequence[str]) -> dict[str, float]:
    """A matching word must never count against a passage, so such a feature is left out."""
    columns = [_NAMES.index(name) for name in names]
    fitted = fit_softmax([(table[:, columns], right) for table, right in choices])
    weights = dict(zip(names, fitted, strict=True))
    kept = [name for name in names if weights[name] >= 0 or name in _RIGHT]
    return weights if len(kept) == len(names) else _fit(choices, kept)


def _rank(
    choice: Choice, articles: list[object], sources: list[bool], weights: dict[str, float]
) -> float:
    """How many other articles come before the question's own."""
    scores = choice[0] @ np.array([weights.get(name, 0) for name in _NAMES])
    before: set[object] = set()
    for row in np.argsort(-scores):
        if sources[row]:
            return len(before)
        before.add(articles[row])
    return np.inf


def _percent(hits: Sequence[bool]) -> float:
    return round(100 * float(np.mean(hits)), 1)
