"""Fitting a consultation's rankers, on questions that no model was trained on."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from mrc_core.consult.matching import judged_entries, search_features
from mrc_core.consult.post import Part, split_post
from mrc_core.consult.ranking import WEIGHTS, Candidate, Features, Ranker, stored_name
from mrc_core.consult.reading import Finding, own_features, read_hits, read_own_hits
from mrc_core.consult.scope import asks_foreign_law
from mrc_core.data.records import Record
from mrc_core.files import read_json, write_json
from mrc_core.law.casebook import Entry
from mrc_core.law.passage import Citation, Passage
from mrc_core.law.posts import load_posts
from mrc_core.progress import track
from mrc_core.reader.answer import make_answer
from mrc_core.reader.reader import Reader
from mrc_core.search.entries import EntrySearch, casebook_search
from mrc_core.search.index import Index
from mrc_core.text.answer_type import answer_type
from mrc_core.training.calibration import fit_logistic, is_right
from tools.calibration import held_out, sample
from tools.matching.examples import labelled_parts
from tools.office_sets import Question, load_collections, load_sheets
from tools.patent_questions import PatentQuestions
from tools.softmax_fit import fit_softmax

# An answer on the law is shown only where it is clearly more likely right than wrong.
THRESHOLDS = {"casebook": 0.6, "faq": 0.5, "law": 0.6, "documents": 0.5}

_GROUPS = 4  # Of each question, on which the probabilities are fitted.
_POOL = 100  # The entries on which the search's weights are fitted, for each question.
_POSTS_ON_STATUTES = 120
_ASKED_OF_PROSE = 120
_READ_IN_SENTENCE = ("yes_no", "list", "fee")


@dataclass(frozen=True, slots=True)
class Case:
    """One question's candidates, and the groups that answer it or are worth offering."""

    candidates: Sequence[Candidate[Any]]
    right: Collection[Any]
    vague: bool = False  # The right candidates are only choices.


Asked = tuple[EntrySearch, Part, list[Entry], bool]  # With the entries that answer, and `vague`.


def refit(name: str, own: PatentQuestions, *, fast: bool) -> dict[str, Any]:
    """Write one ranker's weights, and report on it under five-fold cross-validation."""
    search: Features = {}
    if name in ("casebook", "faq"):
        asked = (
            _asked_of_casebook() + _unanswered(own) if name == "casebook" else _asked_of_sheets()
        )
        search, cases = _entry_cases(asked)
    elif name == "documents":
        search, cases = _document_cases(own, Reader.load("fast" if fast else None))
    else:
        # Fitted once: it weighs calibrated log-odds, and so serves the default reader too.
        cases = _law_cases(own, Reader.load("fast"))
    ranker = replace(fit_ranker(cases), search=search, threshold=THRESHOLDS[name])
    key = stored_name(name, fast)
    write_json(WEIGHTS, read_json(WEIGHTS) | {key: asdict(ranker)})
    return _report(cases, ranker.threshold)


def fit_ranker(cases: Sequence[Case]) -> Ranker:
    cases = [case for case in cases if case.candidates]
    names = list(cases[0].candidates[0].features)
    choices = [
        (
            np.array([[c.features[name] for name in names] for c in case.candidates], np.float32),
            np.array([candidate.item in case.right for candidate in case.candidates]),
        )
        for case in cases
    ]
    ranker = Ranker({n: w for n, w in zip(names, fit_softmax(choices), strict=True) if w})
    groups = [(case, ranked) for case in cases for ranked in ranker.rank(case.candidates)[:_GROUPS]]

    def logistic(label: Callable[[Case], bool], firsts: bool) -> dict[str, float]:
        kept = [(case, r) for case, r in groups if r.features["first"] or not firsts]
        rows = [list(ranked.features.values()) for _, ranked in kept]
        labels = [label(case) and any(i in case.right for i in r.items) for case, r in kept]
        weights = dict(zip(groups[0][1].features, fit_logistic(rows, labels), strict=True))
        if firsts:  # There it is a second constant, which a runner-up must not be spared.
            weights["constant"] = round(weights["constant"] + weights.pop("first"), 5)
        return weights

    return replace(
        ranker,
        confidence=logistic(lambda case: not case.vague, firsts=True),
        relevance=logistic(lambda _: True, firsts=False),
    )


def _entry_cases(asked: Sequence[Asked]) -> tuple[Features, list[Case]]:
    found = [search_features(search, part) for search, part, _, _ in track(asked, "Searching")]
    names = list(found[0])
    choices = []
    for (search, _, entries, _), features in zip(asked, found, strict=True):
        table = np.stack([features[name] for name in names], axis=1)
        right = np.array([entry in entries for entry in search.entries])
        rows = np.argsort(-(features["dense.wordings"] + features["nearest"] / 20 + right))[:_POOL]
        choices.append((table[rows], right[rows]))
    weights = dict(zip(names, fit_softmax(choices, penalty=0.01), strict=True))
    return weights, [
        Case(judged_entries(search, part, features, weights), entries, vague)
        for (search, part, entries, vague), features in zip(
            track(asked, "Judging"), found, strict=True
        )
    ]


def _asked_of_casebook() -> list[Asked]:
    search = casebook_search()
    return [
        (search, part, [search.by_id[e] for a in asks for e in a.entries], asks[0].unclear)
        for post in load_posts("dev")
        for part, asks in labelled_parts(post)
        if not asks_foreign_law(part)
    ]


def _unanswered(own: PatentQuestions) -> list[Asked]:
    """Questions for a fact, a figure or a name that no statute gives, and so no entry either."""
    facts = own.facts("dev")
    parts = [(split_post(r.question)[0], r in facts) for r in own.read("out-of-scope-dev")]
    return [
        (casebook_search(), part, [], False)
        for part, is_fact in parts
        if (is_fact or part.query.answer_type.is_short) and not asks_foreign_law(part)
    ]


def _asked_of_sheets() -> list[Asked]:
    """Of whole sheets and of a few rows, where the best of them is far more often no answer."""
    found: list[Asked] = []
    for search, asked in load_sheets("dev"):
        found += [(search, split_post(text)[0], [e] if e else [], False) for text, e in asked]
        for size in 2, 3, 6:
            short = EntrySearch(sample(search.entries, size))
            own = [pair for pair in asked if pair[1] in short.entries]
            for text, entry in dict.fromkeys([*own, *sample(asked[size:], 8)]):
                right = [e for e in short.entries if e == entry]
                found.append((short, split_post(text)[0], right, False))
    return found


def _law_cases(own: PatentQuestions, reader: Reader) -> list[Case]:
    """Our questions on the statutes, and posts, for which an article of their entries is right."""
    index = own.statute_index
    # Where its own passage does not answer a question, another may: those have no label here.
    records = [r for r in held_out(own, "statutes") if r.extra["kind"] != "not_in_passage"]
    cases = []
    for record in track(records + sample(own.read("out-of-scope-dev"), 100), "Reading"):
        if not asks_foreign_law(part := split_post(record.question)[0]):
            read = read_hits(reader, part, index.rank(part.query))
            cases.append(Case(read, [c.item for c in read if _serves(c.item, record)]))
    for _, part, entries, _ in track(sample(_asked_of_casebook(), _POSTS_ON_STATUTES), "Reading"):
        articles = {str(entry.passage.basis[0]) for entry in entries if entry.passage.basis}
        read = read_hits(reader, part, index.rank(part.query))
        cited = [
            (c.item, Citation(c.item.hit.passage.law, c.item.hit.passage.article)) for c in read
        ]
        cases.append(Case(read, [item for item, by in cited if str(by) in articles]))
    return cases


def _document_cases(own: PatentQuestions, reader: Reader) -> tuple[Features, list[Case]]:
    asked = [(index, q) for index, questions in load_collections("dev") for q in questions]
    searched, choices = [], []
    for index, question in track([*asked, *_asked_of_prose(own)], "Searching"):
        part = split_post(question.text)[0]
        if hits := index.rank(part.query):
            searched.append((question, part, hits))
            found = own_features(part.query, hits)
            table = np.array([list(features.values()) for features in found], np.float32)
            choices.append((table, np.array([question.is_in(hit.chunk) for hit in hits])))
    weights = dict(zip(found[0], fit_softmax(choices, penalty=0.01), strict=True))
    cases = []
    for question, part, hits in track(searched, "Reading"):
        read = read_own_hits(reader, part, hits, weights)
        right = [
            c.item
            for c in read
            if c.item.hit.passage.source == question.source
            and is_right(c.item.text, [question.answer])
        ]
        cases.append(Case(read, right))
    return weights, cases


def _asked_of_prose(own: PatentQuestions) -> list[tuple[Index, Question]]:
    """Everyday questions on a manual, which name no row or firm and use words of their own."""
    records = [record for record in held_out(own, "handbook") if record.answers]
    texts = dict.fromkeys(record.passage for record in records)
    index = Index.build(Passage(text, "manual.md") for text in texts)
    return [
        (index, Question(record.question, "plain", "manual.md", record.gold_texts[0]))
        for record in sample(records, _ASKED_OF_PROSE)
    ]


def _serves(finding: Finding, record: Record) -> bool:
    """A yes or no, a list or a fee is read off the words shown, wherever the span ends."""
    if is_right(finding.text, record.gold_texts):
        return True
    span = finding.hit.passage.text, finding.start, finding.end
    shown = "".join(make_answer(answer_type(record.question), *span, 0).sentence.split())
    whole = any("".join(gold.split()) in shown for gold in record.gold_texts)
    return whole and record.extra.get("kind") in _READ_IN_SENTENCE


def _report(cases: Sequence[Case], threshold: float) -> dict[str, Any]:
    rows = []
    for fold in range(5):
        ranker = fit_ranker([case for i, case in enumerate(cases) if i % 5 != fold])
        for case in cases[fold::5]:
            ranked = ranker.rank(case.candidates)
            right = [not case.vague and any(i in case.right for i in r.items) for r in ranked]
            best = ranked[0].confidence if ranked else 0.0
            rows.append((best, any(right[:1]), any(right[:5]), bool(case.right)))
    confidence, first, in_five, answerable = map(np.array, zip(*rows, strict=True))
    bins = np.minimum(confidence * 5, 4).astype(int)
    return {
        "questions": len(cases),
        "answerable": int(answerable.sum()),
        "first": int(first.sum()),
        "in_first_5": int(in_five.sum()),
        "answered": int((confidence >= threshold).sum()),
        "answered_and_right": int(first[confidence >= threshold].sum()),
        "by_confidence": {
            f"{b * 20}-{b * 20 + 20}%": {
                "questions": int((bins == b).sum()),
                "right": int(first[bins == b].sum()),
            }
            for b in range(5)
        },
    }
