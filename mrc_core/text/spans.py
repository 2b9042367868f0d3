"""Mending the edges of an answer: morphemes, particles and brackets."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from mrc_core.text.morphemes import Morpheme

Span = tuple[int, int]  # Half-open character offsets.

_CLOSER = dict(zip("([{（［「『〈《【〔‘“", ")]}）］」』〉》】〕’”", strict=True))
_OPENER = {closer: opener for opener, closer in _CLOSER.items()}
_BRACKET = re.compile(f"[{re.escape(''.join([*_CLOSER, *_OPENER]))}]")
_BRACKET_REACH = 200
_SHORT_ASIDE = 30


def snap(morphemes: Sequence[Morpheme], start: int, end: int) -> Span:
    """Widen a span to whole morphemes, then drop the particles and copula that trail it.

    Tags decide and spelling never does, so 전문가 and 이의 keep their last syllable.
    """
    first = bisect_right(morphemes, start, key=lambda morpheme: morpheme.end)
    last = bisect_left(morphemes, end, key=lambda morpheme: morpheme.start)
    run = list(morphemes[first:last])
    while len(run) > 1 and (run[-1].is_particle or run[-1].text in ".,"):
        run.pop()
    stem = len(run) - 1
    while stem > 0 and run[stem].is_ending:
        stem -= 1
    if stem > 0 and run[stem].tag.startswith("VCP"):  # 3개월이다, 3개월입니다
        run = run[:stem]
    return (run[0].start, run[-1].end) if run else (start, end)


def may_run_on(text: str) -> bool:
    """A cheap first test for `first_phrase`: no space, and what may be a topic particle inside."""
    return bool(
        re.fullmatch(r"[가-힣\d]{3,}[은는][가-힣\d]{2,}", unicodedata.normalize("NFC", text))
    )


def first_phrase(morphemes: Sequence[Morpheme], start: int, end: int) -> Span:
    """The first phrase of a span that runs on: `사만원` of `사만원이고심사료는별도이다`.

    In text without spaces the reader has no words to go by. A long name has no final ending.
    """
    run = [morpheme for morpheme in morphemes if start <= morpheme.start and morpheme.end <= end]
    if run and run[-1].is_ending and any(morpheme.tag == "JX" for morpheme in run):
        return start, next(
            (m.start for m in run[1:] if m.is_particle or m.tag.startswith("VCP")), end
        )
    return start, end


def balance(text: str, start: int, end: int) -> Span:
    """Move a span's edges so that it holds no half of a bracket pair."""
    for opening, closing in _pairs(text, max(start - _BRACKET_REACH, 0), end + _BRACKET_REACH):
        if start <= opening < end <= closing:
            if closing - end < _SHORT_ASIDE or end - start == 1:
                end = closing + 1
            elif opening == start:
                start += 1
            else:
                end = opening
        elif opening < start <= closing < end:
            if start - opening < _SHORT_ASIDE or end - start == 1:
                start = opening
            elif closing == end - 1:
                end -= 1
            else:
                start = closing + 1
    return strip(text, start, end)


def strip(text: str, start: int, end: int) -> Span:
    """The span without the white space at its edges."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def _pairs(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Matched brackets, inner ones first."""
    pairs: list[tuple[int, int]] = []
    open_at: list[int] = []
    for found in _BRACKET.finditer(text, start, end):
        position, character = found.start(), found[0]
        if character in _CLOSER:
            open_at.append(position)
        elif character in _OPENER and any(text[i] == _OPENER[character] for i in open_at):
            while text[opening := open_at.pop()] != _OPENER[character]:
                pass
            pairs.append((opening, position))
    return pairs
