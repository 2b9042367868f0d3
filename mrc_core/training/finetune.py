"""`mrc train`: a reader from a recipe."""

import random
from collections.abc import Sequence
from itertools import chain
from statistics import fmean
from typing import Any

import torch
from accelerate import Accelerator
from transformers import AutoModelForQuestionAnswering

from mrc_core.data.dataset import read_dataset
from mrc_core.data.metrics import exact_match, f1
from mrc_core.data.records import Record
from mrc_core.errors import MrcError
from mrc_core.files import read_text, write_text
from mrc_core.progress import note
from mrc_core.reader.reader import Reader
from mrc_core.reader.settings import ReaderSettings, Tokenization
from mrc_core.reader.torch_backend import TorchBackend, model_inputs
from mrc_core.runtime.checkpoint import find_checkpoint
from mrc_core.text.morphemes import Analyzer
from mrc_core.training import runs
from mrc_core.training.calibration import calibrate_reader, calibration_set
from mrc_core.training.distillation import Teacher
from mrc_core.training.engine import Job, fit, train_once
from mrc_core.training.examples import ExampleMaker, load_file
from mrc_core.training.models import (
    ADAPTER_FOLDER,
    earlier_adapter,
    load_for_training,
    save_trained,
)
from mrc_core.training.recipe import ReaderRecipe


def train_reader(recipe: ReaderRecipe, *, analyzer: Analyzer | None = None) -> dict[str, Any]:
    """Train, or resume, into `recipe.output`, and return the run's scores.

    A reader trained with your own `analyzer` needs the same one in `Reader.load`.
    """
    return train_once(recipe, recipe.inputs, lambda hardware: _train(recipe, hardware, analyzer))


def _train(
    recipe: ReaderRecipe, accelerator: Accelerator, analyzer: Analyzer | None
) -> dict[str, Any]:
    loaded = [load_file(file) for file in recipe.data]
    held_out = [dev for _, dev in loaded]
    # A passage that one file holds out is not trained on, whichever other file brings it.
    reserved = {record.passage for dev in held_out for record in dev}
    for path in recipe.validation.files:
        held_out.append(read_dataset(path, need=("passage", "answers")))
        if not any(record.answers for record in held_out[-1]):
            raise MrcError(f"{path} has no answered question to validate on.")
    validation = [r for records in held_out for r in _sample(records, recipe.validation.limit)]
    settings = _reader_settings(recipe, analyzer)
    analyzer = analyzer or settings.tokenization.make_analyzer()

    with accelerator.main_process_first():
        base = find_checkpoint(recipe.base, revision=recipe.revision)
        if earlier := earlier_adapter(recipe.lora, base):
            # Its weights still order answers and say "not found", but give no probability.
            inherited = ReaderSettings.load(earlier.folder).calibration.model_dump()
            settings = settings.calibrated(**inherited | {"fitted": False})
    vocabulary = base.load_vocabulary()
    model = load_for_training(AutoModelForQuestionAnswering, base, recipe, accelerator)
    reader = Reader(base, settings, vocabulary, TorchBackend(model), analyzer=analyzer)
    teacher = Teacher(recipe.teacher, reader, accelerator.device) if recipe.teacher else None
    files = [
        (file, [record for record in train if record.passage not in reserved])
        for (train, _), file in zip(loaded, recipe.data, strict=True)
    ]
    maker = ExampleMaker(recipe, reader.tokenizer, reader.windower)
    batches = maker.batches(files, processes=accelerator.num_processes)

    def loss(wrapped: torch.nn.Module, index: int) -> tuple[torch.Tensor, int]:
        windows = [example.window for example in batches[index]]
        inputs = model_inputs(model, windows)
        mask = inputs["attention_mask"]
        logits = span_logits(wrapped(**inputs), mask)
        targets = torch.tensor([(e.start, e.end) for e in batches[index]], device=logits.device)
        error = torch.nn.functional.cross_entropy(logits, targets)
        return teacher.mixed(error, logits, windows) if teacher else error, int(mask.sum())

    job = Job(
        model, len(batches), loss, (lambda: _score(reader, validation)) if validation else None
    )
    scores = fit(accelerator, job, recipe.training, folder=recipe.output, seed=recipe.seed)
    if accelerator.is_main_process:
        with accelerator.autocast():
            settings = calibrate_reader(reader, calibration_set([*chain(*held_out)]))
        if not settings.calibration.fitted:
            note("There is too little validation data to calibrate on: no confidence is shown.")
        # Settings first: without them a model would load as one from elsewhere.
        for folder in [recipe.output, *([recipe.output / ADAPTER_FOLDER] if recipe.lora else [])]:
            settings.save(folder)
        for folder in save_trained(AutoModelForQuestionAnswering, model, base, recipe):
            write_text(folder / "README.md", _model_card(recipe))
        scores = runs.write_scores(recipe.output, scores)
    return scores


def span_logits(output: Any, mask: torch.Tensor) -> torch.Tensor:
    """The starts' and the ends', of shape (windows, tokens, 2). Padding gets no probability."""
    logits = torch.stack([output.start_logits, output.end_logits], -1)
    return logits.float().masked_fill(mask[..., None] == 0, -1e9)


def _reader_settings(recipe: ReaderRecipe, analyzer: Analyzer | None) -> ReaderSettings:
    given = recipe.tokenization
    filed = read_text(given.terms_file).split() if given.terms_file else []
    tokenization = Tokenization(
        analyzer=f"custom:{analyzer.name}" if analyzer else given.analyzer,
        keep_endings=given.keep_endings,
        line_ends=given.line_ends,
        terms=(*given.terms, *filed),
        snap=given.snap,
    )
    return ReaderSettings(tokenization=tokenization, windows=recipe.windows)


def _sample(records: Sequence[Record], limit: int) -> list[Record]:
    answerable = [record for record in records if record.answers]
    return random.Random(0).sample(answerable, min(limit, len(answerable)))


def _score(reader: Reader, records: Sequence[Record]) -> dict[str, float]:
    answers = reader.ask_many(((r.question, r.passage) for r in records), always_answer=True)
    pairs = [
        (found[0].span if found else "", record.gold_texts)
        for found, record in zip(answers, records, strict=True)
    ]
    return {
        "f1": 100 * fmean(f1(*pair) for pair in pairs),
        "exact_match": 100 * fmean(exact_match(*pair) for pair in pairs),
    }


def _model_card(recipe: ReaderRecipe) -> str:
    files = ", ".join(f"`{file.path.name}`" for file in recipe.data)
    return (
        "---\nlanguage: ko\npipeline_tag: question-answering\n---\n"
        "# An extractive reader trained with patent-mrc\n\n"
        f"Base: `{recipe.base}`. Data: {files}. Seed: {recipe.seed}.\n\n"
        "`mrc.json` records how its text is tokenized, which `mrc --model` follows.\n\n"
        f"{recipe.card}"
    )
