"""The paper's Table 9, recorded or counted on the visitor's own data set."""

import pandas as pd
import streamlit as st

from mrc_core.analysis import charts, published, recorded
from mrc_core.analysis.token_errors import count_token_errors
from mrc_core.analysis.token_report import TokenReport, make_report, rates_by_series, side_by_side
from mrc_core.data.dataset import read_dataset
from mrc_core.data.records import Record
from mrc_core.ui import choices, frame, markup, service, uploads
from mrc_core.ui.wording import Wording

LEVELS = ("word", "subword")


def page(visit: frame.Visit) -> None:
    t = visit.t
    # The largest first: KorQuAD, on which the paper counted too.
    stored = {
        found.data: found
        for found in sorted(
            recorded.load_token_errors(), key=lambda r: -r.result.totals["questions"].max()
        )
    }
    options = {name: name for name in stored} | {"": t("app.own_files")}
    name = frame.choose(t("app.data"), options, "errors-data")
    if name:
        frame.show_command(stored[name].command, t)
        report, records = stored[name].result, recorded.held_out()
    elif own := count_own(visit):
        report, records = own
    else:
        return
    show_totals(report.totals, t)

    frame.heading(t("errors.particles"))
    with st.container(horizontal=True):
        names = {analyzer: analyzer for analyzer in report.totals["analyzer"]}
        analyzer = frame.choose(t("errors.analyzers"), names, f"analyzer-{'-'.join(names)}")
        levels = {level: t(f"column.{level}") for level in reversed(LEVELS)}
        level = frame.choose(t("column.level"), levels, "level")

    def chosen(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[(rows["analyzer"] == analyzer) & (rows["level"] == level)]

    if (particles := chosen(report.particles)).empty:
        st.caption(t("errors.no_particles"))
    else:
        figure = charts.bars(
            particles.head(8), "particle", "errors", axis=t("column.errors"), digits=0
        )
        frame.show_chart(figure, particles, "particles", t)

    frame.heading(t("errors.failing"))
    if report.failures is not None:
        show_failures(chosen(report.failures), records, t)
    else:
        st.caption(t("errors.totals_only", data=name))
        switch = {"errors-data": recorded.HELD_OUT}
        words = t("errors.switch", data=recorded.HELD_OUT)
        st.button(words, on_click=st.session_state.update, args=[switch])


def count_own(visit: frame.Visit) -> tuple[TokenReport, list[Record]] | None:
    t = visit.t
    files = uploads.uploader(t("app.upload_data"), "errors-file", visit)
    read = uploads.read_all(files, read_dataset, "errors-file", visit)
    if not read:
        return None
    (records,) = read.values()
    uploads.check_size(records, visit.access)
    visit.access.check("characters to analyze", sum(map(len, {r.passage for r in records})))
    with st.spinner(t("explorer.loading")):
        installed, _ = service.analyzers()
    names = st.pills(
        t("errors.analyzers"),
        list(installed),
        selection_mode="multi",
        default=["basic", "mecab"],
        key="analyzers",
        persist_state="session",
        wrap=True,
    )
    which, vocabulary = choices.vocabulary(visit)

    def count() -> TokenReport:
        with service.long_job(visit.access):
            errors = {
                name: count_token_errors(
                    records, analyzer, vocabulary, progress=frame.progress(name)
                )
                for name, analyzer in installed.items()
                if name in names
            }
            return make_report(records, errors)

    key = uploads.identity(files), sorted(names), which
    return (frame.cached("errors", key, count), records) if names else None


def show_totals(totals: pd.DataFrame, t: Wording) -> None:
    ceilings = totals.set_index("analyzer")["em_ceiling"]
    with st.container(horizontal=True):
        st.metric(t("scores.answerable"), f"{totals['questions'].max():,}", border=True)
        if "basic" in ceilings:
            st.metric(t("errors.own_ceiling"), f"{ceilings['basic']:.1f}", border=True)
        if len(others := ceilings.drop("basic", errors="ignore")):
            name = "mecab" if "mecab" in others else others.idxmax()  # Our reader's analyzer.
            st.metric(t("errors.best_ceiling", name=name), f"{others[name]:.1f}", border=True)

    frame.heading(t("errors.per_analyzer"), t("errors.levels"))
    frame.show_table(side_by_side(totals, published.token_errors()), "table-9", t)
    if replayed := list(totals.loc[totals["characters_per_second"].isna(), "analyzer"]):
        st.caption(t("errors.replayed", names=", ".join(replayed)))
    paper = t("app.paper")
    rates = rates_by_series({t("app.ours"): totals, paper: published.token_errors()})
    for column, level in zip(st.columns(2), LEVELS, strict=True):
        with column:
            st.markdown(f"**{t(f'column.{level}').capitalize()}**")
            rows = rates[rates["level"] == level]
            figure = charts.bars(
                rows,
                "analyzer",
                "percent",
                axis=t("errors.rate"),
                horizontal=True,
                published=[paper],
            )
            frame.show_chart(figure, rows, f"{level}-errors", t)

    left, right = st.columns(2)
    with left:
        frame.heading(t("errors.ceiling"), t("errors.ceiling_note"))
        figure = charts.bars(
            totals, "analyzer", "em_ceiling", axis=t("column.em_ceiling"), digits=2
        )
        frame.show_chart(figure, totals, "ceilings", t)
    with right:
        frame.heading(t("errors.speed"), t("errors.speed_note"))
        figure = charts.errors_against_speed(
            totals, x_axis=t("column.characters_per_second"), y_axis=t("errors.subword_rate")
        )
        frame.show_chart(figure, totals, "speed", t)


def show_failures(failures: pd.DataFrame, records: list[Record], t: Wording) -> None:
    rows = failures[["id", "question", "gold", "tokens"]]
    if (picked := frame.show_table(rows, "failures", t, pick="required")) is None:
        return
    row = failures.iloc[picked]
    for record in records:
        if record.id == row["id"] and record.answers:
            start, end = record.answers[0].span
            spans = {
                "gold": (start, end),
                "predicted": (start - len(row["before"]), end + len(row["after"])),
            }
            lines = [
                ("gold", t("column.gold"), row["gold"]),
                ("predicted", t("column.tokens"), row["tokens"]),
            ]
            st.html(markup.example(record.question, markup.marked(record.passage, spans), lines))


frame.run_page("errors", page)
