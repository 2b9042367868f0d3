"""The KorQuAD task: a reader from its own recipe, scored as `mrc score` does."""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from mrc_core.data.dataset import read_dataset
from mrc_core.data.metrics import exact_match, f1
from mrc_core.data.records import Record
from mrc_core.errors import MrcError
from mrc_core.progress import track
from mrc_core.reader.reader import Reader
from mrc_core.training.recipe import DataFile, ReaderRecipe, load_recipe
from mrc_core.training.tasks import metrics
from mrc_core.training.tasks.parts import names
from mrc_core.training.tasks.recipe import BenchmarkRecipe, ReadingTask

_RANDOM_SPANS = 20  # For each question.


def reader_recipe(recipe: BenchmarkRecipe, task: ReadingTask) -> ReaderRecipe:
    own = load_recipe(task.recipe, ReaderRecipe, overrides=task.overrides)
    changes: dict[str, object] = {
        "base": recipe.base,
        "revision": recipe.revision,
        "seed": recipe.seed,
        "output": task.output or recipe.output / "korquad",
        "training": own.training.model_copy(update={"precision": recipe.training.precision}),
    }
    if task.train:
        changes["data"] = (DataFile(path=task.train, hold_out=own.data[0].hold_out),)
    return own.model_copy(update=changes)


def load_questions(task: ReadingTask, reader: ReaderRecipe) -> tuple[list[Record], list[str]]:
    """The test's questions, and what a reader of the score must know of the data."""
    test = [r for r in read_dataset(task.test, need=("passage", "answers")) if r.answers]
    if not test:
        raise MrcError(f"{task.test} has no answered question to score.")
    trained = [file.path for file in reader.data]
    is_official = task.train or any("korquad" in path.name.lower() for path in trained)
    notes = [f"Trained on {names(trained)}{'' if is_official else ', and not on KorQuAD'}."]
    seen: set[str] = set()
    for path in *trained, *reader.validation.files:
        passages = {record.passage for record in read_dataset(path, need=("passage",))}
        if 2 * sum(record.passage in passages for record in test) > len(test):
            raise MrcError(f"{path} has the test's passages, so it cannot train or validate.")
        seen |= passages
    unseen = [record for record in test if record.passage not in seen]
    if not unseen:
        raise MrcError(f"Every passage of {task.test} is also in the reader's training data.")
    if len(unseen) < len(test):
        notes.append(
            f"Questions left out for a passage met in training: {len(test) - len(unseen)}."
        )
    return unseen, notes


def score_reader(folder: Path, records: Sequence[Record]) -> list[metrics.Measure]:
    pairs = ((record.question, record.passage) for record in records)
    answers = Reader.load(folder).ask_many(pairs, always_answer=True)
    texts = [a[0].span if a else "" for a in track(answers, "Answering", total=len(records))]
    golds = [record.gold_texts for record in records]
    chooser = random.Random(0)
    random_spans = [
        (_random_span(record.passage, len(gold[0]), chooser), gold)
        for record, gold in zip(records, golds, strict=True)
        for _ in range(_RANDOM_SPANS)
    ]
    return [
        metrics.measure_table(
            metric.__name__,
            np.array([metric(*pair) for pair in zip(texts, golds, strict=True)]),
            np.mean,
            100 * fmean(metric(*pair) for pair in random_spans),
            "random span",
        )
        for metric in (exact_match, f1)
    ]


def _random_span(passage: str, length: int, chooser: random.Random) -> str:
    start = chooser.randint(0, max(0, len(passage) - length))
    return passage[start : start + length]
