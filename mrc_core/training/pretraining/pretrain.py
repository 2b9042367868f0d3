"""`mrc pretrain`: a language model from a recipe."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from accelerate import Accelerator

from mrc_core.errors import MrcError
from mrc_core.files import write_text
from mrc_core.progress import note
from mrc_core.training import runs
from mrc_core.training.corpus.build import source_files
from mrc_core.training.engine import CHECKPOINT_FILE, Job, fit, train_once
from mrc_core.training.models import save_trained
from mrc_core.training.pretraining.batches import Rows
from mrc_core.training.pretraining.objective import Learner
from mrc_core.training.pretraining.preparation import Prepared, prepare, remove_prepared
from mrc_core.training.pretraining.recipe import Objective, PretrainRecipe

_VALIDATION_ROWS = 8  # At a time.


def pretrain(recipe: PretrainRecipe) -> dict[str, Any]:
    """Train, or resume, into `recipe.output`, and return the run's scores."""
    inputs = [*source_files(recipe.corpus), *(recipe.model.files if recipe.model else ())]
    return train_once(recipe, inputs, partial(_train, recipe), tidy=remove_prepared)


def _train(recipe: PretrainRecipe, accelerator: Accelerator) -> dict[str, Any]:
    if accelerator.is_main_process:
        prepare(recipe)
    accelerator.wait_for_everyone()
    prepared = Prepared.open(recipe)
    length, size = recipe.objective.length, recipe.training.batch_size
    if len(prepared.train.ids) < length:
        raise MrcError(f"The corpus has too little text for one row of {length} tokens.")
    learner = Learner(prepared.base, recipe, accelerator)
    rows = Rows(
        prepared.train, prepared.special, recipe.objective, pairs=learner.pairs, seed=recipe.seed
    )

    def loss(wrapped: torch.nn.Module, index: int) -> tuple[torch.Tensor, int]:
        batch = rows.batch(range(index * size, (index + 1) * size))
        return learner.loss(wrapped, batch), batch.ids.size

    validate = _validation(recipe, prepared, learner, accelerator)
    before = _before(recipe, validate) if accelerator.is_main_process else {}
    job = Job(learner.model, _batches(recipe, rows, accelerator.num_processes), loss, validate)
    scores = fit(accelerator, job, recipe.training, folder=recipe.output, seed=recipe.seed)
    if accelerator.is_main_process:
        tokens = {"train_tokens": len(prepared.train.ids)}
        tokens["held_out_tokens"] = len(prepared.held_out.ids)
        scores |= before | {"corpus": prepared.counts | tokens}
        for folder in save_trained(learner.auto_class, learner.model, prepared.base, recipe):
            write_text(folder / "README.md", _model_card(recipe, scores))
        scores = runs.write_scores(recipe.output, scores)
    return scores


def _batches(recipe: PretrainRecipe, rows: Rows, processes: int) -> int:
    """In whole steps, so that the last one does not go back to the first batch."""
    budget = recipe.training
    per_step = budget.accumulation * processes
    rows_per_step = budget.batch_size * per_step
    if budget.tokens:
        return per_step * math.ceil(budget.tokens / (rows_per_step * recipe.objective.length))
    return per_step * (budget.max_steps or math.ceil(budget.epochs * rows.per_pass / rows_per_step))


def _validation(
    recipe: PretrainRecipe, prepared: Prepared, learner: Learner, accelerator: Accelerator
) -> Callable[[], dict[str, float]] | None:
    """The same rows and masks whatever the run's seed and masking, so that runs compare."""
    objective = Objective(length=recipe.objective.length)
    if len(prepared.held_out.ids) < objective.length:
        if accelerator.is_main_process:
            note("Too little text is held out to measure accuracy on; see corpus.hold_out.")
        return None
    rows = Rows(
        prepared.held_out,
        prepared.special,
        objective,
        pairs=learner.pairs,
        seed=0,
        always_hide=True,
    )
    numbers = range(min(rows.per_pass, math.ceil(recipe.validation.tokens / objective.length)))

    def validate() -> dict[str, float]:
        learner.model.to(accelerator.device).eval()
        parts = (numbers[i : i + _VALIDATION_ROWS] for i in numbers[::_VALIDATION_ROWS])
        with accelerator.autocast():
            return learner.score(map(rows.batch, parts))

    return validate


def _before(
    recipe: PretrainRecipe, validate: Callable[[], dict[str, float]] | None
) -> dict[str, dict[str, float]]:
    """The scores at step 0, which a resumed run finds in its log."""
    if not (recipe.output / CHECKPOINT_FILE).exists():
        runs.rewind_log(recipe.output, -1)  # It may be that of another recipe, which saved nothing.
    if validate is None:
        return {}
    for entry in runs.read_log(recipe.output):
        if entry["step"] == 0:
            return {"before": entry["validation"]}
    scores = validate()
    runs.append_log(recipe.output, {"step": 0, "validation": scores})
    note("step 0: " + ", ".join(f"{name} {value:.2f}" for name, value in scores.items()))
    return {"before": scores}


def _model_card(recipe: PretrainRecipe, scores: dict[str, Any]) -> str:
    start = f"Base: `{recipe.base}`" if recipe.base else "From scratch"
    sources = ", ".join(f"`{source.path.name}`" for source in recipe.corpus.sources)
    table = "".join(
        f"| {words} | {scores['before'][key]:.1f} | {scores['validation'][key]:.1f} |\n"
        for key, words in (
            ("masked_word_accuracy", "Masked word"),
            ("next_sentence_accuracy", "Next sentence"),
        )
        if key in scores.get("before", ())
    )
    header = "| Accuracy on held-out text, % | Before | After |\n|---|---|---|\n"
    return (
        "---\nlanguage: ko\npipeline_tag: fill-mask\n---\n"
        "# A masked language model trained with patent-mrc\n\n"
        f"{start}. Text: {sources}. Tokens: {scores['tokens']:,}. Seed: {recipe.seed}.\n\n"
        + (f"{header}{table}\n" if table else "")
        + recipe.card
    )
