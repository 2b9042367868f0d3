"""Visitors' files. They are on disk only while they are read, and kept for their sender alone."""

import os
import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from mrc_core.data.records import Record
from mrc_core.errors import MrcError
from mrc_core.ui import frame, markup, service
from mrc_core.ui.hosting import PUBLIC_LIMITS, Access

T = TypeVar("T")


def uploader(label: str, key: str, visit: frame.Visit, *, many: bool = False) -> list[UploadedFile]:
    """The files given here, until the visitor removes them.

    Streamlit's widget forgets its files when it is not drawn, so it only hands them over. Any file
    is taken, so that it is our reader that says what is wrong with it.
    """
    state, access = st.session_state, visit.access
    kept: dict[str, UploadedFile] = state.setdefault(f"files-{key}", {})
    widget = f"{key}-{state.setdefault(f'uploads-{key}', 0)}"

    def keep() -> None:
        if given := state[widget]:
            earlier, new = (kept, given) if many else ({}, [given])
            state[f"files-{key}"] = earlier | {file.name: file for file in new}
            state[f"uploads-{key}"] += 1

    most = PUBLIC_LIMITS["megabytes in an upload"] if access.public else None

    def remove(name: str) -> None:
        kept.pop(name, None)

    st.file_uploader(
        label, accept_multiple_files=many, key=widget, on_change=keep, max_upload_size=most
    )
    for name, file in kept.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(markup.block(markup.tag("span", "file", markup.text(name))), width="content")
            st.button(
                visit.t("app.remove"),
                key=f"remove-{file.file_id}",
                on_click=remove,
                args=(name,),
                type="tertiary",
                icon=":material/close:",
            )
    access.check("uploaded files", len(kept))
    for file in kept.values():
        access.check("megabytes in an upload", file.size / 2**20)
    return list(kept.values())


def forget(key: str) -> None:
    st.session_state.pop(f"files-{key}", None)


def identity(files: Sequence[UploadedFile]) -> tuple[str, ...]:
    return tuple(file.file_id for file in files)


def read_all(
    files: Sequence[UploadedFile], read: Callable[[Path], T], slot: str, visit: frame.Visit
) -> dict[str, T]:
    """Each file as `read` gives it, by name. They are read once, under a progress bar."""

    def read_each() -> dict[str, T]:
        found: dict[str, T] = {}
        with service.long_job(visit.access):
            for file in frame.progress(visit.t("app.reading"))(files):
                found[unique(file.name, found)] = read_upload(file.name, file.getvalue(), read)
        return found

    return frame.cached(slot, identity(files), read_each) if files else {}


def read_upload(name: str, content: bytes, read: Callable[[Path], T]) -> T:
    """Messages name the file, and no folder of the server."""
    safe = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name)[-60:].strip(". ") or "upload"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, safe)
        path.write_bytes(content)
        try:
            return read(path)
        except MrcError as error:
            raise MrcError(without_folder(str(error), path)) from error


def without_folder(message: str, path: Path) -> str:
    return message.replace(f"{path.parent}{os.sep}", "")


def check_size(records: Sequence[Record], access: Access) -> None:
    access.check("questions in a data set", len(records))
    access.check(
        "categories or types", len({r.category for r in records} | {r.type for r in records})
    )


def unique(name: str, taken: "dict[str, T]") -> str:
    while name in taken:
        name += "′"
    return name
