"""Scoring the cells of one trained run."""

import random
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from mrc_core.data.dataset import read_dataset
from mrc_core.data.metrics import exact_match, f1
from mrc_core.data.records import Record
from mrc_core.errors import MrcError
from mrc_core.progress import track
from mrc_core.reader.reader import Reader
from mrc_core.reader.window_cache import WindowCache
from mrc_core.text.rete import is_token_run
from mrc_core.training.grid.oracle import OracleReader
from mrc_core.training.grid.recipe import Cell, Evaluation, digest
from mrc_core.training.grid.results import SetScores, read_stored, write_stored


def questions(evaluation: Evaluation) -> list[Record]:
    records = read_dataset(evaluation.path, need=("passage", "answers", "offsets"))
    answerable = [record for record in records if record.answers]
    if not answerable:
        raise MrcError(f"{evaluation.path} has no answered question to score on.")
    count = min(evaluation.limit or len(answerable), len(answerable))
    return [answerable[i] for i in sorted(random.Random(0).sample(range(len(answerable)), count))]


def questions_digest(records: Sequence[Record]) -> str:
    return digest([(r.question, r.passage, [g.span for g in r.answers or ()]) for r in records])


class RunScorer:
    """Scores are kept in the run's folder, where every grid finds them."""

    def __init__(self, folder: Path, backend: str) -> None:
        self._folder = folder
        self._backend = backend

    def score(self, cell: Cell, records: Sequence[Record]) -> SetScores:
        key = digest(questions_digest(records), cell.snap, cell.oracle, self._backend)
        path = self._folder / "scored" / f"{'oracle-' * cell.oracle}{key}.json"
        if not path.exists():
            write_stored(path, self._read(cell, records))
        return read_stored(path, SetScores)

    @cached_property
    def _trained(self) -> Reader:
        backend = "openvino" if self._backend == "onnx" else self._backend
        reader = Reader.load(self._folder, backend=backend)
        reader.backend = WindowCache(reader.backend)
        return reader

    def _read(self, cell: Cell, records: Sequence[Record]) -> SetScores:
        trained = self._trained
        tokenization = trained.settings.tokenization.model_copy(update={"snap": cell.snap})
        settings = trained.settings.model_copy(update={"tokenization": tokenization})
        parts = trained.checkpoint, settings, trained.tokenizer.vocabulary, trained.backend
        if cell.oracle:
            answers = map(OracleReader(*parts).ask_knowing, records)
        else:
            asked = ((record.question, record.passage) for record in records)
            answers = map(list, Reader(*parts).ask_many(asked, always_answer=True))
        tracked = track(answers, f"Scoring {cell.name}", total=len(records))
        pairs = [
            (found[0].span if found else "", record.gold_texts)
            for found, record in zip(tracked, records, strict=True)
        ]
        return SetScores(
            questions=questions_digest(records),
            token_errors=sum(
                not is_token_run(trained.tokenizer.tokenize(r.passage), *r.answers[0].span)
                for r in records
                if r.answers
            ),
            exact_match=tuple(100 * int(exact_match(*pair)) for pair in pairs),
            f1=tuple(round(100 * f1(*pair), 2) for pair in pairs),
        )
