"""BM25 over several fields with one vocabulary, as arrays that an index can store."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Tables = dict[str, NDArray[Any]]
Scores = NDArray[np.float32]

_PARTS = {"data": np.float32, "indices": np.int32, "indptr": np.int64}
_K1, _B = 1.2, 0.6


def bm25_tables(fields: Mapping[str, Sequence[Sequence[str]]]) -> Tables:
    """`bm25_of_counts`, from each document's terms."""
    columns: dict[str, int] = {}
    ids = {
        name: [[columns.setdefault(t, len(columns)) for t in terms] for terms in documents]
        for name, documents in fields.items()
    }
    return bm25_of_counts({n: count_terms(x, len(columns)) for n, x in ids.items()}, list(columns))


def bm25_of_counts(fields: Mapping[str, "csr_array"], terms: Sequence[str]) -> Tables:
    """For each field, each term's score in each of its documents, as compressed sparse columns.

    The formula is Lucene's. bm25s takes no counts, and counting again would be most of an update.
    """
    tables: Tables = {}
    for name, counts in fields.items():
        lengths, scores = counts.sum(axis=1), counts.tocsc().astype(np.float32)
        holders = np.diff(scores.indptr)
        idf = np.log1p((len(lengths) - holders + 0.5) / (holders + 0.5))
        damping = _K1 * (1 - _B + _B * lengths / (lengths.mean() or 1))
        scores.data *= np.repeat(idf, holders) / (scores.data + damping[scores.indices])
        tables |= {f"{name}.{p}": getattr(scores, p).astype(kind) for p, kind in _PARTS.items()}
    words = "\n".join(terms).encode(errors="replace")
    return tables | {"vocabulary": np.frombuffer(words, np.uint8)}


def count_terms(documents: Sequence[Sequence[int]], width: int) -> "csr_array":
    """How often each document has each ID, of shape (documents, width)."""
    from scipy.sparse import csr_array

    ids = np.fromiter(chain.from_iterable(documents), np.int32)
    starts = np.cumsum([0, *map(len, documents)])
    counts = csr_array((np.ones_like(ids), ids, starts), (len(documents), width))
    counts.sum_duplicates()
    return counts


def vocabulary_of(tables: Tables) -> list[str]:
    return tables["vocabulary"].tobytes().decode().split("\n")


class Bm25:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._columns = {term: column for column, term in enumerate(vocabulary_of(tables))}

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
