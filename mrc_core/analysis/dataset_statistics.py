"""What a data set holds: lengths, types, categories and splits."""

from collections.abc import Mapping, Sequence

import pandas as pd

from mrc_core.analysis.scores import length_bin
from mrc_core.data.records import Record


def question_rows(splits: Mapping[str, Sequence[Record]]) -> pd.DataFrame:
    """A row for each question. Lengths are in characters, and missing where there is no answer."""
    rows = []
    for split, records in splits.items():
        for record in records:
            gold = record.answers[0].text.strip() if record.answers else ""
            rows.append(
                {
                    "split": split,
                    "id": record.id,
                    "question": record.question,
                    "gold": gold,
                    "type": record.type,
                    "category": record.category,
                    "title": record.title,
                    "unanswerable": record.answers == (),
                    "question_length": len(record.question),
                    "gold_length": len(gold) or None,
                    "answer_length": length_bin(gold) if gold else "",
                    # A row on a statute has its article's digest in place of the text.
                    "passage": record.passage or str(record.extra.get("context_hash", "")),
                }
            )
    return pd.DataFrame(rows).astype({"gold_length": "Int64"})


def split_sizes(rows: pd.DataFrame) -> pd.DataFrame:
    def distinct(values: pd.Series) -> int:
        return int(values[values != ""].nunique())

    sizes = rows.groupby("split", sort=False).agg(
        titles=("title", distinct),
        passages=("passage", distinct),
        questions=("id", "size"),
        unanswerable=("unanswerable", "sum"),
    )
    return sizes.reset_index()


def shares(counts: Mapping[str, Mapping[str, float]], column: str) -> pd.DataFrame:
    """Each series' counts in percent, on the values of all series. An empty series is left out."""
    values = list(dict.fromkeys(value for series in counts.values() for value in series))
    rows = [
        (name, value, 100 * series.get(value, 0) / total, _whole(series, value))
        for name, series in counts.items()
        if (total := sum(series.values()))
        for value in values
    ]
    return pd.DataFrame(rows, columns=["series", column, "percent", "count"]).astype(
        {"count": "Int64"}
    )


def _whole(series: Mapping[str, float], value: str) -> float | None:
    """The count, unless the series is in percent already."""
    return series.get(value, 0) if all(isinstance(n, int) for n in series.values()) else None


def count(values: pd.Series) -> dict[str, int]:
    """How often each value occurs, commonest first. Blanks are not counted."""
    return {str(value): int(n) for value, n in values[values != ""].value_counts().items()}


def length_counts(lengths: Mapping[str, pd.Series], *, longest: int) -> pd.DataFrame:
    """For a histogram, in percent of each series. `longest` also takes all that are longer."""
    rows = [
        (name, int(length), 100 * count / series.count(), count)
        for name, series in lengths.items()
        for length, count in series.dropna().clip(upper=longest).value_counts().sort_index().items()
    ]
    return pd.DataFrame(rows, columns=["series", "characters", "percent", "count"])


def matching(rows: pd.DataFrame, words: str = "", **allowed: Sequence[str]) -> pd.DataFrame:
    """The rows whose question, answer, title or ID has `words`. An empty filter allows all."""
    kept = pd.Series(True, rows.index)
    for column, values in allowed.items():
        if values:
            kept &= rows[column].isin(values)
    if words := words.strip():
        text = rows["question"] + "\n" + rows["gold"] + "\n" + rows["title"] + "\n" + rows["id"]
        kept &= text.str.contains(words, case=False, regex=False)
    return rows[kept]
