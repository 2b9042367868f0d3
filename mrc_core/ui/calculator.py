"""The Calculator page's deadlines and fees, as tables, a timeline and a calendar file."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime

import icalendar
import pandas as pd
import plotly.graph_objects as go

from mrc_core.consult.deadlines import events, work_out_period
from mrc_core.law.casebook import Entry, load_casebook
from mrc_core.law.fees import Counts, Unit, total
from mrc_core.law.periods import Period
from mrc_core.law.rights import Right
from mrc_core.ui.markup import block, steps, tag, text
from mrc_core.ui.notices import long_date
from mrc_core.ui.wording import Wording

KINDS = ("filing", "examination", "accelerated", "registration", "annual", "renewal")

_OPEN, _PASSED = "#3b74e0", "#8b93a1"


def milestones(right: Right) -> list[tuple[Entry, Period]]:
    """The periods that have a name, in the order of their events."""
    order = list(events()["events"])
    named = [(e, p) for e in load_casebook() if e.rights & right for p in e.periods if p.name]
    return sorted(named, key=lambda pair: order.index(pair[1].event))


def event_names(right: Right, language: str) -> dict[str, str]:
    named = events()["events"]
    return {p.event: named[p.event]["name"][language == "en"] for _, p in milestones(right)}


def deadline_table(
    periods: Sequence[tuple[Entry, Period]],
    dates: Mapping[str, date],
    right: Right,
    today: date,
    language: str,
) -> pd.DataFrame:
    """`last_day` is empty where the law of that time differed."""
    rows = [
        (
            period.name[language == "en"],
            dates[period.event],
            (worked := work_out_period(entry, period, dates[period.event], right, today)).day,
            "\n".join(worked.working),
        )
        for entry, period in periods
        if period.name and period.event in dates
    ]
    table = pd.DataFrame(rows, columns=["deadline", "runs_from", "last_day", "working"])
    return table.sort_values("last_day", ignore_index=True)


def deadline_cards(table: pd.DataFrame, today: date, t: Wording) -> str:
    cards = []
    for name, _, last, working in table.itertuples(index=False):
        head = [tag("b", "", text(name))]
        if not pd.isna(last):
            left = (last - today).days
            words = t("calculator.left", days=left) if left >= 0 else t("calculator.passed")
            day = tag("span", "answer long", text(long_date(last, t.language)))
            head += [day, tag("span", "sure", text(words))]
        cards.append(tag("div", "card", tag("div", "top", *head), steps(working.split("\n"))))
    return block(*cards)


def timeline(table: pd.DataFrame, today: date, today_label: str) -> go.Figure:
    figure = go.Figure()
    for name, start, last, _ in table.dropna().itertuples(index=False):
        colour = _PASSED if last < today else _OPEN
        figure.add_scatter(
            x=[start, last],
            y=[f"{name}<br>{last}"] * 2,
            line={"color": colour, "width": 6},
            marker={"color": colour, "size": [0, 14], "opacity": 1},
            hoverinfo="x",
        )
    figure.add_vline(x=today.isoformat(), line={"dash": "dot", "color": "#e5484d"})
    figure.add_annotation(
        x=today, y=1, yref="paper", yanchor="bottom", text=today_label, showarrow=False
    )
    return figure.update_layout(
        height=70 + 52 * len(figure.data),
        margin={"l": 0, "r": 16, "t": 28, "b": 0},
        showlegend=False,
        dragmode=False,
        xaxis={"tickformat": "%Y-%m"},
        yaxis={"autorange": "reversed"},
    )


def calendar_file(table: pd.DataFrame, subject: str) -> bytes:
    """An all-day event for each deadline. Importing it again updates them."""
    calendar = icalendar.Calendar(prodid="-//patent-mrc//deadlines//KO", version="2.0")
    for name, start, last, working in table.dropna().itertuples(index=False):
        event = icalendar.Event()
        event.add("uid", f"{subject}-{name}-{start}@patent-mrc")
        event.add("dtstamp", datetime.now(UTC))
        event.add("dtstart", last)
        event.add("summary", f"{subject}: {name}")
        event.add("description", working)
        calendar.add_component(event)
    written: bytes = calendar.to_ical()
    return written


def main_fees(right: Right) -> dict[str, Entry]:
    """By kind. Those whose figures we lack are left out."""
    fees = {e.fee.kind: e for e in load_casebook() if e.fee and e.matter and e.rights & right}
    return {kind: fees[kind] for kind in KINDS if kind in fees}


def units_of(entries: Sequence[Entry], cases: frozenset[str]) -> list[Unit]:
    """The counts that these fees depend on."""
    items = [item for entry in entries if entry.fee for item in entry.fee.items]
    return list(dict.fromkeys(item.per for item in items if item.per and item.when <= cases))


def fee_table(entries: Sequence[Entry], counts: Counts) -> pd.DataFrame:
    rows = [
        (entry.fee.kind, total(entry.fee.lines(counts) or []), entry.passage.label)
        for entry in entries
        if entry.fee
    ]
    return pd.DataFrame(rows, columns=["fee", "won", "article"])
