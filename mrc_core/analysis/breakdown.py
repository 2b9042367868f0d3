"""One sentence through an analyzer and a vocabulary, and through ReTE, piece by piece."""

from collections.abc import Sequence
from dataclasses import dataclass

from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.morphemes import Analyzer
from mrc_core.text.normalize import normalize
from mrc_core.text.rete import retokenize
from mrc_core.text.spans import Span, snap
from mrc_core.text.tokenizer import Tokenizer, Tokens
from mrc_core.text.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Piece:
    """A morpheme with its tag, or a token as the vocabulary spells it."""

    text: str
    start: int
    end: int
    tag: str = ""
    unknown: bool = False

    def crosses(self, span: Span) -> bool:
        return any(self.start < edge < self.end for edge in span)


@dataclass(frozen=True, slots=True)
class Breakdown:
    analyzer: str
    morphemes: list[Piece]
    subwords: list[Piece]
    recorded: bool = False  # Replayed, because the analyzer is not installed.


@dataclass(frozen=True, slots=True)
class ReteSteps:
    """`rebuilt` is what the plain tokens give for the answer. If it differs, ReTE cuts anew."""

    gold: str
    rebuilt: str
    plain: list[Piece]
    left: list[Piece]
    answer: list[Piece]
    right: list[Piece]


def break_down(text: str, analyzer: Analyzer, vocabulary: Vocabulary) -> Breakdown:
    morphemes = analyzer.analyze(text)
    tokens = _tokenizer(analyzer, vocabulary).tokenize(text, morphemes=morphemes)
    tagged = [
        Piece(m.text, m.start, m.end, "" if analyzer.name == "basic" else m.tag) for m in morphemes
    ]
    return Breakdown(analyzer.name, tagged, _pieces(tokens, vocabulary))


def rete_steps(text: str, span: Span, analyzer: Analyzer, vocabulary: Vocabulary) -> ReteSteps:
    start, end = span
    tokenizer = _tokenizer(analyzer, vocabulary)
    tokens = tokenizer.tokenize(text)
    plain = _pieces(tokens, vocabulary)
    cut = _pieces(retokenize(tokenizer, text, tokens, start, end), vocabulary)
    return ReteSteps(
        text[start:end],
        rebuild(text, plain, span),
        plain,
        [piece for piece in cut if piece.start < start],
        [piece for piece in cut if start <= piece.start < end],
        [piece for piece in cut if end <= piece.start],
    )


def rebuild(text: str, pieces: Sequence[Piece], span: Span) -> str:
    """The closest that a reader of these pieces can come to the span."""
    run = [piece for piece in pieces if piece.start < span[1] and span[0] < piece.end]
    return text[run[0].start : run[-1].end] if run else ""


def occurrences(text: str, words: str, *, most: int = 200) -> list[Span]:
    """Where `words` stand, overlapping places included, however either is composed."""
    words, searched = normalize(words).text.strip(), normalize(text)
    found: list[Span] = []
    start = searched.text.find(words) if words else -1
    while start >= 0 and len(found) < most:
        found.append(searched.to_source(start, start + len(words)))
        start = searched.text.find(words, start + 1)
    return found


def edge_hint(text: str, span: Span) -> tuple[str, Span] | None:
    """`cuts` for a span with an edge inside a morpheme, `particle` for one that ends in a
    particle; and the span that would not.
    """
    morphemes = get_analyzer("mecab").analyze(text)
    better = snap(morphemes, *span)
    if any(m.start < edge < m.end for m in morphemes for edge in span):
        return "cuts", better
    return None if better == span else ("particle", better)


def _tokenizer(analyzer: Analyzer, vocabulary: Vocabulary) -> Tokenizer:
    """As in the count of token errors, `basic` stands for the model's own tokenization."""
    return Tokenizer(vocabulary, None if analyzer.name == "basic" else analyzer)


def _pieces(tokens: Tokens, vocabulary: Vocabulary) -> list[Piece]:
    """A bare word mark, and the bytes of one character, join the token that they belong with."""
    pieces: list[Piece] = []
    for token, start, end in zip(tokens.ids, tokens.starts, tokens.ends, strict=True):
        piece = Piece(vocabulary.token(token), start, end, unknown=token == vocabulary.unknown_id)
        if pieces and pieces[-1].start == pieces[-1].end:
            piece = Piece(f"{pieces.pop().text} {piece.text}", start, end, unknown=piece.unknown)
        elif pieces and start < pieces[-1].end:
            last = pieces.pop()
            unknown = last.unknown or piece.unknown
            piece = Piece(f"{last.text} {piece.text}", last.start, max(end, last.end), "", unknown)
        pieces.append(piece)
    return [piece for piece in pieces if piece.start < piece.end]
