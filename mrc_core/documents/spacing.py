"""Whether a space stood where a line was broken.

Korean is broken between any two syllables, and most PDF writers drop the space at a line's end.
So we ask how the document spaces the same letters elsewhere, and Mecab where it is silent.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from mrc_core.text.morphemes import Analyzer

_REACH = 12
_EVIDENCE_CHARS = 500_000
# Letters before and after the break, from weak evidence to strong.
_CONTEXTS = (((1, 1),), ((2, 1), (1, 2)), ((2, 2), (3, 1), (1, 3)), ((3, 3),))
_NUMBER = re.compile(r"\d+")
_Context = tuple[str, str]


def spaces_at(breaks: Sequence[tuple[str, str]], lines: Iterable[str]) -> list[bool]:
    """For each `(line, next line)`, whether they are joined with a space."""
    kept = sum(before.endswith(" ") for before, _ in breaks)
    if kept > max(len(breaks) / 4, 2):  # This writer keeps its spaces.
        return [before.endswith(" ") or bool(_by_rule(before, after)) for before, after in breaks]
    ends = [(before[-_REACH:], after[:_REACH]) for before, after in breaks]
    counts = _count({context for end in ends for context in _contexts(*_letters(*end))}, lines)
    spaces = [
        _likelihood(*end, counts) > 0.5 if (rule := _by_rule(*end)) is None else rule
        for end in ends
    ]
    if len(spaces) >= 20 and sum(spaces) > 0.85 * len(spaces):  # It breaks only between words.
        return [True] * len(spaces)
    return spaces


def _by_rule(before: str, after: str) -> bool | None:
    last, first = before[-1], after[0]
    if last == " ":
        return True
    if last in "([<「『“‘ㆍ·/~-" or first in ")]>」』”’ㆍ·/~.,:;%":
        return False
    if last == "," and re.match(r"\d,\d{3}(?!\d|\.)", before[-2:] + after):
        return False
    if last in ",.:;?!" or all(c.isascii() and c.isalnum() for c in (last, first)):
        return True
    return None


def _letters(before: str, after: str) -> _Context:
    return _NUMBER.sub("0", before).replace(" ", ""), _NUMBER.sub("0", after).replace(" ", "")


def _contexts(before: str, after: str) -> Iterator[_Context]:
    return ((before[-left:], after[:right]) for level in _CONTEXTS for left, right in level)


def _count(wanted: set[_Context], lines: Iterable[str]) -> Counter[tuple[_Context, bool]]:
    """How often each context has a space in its middle, and how often none."""
    counts: Counter[tuple[_Context, bool]] = Counter()
    room = _EVIDENCE_CHARS if wanted else 0
    for line in lines:
        if room <= 0:
            break
        words = _NUMBER.sub("0", line[:room]).split()
        room -= len(line)
        letters, offset = "".join(words), 0
        for word in words:
            for at in range(max(offset, 1), offset + len(word)):
                if (letters[at - 1], letters[at]) in wanted:
                    around = set(_contexts(letters[max(at - 3, 0) : at], letters[at : at + 3]))
                    counts.update((context, at == offset) for context in around & wanted)
            offset += len(word)
    return counts


def _likelihood(before: str, after: str, counts: Counter[tuple[_Context, bool]]) -> float:
    """Of a space. Each level of context corrects the estimate of the one below."""
    likelihood = _by_grammar(before, after)
    head, tail = _letters(before, after)
    for level, smoothing in zip(_CONTEXTS, (8, 1, 1, 0.5), strict=True):
        contexts = [(head[-left:], tail[:right]) for left, right in level]
        spaced = sum(counts[context, True] for context in contexts)
        joined = sum(counts[context, False] for context in contexts)
        likelihood = (spaced + smoothing * likelihood) / (spaced + joined + smoothing)
    return likelihood


def _by_grammar(before: str, after: str) -> float:
    morphemes = _mecab().analyze(before + after)
    at = next((i for i, m in enumerate(morphemes) if m.start == len(before)), 0)
    if not at:
        return 0.05  # Inside a morpheme.
    last, first = morphemes[at - 1].tag.split("+")[-1], morphemes[at].tag
    if first.startswith(("J", "E", "XS", "VCP")) or last in ("XPN", "SN") or after[0] == "(":
        return 0.03
    if before[-1] == "제" and after[0].isdigit():
        return 0.03
    if last.startswith(("J", "E", "MA", "MM")):
        return 0.97
    return 0.55 if len(morphemes[at].text) > 1 and len(morphemes[at - 1].text) > 1 else 0.45


@cache
def _mecab() -> Analyzer:
    from mrc_core.text.mecab import Mecab

    return Mecab()
