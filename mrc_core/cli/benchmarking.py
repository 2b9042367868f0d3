"""`mrc benchmark`."""

import os
import shlex
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from mrc_core.cli import options, training

if TYPE_CHECKING:
    from mrc_core.training.tasks.benchmark import Outcome


def benchmark(
    recipe: training.Recipe,
    output: training.Output = None,
    overrides: training.Overrides = None,
    only: Annotated[
        list[str] | None, typer.Option("--task", help="Repeat for more.", show_default="all")
    ] = None,
    no_test: Annotated[
        bool, typer.Option("--no-test", help="Validate only, as when you choose settings.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Fine-tune and score an encoder on KcBERT's seven tasks. Run it again to resume."""
    from mrc_core.training.recipe import load_recipe
    from mrc_core.training.tasks.recipe import BenchmarkRecipe

    loaded = load_recipe(recipe, BenchmarkRecipe, overrides=training.with_output(overrides, output))
    from mrc_core.training.tasks.benchmark import run_benchmark

    command = shlex.join(["mrc", *sys.argv[1:]])
    outcome = run_benchmark(loaded, only=only or (), test=not no_test, command=command)
    if os.environ.get("RANK", "0") != "0":
        return
    if as_json:
        rows = [row.model_dump() for row in outcome.rows]
        options.print_json({"output": str(loaded.output), "runs": outcome.runs, "rows": rows})
    else:
        print(_report(outcome))


def _report(outcome: "Outcome") -> str:
    from mrc_core.training.tasks.results import METRIC_TITLES, TASK_TITLES

    lines = []
    for task, run in outcome.runs.items():
        rows = [row for row in outcome.rows if row.task == task]
        lines.append(f"{TASK_TITLES[task]}, trained on {run['tokens']:,} tokens")
        for metric, score in run.get("validation", {}).items():
            lines.append(f"  validation {METRIC_TITLES[metric]} {score:.2f}")
        for row in rows:
            lines.append(
                f"  test {METRIC_TITLES[row.metric]} {row.score:.2f} ({row.low:.1f} to "
                f"{row.high:.1f}) on {row.test_examples:,}; {row.baseline_kind} {row.baseline:.2f}"
            )
        if rows and rows[0].note:
            lines.append(f"  {rows[0].note}")
        if not rows and "validation" not in run:
            lines.append("  no score: give the task `validation` or `hold_out`")
    return "\n".join(lines)
