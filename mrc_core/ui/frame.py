"""What every Streamlit page has around it, and the pieces that pages share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar
from urllib.parse import urlsplit

import streamlit as st

from mrc_core.data.delimited import to_delimited
from mrc_core.errors import MrcError
from mrc_core.ui import markup
from mrc_core.ui.hosting import Access, is_public
from mrc_core.ui.wording import LANGUAGES, Wording

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

PAGES = {
    "ask": "app.py",
    "calculator": "pages/0_Calculator.py",
    "explorer": "pages/1_Tokenizer_explorer.py",
    "errors": "pages/2_Token_errors.py",
    "scores": "pages/3_Scores.py",
    "dataset": "pages/4_Data_set.py",
    "label": "pages/5_Label.py",
    "fill_mask": "pages/6_Fill_mask.py",
    "experiments": "pages/7_Experiments.py",
}

_STYLE = markup.STYLE + Path(__file__).with_name("frame.css").read_text("utf-8")
_WIDTHS = {"question": 340, "gold": 200, "prediction": 200}
_PINNED = ("analyzer", "cell")  # They name a row, and stay in view on a phone.

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Visit:
    t: Wording
    access: Access


def run_page(name: str, body: Callable[[Visit], None]) -> None:
    """Draw the navigation and the title, then `body`. An MrcError becomes a message."""
    reached_as = urlsplit(f"//{st.context.headers.get('Host', '')}").hostname
    access = Access(is_public(st.get_option("server.address"), reached_as))
    t = Wording(_language())
    st.set_page_config(f"{t(f'page.{name}')} · {t('app.name')}", _icon(), layout="wide")
    own = f'.st-key-to-{name} a{{background:#3b74e02b}} :root{{--upload:"{t("app.upload")}"}}'
    st.html(f"<style>{_STYLE}{own}</style>")
    with st.container(
        key="navigation", horizontal=True, gap="xxsmall", vertical_alignment="center"
    ):
        for key, page in PAGES.items():
            with st.container(key=f"to-{key}", width="content"):
                st.page_link(page, label=t(f"page.{key}"), query_params=_kept_parameters())
        st.space("stretch")
        other = next(code for code in LANGUAGES if code != t.language)
        st.button(
            LANGUAGES[other],
            icon=":material/translate:",
            type="tertiary",
            on_click=lambda: st.query_params.update(lang=other),
        )
    st.title(t(f"title.{name}"), anchor=False)
    st.markdown(t(f"lead.{name}"))
    try:
        body(Visit(t, access))
    except MrcError as error:
        show_error(error, t)
    st.space()
    st.caption(t("app.public" if access.public else "app.private"))


def show_error(error: MrcError, t: Wording) -> None:
    show_note(f"{t('app.problem')} {t.message(error)}", "error")


def show_note(message: str, kind: str = "") -> None:
    """Streamlit's own alerts read Markdown, and a message may quote the user."""
    st.html(markup.block(markup.note(message, kind)))


def show_command(command: str, t: Wording) -> None:
    line = markup.text(t("app.recorded_by")), " ", markup.tag("code", "", markup.text(command))
    st.html(markup.block(markup.tag("div", "quiet", *line)))


def heading(words: str, explanation: str = "") -> None:
    st.subheader(words, anchor=False)
    if explanation:
        st.caption(explanation)


def choose(label: str, options: dict[str, str], key: str, *, show_label: bool = False) -> str:
    """One of a few of our own options, given with their words."""
    chosen = st.pills(
        label,
        list(options),
        default=next(iter(options)),
        required=True,
        format_func=options.__getitem__,
        key=key,
        label_visibility="visible" if show_label else "collapsed",
        wrap=True,
        persist_state="session",
    )
    return str(chosen)


def cached(slot: str, key: object, make: Callable[[], T]) -> T:
    """What `make` gave for this key, kept for this visitor alone and until the key changes."""
    kept: tuple[object, T] | None = st.session_state.get(f"kept-{slot}")
    if kept is None or kept[0] != key:
        kept = st.session_state[f"kept-{slot}"] = key, make()
    return kept[1]


def progress(label: str) -> Callable[[Sequence[T]], Iterator[T]]:
    """Wraps a loop in a progress bar."""

    def track(items: Sequence[T]) -> Iterator[T]:
        bar = st.progress(0.0, label)
        try:
            for done, item in enumerate(items):
                if done % max(len(items) // 100, 1) == 0:
                    bar.progress(done / len(items), f"{label} ({done:,} / {len(items):,})")
                yield item
        finally:
            bar.empty()

    return track


def show_chart(figure: "go.Figure", rows: "pd.DataFrame", name: str, t: Wording) -> None:
    """A chart over the table that it was drawn from."""
    buttons = {"displaylogo": False, "modeBarButtons": [["toImage"]]}
    st.plotly_chart(figure, key=f"chart-{name}", config=buttons)
    with st.expander(t("app.table"), type="compact", key=f"open-{name}", on_change="rerun") as box:
        if box.open:
            show_table(rows, name, t)


def show_table(
    rows: "pd.DataFrame",
    name: str,
    t: Wording,
    *,
    pick: Literal["", "optional", "required"] = "",
) -> int | None:
    """A table with its download. With `pick`, the place of the row that is ticked."""
    if rows.empty:
        st.caption(t("app.nothing"))
        return None
    shown = rows.copy()
    for column in rows.columns[rows.columns.str.endswith("_interval")]:
        shown[column] = rows[column].map(lambda p: f"{p[0]:.1f}–{p[1]:.1f}", na_action="ignore")
    columns = {
        column: st.column_config.Column(
            t.name("column", column), width=_WIDTHS.get(column), pinned=column in _PINNED
        )
        for column in shown
    }
    options: dict[str, Any] = {"height": 316 if len(rows) > 8 else "auto"}
    if pick:
        # Other rows are another table, whose selection starts afresh.
        key = f"rows-{name}-{hash(tuple(rows['id']))}"
        mode = "single-row-required" if pick == "required" else "single-row"
        options |= {"key": key, "on_select": "rerun", "selection_mode": mode}
    state: Any = st.dataframe(
        shown.round(2), hide_index=True, column_config=columns, placeholder="", **options
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        hint = f" · {t('app.pick_row')}" * (pick == "required")
        st.caption(t("app.rows", count=len(rows)) + hint)
        st.download_button(
            t("app.download"),
            lambda: table_bytes(shown),
            f"{name}.csv",
            "text/csv",
            key=f"download-{name}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
    return next(iter(state.selection.rows), 0 if pick == "required" else None) if pick else None


def table_bytes(rows: "pd.DataFrame") -> bytes:
    """CSV for Excel, in which no cell is a formula."""
    cells = rows.astype(object).where(rows.notna(), "").map(str).to_numpy().tolist()
    return to_delimited([list(rows.columns), *cells], ",")


def _language() -> str:
    """The link's `?lang=`, or else the browser's."""
    if (asked := st.query_params.get("lang")) in LANGUAGES:
        return str(asked)
    return "ko" if (st.context.locale or "ko").startswith("ko") else "en"


def _kept_parameters() -> dict[str, str]:
    return {"lang": _language()} if "lang" in st.query_params else {}


def _icon() -> str:
    """Streamlit would fetch a named icon from another host."""
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">'
        '<rect width="32" height="32" rx="7" fill="#3b74e0"/>'
        '<path d="M7 9h18M7 23h11" stroke="#fff" stroke-width="3"/>'
        '<path d="M7 16h18" stroke="#f5c518" stroke-width="5"/></svg>'
    )
