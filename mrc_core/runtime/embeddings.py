"""A model's embedding table on disk, in int8 with a scale for each token.

It is most of a multilingual model, and few of its rows are ever used. So rows are read as
they are needed: a memory map would pull their neighbours in too, and soon the whole table.
"""

import threading
import weakref
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_ROWS_AT_ONCE = 4_096


def save_embeddings(table: NDArray[np.float32], path: Path) -> None:
    stored = np.empty(len(table), [("scale", np.float32), ("levels", np.int8, table.shape[1:])])
    for first in range(0, len(table), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        stored["scale"][rows] = np.maximum(np.abs(table[rows]).max(axis=1), 1e-9) / 127
        stored["levels"][rows] = np.rint(table[rows] / stored["scale"][rows, None])
    np.save(path, stored)


class Embeddings:
    def __init__(self, path: Path) -> None:
        header = np.load(path, mmap_mode="r")
        self._start, self._row = header.offset, header.dtype
        self._file = path.open("rb", buffering=0)
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def __call__(self, ids: Sequence[int]) -> NDArray[np.float32]:
        stored = {}
        with self._lock:
            for token in set(ids):
                self._file.seek(self._start + token * self._row.itemsize)
                stored[token] = self._file.read(self._row.itemsize)
        rows = np.frombuffer(b"".join(stored[token] for token in ids), self._row)
        return np.asarray(rows["levels"] * rows["scale"][:, None])  # (tokens, width)
