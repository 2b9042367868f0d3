"""Writing questions on passages, under the paper's rules, and exporting them.

The page reads what its widgets return and has no callbacks: after the server's restart, a browser
still sends its widgets' values, but no callback is there to be called.
"""

import time
import zlib
from collections.abc import Callable
from dataclasses import asdict
from functools import partial

import streamlit as st

from mrc_core.analysis.breakdown import edge_hint
from mrc_core.data.records import Record
from mrc_core.data.rules import FEWEST_QUESTIONS, check_rules
from mrc_core.errors import MrcError
from mrc_core.law.casebook import load_casebook
from mrc_core.text.spans import Span, strip
from mrc_core.ui import browser, choices, frame, label_files, markup, uploads
from mrc_core.ui.labels import (
    Draft,
    Labels,
    Sheet,
    change_labels,
    is_unmarked,
    load_labels,
    new_id,
    question_table,
)
from mrc_core.ui.wording import WORDS, Wording

EXPORTS = {"labels.json": "SQuAD JSON", "labels.jsonl": "JSON Lines", "labels.xlsx": "Excel"}
RULES = [key.removeprefix("rule.") for key in WORDS if key.startswith("rule.")]

Edit = Callable[[Labels], Draft | None]  # It returns the next draft, if that changes.
state = st.session_state


class Tab:
    """One browser tab's view of the labels. The address names it, so a reload finds its draft."""

    def __init__(self, labels: Labels, visit: frame.Visit) -> None:
        self.labels, self.visit, self.t = labels, visit, visit.t
        state.setdefault("tab", st.query_params.get("tab", "")[:20])
        if not state.setdefault("draft", labels.draft_of(state["tab"])).sheet:
            state["draft"] = self.turned_to(labels.latest())
        self.show_address()

    @property
    def draft(self) -> Draft:
        draft: Draft = state["draft"]
        return draft

    def show_address(self) -> None:
        if state["tab"] != st.query_params.get("tab", ""):
            st.query_params["tab"] = state["tab"]

    def store(self, edit: Edit) -> None:
        """Change the labels as they are now."""
        tab, drafts = state["tab"] or new_id("t"), [self.draft]

        def apply(labels: Labels) -> None:
            drafts.append(edit(labels) or drafts[0])
            labels.keep_draft(tab, drafts[-1])

        if (access := self.visit.access).public:
            apply(changed := state["labels"].model_copy(deep=True))
            access.check("labelled questions", len(changed.records()))
            size = sum(len(sheet.text) for sheet in changed.sheets)
            access.check("characters in the labelled passages", size)
            state["labels"] = changed
        else:
            change_labels(apply)
        state.update(tab=tab, draft=drafts[-1])
        self.show_address()

    def act(self, edit: Edit, then: Callable[[], object] = lambda: None) -> None:
        """`store` and draw the page anew, or else say right here what is wrong."""
        try:
            self.store(edit)
        except MrcError as error:
            frame.show_error(error, self.t)
        else:
            then()
            st.rerun()

    def turned_to(self, sheet_id: str) -> Draft:
        """A written question comes along to another passage, as a new one."""
        return self.draft.but(sheet=sheet_id, replaces="")


def page(visit: frame.Visit) -> None:
    t = visit.t
    st.caption(t("label.kept_browser" if visit.access.public else "label.kept_here"))
    keeper = st.container()
    try:
        if not visit.access.public:
            work(Tab(load_labels(), visit))
        elif "labels" in state:
            work(Tab(state["labels"], visit))
    except MrcError as error:
        frame.show_error(error, t)
    if visit.access.public:
        with keeper:  # Last, to keep what this run has changed.
            keep_in_browser(t)
    # Ending this run would clear a form that was written before a restart. The browser's reply
    # stops it instead.
    for _ in range(100):
        if visit.access.public and not state.get("replied"):
            time.sleep(0.1)


def work(tab: Tab) -> None:
    add_passage(tab)
    if tab.draft.sheet:
        write_question(tab)
    list_questions(tab)
    left, right = st.columns(2, gap="medium")
    with left:
        export(tab.labels, tab.t)
    with right:
        take_in(tab)


def keep_in_browser(t: Wording) -> None:
    """A public server keeps nobody's labels."""

    def load(stored: str) -> None:
        state["replied"] = True
        try:
            state["labels"] = Labels.parse(stored, "The browser's storage") if stored else Labels()
        except MrcError as error:
            state["storage-error"] = error

    if not browser.storage("labels", state["labels"].dump() if "labels" in state else None, load):
        frame.show_note(t("label.not_kept"), "warning")
    if error := state.pop("storage-error", None):
        frame.show_error(error, t)


def digest(*values: object) -> str:
    """For a widget's key. Unlike `hash`, it is the same after a restart."""
    return f"{zlib.crc32(ascii(values).encode()):x}"


def passage_fields(sheet: Sheet, key: str, t: Wording) -> tuple[str, str, str]:
    text = st.text_area(t("label.passage"), sheet.text, height=160, key=f"text-{key}")
    left, right = st.columns(2)
    title = left.text_input(t("label.title"), sheet.title, key=f"title-{key}")
    category = right.text_input(
        t("label.category"), sheet.category, key=f"category-{key}", placeholder="수수료/납부"
    )
    return text, title, category


def add_passage(tab: Tab) -> None:
    t, added = tab.t, tab.draft.added
    key = f"new-{added}"
    box = st.expander(t("label.new_passage"), not tab.labels.sheets, key=key)
    with box, st.form("passage", border=False):
        given = passage_fields(Sheet(text=""), key, t)
        with st.container(horizontal=True):
            own = st.form_submit_button(t("label.add_passage"), type="primary")
            practise = st.form_submit_button(t("label.sample"))
        if practise:
            sample = next(e.passage for e in load_casebook() if len(e.passage.text) >= 300)
            given = sample.text, sample.title, sample.category
        if own or practise:
            tab.act(
                lambda labels: tab.turned_to(labels.add_passage(*given).id).but(added=added + 1)
            )


def write_question(tab: Tab) -> None:
    t, draft = tab.t, tab.draft
    names = {
        sheet.id: f"{number}. {sheet.title or sheet.text[:40]}"
        + t("label.to_mark") * any(map(is_unmarked, sheet.questions))
        for number, sheet in enumerate(tab.labels.sheets, 1)
    }
    # The browser sends the chosen name, which another tab's change may give to another passage.
    chosen = st.selectbox(
        t("label.current"),
        names,
        list(names).index(draft.sheet) if draft.sheet in names else None,
        format_func=names.__getitem__,
        placeholder=t("label.gone"),
        key=f"sheet-{digest(draft.sheet, names)}",
    )
    sheet = tab.labels.find(draft.sheet) or Sheet(text="")
    left, right = st.columns([3, 2], gap="medium")
    with right:
        draft, better = question_fields(draft, sheet.text, t)
        if draft != tab.draft:
            tab.store(lambda _: draft)
        above = st.container()  # Where the button was, so that an error is in view.
        with st.container(horizontal=True):
            save = st.button(t("label.add"), type="primary", key=f"save-{draft.form}")
            clear = st.button(t("label.cancel" if draft.replaces else "label.clear"))
        if save:
            with above:
                tab.act(lambda labels: labels.save(draft) or draft.cleared())
        if clear:
            tab.act(lambda _: draft.cleared())
        if chosen and chosen != draft.sheet:
            tab.act(lambda _: tab.turned_to(chosen))
        if draft.replaces:
            frame.show_note(t("label.editing", id=draft.replaces))
    if not sheet.text:
        return
    with left:
        span = None if draft.unanswerable else draft.places(sheet.text)[1]
        if marked := browser.markable(sheet.text, span, "passage-text") or better:
            start, end = strip(sheet.text, *marked)
            answer = {"answer": sheet.text[start:end], "start": start, "unanswerable": False}
            tab.act(lambda _: draft.but(**answer, marks=draft.marks + 1))
        st.caption(t("label.drag"))
    show_rules(sheet, draft, t)
    correct_passage(tab, sheet)


def question_fields(draft: Draft, passage: str, t: Wording) -> tuple[Draft, Span | None]:
    """The draft as it is typed now, and a better span if the visitor takes our hint."""
    form, marks, better = draft.form, f"{draft.form}-{draft.marks}", None
    question = st.text_input(
        t("ask.question"), draft.question, key=f"question-{form}", autocomplete="off"
    )
    answer = st.text_area(t("label.answer"), draft.answer, height=68, key=f"answer-{marks}")
    draft = draft.but(question=question, answer=answer)
    spans, span = draft.places(passage)
    with st.container():
        if span and len(spans) > 1:
            label = partial(choices.occurrence_label, passage, spans)
            span = st.selectbox(
                t("explorer.occurrence"),
                spans,
                spans.index(span),
                format_func=lambda found: label(found[0]),
                key=f"start-{digest(marks, spans)}",
            )
            draft = draft.but(start=span[0])
        if passage and answer.strip() and not span:
            frame.show_note(t("label.absent"), "warning")
        if span and (hint := edge_hint(passage, span)):
            frame.show_note(t(f"label.{hint[0]}", better=passage[slice(*hint[1])]), "warning")
            better = hint[1] if st.button(t("label.mend")) else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        types = list(dict.fromkeys(["", "A", "B", "C", draft.type]))
        kind = st.selectbox(
            t("label.type"),
            types,
            types.index(draft.type),
            format_func=lambda kind: kind or "–",
            help=t("label.types"),
            width=110,
            key=f"type-{form}",
        )
        none = st.checkbox(t("label.unanswerable"), draft.unanswerable, key=f"none-{marks}")
    return draft.but(type=kind, unanswerable=none), better


def correct_passage(tab: Tab, sheet: Sheet) -> None:
    t, key = tab.t, digest(sheet.id, sheet.text, sheet.title, sheet.category)
    box = st.expander(t("label.correct"), type="compact", key=f"correct-{key}")
    with box, st.form("correct", border=False):
        given = passage_fields(sheet, key, t)
        if st.form_submit_button(t("label.save_passage")):
            tab.act(lambda labels: labels.correct_passage(sheet.id, *given))


def show_rules(sheet: Sheet, draft: Draft, t: Wording) -> None:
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


def list_questions(tab: Tab) -> None:
    t, draft, deleted = tab.t, tab.draft, state.setdefault("deleted", [])

    def delete(labels: Labels, question_id: str | None = None) -> Draft | None:
        deleted.append(labels.delete(draft.sheet, question_id))
        return None if question_id else tab.turned_to(labels.latest())

    def undo(labels: Labels) -> Draft | None:
        restored = labels.restore(deleted[-1]).id
        return None if restored == draft.sheet else tab.turned_to(restored)

    if sheet := tab.labels.find(draft.sheet):
        frame.heading(t("label.questions", count=len(sheet.questions)))
        rows = question_table(sheet, t("label.to_mark"))
        row = frame.show_table(rows, "labels", t, pick="optional") if len(rows) else None
        picked = None if row is None else sheet.questions[row]
        unsaved = bool(draft.question.strip() and not draft.replaces)
        with st.container(horizontal=True):
            edit = st.button(
                t("label.edit"),
                disabled=not picked or unsaved,
                help=t("label.unsaved") if unsaved else None,
            )
            remove = st.button(t("label.delete"), disabled=not picked)
            with st.popover(t("label.delete_passage"), key=f"delete-{sheet.id}"):
                whole = st.button(t("label.confirm", count=len(rows)), key=f"confirm-{sheet.id}")
        if picked and edit:
            tab.act(lambda _: draft.editing(picked))
        if picked and remove:
            tab.act(partial(delete, question_id=picked.id))
        if whole:
            tab.act(delete)
    if deleted and st.button(t("label.undo"), icon=":material/undo:", key=f"undo-{len(deleted)}"):
        tab.act(undo, then=deleted.pop)


def export(labels: Labels, t: Wording) -> None:
    records = labels.records()
    total = t("label.total", passages=len(labels.sheets), questions=len(records))
    frame.heading(t("label.export"), total)
    if not labels.sheets:
        return
    name = frame.choose(t("label.export"), EXPORTS, "export")
    if unmarked := sum(map(is_unmarked, records)):
        frame.show_note(t("label.unmarked", count=unmarked), "warning")
    if (bare := sum(not s.questions for s in labels.sheets)) and not name.endswith(".json"):
        frame.show_note(t("label.bare", count=bare), "warning")
    try:
        # Not on the click, where Streamlit would not show why it failed.
        content = frame.cached(
            "export", (name, labels.sheets), lambda: label_files.export(labels, name)
        )
    except MrcError as error:
        frame.show_error(error, t)
        return
    words = t("label.download", name=name)
    st.download_button(words, content, name, on_click="ignore", icon=":material/download:")


def take_in(tab: Tab) -> None:
    t = tab.t
    frame.heading(t("label.import"))
    files = uploads.uploader(t("app.upload_data"), "import", tab.visit)
    if not files and (done := state.get("imported")):
        frame.show_note(t("label.imported", **done))
    read = uploads.read_all(files, label_files.read_import, "import", tab.visit)
    if not (found := next(iter(read.values()), None)):
        return

    def merge(labels: Labels) -> dict[str, int]:
        return asdict(label_files.merge(labels, found)) | {"broken": len(found.broken)}

    def finish() -> None:
        state["imported"] = counts
        uploads.forget("import")

    counts = merge(tab.labels.model_copy(deep=True))
    frame.show_note(t("label.to_import", **counts))
    if found.broken:
        frame.show_note("\n".join(map(t.message, found.broken[:5])), "warning")
    if st.button(t("label.do_import"), type="primary"):
        tab.act(lambda labels: counts.update(merge(labels)), then=finish)


frame.run_page("label", page)
