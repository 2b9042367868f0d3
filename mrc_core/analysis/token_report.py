"""Token errors of several analyzers on one data set, and the particles behind them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import pandas as pd

from mrc_core.analysis.breakdown import Breakdown
from mrc_core.analysis.token_errors import TokenErrors
from mrc_core.data.records import Record
from mrc_core.text.analyzers import get_analyzer


@dataclass(frozen=True, slots=True)
class TokenReport:
    """`totals` has a row for each analyzer, and `particles` one for each level and particle of it.

    `failures` quotes the data set, so a recorded report may go without.
    """

    totals: pd.DataFrame
    particles: pd.DataFrame
    failures: pd.DataFrame | None


PARTICLE_COLUMNS = ("analyzer", "level", "particle", "errors")


def make_report(records: Sequence[Record], errors: Mapping[str, TokenErrors]) -> TokenReport:
    totals = pd.DataFrame([{"analyzer": name, **found.to_json()} for name, found in errors.items()])
    failures = pd.concat([found.failures for found in errors.values()], ignore_index=True)
    return TokenReport(totals, count_particles(records, failures), failures)


def count_particles(records: Sequence[Record], failures: pd.DataFrame) -> pd.DataFrame:
    """The errors in which what sticks to the answer's end is, by Mecab, particles or the copula."""
    by_id = {record.id: record for record in records}
    morphemes = cache(get_analyzer("mecab").analyze)
    counts: Counter[tuple[str, str, str]] = Counter()
    for analyzer, level, key, after in failures[["analyzer", "level", "id", "after"]].to_numpy():
        record = by_id[key]
        end = (record.answers or ())[0].span[1]
        stuck = [m for m in morphemes(record.passage) if m.end > end and m.start < end + len(after)]
        stuck = [m for m in stuck if m.text.isalnum()]
        if not after or not stuck or stuck[0].start != end:
            continue
        begins = stuck[0].is_particle or stuck[0].tag.startswith("VCP")
        if begins and all(
            m.is_particle or m.is_ending or m.tag.startswith("VCP") for m in stuck[1:]
        ):
            counts[analyzer, level, after[: stuck[-1].end - end]] += 1
    return pd.DataFrame([(*key, n) for key, n in counts.most_common()], columns=PARTICLE_COLUMNS)


def error_rates(totals: pd.DataFrame) -> pd.DataFrame:
    """Errors in percent of the questions, which compare between data sets of different sizes."""
    rates = totals.melt(["analyzer", "questions"], ["word", "subword"], "level", "errors")
    return rates.assign(percent=100 * rates["errors"] / rates["questions"])


def rates_by_series(totals: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(error_rates(rows).assign(series=name) for name, rows in totals.items())


def side_by_side(ours: pd.DataFrame, paper: pd.DataFrame) -> pd.DataFrame:
    """Table 9: a row for each analyzer, with our errors and the paper's as `39 (1.0%)`."""
    columns = {
        f"{level}_{side}": {
            row.analyzer: f"{row.errors:,} ({row.percent:.1f}%)" for row in rates.itertuples()
        }
        for side, totals in (("ours", ours), ("paper", paper))
        for level, rates in error_rates(totals).groupby("level", sort=False)
    }
    order = list(dict.fromkeys([*ours["analyzer"], *paper["analyzer"]]))
    table = pd.DataFrame(columns, order)[
        ["word_ours", "word_paper", "subword_ours", "subword_paper"]
    ]
    return table.fillna("–").reset_index(names="analyzer")


def piece_table(breakdowns: Sequence[Breakdown]) -> pd.DataFrame:
    rows = [
        (found.analyzer, level, piece.text, piece.tag, piece.start, piece.end)
        for found in breakdowns
        for level, pieces in (("word", found.morphemes), ("subword", found.subwords))
        for piece in pieces
    ]
    return pd.DataFrame(rows, columns=["analyzer", "level", "piece", "tag", "start", "end"])
