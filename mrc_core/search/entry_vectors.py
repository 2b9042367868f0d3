"""The sentence encoder's vectors of entries. The casebook's are shipped, and others are cached."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from mrc_core.errors import MrcError
from mrc_core.files import contents_digest, write_bytes
from mrc_core.law.casebook import Entry, wordings_of
from mrc_core.paths import cache_dir
from mrc_core.progress import track
from mrc_core.runtime.checkpoint import ADAPTER_WEIGHTS
from mrc_core.search.sentence_encoder import FOLDER, load_sentence_encoder, unit

SHIPPED = FOLDER / "entry-vectors.safetensors"
VIEWS = ("question", "answer", "wordings")

Vectors = dict[str, NDArray[np.float16]]  # By `key`, each of shape (views, width).


def entry_vectors(entries: Sequence[Entry]) -> NDArray[np.float32]:
    """Of shape (views, entries, width). Only an entry that is new or changed is encoded."""
    known = _read(SHIPPED)
    keys = list(map(key, entries))
    if not known.keys() >= set(keys):
        sources = "\n".join(sorted({entry.passage.source for entry in entries}))
        name = contents_digest([FOLDER / ADAPTER_WEIGHTS], ascii(sources))
        cached = cache_dir() / "entries" / f"{name}.safetensors"
        known |= update_vectors(cached, [entry for entry in entries if key(entry) not in known])
    return np.stack([known[name] for name in keys], axis=1).astype(np.float32)


def update_vectors(path: Path, entries: Sequence[Entry]) -> Vectors:
    """Make the file hold these entries' vectors, and no others."""
    known = _read(path)
    vectors = {name: known[name] for name in map(key, entries) if name in known}
    for entry in track([e for e in entries if key(e) not in known], "Encoding questions"):
        texts = [entry.question, entry.answer, *wordings_of(entry)]
        encoded = load_sentence_encoder().encode(texts)
        views = [encoded[0], encoded[1], unit(encoded.mean(axis=0))]
        vectors[key(entry)] = np.array(views, np.float16)
    if vectors.keys() != known.keys():
        with suppress(MrcError):  # A cache that cannot be written costs only time.
            write_bytes(path, save(vectors))
    return vectors


def key(entry: Entry) -> str:
    texts = entry.question, entry.answer, wordings_of(entry)
    return hashlib.sha256(repr(texts).encode(errors="replace")).hexdigest()[:16]


def _read(path: Path) -> Vectors:
    with suppress(OSError, SafetensorError):
        return load_file(path)
    return {}
