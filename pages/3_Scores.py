"""EM and F1 by slice, kinds of error, two readers compared, and precision against coverage."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mrc_core.analysis import charts, comparison, published, recorded
from mrc_core.analysis.comparison import Scored
from mrc_core.analysis.predictions import (
    Prediction,
    Predictions,
    predict_all,
    read_predictions_file,
)
from mrc_core.analysis.scores import METRICS, MISSES, compare, score_rows, summarize
from mrc_core.data.dataset import read_dataset
from mrc_core.data.records import Record
from mrc_core.errors import MrcError
from mrc_core.ui import frame, markup, service, uploads
from mrc_core.ui.wording import Wording


@dataclass(slots=True)
class Run:
    """A reader's predictions so far."""

    by_id: dict[str, Prediction]
    threshold: float = 0.0


def page(visit: frame.Visit) -> None:
    t = visit.t
    sources = {"held_out": t("scores.held_out"), "own": t("app.own_files")}
    own = frame.choose(t("app.data"), sources, "scores-data") == "own"
    if own:
        files = uploads.uploader(t("app.upload_data"), "scores-file", visit)
        read = uploads.read_all(
            files, partial(read_dataset, need=("answers",)), "scores-file", visit
        )
        if not read:
            return
        (records,), data, stored = read.values(), uploads.identity(files), []
        uploads.check_size(records, visit.access)
        if all(record.answers is None for record in records):
            raise MrcError(f"{files[0].name}: The data set has no gold answers to score against.")
    else:
        records, data, stored = recorded.held_out(), recorded.HELD_OUT, recorded.load_predictions()
    readers = {found.name: found.result for found in stored}
    added = add_readers(records, data, visit)
    for name, predictions in added.items():
        readers[uploads.unique(name, readers)] = predictions
    if not readers:
        frame.show_note(t("scores.need_reader"))
        return

    scored = choose_readers(records, readers, newest_first=bool(added), data=data, t=t)
    show_totals(scored, t)
    show_counts(records, scored, t)
    show_slices(scored, t)
    left, right = st.columns(2)
    with left:
        show_outcomes(scored, t)
    with right:
        show_coverage(records, scored, t)
    show_examples(records, scored, t)
    if not own:
        show_other_sets(t)
        st.caption(t("scores.held_out_note"))
        for found in stored:
            frame.show_command(found.command, t)


def add_readers(records: list[Record], data: object, visit: frame.Visit) -> dict[str, Predictions]:
    t, own = visit.t, data != recorded.HELD_OUT
    runs: dict[str, Run] = frame.cached(f"runs-{own}", data, dict)
    with st.expander(t("scores.add"), expanded=own):
        files = uploads.uploader(
            t("app.upload_predictions"), f"predictions-{own}", visit, many=True
        )
        given = uploads.read_all(files, read_predictions_file, f"predictions-{own}", visit)
        with (
            st.form("run", border=False),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            model = ""
            if not visit.access.public:
                model = st.text_input(t("app.model"), help=t("app.model_help"), key="run-model")
            if st.form_submit_button(t("scores.run")):
                runs[model.strip()] = Run({})
    with st.container():
        for model, run in list(runs.items()):
            try:
                if len(run.by_id) < len(records):
                    st.button(
                        t("scores.stop"), key=f"stop-{model}", on_click=runs.pop, args=(model, None)
                    )
                    go_on(run, model, records, visit)
                    st.rerun()
            except MrcError as error:
                del runs[model]
                frame.show_error(error, t)
    ran = {
        model or t("scores.default"): Predictions(run.by_id, run.threshold)
        for model, run in runs.items()
    }
    return given | ran


def go_on(run: Run, model: str, records: list[Record], visit: frame.Visit) -> None:
    """Any click on the page stops this script, and the next one takes up where it stopped."""
    t, access = visit.t, visit.access
    access.check("questions for the reader", len(records))
    access.check("characters for the reader", sum(len(r.passage) for r in records))
    if not any(record.passage for record in records):
        raise MrcError("The data set has no passages for a reader to read.")
    with service.long_job(access), st.spinner(t("scores.answering")):
        reader = service.reader(model)
        for record in frame.progress(t("scores.answering"))(records):
            if record.id not in run.by_id:
                predicted = predict_all(reader, [record])
                run.threshold = predicted.threshold
                run.by_id |= predicted.by_id


def choose_readers(
    records: list[Record],
    readers: dict[str, Predictions],
    *,
    newest_first: bool,
    data: object,
    t: Wording,
) -> list[Scored]:
    names = list(readers)
    if newest_first:
        names.insert(0, names.pop())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = st.selectbox(t("scores.first"), names, key=f"first-{names}", width=260)
        others = [*(name for name in names if name != first), ""]
        second = st.selectbox(
            t("scores.second"),
            others,
            format_func=lambda name: name or t("scores.none"),
            key=f"second-{others}",
            width=260,
        )
        always = st.toggle(t("scores.always"), key="always", persist_state="session")

    def score(slot: int, name: str) -> Scored:
        predictions = readers[name].texts(always_answer=always)

        def make() -> tuple[pd.DataFrame, dict[str, Any]]:
            try:
                rows = score_rows(records, predictions)
            except MrcError as error:
                raise MrcError(f"{name}: {error}") from error
            return rows, summarize(rows)

        return Scored(
            name, readers[name], *frame.cached(f"scored-{slot}", (data, predictions), make)
        )

    return [score(slot, name) for slot, name in enumerate(filter(None, (first, second)))]


def show_totals(scored: list[Scored], t: Wording) -> None:
    summary = scored[0].summary
    with st.container(horizontal=True):
        for metric in METRICS if summary["questions"] else ():
            low, high = summary[f"{metric}_interval"]
            interval = t("scores.interval", low=low, high=high)
            if metric == "exact_match":
                right = round(summary[metric] * summary["questions"] / 100)
                interval = f"{right:,} / {summary['questions']:,} · {interval}"
            st.metric(
                t(f"column.{metric}"),
                f"{summary[metric]:.1f}",
                delta_description=interval,
                border=True,
                height="stretch",
            )
        st.metric(
            t("scores.answerable"), f"{summary['questions']:,}", border=True, height="stretch"
        )
        if (without := summary["unanswerable"])["questions"]:
            st.metric(
                t("scores.refused"),
                f"{without['not_found']} / {without['questions']}",
                border=True,
                height="stretch",
            )
    for one in scored:
        if missing := one.summary["missing_predictions"]:
            frame.show_note(t("scores.missing", name=one.name, count=missing), "warning")
    if len(scored) == 2 and summary["questions"]:
        ours, other = scored
        lines = []
        for row in compare(other.rows, ours.rows).itertuples():
            verdict = "scores.clear" if row.low > 0 or row.high < 0 else "scores.unclear"
            values = {"metric": t(f"column.{row.metric}"), "first": ours.name, "second": other.name}
            line = t(
                "scores.difference", **values, a=row.second, b=row.first, difference=row.difference
            )
            lines.append(f"{line} {t(verdict, low=row.low, high=row.high)}")
        frame.show_note("\n".join(lines))


def show_counts(records: list[Record], scored: list[Scored], t: Wording) -> None:
    frame.show_table(comparison.totals(scored), "scores", t)
    if unlabelled := len(records) - len(scored[0].rows):
        frame.show_note(t("scores.unlabelled", count=unlabelled, total=len(records)), "warning")
    for one in scored:
        if extra := len(one.predictions.by_id.keys() - {record.id for record in records}):
            frame.show_note(t("scores.extra", name=one.name, count=extra), "warning")


def show_slices(scored: list[Scored], t: Wording) -> None:
    metric = frame.choose(t("scores.metric"), {m: t(f"column.{m}") for m in METRICS}, "metric")
    places = [*st.columns(2), st.container()]
    for place, column in zip(places, ("type", "answer_length", "category"), strict=True):
        rows = comparison.slices(scored, column, t("app.paper"))
        with place:
            frame.heading(t(f"scores.by_{column}"))
            if rows.empty:
                st.caption(t("scores.no_slice"))
                continue
            slices = scored[0].summary[f"by_{column}"]
            counts = {value: means["questions"] for value, means in slices.items()}
            labels = rows[column].map({value: f"{value} (n={n})" for value, n in counts.items()})
            figure = charts.bars(
                rows.assign(label=labels),
                "label",
                metric,
                axis=t(f"column.{metric}"),
                horizontal=column == "category",
                published=[t("app.paper")],
                digits=0,
            )
            frame.show_chart(figure, rows, f"scores-by-{column}", t)
            if left_out := (total := scored[0].summary["questions"]) - sum(counts.values()):
                st.caption(t("dataset.left_out", count=left_out, total=total))
            if column == "type":
                st.caption(t("scores.types"))


def show_outcomes(scored: list[Scored], t: Wording) -> None:
    frame.heading(t("scores.outcomes"))
    rows = comparison.outcomes(scored)
    rows["outcome"] = [t(f"outcome.{outcome}") for outcome in rows["outcome"]]
    figure = charts.bars(
        rows, "outcome", "questions", axis=t("column.questions"), horizontal=True, digits=0
    )
    frame.show_chart(figure, rows, "outcomes", t)


def show_coverage(records: list[Record], scored: list[Scored], t: Wording) -> None:
    frame.heading(t("scores.coverage"))
    rows = comparison.coverage(records, scored)
    if rows.empty:
        st.caption(t("scores.no_confidence"))
        return
    thresholds = {one.name: one.predictions.threshold for one in scored}
    figure = charts.coverage_curves(
        rows, thresholds, x_axis=t("column.coverage"), y_axis=t("column.precision")
    )
    frame.show_chart(figure, rows, "coverage", t)
    st.caption(t("scores.coverage_note"))


def show_examples(records: list[Record], scored: list[Scored], t: Wording) -> None:
    frame.heading(t("scores.examples"))
    first = scored[0]
    kinds = {kind: t(f"outcome.{kind}") for kind in (*MISSES, "answered", "not_found", "right")}
    present = {kind: words for kind, words in kinds.items() if kind in set(first.rows["outcome"])}
    kind = frame.choose(t("column.outcome"), present, f"outcome-{list(present)}")
    rows = first.rows.loc[
        first.rows["outcome"] == kind, ["id", "question", "gold", "prediction", "f1", "type"]
    ]
    if (picked := frame.show_table(rows, "examples", t, pick="required")) is None:
        return
    row = rows.iloc[picked]
    record = next(record for record in records if record.id == row["id"])
    gold = record.answers[0] if record.answers else None
    near = gold.start or 0 if gold else 0
    spans = {
        "gold": Prediction(text=gold.text, start=gold.start).span(record.passage) if gold else None
    }
    lines = [("gold", t("column.gold"), gold.text) if gold else ("", t("column.gold"), "–")]
    for one in scored:
        found = one.predictions.by_id.get(record.id, Prediction(text=""))
        sure = found.calibrated and found.confidence is not None
        remarks = [t("ask.confidence", value=found.confidence)] if sure else []
        if found.text and not one.rows.set_index("id").loc[record.id, "prediction"]:
            remarks.append(t("outcome.no_answer"))
        if one is first:
            spans["predicted"] = found.span(record.passage, near=near)
        name = f"{one.name} ({', '.join(remarks)})" if remarks else one.name
        lines.append(("predicted" if one is first and found.text else "", name, found.text or "–"))
    st.html(
        markup.example(
            record.question, markup.marked(record.passage, spans) if record.passage else "", lines
        )
    )


def show_other_sets(t: Wording) -> None:
    frame.heading(t("scores.totals"), t("scores.totals_note"))
    ours, theirs = comparison.recorded_totals(), published.scores()
    frame.show_table(published.appended(ours, theirs, "reader", t("app.paper")), "totals", t)


frame.run_page("scores", page)
