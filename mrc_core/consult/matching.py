"""The entries that may answer a question: searched, and then judged."""

import math
import re
from collections.abc import Mapping

import numpy as np

from mrc_core.consult.judge import load_judge
from mrc_core.consult.post import Part
from mrc_core.consult.ranking import Candidate, Features
from mrc_core.consult.scope import fact_log_odds, figure_log_odds
from mrc_core.law.casebook import Entry
from mrc_core.search.bm25 import Scores
from mrc_core.search.entries import EntrySearch
from mrc_core.text.answer_type import AnswerType
from mrc_core.text.figures import figures

_JUDGED = 10
_COUNT = re.compile(
    r"(?:\d|(?<![가-힣])[한두세네]) ?(?:회|차례|번|명|인|건|개(?!월)|곳|류|항|면|부|자|세)"
)
_UNITS = {
    AnswerType.AMOUNT: {"원", "rate", "배", "스위스프랑"},
    AnswerType.PERIOD: {"년", "개월", "주", "일", "시간"},
}


def search_features(search: EntrySearch, part: Part) -> dict[str, Scores]:
    """Of every entry: how it matches the whole question, and its asking words alone."""
    features = search.features(part.query)
    focused = features if part.focus.text == part.query.text else search.features(part.focus)
    named = part.query.rights.value
    own = search.rights & named > 0
    return {
        **features,
        **{f"focus.{name}": scores for name, scores in focused.items()},
        "right.named": own.astype(np.float32),
        "right.other": (~own & (search.rights > 0) & (named > 0)).astype(np.float32),
        "asked": search.asked,
    }


def judged_entries(
    search: EntrySearch, part: Part, features: Mapping[str, Scores], weights: Features
) -> list[Candidate[Entry]]:
    scores = np.sum([weight * features[name] for name, weight in weights.items()], axis=0)
    scores = scores - np.logaddexp.reduce(scores)
    rows = np.argsort(-scores, kind="stable")[:_JUDGED]
    entries = [search.entries[row] for row in rows]
    query, words = part.query, set(part.query.terms.words)
    logits = load_judge().logits(query.text, [entry.summary for entry in entries])
    of_question = {
        "length": math.log(len(query.text)),
        "few_words": 1 / max(len(words), 1),
        "few_words.no_right": (not query.rights) / max(len(words), 1),
        # A figure that no statute gives, such as a count or a going price, is in no entry either.
        "figure": float(query.answer_type.is_short),
        "figure.scope": query.answer_type.is_short * figure_log_odds(query),
        "fact": max(fact_log_odds(part.focus), -2.0),
        "unknown_words": search.unknown_share(words),
        "abroad": float(bool(query.places)),
    }
    return [
        Candidate(
            entry,
            entry.matter or entry.id or str(row),
            {
                "search": max(float(scores[row]), -12.0),
                "judge": logit,
                "dense": float(features["dense.wordings"][row]),
                "dense.focus": float(features["focus.dense.wordings"][row]),
                "terms": float(features["terms"][row]),
                "nearest": math.log1p(features["nearest"][row]),
                "right.other": float(features["right.other"][row]),
                "no_figure": float(not has_figure(entry.own_text, query.answer_type)),
                **of_question,
            },
        )
        for row, entry, logit in zip(rows, entries, logits, strict=True)
    ]


def has_figure(text: str, asked: AnswerType) -> bool:
    """Whether a text has an amount, a period or a count, if that is what is asked for."""
    if asked is AnswerType.COUNT:
        return bool(_COUNT.search(text))
    return asked not in _UNITS or any(unit in _UNITS[asked] for _, unit in figures(text))
