"""Which of a question's names and numbers a chunk, or its whole file, has.

Rows of one table and look-alike files differ in a word or a digit, which the models overlook.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from mrc_core.search.index import Hit
from mrc_core.search.query import Query
from mrc_core.search.term_encoder import load_term_encoder
from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.answer_type import is_question_word
from mrc_core.text.morphemes import Morpheme
from mrc_core.text.normalize import normalize

_NOUNS = ("NNG", "NNP", "SL", "SN", "SH", "XR", "UNKNOWN")
_NOUN_ENDS = (*_NOUNS, "NNB", "NR", "XSN")


@dataclass(frozen=True, slots=True)
class Keyword:
    """A word of the question without its particle or ending, such as `가온전자` or `P-2041`."""

    letters: str
    parts: frozenset[str]  # Its nouns and numbers.
    is_code: bool  # It has a digit or a Latin letter.
    is_name: bool  # It has a proper noun.
    novelty: float  # The share of its bigrams that the term encoder has never seen.


def keywords_of(question: str) -> list[Keyword]:
    words: list[list[Morpheme]] = []
    for morpheme in get_analyzer("mecab").analyze(question):
        if words and words[-1][-1].end == morpheme.start:
            words[-1].append(morpheme)
        else:
            words.append([morpheme])
    known, found = load_term_encoder().rows, []
    for word in words:
        while word and (not word[-1].tag.startswith(_NOUN_ENDS) or is_question_word(word[-1].text)):
            word.pop()
        nouns = [m for m in word if m.tag.startswith(_NOUNS)]
        if nouns and (letters := _letters("".join(m.text for m in word))):
            bigrams = [f"#{a}{b}" not in known for a, b in pairwise(letters)]
            parts = (_letters(m.text) for m in nouns if len(m.text) > 1 or m.tag == "SN")
            found.append(
                Keyword(
                    letters,
                    frozenset(filter(None, parts)),
                    is_code=bool(re.search(r"[\da-z]", letters)),
                    is_name=any(m.tag == "NNP" for m in word),
                    novelty=sum(bigrams) / max(len(bigrams), 1),
                )
            )
    return found


def keyword_features(query: Query, hits: Sequence[Hit]) -> list[dict[str, float]]:
    """Of each hit. A word's rarity is counted among the hits, since those are to be told apart."""
    keywords = keywords_of(query.text)
    whole = {keyword.letters for keyword in keywords}
    parts = {part for keyword in keywords for part in keyword.parts}
    pairs = {_letters(f"{a.letters} {b.letters}") for a, b in pairwise(keywords) if b.is_code}
    # `과제 9` is 과제9, and that is not in 과제95.
    patterns = {
        word: re.compile(r"(?<!\d)" * word[0].isdigit() + word + r"(?!\d)" * word[-1].isdigit())
        for word in whole | parts | pairs
    }
    texts = [
        _letters(
            "\n".join([hit.passage.file_name, hit.file_title, hit.passage.heading, hit.chunk.text])
        )
        for hit in hits
    ]
    held = [frozenset(w for w, p in patterns.items() if w in x and p.search(x)) for x in texts]
    files = [hit.passage.source or hit.passage.text for hit in hits]
    in_file: dict[str, frozenset[str]] = defaultdict(frozenset)
    for file, words in zip(files, held, strict=True):
        in_file[file] |= words
    rarity, file_rarity = _rarities(held), _rarities(list(in_file.values()))
    kinds = Counter((words, in_file[file]) for file, words in zip(files, held, strict=True))

    def lacking(words: frozenset[str], rarities: dict[str, float]) -> dict[str, float]:
        lacked = [keyword for keyword in keywords if keyword.letters not in words]
        return {
            # Rare words that it has, and those that only others have.
            "rarest": max((rarities[word] for word in words & whole), default=0.0),
            "rivals": min(sum(r for word, r in rarities.items() if word not in words), 4.0),
            "rivals.rarest": max((rarities.get(k.letters, 0.0) for k in lacked), default=0.0),
            "lacks": len(lacked) / max(len(keywords), 1),
            "lacks.parts": len(parts - words) / max(len(parts), 1),
            "lacks.first": float(bool(lacked) and lacked[0] is keywords[0]),
            "lacks.code": float(any(keyword.is_code for keyword in lacked)),
            "lacks.number": float(any(part.isdigit() for part in parts - words)),
            "lacks.name": float(any(k.is_name and not k.parts <= words for k in lacked)),
            "lacks.novel": max((keyword.novelty for keyword in lacked), default=0.0),
        }

    def features(words: frozenset[str], of_file: frozenset[str]) -> dict[str, float]:
        as_good = [kind for kind in kinds if kind[0] >= words and kind[1] >= of_file]
        return {
            **lacking(words, rarity),
            **{f"file.{name}": x for name, x in lacking(of_file, file_rarity).items()},
            # A question that fits many chunks or files alike names none of them.
            "ties": math.log(min(sum(kinds[kind] for kind in as_good), 20)),
            "file.ties": math.log(min(sum(x >= of_file for x in in_file.values()), 20)),
            "outdone": float(len(as_good) > 1),
        }

    by_kind = {kind: features(*kind) for kind in kinds}
    found = []
    for hit, file, words in zip(hits, files, held, strict=True):
        own, is_row = by_kind[words, in_file[file]], float(hit.chunk.is_row)
        of_row = {f"row.{name}": is_row * own[name] for name in ("ties", "rarest", "lacks.first")}
        # A row is about 비료 if a cell says just that, and less so if it says 비료 판매대행업.
        cells = set(map(_letters, re.split(r"[:;,] ", hit.chunk.text)[1:])) if is_row else set()
        in_cells = max((rarity.get(word, 0.0) for word in cells & whole), default=0.0)
        first = float(bool(keywords) and keywords[0].letters in cells)
        of_row |= {"row": is_row, "row.cell": in_cells, "row.cell.first": first}
        found.append(own | of_row)
    return found


def _rarities(documents: Sequence[Iterable[str]]) -> dict[str, float]:
    """From 0 for a word that all have, to 1 for a word that only one of several has."""
    counts = Counter(word for words in documents for word in words)
    most = math.log(max(len(documents), 2))
    return {word: math.log(len(documents) / count) / most for word, count in counts.items()}


@lru_cache(maxsize=2_048)
def _letters(text: str) -> str:
    """Without spaces and punctuation, except for a `_` between two numbers."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", normalize(text).text.lower())
    return re.sub(r"\W+", "", re.sub(r"(?<=\d)\W+(?=\d)", "_", text.replace("_", " ")))
