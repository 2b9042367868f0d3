"""The Ask page, where the app starts: `streamlit run app.py`."""

import os
from pathlib import Path

import streamlit as st

from mrc_core.documents.reading import Documents, read_documents
from mrc_core.errors import MrcError
from mrc_core.search.statute_library import update_statutes
from mrc_core.ui import answer_markup, browser, frame, markup, service, uploads


def page(visit: frame.Visit) -> None:
    t = visit.t
    service.warm_up()
    holdings = service.holdings()
    places = {name: t(f"ask.{name}") for name in ("passage", "documents")}
    with st.container(horizontal=True, vertical_alignment="center"):
        place = frame.choose(t("ask.source"), {"index": holdings.name(t)} | places, "place")
        fetch = place == "index" and not holdings.articles and offer_statutes(visit, "first")
    if fetch:
        download_statutes(visit)
    shelf = documents(visit) if place == "documents" else None
    # A form, because a bare box loses the last syllable of a Korean input method.
    with st.form("ask", border=False):
        passage = None
        if place == "passage":
            passage = st.text_area(
                t("ask.paste"), height=180, key="passage", persist_state="session"
            )
        question = st.text_area(
            t("ask.question"),
            height="content",
            key="question",
            placeholder=t("ask.placeholder") if place == "index" else None,
            persist_state="session",
        )
        st.form_submit_button(t("ask.submit"), type="primary", on_click=submit)
    result = st.container()
    if place == "index":
        browse(holdings, visit)
    model, candidates = settings(holdings, visit)
    browser.on_ask(take)
    if st.session_state.get("asked_in") != place:
        return
    with result:
        if place == "documents" and shelf is None:
            frame.show_note(t("ask.no_documents"))
            return
        source = shelf or passage
        try:
            with st.spinner(t("ask.working")):
                reply = frame.cached(
                    "reply",
                    (st.session_state["asked"], question, source, model, candidates),
                    lambda: service.ask(
                        question, source, visit.access, model=model, candidates=candidates
                    ),
                )
        except MrcError as error:
            frame.show_error(error, t)
            return
        own_text = place != "index"
        st.html(answer_markup.consultation(reply.consultation, reply.others, t, own_text=own_text))


def submit() -> None:
    st.session_state["asked_in"] = st.session_state["place"]
    st.session_state["asked"] = st.session_state.get("asked", 0) + 1


def take(question: str) -> None:
    st.session_state["question"] = question
    submit()


def browse(holdings: service.Holdings, visit: frame.Visit) -> None:
    t, listed = visit.t, holdings.questions
    if holdings.entries:
        st.html(answer_markup.examples(t))
    if listed:
        category = st.selectbox(
            t("ask.browse"),
            listed,
            index=None,
            format_func=lambda name: f"{name} ({len(listed[name])})",
            placeholder=t("ask.category"),
            key="category",
            persist_state="session",
        )
        if category:
            st.html(markup.block(answer_markup.buttons(listed[category])))


def documents(visit: frame.Visit) -> service.Shelf | None:
    files = uploads.uploader(visit.t("ask.upload"), "documents", visit, many=True)
    read = uploads.read_all(files, read_one, "documents", visit)
    passages = [passage for found in read.values() for passage in found.passages]
    for found in read.values():
        for line in [*found.failures, *found.warnings]:
            frame.show_note(visit.t.message(line), "error" if line in found.failures else "warning")
    return (
        frame.cached("shelf", uploads.identity(files), lambda: service.Shelf(passages))
        if passages
        else None
    )


def read_one(path: Path) -> Documents:
    """One bad file does not stop the others."""
    found = read_documents([path])
    failures, warnings = (
        [uploads.without_folder(line, path) for line in lines]
        for lines in (found.failures, found.warnings)
    )
    return Documents(found.passages, failures, warnings)


def settings(holdings: service.Holdings, visit: frame.Visit) -> tuple[str | None, int]:
    t = visit.t
    with st.expander(t("ask.settings"), type="compact", key="settings", on_change="rerun"):
        candidates = st.slider(t("ask.candidates"), 0, 10, 3, key="candidates", width=400)
        if visit.access.public:
            return None, candidates
        model = st.text_input(
            t("app.model"),
            key="model",
            help=t("app.model_help"),
            persist_state="session",
            width=400,
        )
        if holdings.articles and offer_statutes(visit, "again"):
            download_statutes(visit)
        counts = {name: getattr(holdings, name) for name in ("entries", "articles", "other")}
        st.caption(t("ask.holds", **counts))
    return model.strip() or None, candidates


def offer_statutes(visit: frame.Visit, time: str) -> bool:
    """Whether the visitor asks for them. They go into the default index only."""
    if visit.access.public or os.environ.get("MRC_INDEX"):
        return False
    words, note = visit.t(f"ask.statutes_{time}"), visit.t("ask.statutes_help")
    return st.button(words, help=note, icon=":material/download:", type="tertiary")


def download_statutes(visit: frame.Visit) -> None:
    problems: list[str] = []
    try:
        with st.spinner(visit.t("ask.statutes_working")):
            update_statutes(warn=problems.append)
    except MrcError as error:
        frame.show_error(error, visit.t)
    else:
        st.session_state.pop("kept-reply", None)
        if not problems:
            st.rerun()
        frame.show_note("\n".join(map(visit.t.message, problems)), "warning")


frame.run_page("ask", page)
