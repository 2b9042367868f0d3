"""The reader: tokenize, window, score, decode."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import accumulate, islice
from pathlib import Path

from mrc_core.errors import MrcError
from mrc_core.limits import check_count, check_passage, check_question, check_threshold, check_type
from mrc_core.reader.answer import Answer, make_answer
from mrc_core.reader.backends import load_backend
from mrc_core.reader.confidence import evidence, sigmoid
from mrc_core.reader.decode import Backend, Mend, ScoredSpan, decode
from mrc_core.reader.rivals import RUNNERS_UP, SURE, with_rivals
from mrc_core.reader.settings import ReaderSettings
from mrc_core.reader.windows import Windower
from mrc_core.runtime.checkpoint import Checkpoint, find_checkpoint
from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.answer_type import AnswerType, answer_type
from mrc_core.text.morphemes import Analyzer, Morpheme
from mrc_core.text.spans import balance, first_phrase, may_run_on, snap
from mrc_core.text.tokenizer import Tokenizer, Tokens
from mrc_core.text.vocabulary import Vocabulary

_PAIRS_AT_ONCE = 64
_CACHED_CHARS = 20_000
# What a rival needs beside the answer: its part of the model's probability, and its confidence.
_CONTESTED, _LIKELY = 0.15, 0.3


class Reader:
    """Finds answers in passages. `Reader.load()` gives the default one; threads may share it."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        settings: ReaderSettings,
        vocabulary: Vocabulary,
        backend: Backend,
        *,
        analyzer: Analyzer | None = None,
    ) -> None:
        self.checkpoint = checkpoint
        self.settings = settings
        self.backend = backend
        self.tokenizer = Tokenizer(
            vocabulary,
            analyzer or settings.tokenization.make_analyzer(),
            keep_endings=settings.tokenization.keep_endings,
            line_ends=settings.tokenization.line_ends,
        )
        self.windower = Windower(vocabulary, settings.windows, checkpoint)
        self._cached_tokens = lru_cache(maxsize=1_024)(self.tokenizer.tokenize)

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        *,
        backend: str = "auto",
        analyzer: Analyzer | None = None,
    ) -> "Reader":
        """Load `fast`, a folder or a hub name. `analyzer` replaces the one that it recorded."""
        check_type(model, str | Path | None, "The model")
        check_type(backend, str, "The back end")
        check_type(analyzer, Analyzer | None, "The analyzer")
        checkpoint = find_checkpoint(model)
        settings = ReaderSettings.load(checkpoint.folder)
        vocabulary, runner = load_backend(checkpoint, backend)
        return cls(checkpoint, settings, vocabulary, runner, analyzer=analyzer)

    def ask(
        self,
        question: str,
        passage: str,
        *,
        top_k: int = 1,
        always_answer: bool = False,
        threshold: float | None = None,
    ) -> list[Answer]:
        """Distinct answers, best first. An empty list means "not found".

        `threshold` is the least confidence of an answer, in the place of the reader's own.
        """
        pairs = [(question, passage)]
        return next(
            self.ask_many(pairs, top_k=top_k, always_answer=always_answer, threshold=threshold)
        )

    def ask_many(
        self,
        pairs: Iterable[tuple[str, str]],
        *,
        top_k: int = 1,
        always_answer: bool = False,
        threshold: float | None = None,
    ) -> Iterator[list[Answer]]:
        """The answers of each `(question, passage)` in turn, the same as `ask` gives."""
        check_type(pairs, Iterable, "The pairs")
        threshold = self.settings.calibration.threshold if threshold is None else threshold
        check_threshold(threshold)
        check_count(top_k)
        least = 0.0 if always_answer else threshold
        remaining = iter(pairs)
        while batch := list(islice(remaining, _PAIRS_AT_ONCE)):
            read = self.read(batch, top_k=max(top_k, 1 + RUNNERS_UP))
            for pair, spans in zip(batch, read, strict=True):
                # A runner-up is never surer than the answers before it.
                log_odds = accumulate((self.log_odds(*pair, span) for span in spans[:top_k]), min)
                answers = [
                    self._answer(*pair, span, confidence)
                    for span, confidence in zip(spans, map(sigmoid, log_odds), strict=False)
                    if confidence >= least
                ]
                if answers and answer_type(pair[0]).is_short:
                    answers[0] = self.with_rivals(pair[0], answers[0], self._likely(*pair, spans))
                yield answers

    def read(self, pairs: Sequence[tuple[str, str]], *, top_k: int = 1) -> list[list[ScoredSpan]]:
        """The best spans of each pair, however weak, from every window of its passage."""
        _check(pairs, top_k)
        tokenized = [(self._tokens(question), self._tokens(passage)) for question, passage in pairs]
        windows = [self.windower.slide(*tokens) for tokens in tokenized]
        logits = iter(self.backend([window for group in windows for window in group]))
        return [
            decode(
                passage,
                tokens,
                [(window, next(logits)) for window in group],
                longest=self.windower.length
                if answer_type(question) is AnswerType.LIST
                else self.settings.windows.answer,
                mend=self._mender(passage),
                top_k=top_k,
            )
            for (question, passage), (_, tokens), group in zip(
                pairs, tokenized, windows, strict=True
            )
        ]

    def log_odds(self, question: str, passage: str, span: ScoredSpan) -> float:
        """The calibrated log-odds that a span is right."""
        weights = self.settings.calibration
        odds, overlap = evidence(question, passage, span)
        return weights.slope * odds + weights.overlap * overlap + weights.intercept

    def with_rivals(self, question: str, best: Answer, others: Iterable[Answer]) -> Answer:
        """The answer, with those other values of its passage that hold their own beside it."""
        return with_rivals(best, others, partial(self._contests, question, best))

    def _likely(self, question: str, passage: str, spans: Sequence[ScoredSpan]) -> Iterator[Answer]:
        """The runners-up that are likely enough to be rivals."""
        for span in spans[1:][:RUNNERS_UP]:
            alone = replace(span, probability=span.in_window, variants=0.0)
            beside, apart = (sigmoid(self.log_odds(question, passage, s)) for s in (span, alone))
            if apart >= SURE or (span.probability >= _CONTESTED and beside >= _LIKELY):
                yield self._answer(question, passage, span, max(beside, apart))

    def _contests(self, question: str, best: Answer, rival: Answer) -> bool:
        """A window with no better value flatters a neighbouring one, so the two sentences are read
        together. Of two equal ones a model favours one by its place, so both orders are tried.
        """
        ours, theirs = best.sentence, rival.sentence
        if ours == theirs:
            return True
        pairs = [(question, f"{theirs}\n{ours}"), (question, f"{ours}\n{theirs}")]
        before, after = self.read(pairs, top_k=RUNNERS_UP)
        spans = [s for s in before if s.end <= len(theirs)]
        spans += [s for s in after if s.start > len(ours)]
        return any(span.probability >= _CONTESTED for span in spans)

    def _answer(self, question: str, passage: str, span: ScoredSpan, confidence: float) -> Answer:
        asked = answer_type(question)
        whole = asked is AnswerType.YES_NO  # `받을 수 없다` alone says nothing of who cannot.
        answer = make_answer(asked, passage, span.start, span.end, confidence, whole_sentence=whole)
        return replace(answer, calibrated=self.settings.calibration.fitted)

    def _tokens(self, text: str) -> Tokens:
        short = len(text) <= _CACHED_CHARS
        return self._cached_tokens(text) if short else self.tokenizer.tokenize(text)

    def _mender(self, passage: str) -> Mend:
        @cache
        def morphemes() -> list[Morpheme]:
            return (self.tokenizer.analyzer or get_analyzer("mecab")).analyze(passage)

        def mend(start: int, end: int) -> tuple[int, int]:
            if may_run_on(passage[start:end]):
                start, end = first_phrase(morphemes(), start, end)
            if self.settings.tokenization.snap:
                start, end = snap(morphemes(), start, end)
            return balance(passage, start, end)

        return mend


def _check(pairs: Sequence[tuple[str, str]], top_k: int) -> None:
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise MrcError("Each pair must be a question and a passage.")
        check_question(pair[0])
        if isinstance(pair[1], list | tuple):
            raise MrcError("The passage must be str; `ask_passages` takes several.")
        check_passage(pair[1])
    check_count(top_k)
