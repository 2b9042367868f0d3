"""Indexing a folder again: what the index that is to be replaced still has to give."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from mrc_core.documents.reading import Documents
from mrc_core.errors import MrcError
from mrc_core.search.bm25 import Tables
from mrc_core.search.index import build_stored
from mrc_core.search.knowledge import knowledge_digest
from mrc_core.search.store import read_index, write_index


def indexed_before(folder: Path) -> tuple[Documents, Tables]:
    """Nothing, where there is no index, or a damaged one, or one from another release."""
    with suppress(MrcError):
        stored = read_index(folder)
        if stored.knowledge == knowledge_digest() and "files" in stored.tables:
            digests = json.loads(stored.tables["files"].tobytes())
            return Documents(list(stored.passages), [], digests=digests), stored.tables
    return Documents([], []), {}


def save_documents(
    documents: Documents, folder: Path, *, with_handbook: bool, earlier: Tables
) -> None:
    stored = build_stored(documents.passages, with_handbook=with_handbook, earlier=earlier)
    files = np.frombuffer(json.dumps(documents.digests).encode(), np.uint8)
    write_index(folder, replace(stored, tables=stored.tables | {"files": files}))
