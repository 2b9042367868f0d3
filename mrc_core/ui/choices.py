"""Choices that several pages offer: a vocabulary, and one occurrence of an answer."""

from pathlib import Path

import streamlit as st

from mrc_core.errors import MrcError
from mrc_core.runtime.checkpoint import load_vocabulary
from mrc_core.text.vocabulary import Vocabulary
from mrc_core.ui import frame, service, uploads

_AROUND = 14


def vocabulary(visit: frame.Visit) -> tuple[object, Vocabulary]:
    """The chosen vocabulary, and something that changes when it does."""
    t = visit.t
    options = {name: name for name in service.VOCABULARIES} | {"file": t("explorer.by_file")}
    if not visit.access.public:
        options["name"] = t("explorer.by_name")
    chosen = frame.choose(t("explorer.vocabulary"), options, "vocabulary", show_label=True)

    def read(path: Path) -> Vocabulary:
        if visit.access.public and path.suffix.lower() == ".json":  # It may hold any pattern.
            raise MrcError(f"{path}: a public server takes a vocab.txt, and no tokenizer.json.")
        return load_vocabulary(path)

    if chosen == "file":
        files = uploads.uploader(t("explorer.file"), "vocabulary-file", visit)
        for found in uploads.read_all(files, read, "vocabulary", visit).values():
            return uploads.identity(files), found
    elif chosen == "name":
        name = st.text_input(
            t("explorer.name"),
            placeholder="beomi/kcbert-base",
            key="vocabulary-name",
            persist_state="session",
        )
        chosen = name.strip() or chosen
    if chosen in ("file", "name"):
        st.caption(t("explorer.waiting"))
        chosen = next(iter(service.VOCABULARIES))
    with st.spinner(t("explorer.loading")):
        return chosen, service.vocabulary(chosen)


def occurrence_label(text: str, spans: list[tuple[int, int]], start: int) -> str:
    """Such as `2. …날부터 【3개월】이 되는…`."""
    number, end = next((n, end) for n, (first, end) in enumerate(spans, 1) if first == start)
    before, after = text[max(start - _AROUND, 0) : start], text[end : end + _AROUND]
    return f"{number}. …{before}【{text[start:end]}】{after}…"
