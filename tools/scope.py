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
from tools.matching.examples import labelled_parts
from tools.patent_questions import PatentQuestions

_LEAST_WEIGHT = 0.1


def fit_scope(own: PatentQuestions) -> dict[str, dict[str, float]]:
    outside = own.read("out-of-scope-train")
    hints = [hint.text for hint in load_hints()]
    korean = hints + [text for e in load_casebook() if not e.abroad for text in wordings_of(e)]
    foreign = [record.question for record in outside if record.extra["kind"] == "foreign_law"]
    parts = [
        (part, is_foreign)
        for texts, is_foreign in ((korean, False), (foreign, True))
        for text in track(texts, "Parsing")
        for part in split_post(text)
    ]
    parts += [
        (part, asks[0].foreign)
        for post in load_posts("train")
        for part, asks in labelled_parts(post)
    ]
    placed = [(foreign_terms(part), label) for part, label in parts if part.query.places]
    asked = [(text, True) for text in hints] + [(record.question, False) for record in outside]
    return {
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
