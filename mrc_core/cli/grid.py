"""`mrc grid`."""

import json
import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from mrc_core.cli import options
from mrc_core.cli.training import Output, Overrides, Recipe, with_output
from mrc_core.progress import note

if TYPE_CHECKING:
    import pandas as pd

Cells = Annotated[
    list[str] | None,
    typer.Option("--cell", metavar="NAME", help="Run this cell only; * matches anything. Repeat."),
]
Reference = Annotated[str | None, typer.Option(metavar="NAME", help="Compare with this cell.")]
NoTraining = Annotated[bool, typer.Option("--no-training", help="Only score finished runs.")]
Show = Annotated[bool, typer.Option("--show", help="Run nothing; print the results so far.")]
List = Annotated[bool, typer.Option("--list", help="Run nothing; name the cells and their runs.")]


def grid(
    recipe: Recipe,
    output: Output = None,
    overrides: Overrides = None,
    cells: Cells = None,
    reference: Reference = None,
    no_training: NoTraining = False,
    show: Show = False,
    list_cells: List = False,
    as_json: options.AsJson = False,
) -> None:
    """Train and score a reader for each combination of settings. Done cells are skipped."""
    from mrc_core.analysis.studies import compare_cells
    from mrc_core.errors import MrcError
    from mrc_core.training.grid.recipe import GridRecipe, choose
    from mrc_core.training.grid.running import Grid
    from mrc_core.training.recipe import load_recipe

    loaded = Grid(load_recipe(recipe, GridRecipe, overrides=with_output(overrides, output)))
    if reference is not None and reference not in loaded.plan.cells:
        raise MrcError(f"No cell is named {reference!r}; --list gives their names.")
    if list_cells:
        for cell in choose(loaded.cells, cells or ()):
            try:
                print(f"{cell.name}\t{loaded.run_folder(cell)}")
            except MrcError as error:
                print(f"{cell.name}\t({error})")
        return
    words = ["mrc", "grid", str(recipe), *(["-o", str(output)] if output else [])]
    words += [word for override in overrides or () for word in ("--set", override)]
    if show:
        study = loaded.study()
    else:
        study = loaded.run(cells or (), train=not no_training, command=shlex.join(words))
    if study.missing:
        note(f"Not done: {' '.join(study.missing)}")
    table = compare_cells(study, reference)
    if as_json:
        rows = json.loads(table.to_json(orient="records"))
        compared = reference or study.reference
        options.print_json({"reference": compared, "missing": study.missing, "rows": rows})
    elif len(table):
        print(markdown(table))


def markdown(table: "pd.DataFrame") -> str:
    from mrc_core.analysis.studies import change

    lines = [["Data", "Cell", "Tokens", "EM", "EM difference", "F1", "F1 difference"]]
    notes = []
    for data, rows in table.groupby("data", sort=False):
        for name, metrics in rows.groupby("cell", sort=False):
            lines.append([str(data), str(name), f"{metrics['trained_tokens'].iloc[0]:,}"])
            for row in metrics.to_dict("records"):
                gain = change(row["difference"], row["low"], row["high"])
                lines[-1] += [f"{row['score']:.1f}", f"{gain} {row['verdict']}".strip()]
        spreads = rows["seed_spread"].iloc[:2]
        seeds = "no second seed"
        if spreads.notna().all():
            seeds = "seeds' spread {:.1f} EM, {:.1f} F1".format(*spreads)
        notes.append(f"{data}: {rows['questions'].iloc[0]:,} questions; {seeds}.")
    if table["oracle"].any():
        notes.append("An oracle cell saw the gold answers; no user gets its scores.")
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    drawn = ["| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines]
    return "\n".join([*drawn, "", *notes])
