"""How often each term occurs in each text. An index keeps this, and analyzes only new lines."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

from mrc_core.progress import track
from mrc_core.search.bm25 import Tables, count_terms, vocabulary_of
from mrc_core.search.terms import terms_of


def term_counts(
    fields: Mapping[str, Sequence[str]], earlier: Tables
) -> tuple[dict[str, sparse.csr_array], list[str], Tables]:
    """Each field's counts (texts, terms), the terms, and the tables for the next `earlier`.

    The result is the same with and without `earlier`, and keeps no word of a line that is gone.
    """
    rows: dict[str, int] = {}
    lines_of = {
        name: [[rows.setdefault(line, len(rows)) for line in text.split("\n")] for text in texts]
        for name, texts in fields.items()
    }
    digests = np.frombuffer(b"".join(map(_digest, rows)), "<i8")
    by_line, terms = _line_counts(list(rows), digests.tolist(), earlier)
    counts = {name: count_terms(lines, len(rows)) @ by_line for name, lines in lines_of.items()}
    kept = {
        "lines.digests": digests,
        "lines.data": by_line.data.astype(np.min_scalar_type(by_line.data.max(initial=0))),
        "lines.indices": by_line.indices.astype(np.int32),
        "lines.indptr": by_line.indptr.astype(np.int64),
    }
    return counts, terms, kept


def _line_counts(
    lines: Sequence[str], digests: Iterable[int], earlier: Tables
) -> tuple[sparse.csr_array, list[str]]:
    known = {
        digest: row
        for row, digest in enumerate(np.array(earlier.get("lines.digests", ())).tolist())
    }
    columns = {term: i for i, term in enumerate(vocabulary_of(earlier) if known else ())}
    places, new = [], list[str]()
    for line, digest in zip(lines, digests, strict=True):
        places.append(known.get(digest, len(known) + len(new)))
        new += [] if digest in known else [line]
    ids = [
        [columns.setdefault(term, len(columns)) for term in terms_of(line).all]
        for line in track(new, "Indexing")
    ]
    counts = count_terms(ids, len(columns))
    if known:
        stored = tuple(earlier[f"lines.{part}"] for part in ("data", "indices", "indptr"))
        old = sparse.csr_array(stored, (len(known), len(columns)), np.int32)
        counts = sparse.vstack([old, counts], "csr")
    counts = counts[places]
    used = np.bincount(counts.indices, minlength=len(columns)).tolist()
    terms = sorted(term for term, column in columns.items() if used[column])
    return counts[:, [columns[term] for term in terms]].sorted_indices(), terms


def _digest(line: str) -> bytes:
    return hashlib.blake2b(line.encode(errors="surrogatepass"), digest_size=8).digest()
