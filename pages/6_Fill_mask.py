"""Multilingual BERT and Patent-BERT on the same blanks, side by side."""

import streamlit as st

from mrc_core.ui import fill_mask, frame


def page(visit: frame.Visit) -> None:
    t = visit.t
    st.session_state.setdefault("masked", next(iter(fill_mask.EXAMPLES)))
    with (
        st.form("fill", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input(t("fill_mask.sentence"), key="masked", persist_state="session")
        st.form_submit_button(t("fill_mask.submit"), type="primary", on_click=submit)
    st.pills(
        t("fill_mask.examples"),
        list(fill_mask.EXAMPLES),
        key="masked-example",
        on_change=take_example,
        label_visibility="collapsed",
        wrap=True,
    )
    if (sentence := st.session_state.get("masked-sent")) is not None:
        with st.spinner(t("fill_mask.working")):
            found = frame.cached("fill", sentence, lambda: fill_mask.before_and_after(sentence))
        for column, side, filling, accuracy in zip(
            st.columns(2), ("before", "after"), found, fill_mask.recorded_accuracies(), strict=True
        ):
            title, caption = t(f"fill_mask.{side}"), t("fill_mask.accuracy", value=accuracy)
            column.html(fill_mask.card(filling, title, caption, t))
    st.caption(t("fill_mask.note"))


def submit() -> None:
    st.session_state["masked-sent"] = st.session_state["masked"]


def take_example() -> None:
    if example := st.session_state["masked-example"]:
        st.session_state.update({"masked": example, "masked-example": None})
        submit()


frame.run_page("fill_mask", page)
