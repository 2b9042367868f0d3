"""EM and F1, from 0 to 100: for each question, by slice, and with bootstrap intervals."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from mrc_core.data.metrics import bootstrap_interval, exact_match, f1, normalize_answer
from mrc_core.data.records import Record
from mrc_core.errors import MrcError

LENGTH_BINS = ("1-10", "11-20", "21-30", "31+")  # The paper's, in characters.
SLICES = ("type", "category", "answer_length")
MISSES = ("boundary", "other_span", "no_answer")
METRICS = ("exact_match", "f1")


def length_bin(text: str) -> str:
    return LENGTH_BINS[min(max(len(text.strip()) - 1, 0) // 10, 3)]


def score_rows(records: Sequence[Record], predictions: Mapping[str, str]) -> pd.DataFrame:
    """A row for each labelled question. `outcome` is `right`, a kind of miss or, for a question
    without an answer, `not_found` or `answered`. A missing prediction is never right.
    """
    rows = []
    for record in records:
        if record.answers is None:
            continue
        golds = record.gold_texts
        prediction, given = predictions.get(record.id, ""), record.id in predictions
        matched = given and exact_match(prediction, golds)
        if golds:
            outcome = "right" if matched else _kind_of_miss(prediction, record)
        else:
            outcome = "not_found" if given and not prediction.strip() else "answered"
        rows.append(
            {
                "id": record.id,
                "question": record.question,
                "gold": golds[0] if golds else "",
                "prediction": prediction,
                "predicted": given,
                "answerable": bool(golds),
                "type": record.type,
                "category": record.category,
                "answer_length": length_bin(golds[0]) if golds else "",
                "exact_match": 100.0 * matched,
                "f1": 100 * f1(prediction, golds),
                "outcome": outcome,
            }
        )
    if not rows:
        raise MrcError("The data set has no gold answers to score against.")
    scored = pd.DataFrame(rows)
    if not scored["predicted"].any():
        raise MrcError("No ID of the predictions is in the data set.")
    return scored


def by_slice(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """Counts, scores and 95% intervals of the answerable questions, for each value of `column`."""
    chosen = rows[rows["answerable"] & (rows[column] != "")]
    return pd.DataFrame(
        [{column: value, **_means(group)} for value, group in chosen.groupby(column)]
    )


def summarize(rows: pd.DataFrame) -> dict[str, Any]:
    """What `mrc score --json` prints."""
    answerable, outcomes = rows[rows["answerable"]], rows["outcome"].value_counts()
    summary = _means(answerable) | {
        "missing_predictions": int((~rows["predicted"]).sum()),
        "misses": {kind: int(outcomes.get(kind, 0)) for kind in MISSES},
        "unanswerable": {
            "questions": len(rows) - len(answerable),
            "not_found": int(outcomes.get("not_found", 0)),
        },
    }
    for column in SLICES:
        table = by_slice(rows, column)
        summary[f"by_{column}"] = table.set_index(column).to_dict("index") if len(table) else {}
    return summary


def compare(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """`second` less `first` on the same questions, with a paired 95% interval."""
    both = first[first["answerable"]].merge(second, on="id", suffixes=("_first", "_second"))
    if both.empty:
        raise MrcError("The two sets of predictions share no answerable question.")
    rows = []
    for metric in METRICS:
        a, b = both[f"{metric}_first"], both[f"{metric}_second"]
        low, high = bootstrap_interval(b - a)
        means = {"first": a.mean(), "second": b.mean(), "difference": (b - a).mean()}
        rows.append({"metric": metric, **means, "low": low, "high": high})
    return pd.DataFrame(rows)


def _means(rows: pd.DataFrame) -> dict[str, Any]:
    means: dict[str, Any] = {m: float(rows[m].mean()) if len(rows) else None for m in METRICS}
    intervals = {
        f"{m}_interval": list(bootstrap_interval(rows[m])) if len(rows) else None for m in METRICS
    }
    return means | {"questions": len(rows)} | intervals


def _kind_of_miss(prediction: str, record: Record) -> str:
    """A boundary error has the right place and the wrong edges."""
    if not prediction.strip():
        return "no_answer"
    predicted = normalize_answer(prediction)
    for gold in record.answers or ():
        if gold.start is not None and prediction in record.passage:
            start, end = gold.span
            reach = len(prediction) - 1
            if prediction in record.passage[max(start - reach, 0) : end + reach]:
                return "boundary"
            continue
        # With no place to go by, as for a prediction that was decoded from tokens.
        wanted = normalize_answer(gold.text)
        if predicted and wanted and (predicted in wanted or wanted in predicted):
            return "boundary"
    return "other_span"
