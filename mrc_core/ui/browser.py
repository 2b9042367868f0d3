"""What needs a script in the browser: questions as buttons, marking text, and storage."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mrc_core.text.spans import Span
from mrc_core.ui.markup import script

_ASKING = """
export default function ({ setTriggerValue }) {
  window.mrcAsking?.abort();
  const listening = (window.mrcAsking = new AbortController());
  onAsk((question) => setTriggerValue("asked", question), listening.signal);
  return () => listening.abort();
}
"""


def on_ask(ask: Callable[[str], None]) -> None:
    """Call `ask` with the question of a `button.ask` that is clicked anywhere on the page."""

    def asked() -> None:
        if isinstance(question := st.session_state["asking"].get("asked"), str):
            ask(question)

    _component("asking", _ASKING)(key="asking", on_asked_change=asked)


def markable(text: str, span: Span | None, key: str) -> Span | None:
    """Show `text` with its `span` marked. Returns what the visitor has just selected."""
    data = {"text": text, "span": span}
    match _component("markable")(key=key, data=data, on_marked_change=lambda: None).get("marked"):
        case [int(start), int(end)] if 0 <= start < end <= len(text):
            return start, end
    return None


def storage(name: str, value: str | None, on_load: Callable[[str], None]) -> bool:
    """Keep `value` in the browser, and say whether that works.

    While `value` is None, and whenever another tab changes it, `on_load` gets what is kept.
    """
    key = f"storage-{name}"

    def loaded() -> None:
        if isinstance(found := st.session_state[key].get("loaded"), dict):
            on_load(str(found.get("text", "")))

    state = _component("storage")(
        key=key,
        data={"name": f"patent-mrc.{name}", "value": value},
        on_loaded_change=loaded,
        on_failed_change=lambda: None,
    )
    return not state.get("failed")


def _component(name: str, more: str = "") -> Any:
    return st.components.v2.component(f"mrc_{name}", js=script(name) + more, isolate_styles=False)
