"""Deadlines from a right's dates, and fees from its counts, by the casebook's own rules."""

from collections.abc import Sequence
from datetime import date

import streamlit as st

from mrc_core.consult.totals import work_out_fees
from mrc_core.law.casebook import Entry
from mrc_core.law.fees import Counts
from mrc_core.law.passage import today
from mrc_core.law.rights import Right
from mrc_core.ui import answer_markup, calculator, frame, markup, service
from mrc_core.ui.notices import NOTICES, RIGHTS
from mrc_core.ui.wording import Wording

_EARLIEST, _LATEST = date(1997, 1, 1), date(2060, 12, 31)


def page(visit: frame.Visit) -> None:
    t = visit.t
    names = {name: words[t.language] for name, words in RIGHTS.items()}
    chosen = frame.choose(t("calculator.right"), names, "right")
    deadlines_tab, fees_tab = st.tabs([t("calculator.deadlines"), t("calculator.fees")])
    with deadlines_tab:
        deadlines(Right.of([chosen]), names[chosen], t)
    with fees_tab:
        fees(Right.of([chosen]), t)
    st.caption(NOTICES["not_advice"][t.language])


def deadlines(right: Right, subject: str, t: Wording) -> None:
    st.caption(t("calculator.dates"))
    with st.container(horizontal=True):
        typed = {
            event: st.date_input(
                name,
                None,
                _EARLIEST,
                _LATEST,
                key=f"date-{event}",
                format="YYYY-MM-DD",
                width=170,
                persist_state="session",
            )
            for event, name in calculator.event_names(right, t.language).items()
        }
    dates = {event: day for event, day in typed.items() if day}
    if "filing" in dates:
        dates.setdefault("first-filing", dates["filing"])
    periods = [pair for pair in calculator.milestones(right) if pair[1].event in dates]
    current = unchanged([entry for entry, _ in periods], t)
    day = date.fromisoformat(today())
    table = calculator.deadline_table(
        [pair for pair in periods if pair[0] in current], dates, right, day, t.language
    )
    if table.empty:
        return
    if table["last_day"].notna().any():
        frame.show_chart(
            calculator.timeline(table, day, t("calculator.today")), table, "deadlines", t
        )
        st.download_button(
            t("calculator.calendar"),
            calculator.calendar_file(table, subject),
            "deadlines.ics",
            "text/calendar",
            on_click="ignore",
            icon=":material/event:",
        )
    st.html(calculator.deadline_cards(table, day, t))


def fees(right: Right, t: Wording) -> None:
    offered = calculator.main_fees(right)
    kinds = st.pills(
        t("calculator.which"),
        list(offered),
        selection_mode="multi",
        default=[kind for kind in offered if kind in ("filing", "examination", "registration")],
        format_func=lambda kind: t(f"fee.{kind}"),
        key=f"fees-{right.name}",
        wrap=True,
    )
    entries = unchanged([entry for kind, entry in offered.items() if kind in kinds], t)
    ways = ["paper", *["listed"] * (right is Right.TRADEMARK)]
    cases = frozenset(way for way in ways if st.checkbox(t(f"calculator.{way}"), key=way))
    with st.container(horizontal=True):
        units = {
            unit: st.number_input(
                t(f"unit.{unit}"), 1, 9_999, None, key=unit, width=170, persist_state="session"
            )
            for unit in calculator.units_of(entries, cases)
        }
    first, last = st.slider(t("calculator.years"), 4, 20, (4, 4)) if "annual" in kinds else (1, 0)
    counts = Counts({u: n for u, n in units.items() if n}, tuple(range(first, last + 1)), cases)
    if entries and (worked := work_out_fees(entries, counts)):
        if worked.won is not None:
            st.metric(t("calculator.total"), t("calculator.won", won=worked.won))
            table = calculator.fee_table(entries, counts)
            frame.show_table(table.assign(fee=[t(f"fee.{k}") for k in table["fee"]]), "fees", t)
        st.html(markup.block(markup.steps(worked.working)))
    annexes = [a for entry in entries if entry.passage.second_hand for a in entry.passage.annexes]
    if annexes:
        st.html(markup.block(answer_markup.second_hand(dict.fromkeys(annexes), t)))
    if right in (Right.UTILITY_MODEL, Right.DESIGN):
        st.caption(t("calculator.lacking"))


def unchanged(entries: Sequence[Entry], t: Wording) -> list[Entry]:
    """The entries whose articles still read as they did. The others are named."""
    changed = {entry.id: service.index().changed(entry.passage.basis) for entry in entries}
    if amended := sorted({str(cited) for found in changed.values() for cited in found}):
        frame.show_note(t("calculator.amended", articles=", ".join(amended)), "warning")
    return [entry for entry in entries if not changed[entry.id]]


frame.run_page("calculator", page)
