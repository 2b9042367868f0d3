"""A corpus as token IDs on disk. It is mapped and not read, so its size does not matter."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mrc_core.files import replacing
from mrc_core.text.normalize import normalize
from mrc_core.text.tokenizer import Tokenizer

_SENTENCES_AT_ONCE = 2_000


@dataclass(frozen=True)
class TokenFile:
    """All documents in a row, each closed by a separator.

    A joint is the start of a sentence that follows another of the same document.
    """

    ids: NDArray[np.int32]
    joints: NDArray[np.int64]
    document_ends: NDArray[np.int64]

    @classmethod
    def open(cls, folder: Path) -> "TokenFile":
        return cls(
            _mapped(folder / "ids", np.int32),
            _mapped(folder / "joints", np.int64),
            _mapped(folder / "ends", np.int64),
        )

    def take(self, start: int, count: int) -> NDArray[np.int32]:
        """After the last document comes the first."""
        return self.ids[np.arange(start, start + count) % len(self.ids)]

    def joints_between(self, start: int, end: int) -> NDArray[np.int64]:
        first, last = np.searchsorted(self.joints, [start + 1, end])
        return self.joints[first:last]

    def document_at(self, place: int) -> int:
        return int(np.searchsorted(self.document_ends, place, side="right"))


def write_tokens(
    documents: Iterable[Sequence[str]], tokenizer: Tokenizer, separator: int, folder: Path
) -> None:
    """Each document is given as its sentences."""
    with (
        replacing(folder / "ids") as ids_path,
        replacing(folder / "joints") as joints_path,
        replacing(folder / "ends") as ends_path,
        ids_path.open("wb") as ids,
        joints_path.open("wb") as joints,
        ends_path.open("wb") as ends,
    ):
        place = 0
        for group in _groups(documents):
            encoded = iter(_encode(tokenizer, [s for document in group for s in document]))
            for document in group:
                start = place
                for sentence in filter(None, [next(encoded) for _ in document]):
                    if place > start:
                        joints.write(array("q", [place]))
                    ids.write(array("i", sentence))
                    place += len(sentence)
                if place > start:
                    ids.write(array("i", [separator]))
                    place += 1
                    ends.write(array("q", [place]))


def _groups(documents: Iterable[Sequence[str]]) -> Iterable[list[Sequence[str]]]:
    group: list[Sequence[str]] = []
    sentences = 0
    for document in documents:
        group.append(document)
        sentences += len(document)
        if sentences >= _SENTENCES_AT_ONCE:
            yield group
            group, sentences = [], 0
    yield group


def _encode(tokenizer: Tokenizer, sentences: list[str]) -> list[Sequence[int]]:
    if tokenizer.analyzer:
        return [tokenizer.tokenize(sentence).ids for sentence in sentences]
    # The same IDs as `tokenize` gives, on every core and without their offsets.
    texts = [normalize(sentence).text for sentence in sentences]
    encodings = tokenizer.vocabulary.backend.encode_batch_fast(texts, add_special_tokens=False)
    return [encoding.ids for encoding in encodings]


def _mapped(path: Path, dtype: type) -> NDArray:
    if not path.stat().st_size:  # An empty file cannot be mapped.
        return np.zeros(0, dtype)
    return np.asarray(np.memmap(path, dtype, mode="r"))
