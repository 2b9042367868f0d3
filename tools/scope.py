"""Fitting the classifiers that say what a question is about."""

from collections.abc import Sequence

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from mrc_core.consult.post import split_post
from mrc_core.consult.scope import foreign_terms
from mrc_core.law.casebook import load_casebook, wordings_of
from mrc_core.law.posts import load_posts
from mrc_core.progress import track
from mrc_core.search.knowledge import load_hints
from mrc_core.search.terms import terms_of
from mrc_core.text.answer_type import AnswerType
from tools.matching.examples import labelled_parts
from tools.patent_questions import PatentQuestions

_LEAST_WEIGHT = 0.1


def fit_scope(own: PatentQuestions) -> dict[str, dict[str, float]]:
    outside = own.read("out-of-scope-train")
    hints = [hint.text for hint in load_hints()]
    korean = hints + [text for e in load_casebook() if not e.abroad for text in wordings_of(e)]
    foreign = [record.question for record in outside if record.extra["kind"] == "foreign_law"]
    written = [
        (part, is_foreign)
        for texts, is_foreign in ((korean, False), (foreign, True))
        for text in track(texts, "Parsing")
        for part in split_post(text)
    ]
    posts = [pair for post in load_posts("train") for pair in labelled_parts(post)]
    parts = written + [(part, asks[0].foreign) for part, asks in posts]
    # What it costs to file in a named country is that country's to say.
    abroad = [text for entry in load_casebook() if entry.abroad for text in wordings_of(entry)]
    costs = [p for t in abroad for p in split_post(t) if p.query.answer_type is AnswerType.AMOUNT]
    parts += [(part, True) for part in costs]
    placed = [(foreign_terms(part), label) for part, label in parts if part.query.places]
    asked = [(text, True) for text in hints] + [(record.question, False) for record in outside]
    unanswered = [r.question for r in outside if r.extra["kind"] != "foreign_law"]
    figures = [(part.query, True) for part, is_foreign in written if not is_foreign]
    figures += [(split_post(text)[0].query, False) for text in unanswered]
    korean_posts = [(part, ask) for part, (ask, *_) in posts if not (ask.unclear or ask.foreign)]
    figures += [(part.query, bool(ask.entries)) for part, ask in korean_posts]
    short = [
        (set(query.terms.all), label) for query, label in figures if query.answer_type.is_short
    ]
    legal = {part.focus.terms.all for part, is_foreign in written if not is_foreign}
    legal |= {part.focus.terms.all for part, ask in korean_posts if ask.entries}
    facts = [(set(terms_of(record.question).all), True) for record in own.facts("train")]
    return {
        "fact": _fit(facts + [(set(terms), False) for terms in sorted(legal)], strength=10.0),
        "figure": _fit(short, strength=2.0),
        "foreign": _fit(placed, strength=20.0),
        "statutes": _fit([(set(terms_of(text).all), label) for text, label in asked], strength=2.0),
    }


def _fit(bags: Sequence[tuple[set[str], bool]], *, strength: float) -> dict[str, float]:
    """No intercept: a question of words that we have never seen is not taken for either."""
    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform([dict.fromkeys(b, max(len(b), 1) ** -0.5) for b, _ in bags])
    model = LogisticRegression(C=strength, fit_intercept=False, class_weight="balanced")
    weights = model.fit(rows, [label for _, label in bags]).coef_[0].tolist()
    named = zip(vectorizer.feature_names_, weights, strict=True)
    return {term: round(weight, 2) for term, weight in named if abs(weight) > _LEAST_WEIGHT}
