"""Sub-word tokens that never span a morpheme boundary."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import pairwise
from operator import itemgetter

import regex

from mrc_core.text.morphemes import Analyzer, Morpheme
from mrc_core.text.normalize import Normalized, normalize
from mrc_core.text.vocabulary import Piece, Vocabulary

_ALONE = r"\p{P}!-/:-@\[-`{-~\p{Han}"
_BERT_WORD = regex.compile(rf"[{_ALONE}]|[^\s{_ALONE}]+")
_WORD = regex.compile(r"\S+")
_OPEN_LINE_END = regex.compile(r"(?<=[^\s.?!] *)\n(?=\s*\S)")
_LINE_MARK = "¶"


@dataclass(frozen=True, slots=True)
class Tokens:
    """Token `i` stands for `starts[i]:ends[i]` of the caller's text.

    SentencePiece's bare word mark has an empty span, and so has the mark of a line's end.
    """

    ids: tuple[int, ...]
    starts: tuple[int, ...]
    ends: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.ids)

    def covering(self, start: int, end: int) -> range:
        """The shortest run of tokens that covers a span."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))


class Tokenizer:
    """Turns text into a model's tokens. With no analyzer it is the model's own tokenization.

    A piece inside a word keeps its `##`, or goes without `▁`, as it did in pre-training.
    With `keep_endings`, a verb's ending may share a token with its stem (`한다`, `있는`): answers
    rarely end between the two, and the text takes fewer tokens.
    With `line_ends`, a line that ends in no full stop, such as a pasted row, ends in a mark.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        analyzer: Analyzer | None,
        *,
        keep_endings: bool = False,
        line_ends: bool = False,
    ) -> None:
        self.vocabulary = vocabulary
        self.analyzer = analyzer
        self.keep_endings = keep_endings
        self._line_mark = vocabulary.split(_LINE_MARK, True)[0][0] if line_ends else None

    def tokenize(
        self,
        text: str,
        *,
        cut_at: tuple[int, int] | None = None,
        morphemes: Sequence[Morpheme] | None = None,
    ) -> Tokens:
        """Tokenize `text`, and also cut at both edges of the span `cut_at`.

        A caller who has the analyzer's `morphemes` of it already can spare their cost.
        """
        normalized = normalize(text)
        if self.analyzer is None and cut_at is None:
            own = self.vocabulary.backend.encode(normalized.text, add_special_tokens=False)
            spans = (_strip(normalized.text, *span) for span in own.offsets)
            return self._tokens(normalized, ((i, *s) for i, s in zip(own.ids, spans, strict=True)))

        cuts = set(normalized.from_source(*cut_at) if cut_at else ())
        if self.analyzer:
            cuts.update(
                normalized.from_source(morpheme.start, morpheme.end)[0]
                for morpheme in morphemes or self.analyzer.analyze(text)
                if not (self.keep_endings and morpheme.is_ending)
            )
        return self._tokens(normalized, self._pieces(normalized.text, sorted(cuts)))

    def _pieces(self, text: str, cuts: list[int]) -> Iterable[Piece]:
        words = _BERT_WORD if self.vocabulary.cuts_at_punctuation else _WORD
        for word in words.finditer(text):
            first, last = word.span()
            inner = cuts[bisect_right(cuts, first) : bisect_left(cuts, last)]
            for start, end in pairwise([first, *inner, last]):
                for token, left, right in self.vocabulary.split(text[start:end], start > first):
                    yield token, start + left, start + right

    def _tokens(self, normalized: Normalized, pieces: Iterable[Piece]) -> Tokens:
        if self._line_mark is not None:
            ends = (end.start() for end in _OPEN_LINE_END.finditer(normalized.text))
            pieces = merge(pieces, ((self._line_mark, at, at) for at in ends), key=itemgetter(1))
        if not normalized.keeps_offsets:
            pieces = ((token, *normalized.to_source(start, end)) for token, start, end in pieces)
        columns = tuple(zip(*pieces, strict=True))
        return Tokens(*columns) if columns else Tokens((), (), ())


def _strip(text: str, start: int, end: int) -> tuple[int, int]:
    return end - len(text[start:end].lstrip()), end
