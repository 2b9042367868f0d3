"""BM25 over several fields with one vocabulary, as arrays that an index can store."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Tables = dict[str, NDArray[Any]]
Scores = NDArray[np.float32]

_PARTS = {"data": np.float32, "indices": np.int32, "indptr": np.int64}


def bm25_tables(fields: Mapping[str, Sequence[Sequence[str]]]) -> Tables:
    """For each field, each term's score in each of its documents, as compressed sparse columns."""
    import bm25s

    vocabulary: dict[str, int] = {}
    tables: Tables = {}
    for name, documents in fields.items():
        ids = [[vocabulary.setdefault(t, len(vocabulary)) for t in terms] for terms in documents]
        scores = {"data": (), "indices": (), "indptr": (0,)}
        if any(ids):
            scores = bm25s.BM25(k1=1.2, b=0.6).build_index_from_ids(
                list(range(len(vocabulary))), ids, show_progress=False
            )
        tables |= {f"{name}.{p}": np.ascontiguousarray(scores[p], t) for p, t in _PARTS.items()}
    words = "\n".join(vocabulary).encode(errors="replace")
    return tables | {"vocabulary": np.frombuffer(words, np.uint8)}


class Bm25:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        words = tables["vocabulary"].tobytes().decode().split("\n")
        self._columns = {term: column for column, term in enumerate(words)}

    def __contains__(self, term: str) -> bool:
        return term in self._columns

    def scores(self, field: str, terms: Iterable[str], documents: int) -> Scores:
        data, indices, indptr = (self._tables[f"{field}.{part}"] for part in _PARTS)
        scores = np.zeros(documents, np.float32)
        for column in sorted({self._columns.get(term, len(indptr)) for term in terms}):
            if column + 1 < len(indptr):
                start, end = indptr[column : column + 2]
                scores[indices[start:end]] += data[start:end]
        return scores
