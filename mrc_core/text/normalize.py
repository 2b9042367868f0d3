"""One spelling for text that looks the same, with a way back to the caller's offsets."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import regex

_SPACES = [*range(0x20), *range(0x7F, 0xA1), 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000]
_SAME_LENGTH = {
    **dict.fromkeys(_SPACES, " "),
    **dict.fromkeys(map(ord, "\n\r\x85\u2028\u2029"), "\n"),
    **dict.fromkeys(map(ord, "ㆍᆞ・･‧∙"), "·"),
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # Full-width ASCII.
}
_INVISIBLE = regex.compile(r"[\p{Cf}\ufe00-\ufe0f]")


@dataclass(frozen=True, slots=True)
class Normalized:
    """Character `i` of `text` came from `starts[i]:ends[i]` of the caller's text."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @property
    def keeps_offsets(self) -> bool:
        """Whether every character stands where it stood, as in most text."""
        return isinstance(self.starts, range)

    def to_source(self, start: int, end: int) -> tuple[int, int]:
        if start == end:
            edge = self.starts[start] if start < len(self.text) else max(self.ends[-1:], default=0)
            return edge, edge
        return self.starts[start], self.ends[end - 1]

    def from_source(self, start: int, end: int) -> tuple[int, int]:
        if self.keeps_offsets and 0 <= start <= end <= len(self.text):
            return start, end
        return bisect_right(self.ends, start), bisect_left(self.starts, end)


def normalize(text: str) -> Normalized:
    """Compose to NFC, drop invisible characters, and fold spaces, widths and middle dots."""
    folded = text.translate(_SAME_LENGTH)
    if unicodedata.is_normalized("NFC", folded) and not _INVISIBLE.search(folded):
        return Normalized(folded, range(len(text)), range(1, len(text) + 1))

    kept = [i for i, character in enumerate(folded) if not _INVISIBLE.match(character)]
    characters: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for cluster in regex.finditer(r"\X", "".join(folded[i] for i in kept)):
        sources = kept[cluster.start() : cluster.end()]
        composed = unicodedata.normalize("NFC", cluster[0])
        characters.append(composed)
        if composed == cluster[0]:
            starts += sources
            ends += [i + 1 for i in sources]
        else:
            starts += [sources[0]] * len(composed)
            ends += [sources[-1] + 1] * len(composed)
    return Normalized("".join(characters), starts, ends)


def has_final_consonant(word: str) -> bool:
    """Whether it ends in a Hangul syllable that takes 은 and not 는."""
    return "가" <= word[-1] <= "힣" and (ord(word[-1]) - ord("가")) % 28 > 0


def tidy(text: str) -> str:
    """Compose Hangul and unify spaces and line ends, but keep the law's own ㆍ."""
    return "ㆍ".join(normalize(part).text for part in text.replace("\r\n", "\n").split("ㆍ"))
