"""Writing questions on passages, under the paper's rules, and exporting them."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from mrc_core.analysis.breakdown import edge_hint
from mrc_core.data.dataset import read_dataset
from mrc_core.data.formats import dataset_bytes
from mrc_core.data.records import Record
from mrc_core.data.rules import FEWEST_QUESTIONS, check_rules
from mrc_core.errors import MrcError
from mrc_core.law.casebook import load_casebook
from mrc_core.text.spans import strip
from mrc_core.ui import browser, choices, frame, markup, uploads
from mrc_core.ui.labels import Draft, Labels, change_labels, load_labels
from mrc_core.ui.wording import WORDS, Wording

EXPORTS = {"SQuAD JSON": "labels.json", "JSON Lines": "labels.jsonl", "Excel": "labels.xlsx"}
RULES = [key.removeprefix("rule.") for key in WORDS if key.startswith("rule.")]

Change = Callable[[Callable[[Labels], object]], bool]
state = st.session_state


def page(visit: frame.Visit) -> None:
    t = visit.t
    st.caption(t("label.kept_browser" if visit.access.public else "label.kept_here"))
    labels = from_browser(t) if visit.access.public else load_labels()
    with st.container():
        if error := state.pop("label-error", None):
            frame.show_error(error, t)
    if labels is None:
        return
    labels.resume(state.setdefault("draft", labels.draft))

    def change(edit: Callable[[Labels], object]) -> bool:
        def apply(changed: Labels) -> None:
            changed.resume(state["draft"])
            edit(changed)
            drafts.append(changed.draft)

        drafts: list[Draft] = []
        try:
            if visit.access.public:
                changed = state["labels"].model_copy(deep=True)
                apply(changed)
                visit.access.check("labelled questions", len(changed.records()))
                size = sum(len(sheet.text) for sheet in changed.sheets)
                visit.access.check("characters in the labelled passages", size)
                state["labels"] = changed
            else:
                change_labels(apply)
            state["draft"] = drafts[0]
        except MrcError as error:
            state["label-error"] = error
        return "label-error" not in state

    add_passage(labels, change, t)
    if labels.sheets:
        write_question(labels, change, t)
        list_questions(labels, change, t)
    exchange(labels, change, visit)


def from_browser(t: Wording) -> Labels | None:
    """A public server keeps nobody's labels."""

    def load(stored: str) -> None:
        try:
            state["labels"] = Labels.parse(stored, "The browser's storage") if stored else Labels()
        except MrcError as error:
            state["label-error"] = error

    labels = state.get("labels")
    with st.container():
        if not browser.storage("labels", labels.dump() if labels else None, load):
            frame.show_note(t("label.not_kept"), "warning")
    return labels


def add_passage(labels: Labels, change: Change, t: Wording) -> None:
    def add() -> None:
        given = state["new-text"], state["new-title"], state["new-category"]
        if change(lambda labels: labels.open_passage(*given)):
            state["new-text"] = state["new-title"] = ""

    def add_sample() -> None:
        sample = next(e.passage for e in load_casebook() if len(e.passage.text) >= 300)
        change(lambda labels: labels.open_passage(sample.text, sample.title, sample.category))

    box = st.expander(t("label.new_passage"), not labels.sheets, key=f"new-{len(labels.sheets)}")
    with box, st.form("passage", border=False):
        st.text_area(t("label.passage"), height=160, key="new-text")
        left, right = st.columns(2)
        left.text_input(t("label.title"), key="new-title")
        right.text_input(t("label.category"), key="new-category", placeholder="수수료/납부")
        with st.container(horizontal=True):
            st.form_submit_button(t("label.add_passage"), type="primary", on_click=add)
            st.form_submit_button(t("label.sample"), on_click=add_sample)


def write_question(labels: Labels, change: Change, t: Wording) -> None:
    """The widgets only mirror the draft, which is saved whenever one of them changes."""
    sheet, draft = labels.sheet, labels.draft

    def update(**fields: object) -> None:
        change(lambda labels: setattr(labels, "draft", labels.draft.model_copy(update=fields)))

    def field(name: str) -> dict[str, object]:
        key = f"draft-{name}"
        if state.get(key) != getattr(draft, name):
            state[key] = getattr(draft, name)
        return {"key": key, "on_change": lambda: update(**{name: state[key]})}

    def mark(start: int, end: int) -> None:
        start, end = strip(sheet.text, start, end)
        update(answer=sheet.text[start:end], start=start, unanswerable=False)

    def turn() -> None:
        change(lambda labels: setattr(labels, "draft", Draft(sheet=state["draft-sheet"])))

    st.selectbox(
        t("label.current"),
        range(len(labels.sheets)),
        format_func=lambda i: f"{i + 1}. {labels.sheets[i].title or labels.sheets[i].text[:40]}",
        **field("sheet") | {"on_change": turn},
    )
    spans, span = draft.places(sheet.text)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        browser.markable(sheet.text, None if draft.unanswerable else span, "passage-text", mark)
        st.caption(t("label.drag"))
        show_rules(labels, t)
    with right:
        st.text_input(t("ask.question"), autocomplete="off", **field("question"))
        st.text_area(t("label.answer"), height=68, disabled=draft.unanswerable, **field("answer"))
        with st.container():
            if span and len(spans) > 1:
                draft.start = span[0]
                label = partial(choices.occurrence_label, sheet.text, spans)
                starts = [start for start, _ in spans]
                st.selectbox(t("explorer.occurrence"), starts, format_func=label, **field("start"))
            if draft.answer.strip() and not span:
                frame.show_note(t("label.absent"), "warning")
            if span and (hint := edge_hint(sheet.text, span)):
                kind, better = hint
                frame.show_note(t(f"label.{kind}", better=sheet.text[slice(*better)]), "warning")
                st.button(t("label.mend"), on_click=mark, args=better)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            types = list(dict.fromkeys(["", "A", "B", "C", draft.type]))
            st.selectbox(
                t("label.type"),
                types,
                format_func=lambda kind: kind or "–",
                help=t("label.types"),
                width=110,
                **field("type"),
            )
            st.checkbox(t("label.unanswerable"), **field("unanswerable"))
        with st.container(horizontal=True):
            st.button(t("label.add"), type="primary", on_click=change, args=[Labels.save_draft])
            if draft.replaces:
                st.button(t("label.cancel"), on_click=turn)
        if draft.replaces:
            frame.show_note(t("label.editing", id=draft.replaces))


def show_rules(labels: Labels, t: Wording) -> None:
    sheet, draft = labels.sheet, labels.draft
    records = [record for record in sheet.records() if record.id != draft.replaces]
    if draft.question.strip():
        records.append(Record("", draft.question.strip(), sheet.text, draft.gold(sheet.text)))
    # The passage's own rules are checked under a question, so lend it one if it has none.
    warnings = check_rules(records or [Record("", "?" * 5, sheet.text)])
    broken = {warning.message.partition(":")[0] for warning in warnings}
    figures = {
        "Short passage": f" ({len(sheet.text):,})",
        "Few questions": f" ({len(sheet.questions)} / {FEWEST_QUESTIONS})",
    }
    lines = [
        markup.tag(
            "div",
            "",
            markup.tag("span", *(("no", "✗ ") if rule in broken else ("yes", "✓ "))),
            markup.text(t(f"rule.{rule}") + figures.get(rule, "")),
        )
        for rule in RULES
    ]
    st.html(
        markup.block(
            markup.tag("b", "", markup.text(t("label.rules"))), markup.tag("div", "rules", *lines)
        )
    )


def list_questions(labels: Labels, change: Change, t: Wording) -> None:
    questions = labels.sheet.questions
    frame.heading(t("label.questions", count=len(questions)))
    rows = pd.DataFrame(
        {
            "id": found.id,
            "question": found.question,
            "gold": found.answers[0].text if found.answers else "",
            "start": found.answers[0].start if found.answers else None,
            "type": found.type,
        }
        for found in questions
    )
    picked = frame.show_table(rows, "labels", t, pick=True, hint=False) if questions else None
    with st.container(horizontal=True):
        if picked is not None:
            key = questions[picked].id
            st.button(t("label.edit"), on_click=change, args=[lambda labels: labels.edit(key)])
            st.button(t("label.delete"), on_click=change, args=[lambda labels: labels.delete(key)])
        with st.popover(t("label.delete_passage"), key=f"delete-{len(labels.sheets)}"):
            text = labels.sheet.text
            st.button(
                t("label.confirm", count=len(questions)),
                on_click=change,
                args=[lambda labels: labels.delete_passage(text)],
            )


def exchange(labels: Labels, change: Change, visit: frame.Visit) -> None:
    t, records = visit.t, labels.records()
    left, right = st.columns(2, gap="medium")
    with left:
        frame.heading(
            t("label.export"), t("label.total", passages=len(labels.sheets), questions=len(records))
        )
        with st.container(horizontal=True):
            for form, name in EXPORTS.items():
                content = partial(dataset_bytes, records, name)
                st.download_button(
                    form,
                    content,
                    name,
                    on_click="ignore",
                    icon=":material/download:",
                    disabled=not records,
                )
    with right:
        frame.heading(t("label.import"))
        files = uploads.uploader(t("app.upload_data"), "import", visit.access)
        for found in uploads.read_all(files, read_dataset, "import", visit).values():
            add = partial(Labels.add_records, records=found)
            st.button(
                t("label.do_import", count=len(found)), type="primary", on_click=change, args=[add]
            )


frame.run_page("label", page)
