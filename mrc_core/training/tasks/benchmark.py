"""Running a benchmark: train each task, score its test part once, and keep the rows."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from accelerate import Accelerator

from mrc_core.errors import MrcError
from mrc_core.files import locked, read_stored_json, write_json
from mrc_core.progress import note
from mrc_core.training.engine import make_accelerator
from mrc_core.training.finetune import train_reader
from mrc_core.training.recipe import RunRecipe
from mrc_core.training.tasks import reading, results
from mrc_core.training.tasks.catalog import TASKS
from mrc_core.training.tasks.parts import load_parts, sample
from mrc_core.training.tasks.recipe import BenchmarkRecipe, ReadingTask, SentenceTask
from mrc_core.training.tasks.results import TASK_TITLES, Measure, TaskRow
from mrc_core.training.tasks.sentences import score_task, train_task

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Outcome:
    """Each task's run as its `scores.json` has it, and, on the main process, the test's rows."""

    runs: dict[str, dict[str, Any]]
    rows: list[TaskRow]


@dataclass(frozen=True, slots=True)
class _Plan:
    run: RunRecipe
    test: Sequence[Any]
    notes: list[str]
    train: Callable[[], dict[str, Any]]
    score: Callable[[Accelerator], list[Measure]]


def run_benchmark(
    recipe: BenchmarkRecipe, *, only: Sequence[str] = (), test: bool = True, command: str = ""
) -> Outcome:
    """Run the recipe's tasks, or `only` those. What is finished is not done again.

    Without `test`, there are validation scores alone, by which to choose settings.
    """
    tasks = recipe.tasks.given()
    if unknown := [name for name in only if name not in tasks]:
        raise MrcError(f"The recipe has no task {unknown[0]!r}; it has {', '.join(tasks)}.")
    _check_output(recipe.output)
    # All files are read first, so that a fault in the last shows before hours of training.
    plans = {n: _plan(recipe, n, task) for n, task in tasks.items() if not only or n in only}
    outcome = Outcome({}, [])
    for name, plan in plans.items():
        if (accelerator := make_accelerator(recipe.training.precision)).is_main_process:
            note(f"{TASK_TITLES[name]}:")
        scores = outcome.runs[name] = plan.train()
        if accelerator.is_main_process:
            stored = recipe.output / f"{name}.test.json"
            rows = [
                TaskRow(
                    encoder=recipe.name or recipe.base,
                    task=name,
                    **measure.model_dump(),
                    test_examples=len(plan.test),
                    training_examples=scores.get("examples") or _windows(plan.run, scores),
                    training_tokens=scores["tokens"],
                    note=" ".join(filter(None, plan.notes)),
                    command=command,
                )
                for measure in (_measured(stored, plan, scores, accelerator) if test else ())
            ]
            outcome.rows.extend(rows)
            _keep(recipe.output, rows)
        accelerator.wait_for_everyone()
    return outcome


def _plan(recipe: BenchmarkRecipe, name: str, task: SentenceTask | ReadingTask) -> _Plan:
    if isinstance(task, ReadingTask):
        reader = reading.reader_recipe(recipe, task)
        questions, notes = reading.load_questions(task, reader)
        asked = sample(questions, task.test_limit)
        return _Plan(
            reader,
            asked,
            [*notes, _sampled(asked, questions), task.note],
            partial(train_reader, reader),
            lambda _: reading.score_reader(reader.output, asked),
        )
    run = recipe.run_of(name, task)
    parts = load_parts(TASKS[name], run.data)
    items = sample(parts.test, task.test_limit)
    cleaned = f"Cleaning: {run.text.cleaning}." if run.text.cleaning != "none" else ""
    return _Plan(
        run,
        items,
        [*parts.notes, _sampled(items, parts.test), cleaned, task.note],
        partial(train_task, run, parts),
        partial(score_task, run, items),
    )


def _sampled(chosen: Sequence[Any], whole: Sequence[Any]) -> str:
    return f"Scored on a sample of the {len(whole):,}." if len(chosen) < len(whole) else ""


def _windows(run: RunRecipe, scores: dict[str, Any]) -> int:
    per_step = run.training.batch_size * run.training.accumulation * scores["processes"]
    return int(scores["step"] * per_step)


def _measured(
    path: Path, plan: _Plan, scores: dict[str, Any], accelerator: Accelerator
) -> list[Measure]:
    """The stored test scores, if they are of this run and these examples, or else new ones."""
    key = hashlib.sha256((json.dumps(scores) + ascii(plan.test)).encode()).hexdigest()[:16]
    if path.exists():
        stored = read_stored_json(path, FORMAT_VERSION, str(path))
        if stored.get("key") == key:
            try:
                return [Measure.model_validate(measure) for measure in stored["measures"]]
            except (KeyError, TypeError, ValueError) as error:
                raise MrcError(f"{path} is damaged; delete it to score again.") from error
    measures = plan.score(accelerator)
    dumped = [measure.model_dump() for measure in measures]
    write_json(path, {"format_version": FORMAT_VERSION, "key": key, "measures": dumped})
    return measures


def _keep(folder: Path, rows: Sequence[TaskRow]) -> None:
    """Locked, because other tasks of the recipe may be running beside this one."""
    with locked(folder / ".lock"):
        earlier = results.read_benchmark(folder) if results.is_benchmark(folder) else ()
        latest = {(row.task, row.metric): row for row in (*earlier, *rows)}
        ordered = [row for name in TASK_TITLES for row in latest.values() if row.task == name]
        results.write_rows(folder / results.RESULTS_FILE, ordered)


def _check_output(folder: Path) -> None:
    if results.is_benchmark(folder):
        results.read_benchmark(folder)
    elif folder.is_file() or any(
        path.name.removesuffix(".test.json") not in TASK_TITLES for path in folder.glob("[!.]*")
    ):
        raise MrcError(f"{folder} is not empty, and is not a benchmark; choose a new output.")
