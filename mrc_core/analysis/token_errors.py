"""The paper's Table 9: how often a gold answer is not a run of an analyzer's tokens."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from mrc_core.data.metrics import normalize_answer
from mrc_core.data.records import Record
from mrc_core.errors import MrcError
from mrc_core.text.morphemes import Analyzer
from mrc_core.text.tokenizer import Tokenizer, Tokens
from mrc_core.text.vocabulary import Vocabulary

FAILURE_COLUMNS = ("analyzer", "level", "id", "question", "gold", "tokens", "before", "after")


@dataclass(frozen=True, slots=True)
class TokenErrors:
    """`failures` has a row an error: `tokens` is the gold answer with `before` and `after`."""

    questions: int
    word: int
    subword: int
    characters_per_second: float
    failures: pd.DataFrame

    def to_json(self) -> dict[str, float]:
        return {
            "word": self.word,
            "subword": self.subword,
            "questions": self.questions,
            "em_ceiling": round(100 * (1 - self.subword / self.questions), 2),
            "characters_per_second": round(self.characters_per_second),
        }


def count_token_errors(
    records: Sequence[Record],
    analyzer: Analyzer,
    vocabulary: Vocabulary,
    *,
    progress: Callable[[list[str]], Iterable[str]] = iter,
) -> TokenErrors:
    """An error is a question whose first gold answer differs, after KorQuAD's normalisation, from
    the text of the shortest run of tokens that covers it.

    `word` counts it on the analyzer's morphemes, and `subword` on the vocabulary's pieces of those.
    For `basic` the pieces are the model's own tokenization, where an unknown word is one token.
    """
    by_passage = defaultdict(list)
    for record in records:
        if record.answers:
            by_passage[record.passage].append((record, record.answers[0]))
    if not by_passage:
        raise MrcError("The data set has no gold answers to find among the tokens.")
    tokenizer = Tokenizer(vocabulary, None if analyzer.name == "basic" else analyzer)
    analyzer.analyze(min(by_passage, key=len))  # Its dictionary loads here, off the clock.
    rows, seconds = [], 0.0
    for passage in progress(list(by_passage)):
        began = time.perf_counter()
        morphemes = analyzer.analyze(passage)
        seconds += time.perf_counter() - began
        starts, ends = tuple(m.start for m in morphemes), tuple(m.end for m in morphemes)
        levels = {
            "word": Tokens((0,) * len(morphemes), starts, ends),
            "subword": tokenizer.tokenize(passage, morphemes=morphemes),
        }
        for record, gold in by_passage[passage]:
            start, end = gold.span
            for level, tokens in levels.items():
                run = tokens.covering(start, end)
                first, last = (
                    (tokens.starts[run[0]], tokens.ends[run[-1]]) if run else (start, start)
                )
                if normalize_answer(found := passage[first:last]) != normalize_answer(gold.text):
                    glued = passage[first:start], passage[end:last]
                    rows.append(
                        (analyzer.name, level, record.id, record.question, gold.text, found, *glued)
                    )
    failures = pd.DataFrame(rows, columns=FAILURE_COLUMNS)
    word = int((failures["level"] == "word").sum())
    speed = sum(map(len, by_passage)) / seconds
    return TokenErrors(
        sum(map(len, by_passage.values())), word, len(failures) - word, speed, failures
    )
