"""Fine-tuning an encoder on one of the six sentence tasks, and predicting with the result."""

import random
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import torch
from accelerate import Accelerator
from peft import PeftModel
from transformers import AutoModelForSequenceClassification, AutoModelForTokenClassification

from mrc_core.errors import MrcError
from mrc_core.progress import track
from mrc_core.reader.torch_backend import model_inputs
from mrc_core.runtime.checkpoint import Checkpoint, find_checkpoint
from mrc_core.runtime.torch_models import load_pretrained
from mrc_core.training import runs
from mrc_core.training.batching import deal, shuffled_passes
from mrc_core.training.engine import Job, fit, train_once
from mrc_core.training.models import load_for_training, save_trained
from mrc_core.training.tasks import metrics
from mrc_core.training.tasks.catalog import OUTSIDE, TASKS, TOP_SCORE, Item, Label, Task
from mrc_core.training.tasks.encoding import Encoded, TextEncoder
from mrc_core.training.tasks.parts import Parts
from mrc_core.training.tasks.recipe import TaskRun

Example = tuple[Encoded, Any]  # With its item's label.

_SORTED_BATCHES = 32
_CPU_TOKENS, _GPU_TOKENS = 1_024, 16_384  # In one pass, when predicting.


def train_task(run: TaskRun, parts: Parts) -> dict[str, Any]:
    """Train, or resume, into `run.output`. The test part is not looked at."""
    inputs = [*run.data.train, *run.data.validation, *run.data.test, *run.data.split]
    return train_once(run, inputs, partial(_train, run, parts.train, parts.validation))


def score_task(
    run: TaskRun, items: Sequence[Item], accelerator: Accelerator
) -> list[metrics.Measure]:
    """Scores the model as it was saved."""
    task, saved = TASKS[run.task], find_checkpoint(run.output)
    model, _ = load_pretrained(_auto_class(task), saved)
    model.to(accelerator.device).eval()
    with accelerator.autocast():
        predictions = predict(model, task, TextEncoder(saved, run.text), items)
    return [metrics.measure(task.metric, [item.label for item in items], predictions)]


def predict(model: Any, task: Task, encoder: TextEncoder, items: Sequence[Item]) -> list[Label]:
    inputs = [(i, e) for i, item in enumerate(items) for e in _encode(task, encoder, item)]
    inputs.sort(key=lambda pair: len(pair[1].window.ids))
    most = _CPU_TOKENS if next(model.parameters()).device.type == "cpu" else _GPU_TOKENS
    batches: list[list[tuple[int, Encoded]]] = [[]]
    for pair in inputs:
        if batches[-1] and (len(batches[-1]) + 1) * len(pair[1].window.ids) > most:
            batches.append([])
        batches[-1].append(pair)

    found: list[Any] = [[OUTSIDE] * len(item.texts[0].split()) for item in items]
    for batch in track(batches, "Predicting"):
        with torch.no_grad():
            logits = model(**model_inputs(model, [e.window for _, e in batch])).logits.float()
        if not logits.isfinite().all():
            raise MrcError("The model's output is not finite; lower the learning rate.")
        best = logits[:, 0] if task.metric == "spearman" else logits.argmax(-1)
        for (i, encoded), value in zip(batch, best.tolist(), strict=True):
            if task.metric == "entity_f1":
                for word, position in encoded.words:
                    found[i][word] = model.config.id2label[value[position]]
            else:
                found[i] = value
    return [tuple(value) if isinstance(value, list) else value for value in found]


def make_batches(
    run: TaskRun, encoder: TextEncoder, items: Sequence[Item], processes: int
) -> list[list[Example]]:
    """The same on every process and after every restart. A batch's texts are of like length."""
    chooser, task = random.Random(run.seed), TASKS[run.task]
    size = run.training.batch_size * processes
    count = max(1, round(len(items) * run.training.epochs))
    if run.training.max_steps:
        count = min(count, run.training.max_steps * run.training.accumulation * size)
    order = shuffled_passes(items, count, chooser)
    encode = cache(lambda item: _encode(task, encoder, item))
    examples = [(e, item.label) for item in track(order, "Tokenizing") for e in encode(item)]

    batches: list[list[Example]] = []
    for first in range(0, len(examples), size * _SORTED_BATCHES):
        stretch = examples[first : first + size * _SORTED_BATCHES]
        stretch.sort(key=lambda example: len(example[0].window.ids))
        batches += deal(stretch, size, processes, chooser)
    return batches


def _train(
    run: TaskRun, train: Sequence[Item], validation: Sequence[Item], accelerator: Accelerator
) -> dict[str, Any]:
    task = TASKS[run.task]
    with accelerator.main_process_first():
        base = find_checkpoint(run.base, revision=run.revision)
    encoder = TextEncoder(base, run.text)
    batches = make_batches(run, encoder, train, accelerator.num_processes)
    model = _load(run, base, _label_names(task, train), accelerator)

    def loss(wrapped: torch.nn.Module, index: int) -> tuple[torch.Tensor, int]:
        inputs = model_inputs(model, [encoded.window for encoded, _ in batches[index]])
        logits = wrapped(**inputs).logits.float()
        tokens = int(inputs["attention_mask"].sum())
        return _loss(task, logits, batches[index], model.config.label2id), tokens

    def validate() -> dict[str, float]:
        predictions = predict(model, task, encoder, validation)
        return {task.metric: metrics.score(task.metric, [i.label for i in validation], predictions)}

    job = Job(model, len(batches), loss, validate if validation else None)
    scores = fit(accelerator, job, run.training, folder=run.output, seed=run.seed)
    shown = scores["step"] * run.training.accumulation * accelerator.num_processes
    scores["examples"] = sum(len(batches[i % len(batches)]) for i in range(shown))
    if accelerator.is_main_process:
        # Merged here, because an adapter alone would lack the pooler that was trained with it.
        whole = model.float().merge_and_unload() if isinstance(model, PeftModel) else model
        save_trained(_auto_class(task), whole, base, run)
        scores = runs.write_scores(run.output, scores)
    return scores


def _load(run: TaskRun, base: Checkpoint, labels: Sequence[str], accelerator: Accelerator) -> Any:
    task = TASKS[run.task]
    model = load_for_training(
        _auto_class(task),
        base,
        run,
        accelerator,
        id2label=dict(enumerate(labels)),
        label2id={label: number for number, label in enumerate(labels)},
        problem_type="regression" if task.metric == "spearman" else None,
        # A base that was fine-tuned before has a head of its own size.
        ignore_mismatched_sizes="Classification" in str(base.config.get("architectures")),
    )
    for name, parameter in model.named_parameters():
        # LoRA freezes these, though many a base has them only as random weights.
        if "pooler." in name or "pre_classifier." in name:
            parameter.data = parameter.data.float()
            parameter.requires_grad = True
        if task.metric == "spearman" and "classifier." in name and parameter.shape == (1,):
            parameter.data.fill_(TOP_SCORE / 2)  # Or the first steps only learn the mean.
    return model


def _loss(
    task: Task, logits: torch.Tensor, batch: Sequence[Example], numbers: dict[str, int]
) -> torch.Tensor:
    targets = [label for _, label in batch]
    if task.metric == "spearman":
        return torch.nn.functional.mse_loss(logits[:, 0], logits.new_tensor(targets))
    if task.metric == "entity_f1":  # A word's first token carries its tag.
        rows = [row for row, (encoded, _) in enumerate(batch) for _ in encoded.words]
        positions = [position for encoded, _ in batch for _, position in encoded.words]
        targets = [numbers[tags[word]] for encoded, tags in batch for word, _ in encoded.words]
        logits = logits[rows, positions]  # (words, tags)
    return torch.nn.functional.cross_entropy(logits, torch.tensor(targets, device=logits.device))


def _encode(task: Task, encoder: TextEncoder, item: Item) -> list[Encoded]:
    tagging = task.metric == "entity_f1"
    return encoder.words(item.texts[0]) if tagging else [encoder.sentences(item.texts)]


def _label_names(task: Task, train: Sequence[Item]) -> list[str]:
    if task.metric == "entity_f1":
        tags = {tag for item in train if isinstance(item.label, tuple) for tag in item.label}
        return [OUTSIDE, *sorted(tags - {OUTSIDE})]
    return list(task.classes.values()) or ["similarity"]


def _auto_class(task: Task) -> Any:
    tagging = task.metric == "entity_f1"
    return AutoModelForTokenClassification if tagging else AutoModelForSequenceClassification
