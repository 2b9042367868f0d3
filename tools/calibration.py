"""Fitting confidence on our held-out questions: the reader's own, and a consultation's."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import torch

from mrc_core.consult.consultant import Consultant
from mrc_core.consult.ranking import Candidate, Weights
from mrc_core.consult.scope import asks_foreign_law, scope_terms
from mrc_core.consult.twins import disagree
from mrc_core.data.metrics import f1
from mrc_core.data.records import OUT_OF_SCOPE, Record
from mrc_core.files import write_json
from mrc_core.paths import resource
from mrc_core.progress import track
from mrc_core.reader.answer import Answer, make_answer
from mrc_core.reader.confidence import evidence
from mrc_core.reader.reader import Reader
from mrc_core.reader.settings import ReaderSettings
from mrc_core.reader.window_cache import WindowCache
from mrc_core.search.index import Index
from mrc_core.search.knowledge import load_hints
from mrc_core.search.scoring import Query
from tools.patent_questions import PatentQuestions
from tools.softmax_fit import fit_logistic, fit_softmax

RIGHT_F1 = 0.5
_THRESHOLD = 0.6  # An answer that is shown is clearly more likely right than wrong.
_PASSAGE_THRESHOLD = 0.35  # Lower, because whoever gave the passage has it before their eyes.
_READ_IN_SENTENCE = ("yes_no", "list", "fee")
_SHORT_CHARS = 22
_SPAN_QUESTIONS = 230  # Of each source. The other kinds are few, and all are taken.


@dataclass(frozen=True, slots=True)
class Reading:
    """A question, and all that a consultation has to decide on."""

    record: Record
    query: Query
    candidates: Sequence[Candidate]


def is_right(text: str, record: Record) -> bool:
    """F1 over characters alone would take `2개월` for `3개월`."""
    return any(
        f1(text, [gold.text]) >= RIGHT_F1 and not disagree([text, gold.text])
        for gold in record.answers or ()
    )


def serves(answer: Answer, record: Record) -> bool:
    """A yes or no, a list or a fee is read off the words shown, wherever the highlight ends."""
    long = record.extra.get("kind") in _READ_IN_SENTENCE
    return is_right(answer.text, record) or (long and _shows_all(answer, record))


def calibrate_shipped(own: PatentQuestions) -> dict[str, Any]:
    """Write the reader's calibration and the consultation's weights, and report on each index."""
    statutes, handbook = (
        _held_out(own.read(f"{name}-dev") + own.read(f"{name}-short-dev"))
        for name in ("statutes", "handbook")
    )
    outside = own.read("out-of-scope-dev")
    reader = Reader.load(backend="openvino")
    reader.backend = WindowCache(reader.backend)  # The report consults again.
    # One question in four has no answer: a near miss, or on another subject than its passage.
    answerable = _sample([record for record in statutes + handbook if record.answers], 300)
    unanswerable = [record for record in statutes + handbook if not record.answers]
    unrelated = [record for record in outside if record.extra["kind"] == "off_topic"]
    unanswerable += [
        replace(record, passage=other.passage)
        for record, other in zip(_sample(unrelated, 35), answerable, strict=False)
    ]
    reader.settings = calibrate_reader(reader, answerable + _sample(unanswerable, 100))
    reader.settings.save(reader.checkpoint.folder)

    # Where its own passage does not answer a question, another may: those have no label here.
    statutes, handbook = (
        [r for r in rs if r.extra["kind"] != "not_in_passage"] for rs in (statutes, handbook)
    )
    asked = {
        "statutes": (own.statute_index, statutes + outside[::2]),
        "handbook": (own.handbook_index, handbook + outside[1::2]),
        # What a new user meets: questions that the handbook may or may not cover.
        "handbook, asked the statutes' questions": (own.handbook_index, _sample(statutes, 100)),
        "both": (own.full_index, _sample(statutes + handbook, 100)),
    }
    readings = {name: read_all(index, reader, records) for name, (index, records) in asked.items()}
    weights = fit_consultation([reading for group in readings.values() for reading in group])
    write_json(resource("assets", "consult", "weights.json"), asdict(weights))
    return {
        name: report(Consultant(index, reader, weights=weights), records)
        for name, (index, records) in asked.items()
    }


def calibrate_reader(reader: Reader, records: Sequence[Record]) -> ReaderSettings:
    """Platt scaling of the best span of each passage."""
    read = [reader.read([(r.question, r.passage)])[0][0] for r in track(records, "Reading")]
    labels = [is_right(r.passage[s.start : s.end], r) for r, s in zip(records, read, strict=True)]
    rows = [(*evidence(r.question, r.passage, s), 1.0) for r, s in zip(records, read, strict=True)]
    slope, overlap, intercept = fit_logistic(rows, labels)
    return reader.settings.calibrated(
        slope=slope, overlap=overlap, intercept=intercept, threshold=_PASSAGE_THRESHOLD
    )


def fit_scope(training: Sequence[Record]) -> dict[str, float]:
    """Logistic regression on a question's terms: ours and the hints against those out of scope."""
    inside = [hint.text for hint in load_hints()]
    outside = [r.question for r in training if r.extra["kind"] in OUT_OF_SCOPE]
    bags = [sorted(scope_terms(Query.parse(text))) for text in track(inside + outside, "Scope")]
    counts = Counter(term for bag in bags for term in bag)
    rows = {term: row for row, term in enumerate(t for t, count in counts.items() if count > 1)}
    cells = [(i, rows[t], len(bag) ** -0.5) for i, bag in enumerate(bags) for t in bag if t in rows]
    question, term, value = (torch.tensor(column) for column in zip(*cells, strict=True))
    labels = torch.tensor([1.0] * len(inside) + [0.0] * len(outside))
    importance = torch.where(labels > 0, 1 / len(inside), 1 / len(outside))
    weights = torch.zeros(len(rows), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=150, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        # No intercept: a question of words that we have never seen is not taken for one of ours.
        logits = torch.zeros(len(bags)).index_add(0, question, weights[term] * value)
        errors = torch.nn.functional.binary_cross_entropy_with_logits(
            logits, labels, reduction="none"
        )
        total = errors @ importance + 3e-5 * weights.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return {t: round(w, 2) for t, w in zip(rows, weights.tolist(), strict=True) if abs(w) > 0.1}


def read_all(index: Index, reader: Reader, records: Sequence[Record]) -> list[Reading]:
    consultant, readings = Consultant(index, reader), []
    for record in track(records, "Consulting"):
        query = Query.parse(record.question)
        hits = [] if asks_foreign_law(query.text) else index.rank(query)
        readings.append(Reading(record, query, consultant.read(query, hits)))
    return readings


def fit_consultation(readings: Sequence[Reading]) -> Weights:
    found = [reading for reading in readings if reading.candidates]
    names = list(found[0].candidates[0].features())
    choices = [
        (
            np.array([list(c.features().values()) for c in reading.candidates], np.float32),
            np.array([_serves(c, reading) for c in reading.candidates]),
        )
        for reading in found
    ]
    ranking = dict(zip(names, fit_softmax(choices), strict=True))

    best = [Weights(ranking, {}, 0).choose(reading.candidates)[0] for reading in found]
    rows = [choice.features(r.query) for choice, r in zip(best, found, strict=True)]
    labels = np.array([_serves(c.best, r) for c, r in zip(best, found, strict=True)])
    table = np.array([list(row.values()) for row in rows])
    fitted = fit_logistic(table.tolist(), labels.tolist())
    return Weights(ranking, dict(zip(rows[0], fitted, strict=True)), _THRESHOLD)


def report(consultant: Consultant, records: Sequence[Record]) -> dict[str, Any]:
    """At the default threshold: precision and coverage, and by kind how often the words shown
    hold the whole gold answer.
    """
    counts: dict[str, Counter[str]] = {}
    for record in track(records, "Checking"):
        shown = consultant.ask(record.question)
        forced = consultant.ask(record.question, always_answer=True)
        facts = {
            "questions": True,
            "shown": bool(shown),
            "shown_and_right": bool(shown and serves(shown[0], record)),
            "shown_and_whole": any(_shows_all(answer, record) for answer in shown),
            "whole_if_forced": any(_shows_all(answer, record) for answer in forced),
            "right_if_forced": bool(forced and serves(forced[0], record)),
        }
        groups = [record.extra["kind"], "answerable" if record.answers else "unanswerable"]
        groups += ["short"] if record.answers and len(record.question) <= _SHORT_CHARS else []
        for group in groups:
            counts.setdefault(group, Counter()).update(facts)
    return {group: {name: int(n) for name, n in c.items()} for group, c in sorted(counts.items())}


def _sample(records: Sequence[Record], most: int) -> list[Record]:
    return random.Random(0).sample(records, min(most, len(records)))


def _held_out(records: Sequence[Record]) -> list[Record]:
    spans = [record for record in records if record.extra["kind"] == "span"]
    return [r for r in records if r.extra["kind"] != "span"] + _sample(spans, _SPAN_QUESTIONS)


def _serves(candidate: Candidate, reading: Reading) -> bool:
    passage, span = candidate.hit.passage.text, (candidate.start, candidate.end)
    return serves(make_answer(reading.query.text, passage, *span, 0), reading.record)


def _shows_all(answer: Answer, record: Record) -> bool:
    shown = "".join(answer.sentence.split())
    return any("".join(gold.text.split()) in shown for gold in record.answers or ())
