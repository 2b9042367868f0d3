"""What a data set holds, beside the paper's tables, and its rows."""

import pandas as pd
import streamlit as st

from mrc_core.analysis import charts, published, recorded
from mrc_core.analysis import dataset_statistics as statistics
from mrc_core.analysis.predictions import Prediction, read_predictions_file
from mrc_core.analysis.scores import LENGTH_BINS
from mrc_core.data.dataset import inspect_dataset, read_dataset
from mrc_core.data.records import Gold, Record
from mrc_core.errors import MrcError
from mrc_core.paths import resource
from mrc_core.ui import frame, markup, uploads
from mrc_core.ui.wording import Wording

Splits = dict[str, list[Record]]


def page(visit: frame.Visit) -> None:
    t = visit.t
    sources = {"ours": t("dataset.ours"), "own": t("app.own_files")}
    if frame.choose(t("app.data"), sources, "dataset-data") == "ours":
        st.caption(t("dataset.ours_note"))
        splits, rows = our_data()
        predictions = next((r.result.texts() for r in recorded.load_predictions()), {})
    elif own := own_data(visit):
        splits, rows, predictions = own
    else:
        return

    sizes = statistics.split_sizes(rows)
    with st.container(horizontal=True):
        st.metric(t("column.questions").capitalize(), f"{len(rows):,}", border=True)
        st.metric(
            t("column.passages").capitalize(),
            f"{rows.loc[rows['passage'] != '', 'passage'].nunique():,}",
            border=True,
        )
        st.metric(
            t("column.unanswerable").capitalize(), f"{sizes['unanswerable'].sum():,}", border=True
        )
        if rows["gold_length"].notna().any():
            st.metric(t("dataset.median"), f"{rows['gold_length'].median():.0f}", border=True)
    show_answer_lengths(rows, predictions, t)
    left, right = st.columns(2)
    with left:
        frame.heading(t("dataset.question_lengths"))
        show_histogram({t("dataset.this"): rows["question_length"]}, 100, "question-lengths", t)
    with right:
        frame.heading(t("dataset.types"))
        show_shares(dict(sorted(statistics.count(rows["type"]).items())), len(rows), {}, "type", t)
    frame.heading(t("dataset.categories"))
    show_shares(statistics.count(rows["category"]), len(rows), published.CATEGORIES, "category", t)
    frame.heading(t("dataset.splits"))
    table = published.appended(sizes, published.splits(), "split", t("app.paper"))
    frame.show_table(table, "splits", t)
    browse(splits, rows, t)


@st.cache_resource(show_spinner=False)
def our_data() -> tuple[Splits, pd.DataFrame]:
    folder = resource("assets", "qa")
    files = sorted([*folder.glob("*-dev.json*"), *folder.glob("*-train.json*")])
    splits = {path.stem: read_dataset(path, need=("answers",)) for path in files}
    return splits, statistics.question_rows(splits)


def own_data(visit: frame.Visit) -> tuple[Splits, pd.DataFrame, dict[str, str]] | None:
    t = visit.t
    left, right = st.columns(2)
    with left:
        files = uploads.uploader(t("app.upload_data"), "dataset-files", visit, many=True)
        st.caption(t("dataset.each_a_split"))
    with right:
        uploaded = uploads.uploader(t("app.upload_predictions"), "dataset-predictions", visit)
    read = uploads.read_all(
        files, lambda path: inspect_dataset(path, resolve=False), "dataset-files", visit
    )
    if not read:
        return None
    for name, (records, problems) in read.items():
        if not records:
            raise MrcError(f"{name}, row {problems[0]}")
        # Bare questions and references to statutes have no passage, and still have statistics.
        if problems := [problem for problem in problems if problem.subject != "passage"]:
            left_out = sum(problem.subject == "row" for problem in problems)
            counts = {"kept": len(records), "left_out": left_out, "count": len(problems)}
            note = t("dataset.broken", name=name, first=t.message(problems[0]), **counts)
            frame.show_note(note, "warning")
    splits = {name: records for name, (records, _) in read.items()}
    uploads.check_size([record for records in splits.values() for record in records], visit.access)
    rows = frame.cached(
        "dataset-rows", uploads.identity(files), lambda: statistics.question_rows(splits)
    )
    predicted = uploads.read_all(uploaded, read_predictions_file, "dataset-predictions", visit)
    predictions = next((found.texts() for found in predicted.values()), {})
    if uploaded and not rows["id"].isin(predictions).any():
        raise MrcError(f"{uploaded[0].name}: No ID of the predictions is in the data set.")
    return splits, rows, predictions


def show_answer_lengths(rows: pd.DataFrame, predictions: dict[str, str], t: Wording) -> None:
    answered = rows[rows["gold"] != ""]
    if answered.empty:
        frame.show_note(t("dataset.no_answers"))
        return
    left, right = st.columns(2)
    with left:
        frame.heading(t("dataset.bins"))
        counts = dict.fromkeys(LENGTH_BINS, 0) | statistics.count(answered["answer_length"])
        show_shares(counts, len(rows), published.ANSWER_LENGTHS, "answer_length", t)
    with right:
        predicted = answered["id"].map(lambda key: len(predictions.get(key, "").strip()))
        if (both := predicted > 0).any():
            frame.heading(t("dataset.histogram"))
            lengths = {
                t("dataset.gold"): answered["gold_length"][both],
                t("dataset.predicted"): predicted[both],
            }
            show_histogram(lengths, 50, "answer-lengths", t)
            st.caption(t("dataset.predicted_note", count=int(both.sum())))
        else:
            frame.heading(t("column.answer_length"))
            show_histogram({t("dataset.gold"): answered["gold_length"]}, 50, "answer-lengths", t)


def show_histogram(lengths: dict[str, pd.Series], longest: int, name: str, t: Wording) -> None:
    table = statistics.length_counts(lengths, longest=longest)
    figure = charts.histogram(table, x_axis=t("column.characters"), y_axis=t("column.percent"))
    frame.show_chart(figure, table, name, t)


def show_shares(
    counts: dict[str, int], total: int, paper: dict[str, float], column: str, t: Wording
) -> None:
    if not counts:
        st.caption(t("scores.no_slice"))
        return
    table = statistics.shares({t("dataset.this"): counts, t("app.paper"): paper}, column)
    figure = charts.bars(
        table,
        column,
        "percent",
        axis=t("column.percent"),
        horizontal=column == "category",
        published=[t("app.paper")],
    )
    frame.show_chart(figure, table, f"shares-by-{column}", t)
    if left_out := total - sum(counts.values()):
        st.caption(t("dataset.left_out", count=left_out, total=total))


def browse(splits: Splits, rows: pd.DataFrame, t: Wording) -> None:
    frame.heading(t("dataset.browse"))
    filters = ("split", "type", "category", "answer_length")
    search, *places = st.columns(1 + len(filters))
    words = search.text_input(t("dataset.search"), key="search")
    allowed = {
        column: place.multiselect(
            t(f"column.{column}"),
            sorted(set(rows[column]) - {""}),
            placeholder=t("dataset.all"),
            key=f"only-{column}",
        )
        for place, column in zip(places, filters, strict=True)
    }
    found = statistics.matching(rows, words, **allowed)[
        ["id", "question", "gold", "type", "category", "split"]
    ]
    if (picked := frame.show_table(found, "questions", t, pick="required")) is None:
        return
    row = found.iloc[picked]
    record = next(record for record in splits[row["split"]] if record.id == row["id"])
    gold = record.answers[0] if record.answers else Gold("")
    spans = {"gold": Prediction(text=gold.text, start=gold.start).span(record.passage)}
    lines = [
        ("", t("column.title"), record.title or "–"),
        ("gold" if row["gold"] else "", t("column.gold"), row["gold"] or "–"),
    ]
    st.html(
        markup.example(
            record.question, markup.marked(record.passage, spans) if record.passage else "", lines
        )
    )


frame.run_page("dataset", page)
