"""Training windows from records: the answer's, and some without it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from mrc_core.data.dataset import read_dataset
from mrc_core.data.records import Gold, Record
from mrc_core.data.split import split_dataset
from mrc_core.errors import MrcError
from mrc_core.progress import track
from mrc_core.reader.windows import Window, Windower
from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.rete import retokenize
from mrc_core.text.spans import snap
from mrc_core.text.tokenizer import Tokenizer, Tokens
from mrc_core.training.batching import deal, shuffled_passes
from mrc_core.training.recipe import DataFile, ReaderRecipe

_SORTED_BATCHES = 40  # Windows are sorted by length within this many batches, to spare padding.
_NEGATIVE_TRIES = 4


@dataclass(frozen=True, slots=True)
class Example:
    """`start` and `end` are positions in the window; both are 0 where it has no answer."""

    window: Window
    start: int = 0
    end: int = 0


def load_file(file: DataFile) -> tuple[list[Record], list[Record]]:
    """A data file's records for training and for validation."""
    records = read_dataset(file.path)
    if unlabelled := next((r for r in records if r.answers is None), None):
        raise MrcError(f"{file.path}, row {unlabelled.id}: no answers field, so it cannot train.")
    if file.trim_particles:
        morphemes = cache(get_analyzer("mecab").analyze)

        def trimmed(gold: Gold, passage: str) -> Gold:
            start, end = snap(morphemes(passage), *gold.span)
            return Gold(passage[start:end], start)

        records = [
            replace(r, answers=tuple(trimmed(gold, r.passage) for gold in r.answers or ()))
            for r in records
        ]
    if longest := file.longest_answer:
        records = [r for r in records if not r.answers or len(r.answers[0].text) <= longest]
    if not file.hold_out:
        return records, []
    try:
        return split_dataset(records, dev_fraction=file.hold_out)
    except MrcError as error:
        raise MrcError(f"{file.path} is too small for hold_out. {error}") from error


class ExampleMaker:
    """Makes the same batches from the same recipe, on every process and after every restart."""

    def __init__(self, recipe: ReaderRecipe, tokenizer: Tokenizer, windower: Windower) -> None:
        self._recipe = recipe
        self._tokenizer = tokenizer
        self._tokenize = cache(tokenizer.tokenize)
        self._windower = windower
        self._random = random.Random(recipe.seed)

    def batches(
        self, files: Sequence[tuple[DataFile, Sequence[Record]]], *, processes: int = 1
    ) -> list[list[Example]]:
        # Each file is shown `weight * epochs` times, in passes that are spread over the run.
        timed: list[tuple[float, Record, Sequence[int]]] = []
        for file, records in files:
            crop = self._recipe.examples.crop if file.crop is None else file.crop
            count = round(len(records) * file.weight * self._recipe.training.epochs)
            order = shuffled_passes(records, count, self._random)
            for i, record in enumerate(order):
                place = (i + self._random.random()) / count
                timed.append((file.after + (1 - file.after) * place, record, crop))
        timed.sort(key=lambda pair: pair[0])
        examples = [e for _, r, crop in track(timed, "Tokenizing") for e in self.examples(r, crop)]
        if not any(example.end for example in examples):
            raise MrcError(
                "The data gives no window with an answer to train on; "
                "check its answers, and the recipe's weights, epochs and window length."
            )

        size = self._recipe.training.batch_size * processes
        batches: list[list[Example]] = []
        for first in range(0, len(examples), size * _SORTED_BATCHES):
            stretch = examples[first : first + size * _SORTED_BATCHES]
            self._random.shuffle(stretch)
            stretch.sort(key=lambda example: len(example.window.ids))
            batches += deal(stretch, size, processes, self._random)
        return batches

    def examples(self, record: Record, crop: Sequence[int] = ()) -> Iterator[Example]:
        question, tokens = self._tokenize(record.question), self._tokenize(record.passage)
        answer = range(0)
        if record.answers:
            span = record.answers[0].span
            if self._recipe.tokenization.rete:
                tokens = retokenize(self._tokenizer, record.passage, tokens, *span)
            answer = tokens.covering(*span)
            if not answer:  # The model's tokenizer dropped every character of it.
                return
        wanted = int(self._recipe.examples.negatives + self._random.random()) if answer else 1
        if crop:
            windows = self._crops(question, tokens, answer, self._random.choice(crop), wanted)
        else:
            windows = self._windower.slide(question, tokens)

        negatives = []
        for window in windows:
            covers = window.covers
            if answer and answer[0] in covers and answer[-1] in covers:
                yield Example(window, window.position(answer[0]), window.position(answer[-1]))
            elif covers and (answer.stop <= covers.start or covers.stop <= answer.start):
                text = record.passage[tokens.starts[covers[0]] : tokens.ends[covers[-1]]]
                if not any(gold.text in text for gold in record.answers or ()):
                    negatives.append(window)

        # The negatives that share most with the question teach most.
        def shared(window: Window) -> int:
            return len(set(question.ids) & set(window.ids[window.offset :]))

        yield from map(Example, sorted(negatives, key=shared, reverse=True)[:wanted])

    def _crops(
        self, question: Tokens, tokens: Tokens, answer: range, length: int, negatives: int
    ) -> list[Window]:
        """One window at a random place around the answer, and candidates for the negatives."""
        room = max(self._windower.room(question, length), 8)
        stretches = []
        if answer and len(answer) <= self._windower.room(question):
            size = min(max(room, 2 * len(answer)), self._windower.room(question), len(tokens))
            # Keep some words on both sides of the answer, where the passage has them.
            margin = (size - len(answer)) // 5
            start = self._random.randint(answer.stop + margin - size, answer.start - margin)
            start = max(0, min(start, len(tokens) - size))
            stretches.append(range(start, start + size))
        size = min(room, len(tokens))
        starts = [
            start
            for start in range(len(tokens) - size + 1)
            if start + size <= answer.start or start >= answer.stop
        ]
        tries = self._random.sample(starts, min(len(starts), negatives * _NEGATIVE_TRIES))
        stretches += [range(start, start + size) for start in tries]
        return [self._windower.window(question, tokens, stretch) for stretch in stretches]
