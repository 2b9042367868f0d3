"""Finding listed phrases in a text, from one morpheme's start to another's end."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from mrc_core.text.morphemes import Morpheme

T = TypeVar("T")


class Phrases(Generic[T]):
    """A phrase's own spaces are optional, and it takes no others: 특허청 is not in 특허 청구항."""

    def __init__(self, phrases: Mapping[T, str | Iterable[str]]) -> None:
        """Each value's phrases are a list, or one string with commas between them."""
        self._values = {
            spelling: value
            for value, listed in phrases.items()
            for phrase in (listed.split(", ") if isinstance(listed, str) else listed)
            for spelling in (phrase.lower(), phrase.lower().replace(" ", ""))
        }
        self._longest = max(map(len, self._values))

    def find(self, morphemes: Sequence[Morpheme]) -> Iterator[T]:
        """The value of each phrase in turn. Of those that start together, the longest counts."""
        first = 0
        while first < len(morphemes):
            spelling, found = "", None
            for last in range(first, len(morphemes)):
                apart = last > first and morphemes[last - 1].end < morphemes[last].start
                spelling += " " * apart + morphemes[last].text.lower()
                if len(spelling) > self._longest:
                    break
                if spelling in self._values:
                    found = last, self._values[spelling]
            if found:
                first, value = found
                yield value
            first += 1
