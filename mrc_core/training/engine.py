"""The training loop, for the CPU, one GPU or many processes."""

import atexit
import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from accelerate.utils import InitProcessGroupKwargs

from mrc_core.errors import MrcError
from mrc_core.progress import note, track
from mrc_core.training.recipe import Optimization, RunRecipe
from mrc_core.training.runs import append_log, claim, read_scores, rewind_log
from mrc_core.training.state import load_state, read_facts, save_state, trainable
from mrc_core.training.whitening import whitened

CHECKPOINT_FILE = "checkpoint.safetensors"
BEST_FILE = "best.safetensors"

_LOG_EVERY = 20
_SAMPLES = 8  # The batches that whitening is measured on.
_MOST_OVERFLOWS = 20  # Steps in a row whose fp16 loss is not finite.
# The others wait while one process prepares a corpus. If one dies, the launcher ends the rest.
_LONGEST_WAIT = timedelta(days=14)


@dataclass(frozen=True)
class Job:
    """What to train.

    `loss(model, i)` gives batch `i`'s loss and its count of tokens. It must depend on `i` alone,
    which is what lets a run resume, and lets processes share out the batches.
    `validate()` gives scores, of which the first picks the best checkpoint.
    """

    model: torch.nn.Module
    batches: int
    loss: Callable[[torch.nn.Module, int], tuple[torch.Tensor, int]]
    validate: Callable[[], dict[str, float]] | None


@dataclass
class Progress:
    step: int = 0
    tokens: int = 0
    seconds: float = 0.0


def make_accelerator(precision: str) -> Accelerator:
    cuda = torch.cuda.is_available()
    if precision == "auto" and cuda:
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    elif precision == "auto":
        precision = "bf16" if cpu_has_bf16() else "fp32"
    elif precision == "fp16" and not cuda:
        raise MrcError("precision = 'fp16' needs a GPU; use 'auto'.")
    first = not (torch.distributed.is_available() and torch.distributed.is_initialized())
    if first:
        AcceleratorState._reset_state(True)  # Or a process's first run fixes every later one's.
    accelerator = Accelerator(
        cpu=not cuda,
        mixed_precision="no" if precision == "fp32" else precision,
        kwargs_handlers=[InitProcessGroupKwargs(backend=None, timeout=_LONGEST_WAIT)],
    )
    if first and accelerator.num_processes > 1:
        atexit.register(accelerator.state.destroy_process_group)
    return accelerator


def cpu_has_bf16() -> bool:
    return any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))


def fit(
    accelerator: Accelerator, job: Job, settings: Optimization, *, folder: Path, seed: int
) -> dict[str, Any]:
    """Train, from the folder's checkpoint if any, and leave the best weights in the model."""

    def run_samples() -> None:
        with accelerator.autocast():
            for i in range(_SAMPLES):
                job.loss(job.model, i * job.batches // _SAMPLES)

    job.model.to(accelerator.device).eval()
    with whitened(job.model, run_samples) if settings.whiten else nullcontext():
        return _fit(accelerator, job, settings, folder, seed)


def _fit(
    accelerator: Accelerator, job: Job, settings: Optimization, folder: Path, seed: int
) -> dict[str, Any]:
    per_step = settings.accumulation * accelerator.num_processes
    steps = min(math.ceil(job.batches / per_step), settings.max_steps or job.batches)
    plain_optimizer = _optimizer(job.model, settings)
    progress = _resume(accelerator, job.model, plain_optimizer, folder, per_step)
    model, optimizer = accelerator.prepare(job.model, plain_optimizer)

    losses: list[float] = []
    overflows = 0
    remaining = range(progress.step, steps)
    for step in track(remaining, "Training") if accelerator.is_main_process else remaining:
        began = time.perf_counter()
        rate = settings.learning_rate * _schedule(step, steps, settings.warmup)
        for group in optimizer.param_groups:
            group["lr"] = rate
        model.train()
        totals = torch.zeros(2, device=accelerator.device)  # Loss and tokens.
        for part in range(settings.accumulation):
            batch = step * per_step + part * accelerator.num_processes + accelerator.process_index
            torch.manual_seed(seed * 1_000_003 + batch)
            with nullcontext() if part + 1 == settings.accumulation else accelerator.no_sync(model):
                loss, tokens = job.loss(model, batch % job.batches)
                accelerator.backward(loss / settings.accumulation)
            totals += torch.stack([loss.detach() / per_step, totals.new_tensor(tokens)])
        norm = accelerator.clip_grad_norm_(trainable(job.model).values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        mean_loss, all_tokens = accelerator.reduce(totals, "sum").tolist()
        # In fp16 a loss or a gradient overflows now and then, and the scaler skips that step.
        finite = math.isfinite(mean_loss if accelerator.scaler else mean_loss + float(norm))
        overflows = 0 if finite else overflows + 1
        if overflows >= (min(_MOST_OVERFLOWS, steps) if accelerator.scaler else 1):
            raise MrcError(f"The loss is not finite at step {step + 1}; lower the learning rate.")
        losses += [mean_loss] if finite else []
        seconds = progress.seconds + time.perf_counter() - began
        progress = Progress(step + 1, progress.tokens + round(all_tokens), seconds)

        if accelerator.is_main_process:
            last = progress.step == steps
            saving = last or progress.step % settings.save_every == 0
            if losses and (saving or progress.step % _LOG_EVERY == 0):
                entry = {"loss": sum(losses) / len(losses), "learning_rate": rate}
                append_log(folder, asdict(progress) | entry)
                note(f"step {progress.step}/{steps}: loss {entry['loss']:.3f}")
                losses.clear()
            if last or progress.step % settings.validate_every == 0:
                _keep_if_best(job, folder, progress.step)
            if saving:
                facts = asdict(progress) | {"per_step": per_step}
                facts |= {"scaler": accelerator.scaler.state_dict()} if accelerator.scaler else {}
                save_state(folder / CHECKPOINT_FILE, job.model, plain_optimizer, facts)

    accelerator.wait_for_everyone()
    best = load_state(folder / BEST_FILE, job.model, None) if job.validate else {}
    accelerator.unwrap_model(model, keep_fp32_wrapper=False).eval()
    accelerator.wait_for_everyone()
    precision = accelerator.mixed_precision.replace("no", "fp32")
    hardware = {"device": accelerator.device.type, "processes": accelerator.num_processes}
    return {"seed": seed, **asdict(progress), **best, "precision": precision, **hardware}


def train_once(
    run: RunRecipe,
    inputs: Sequence[Path],
    train: Callable[[Accelerator], dict[str, Any]],
    tidy: Callable[[Path], None] | None = None,
) -> dict[str, Any]:
    """The scores of `run`, which `train` makes unless the run's folder has them already."""
    accelerator = make_accelerator(run.training.precision)
    with claim(run, inputs) if accelerator.is_main_process else nullcontext():
        accelerator.wait_for_everyone()
        finished = read_scores(run.output)
        if finished and accelerator.is_main_process:
            note(f"{run.output} is already trained.")
        scores = finished or train(accelerator)
        accelerator.wait_for_everyone()
        if accelerator.is_main_process:
            _remove_checkpoints(run.output)
            if tidy:
                tidy(run.output)
        return scores


def _remove_checkpoints(folder: Path) -> None:
    for path in folder / CHECKPOINT_FILE, folder / BEST_FILE, *folder.glob(".*.tmp*"):
        if not path.is_dir():
            path.unlink(missing_ok=True)


def _optimizer(model: torch.nn.Module, settings: Optimization) -> torch.optim.Optimizer:
    parameters = trainable(model).values()
    groups = [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, lr=settings.learning_rate, fused=True)


def _schedule(step: int, steps: int, warmup: float) -> float:
    """Up in a line through the warm-up, then down in a line."""
    rising = max(1, round(warmup * steps))
    return min((step + 1) / rising, (steps - step) / max(1, steps - rising))


def _resume(
    accelerator: Accelerator,
    model: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    folder: Path,
    per_step: int,
) -> Progress:
    progress = Progress()
    if (folder / CHECKPOINT_FILE).exists():
        facts = load_state(folder / CHECKPOINT_FILE, model, optimizer)
        if facts.pop("per_step") != per_step:
            raise MrcError(f"Resume {folder} with as many processes as it began with.")
        if (scaler := facts.pop("scaler", None)) and accelerator.scaler:
            accelerator.scaler.load_state_dict(scaler)
        progress = Progress(**facts)
    if accelerator.is_main_process:
        rewind_log(folder, progress.step)
        if progress.step:
            note(f"Resuming from step {progress.step}.")
    return progress


def _keep_if_best(job: Job, folder: Path, step: int) -> None:
    if job.validate is None:
        return
    job.model.eval()
    scores = job.validate()
    append_log(folder, {"step": step, "validation": scores})
    note(f"step {step}: " + ", ".join(f"{name} {value:.2f}" for name, value in scores.items()))
    path, deciding = folder / BEST_FILE, next(iter(scores))
    if not path.exists() or scores[deciding] >= read_facts(path)["validation"][deciding]:
        save_state(path, job.model, None, {"best_step": step, "validation": scores})
