"""Mistyped terms of the field, such as `특헤` and `실용시난`, as they are spelled."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from itertools import takewhile

from rapidfuzz import process
from rapidfuzz.distance import OSA

from mrc_core.law.casebook import load_casebook
from mrc_core.text.analyzers import get_analyzer

# A term's uses in the entries' questions. Many words are one letter from a term of two syllables.
_LEAST_USES, _LEAST_USES_IF_SHORT = 8, 40
_WORD = re.compile(r"[가-힣]{2,}")
_JAMO_NAME = re.compile(r"HANGUL \w+ ")


def respelled(question: str) -> str:
    """Of the same length, so that offsets hold. A word of the dictionary is never changed."""
    return _WORD.sub(lambda word: _respelled(word[0]), question)


def _respelled(word: str) -> str:
    for length, terms in _terms().items():
        if len(typed := word[:length]) < length:
            continue
        if typed in terms.values():
            break
        if length > 2 and (same_sound := terms.get(_sounds(typed))):
            return same_sound + word[length:]
        near = process.extract(_sounds(typed), list(terms), scorer=OSA.distance, score_cutoff=1)
        if len(near) == 1 and not _is_korean(word, length):
            return terms[near[0][0]] + word[length:]
    return word


def _is_korean(word: str, length: int) -> bool:
    """Whether its first syllables are a word or its start, or words that the casebook has."""
    first, *rest = (m for m in get_analyzer("mecab").analyze(word) if m.start < length)
    if first.tag == "UNKNOWN":
        return False
    inflected = all(m.is_particle or m.is_ending or m.tag.startswith(("XS", "VCP")) for m in rest)
    return inflected or all(len(m.text) > 1 for m in (first, *rest)) or word[:length] in _written()


def _sounds(text: str) -> tuple[str, ...]:
    """Letters without regard to their syllable, and without the silent ㅇ: 신안 is 시난."""
    letters = unicodedata.normalize("NFD", text).replace("\N{HANGUL CHOSEONG IEUNG}", "")
    return tuple(_JAMO_NAME.sub("", unicodedata.name(letter)) for letter in letters)


@cache
def _terms() -> dict[int, dict[tuple[str, ...], str]]:
    """The nouns that words of the entries' questions begin with, by length, longest first."""
    words = Counter(word for entry in load_casebook() for word in _WORD.findall(entry.question))
    uses: Counter[str] = Counter()
    for word, count in words.items():
        nouns = takewhile(lambda m: m.tag in ("NNG", "NNP"), get_analyzer("mecab").analyze(word))
        uses.update({word[: noun.end]: count for noun in nouns if noun.end > 1})
    terms: dict[int, dict[tuple[str, ...], str]] = defaultdict(dict)
    for term in sorted(uses, key=len, reverse=True):
        if uses[term] >= (_LEAST_USES if len(term) > 2 else _LEAST_USES_IF_SHORT):
            terms[len(term)][_sounds(term)] = term
    return terms


@cache
def _written() -> str:
    return " ".join(entry.own_text for entry in load_casebook())
