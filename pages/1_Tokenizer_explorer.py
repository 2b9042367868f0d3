"""One sentence through every analyzer, and ReTE step by step."""

from functools import partial

import streamlit as st

from mrc_core.analysis.breakdown import occurrences, rete_steps
from mrc_core.analysis.token_report import piece_table
from mrc_core.text.normalize import tidy
from mrc_core.ui import choices, frame, markup, service, token_markup
from mrc_core.ui.wording import EXAMPLE_SENTENCES


def page(visit: frame.Visit) -> None:
    t = visit.t
    if "sentence" not in st.session_state:
        take(next(iter(EXAMPLE_SENTENCES)))
    with (
        st.form("explore", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        typed = st.text_input(t("explorer.sentence"), key="sentence", persist_state="session")
        answer = st.text_input(t("explorer.answer"), key="span", width=200, persist_state="session")
        st.form_submit_button(t("explorer.submit"), type="primary")
    st.pills(
        t("explorer.examples"),
        list(EXAMPLE_SENTENCES),
        key="example",
        on_change=lambda: take(st.session_state["example"]),
        label_visibility="collapsed",
        wrap=True,
    )
    sentence = tidy(typed)  # A syllable is one column, also where a Mac has taken it apart.
    _, vocabulary = choices.vocabulary(visit)
    with st.spinner(t("explorer.loading")):
        breakdowns = service.compare(sentence, vocabulary)

    spans = occurrences(sentence, answer)
    span = spans[0] if spans else None
    if len(spans) > 1:
        label = partial(choices.occurrence_label, sentence, spans)
        span = st.selectbox(t("explorer.occurrence"), spans, format_func=lambda s: label(s[0]))
    if span:
        st.html(token_markup.verdict(sentence, breakdowns, span, t))
    elif answer.strip():
        frame.show_note(t("explorer.absent"))
    scrolling = f"<script>{markup.script('scrolling')}</script>"
    st.html(
        token_markup.grid(sentence, breakdowns, span, t) + scrolling, unsafe_allow_javascript=True
    )

    installed, missing = service.analyzers()
    with st.expander(t("app.table"), type="compact", key="open-tokens", on_change="rerun") as box:
        if box.open:
            frame.show_table(piece_table(breakdowns), "tokens", t)
    if missing:
        with st.expander(t("explorer.missing", names=", ".join(missing)), type="compact"):
            frame.show_note("\n".join(map(t.message, dict.fromkeys(missing.values()))))
    if span:
        frame.heading(t("rete.title"), t("rete.lead"))
        name = frame.choose(t("rete.analyzer"), {name: name for name in installed}, "rete")
        st.html(token_markup.rete(rete_steps(sentence, span, installed[name], vocabulary), span, t))


def take(example: str | None) -> None:
    if example:
        st.session_state.update(sentence=example, span=EXAMPLE_SENTENCES[example], example=None)


frame.run_page("explorer", page)
