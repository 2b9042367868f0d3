"""The two studies, the seven tasks and the user's own runs, beside the published figures."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import pandas as pd
import streamlit as st

from mrc_core.analysis import charts, published, run_folders, studies, task_results
from mrc_core.analysis.scores import METRICS
from mrc_core.errors import MrcError
from mrc_core.paths import resource
from mrc_core.training.grid.results import PLAN_FILE, Study, read_study
from mrc_core.training.runs import LOG_FILE, Run, read_run
from mrc_core.training.tasks.results import METRIC_TITLES, RESULTS_FILE
from mrc_core.ui import frame
from mrc_core.ui.wording import Wording

PUBLISHED_SYSTEMS = {
    "tokens": ["baseline", "rete"],
    "pretraining": ["baseline", "tuned", "wikipedia", "wikipedia_tuned"],
}
# The cells whose scores a study's finding rests on.
EVIDENCE = {
    "tokens": ["mecab", "default-snapped", "rete", "mecab-rete", "mecab-rete-seed2", "rete-oracle"],
    "pretraining": ["patent", "both", "wikipedia"],
}
FIGURES = ("difference", "score", "low", "high", "seed_spread", "token_errors", "trained_tokens")
CURVES_AT_FIRST = 6

T = TypeVar("T")


def page(visit: frame.Visit) -> None:
    t = visit.t
    views = ["tokens", "pretraining", "tasks", *([] if visit.access.public else ["own"])]
    options = {view: t(f"experiments.{view}") for view in views}
    view = frame.choose(t("page.experiments"), options, "experiments-view")
    if view == "tasks":
        show_tasks(task_results.recorded_tasks(), t)
    elif view == "own" and not visit.access.public:
        show_own(t)
    elif view in PUBLISHED_SYSTEMS:
        show_recorded(view, t)


def show_recorded(name: str, t: Wording) -> None:
    study = studies.recorded_study(name)
    show_finding(study, name, t)
    st.caption(t(f"experiments.{name}_setting"))
    metric = show_study(study, name, t, ours=True)
    show_published(name, metric, t)
    show_curves(t("experiments.loss"), study.runs(), "loss", t, ours=True)
    if bases := study.bases():
        note = t("experiments.base_loss_note")
        show_curves(t("experiments.base_loss"), bases, "base-loss", t, ours=True, note=note)
    if name == "pretraining" and (log := resource("assets", "patent-bert", LOG_FILE)).is_file():
        runs = {"Patent-BERT": read_run(log.parent)}
        show_curves("Patent-BERT", runs, "patent-bert", t, note=t("experiments.patent_bert"))
    for command in dict.fromkeys(cell.command for cell in study.cells):
        frame.show_command(command, t)


def show_finding(study: Study, name: str, t: Wording) -> None:
    """In words, and then in the recorded figures, all against the study's own reference."""
    frame.heading(t(f"experiments.{name}_found"))
    st.markdown(t(f"experiments.{name}_why"))
    table = frame.cached(f"finding-{name}", study, lambda: studies.compare_cells(study))
    rows = table[table["metric"] == "exact_match"]
    lines = [t("experiments.against", cell=t.name("cell", study.reference)), ""]
    for cell in EVIDENCE[name]:
        gains = [
            f"{t.name('set', row.data)} {row.difference:+.1f} ({t.name('verdict', row.verdict)})"
            for row in rows[rows["cell"] == cell].itertuples()
        ]
        lines.append(f"- **{t.name('cell', cell)}**: {', '.join(gains)}")
    st.markdown("\n".join(lines))


def show_study(study: Study, key: str, t: Wording, *, ours: bool = False) -> str:
    """Returns the metric that the visitor chose."""

    def named(section: str, value: str) -> str:
        return t.name(section, value) if ours else value

    if study.missing:
        missing = " · ".join(named("cell", cell) for cell in study.missing)
        frame.show_note(t("experiments.missing", cells=missing))
    if not study.cells:
        return METRICS[0]
    names = [cell.name for cell in study.cells]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        reference = st.selectbox(
            t("experiments.reference"),
            names,
            names.index(study.reference) if study.reference in names else 0,
            format_func=lambda cell: named("cell", cell),
            key=f"reference-{key}-{names}",
            width=320,
        )
        metrics = {metric: t(f"column.{metric}") for metric in METRICS}
        metric = frame.choose(t("scores.metric"), metrics, "experiments-metric")
    table = frame.cached(
        "study", (study, reference), lambda: studies.compare_cells(study, reference)
    )
    table = table.assign(cell=table["cell"].map(lambda cell: named("cell", cell)))
    compared = table[(table["metric"] == metric) & (table["verdict"] != "")]
    for number, (data, rows) in enumerate(compared.groupby("data", sort=False)):
        if number % 2 == 0:
            places = st.columns(2)
        with places[number % 2]:
            count = rows["questions"].iloc[0]
            st.text(t("experiments.set", name=named("set", str(data)), count=count))
            labels = rows["cell"] + rows["score"].map(" · {:.1f}".format)
            axis = t("experiments.axis", metric=metrics[metric])
            shown = rows[["cell", "verdict", *FIGURES]]
            frame.show_chart(
                charts.differences(rows.assign(label=labels), axis=axis),
                shown.assign(verdict=rows["verdict"].map(lambda word: t.name("verdict", word))),
                f"differences-{number + 1}",
                t,
            )
    st.caption(t("experiments.how_to_read"))
    if table["seed_spread"].isna().all():
        st.caption(t("experiments.one_seed"))
    if table["oracle"].any():
        st.caption(t("experiments.oracle"))
    return metric


def show_published(name: str, metric: str, t: Wording) -> None:
    frame.heading(t("experiments.published"), t(f"experiments.{name}_published"))
    table = published.experiments()
    table = table[table["system"].isin(PUBLISHED_SYSTEMS[name])]
    table = table.assign(system=table["system"].map(lambda system: t.name("system", system)))
    for place, (data, rows) in zip(st.columns(2), table.groupby("data"), strict=True):
        with place:
            st.text(t(f"set.published_{data}"))
            rows = rows.assign(series=t("app.paper"))
            axis = f"{t(f'column.{metric}')} · {t('app.paper')}"
            figure = charts.bars(
                rows, "system", metric, axis=axis, horizontal=True, published=[t("app.paper")]
            )
            figure.update_layout(height=90 + 34 * len(rows), margin_t=12, xaxis_range=[0, 100])
            frame.show_chart(figure, rows, f"published-{data}", t)


def show_curves(
    title: str, runs: Mapping[str, Run], key: str, t: Wording, *, ours: bool = False, note: str = ""
) -> None:
    runs = {t.name("cell", name) if ours else name: run for name, run in runs.items()}
    if (rows := run_folders.curves(runs)).empty:
        return
    frame.heading(title, note)
    figure = charts.loss_curves(rows, x_axis=t("column.trained_tokens"), y_axis=t("column.loss"))
    frame.show_chart(figure, rows, key, t)
    frame.show_table(run_folders.budgets(runs), f"{key}-budgets", t)


def show_tasks(ours: pd.DataFrame, t: Wording) -> None:
    st.caption(t("experiments.tasks_note"))
    paper = task_results.published_tasks()
    titles = {
        f"{task} {metric}": task_results.task_title(task, metric)
        for task, metric in zip(paper["task"], paper["metric"], strict=True)
    }
    task, metric = frame.choose(t("column.task"), titles, "experiments-task").split()
    axis = METRIC_TITLES[metric]
    measured, theirs = (
        table[(table["task"] == task) & (table["metric"] == metric)] for table in (ours, paper)
    )
    left, right = st.columns(2)
    with left:
        frame.heading(t("app.ours"))
        if measured.empty:
            st.caption(t("experiments.not_measured"))
        else:
            intervals = list(zip(measured["low"], measured["high"], strict=True))
            rows = measured.assign(score_interval=intervals).drop(columns=["low", "high"])
            figure = charts.bars(rows, "encoder", "score", axis=axis, horizontal=True)
            figure.add_vline(measured["baseline"].max(), line_dash="dot", line_color="grey")
            figure.update_xaxes(range=[min(0, measured["low"].min()), 100])
            figure.update_layout(height=120 + 34 * len(rows))
            frame.show_chart(figure, rows, "task", t)
            st.caption(t("experiments.baseline"))
            for row in measured.to_dict("records"):
                frame.show_note(t("experiments.task_budget", **row))
    with right:
        frame.heading(t("experiments.tasks_published"))
        rows = theirs.assign(series=t("app.paper"))
        axis = f"{axis} · {t('app.paper')}"
        figure = charts.bars(
            rows, "encoder", "score", axis=axis, horizontal=True, published=[t("app.paper")]
        )
        frame.show_chart(figure.update_xaxes(range=[0, 100]), rows, "task-published", t)

    frame.heading(t("experiments.all_tasks"), t("experiments.task_metrics"))
    sources = {t("app.ours"): ours, t("app.paper"): paper}
    frame.show_table(task_results.by_encoder(sources), "tasks", t)
    for command in ours["command"].unique():
        frame.show_command(command, t)


def show_own(t: Wording) -> None:
    typed = st.text_input(t("experiments.folder"), "runs", help=t("experiments.folder_help"))
    root = run_folders.typed_folder(typed)
    kinds = {"runs": LOG_FILE, "grids": PLAN_FILE, "benchmarks": RESULTS_FILE}
    found = {kind: run_folders.folders_with(file, root) for kind, file in kinds.items()}
    present = {kind: t(f"experiments.{kind}") for kind in kinds if found[kind]}
    if not present:
        frame.show_note(t("experiments.no_runs", folder=root))
        return
    kind = frame.choose(t("experiments.own"), present, f"experiments-kind-{list(present)}")
    folders = {folder.relative_to(root.parent).as_posix(): folder for folder in found[kind]}
    if kind == "grids":
        name = st.selectbox(present[kind], list(folders), label_visibility="collapsed")
        study = read_study(folders[name])
        show_study(study, name, t)
        show_curves(t("experiments.loss"), study.runs(), "loss", t)
        return
    first = list(folders)[:CURVES_AT_FIRST]
    names = st.multiselect(present[kind], list(folders), first, label_visibility="collapsed")
    chosen = {name: folders[name] for name in names}
    if kind == "runs":
        show_curves(t("experiments.loss"), read_each(chosen, read_run, t), "loss", t)
    elif tables := read_each(chosen, task_results.read_tasks, t):
        show_tasks(task_results.joined(tables), t)


def read_each(folders: Mapping[str, Path], read: Callable[[Path], T], t: Wording) -> dict[str, T]:
    """One damaged folder does not hide the others."""
    found = {}
    for name, folder in folders.items():
        try:
            found[name] = read(folder)
        except MrcError as error:
            frame.show_error(error, t)
    return found


frame.run_page("experiments", page)
