"""The term encoder: a text's vector is the sum of its terms' vectors, scaled to length 1."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from mrc_core.files import replacing
from mrc_core.paths import resource

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Vector = NDArray[np.float32]


class TermEncoder:
    def __init__(self, terms: list[str], vectors: Vector) -> None:
        self.rows = {term: row for row, term in enumerate(terms)}
        self.vectors = vectors

    def bag(self, terms: Iterable[str]) -> tuple[list[int], list[float]]:
        """Rows and weights. A term counts less each time that it comes again."""
        counts = Counter(self.rows[term] for term in terms if term in self.rows)
        return list(counts), [count**0.5 for count in counts.values()]

    def encode(self, terms: Iterable[str]) -> Vector:
        rows, weights = self.bag(terms)
        total: Vector = np.array(weights, np.float32) @ self.vectors[rows]
        return total / max(float(np.linalg.norm(total)), 1e-9)

    def encode_counts(self, counts: "csr_array", terms: Sequence[str]) -> Vector:
        """`encode` of each row of counts, whose columns are `terms`."""
        known = [column for column, term in enumerate(terms) if term in self.rows]
        weights = counts[:, known].astype(np.float32).sqrt().sorted_indices()
        totals: Vector = weights @ self.vectors[[self.rows[terms[column]] for column in known]]
        totals /= np.maximum(np.linalg.norm(totals, axis=1, keepdims=True), 1e-9)
        return totals

    def save(self, path: Path) -> None:
        scales = np.maximum(np.abs(self.vectors).max(axis=1, keepdims=True), 1e-9) / 127
        tensors = {
            "terms": np.frombuffer("\n".join(self.rows).encode(), np.uint8),
            "levels": np.rint(self.vectors / scales).astype(np.int8),
            "scales": scales.astype(np.float32),
        }
        with replacing(path) as temporary:
            save_file(tensors, temporary)


@cache
def load_term_encoder() -> TermEncoder:
    tensors = load_file(resource("assets", "search", "term-vectors.safetensors"))
    terms = tensors["terms"].tobytes().decode().split("\n")
    return TermEncoder(terms, tensors["levels"] * tensors["scales"])
