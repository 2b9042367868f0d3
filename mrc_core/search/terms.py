"""The terms that search matches: content morphemes, and character bigrams."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.morphemes import Morpheme
from mrc_core.text.normalize import normalize

_CONTENT = ("N", "VV", "VA", "XR", "XPN", "XSN", "SL", "SN", "SH", "MAG", "MM", "UNKNOWN")


@dataclass(frozen=True, slots=True)
class Terms:
    words: tuple[str, ...]
    bigrams: tuple[str, ...]  # Each begins with "#", so that none is taken for a word.

    @property
    def all(self) -> tuple[str, ...]:
        return self.words + self.bigrams


def terms_of(text: str) -> Terms:
    return terms_in(get_analyzer("mecab").analyze(normalize(text).text.lower()))


def terms_in(morphemes: Iterable[Morpheme]) -> Terms:
    """Bigrams run across spaces but not across particles, so 심사 청구 matches 심사청구."""
    words: list[str] = []
    runs = [""]
    for morpheme in morphemes:
        if morpheme.tag.startswith(_CONTENT):
            words.append(morpheme.text)
            runs[-1] += morpheme.text
        elif runs[-1]:
            runs.append("")
    return Terms(tuple(words), tuple(f"#{a}{b}" for run in runs for a, b in pairwise(run)))
