"""Training and scoring the cells that are not done yet."""

import os
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from mrc_core.errors import MrcError
from mrc_core.files import file_digest, locked
from mrc_core.progress import note
from mrc_core.runtime.checkpoint import find_checkpoint
from mrc_core.training import runs
from mrc_core.training.grid.recipe import Cell, GridRecipe, choose, digest, make_cells
from mrc_core.training.grid.results import (
    PLAN_FILE,
    CellResult,
    Plan,
    Study,
    cell_file,
    read_stored,
    read_study,
    write_stored,
)
from mrc_core.training.grid.scoring import RunScorer, questions, questions_digest
from mrc_core.training.recipe import local_folder
from mrc_core.training.runs import Run, read_run


class Grid:
    """Results go to `recipe.output`, one file a cell, and models to `recipe.runs`."""

    def __init__(self, recipe: GridRecipe) -> None:
        self.recipe = recipe
        self.cells = make_cells(recipe)
        self.plan = Plan(
            reference=recipe.reference or self.cells[0].name,
            cells={cell.name: self._settings(cell) for cell in self.cells},
        )
        self._file_digest = cache(file_digest)

    def study(self) -> Study:
        """The cells that have a result with their present settings."""
        return read_study(self.recipe.output, self.plan)

    def run_folder(self, cell: Cell) -> Path:
        """Named for all that decides what is learned: the settings, the data and local weights."""
        paths = [*cell.recipe.inputs, *cell.recipe.local_weights]
        contents = [self._file_digest(path).hex() for path in paths]
        return self.recipe.runs / digest(cell.training, contents)

    def run(self, only: Sequence[str] = (), *, train: bool = True, command: str = "") -> Study:
        """Bring up to date the cells that match a pattern of `only`, by default all."""
        if os.environ.get("WORLD_SIZE", "1") != "1":
            raise MrcError("Start one `mrc grid` for each GPU, each with its own --cell.")
        chosen = choose(self.cells, only)
        sets = {name: questions(source) for name, source in self.recipe.evaluation.items()}
        asked = {name: questions_digest(records) for name, records in sets.items()}
        done = {result.name: result for result in self.study().cells}
        waiting: dict[Path, list[Cell]] = {}
        for cell in chosen:
            folder, result = self.run_folder(cell), done.get(cell.name)
            if result and (result.run, result.questions) == (folder.name, asked):
                note(f"{cell.name} is done.")
                continue
            if not runs.read_scores(folder):
                if not train:
                    raise MrcError(f"Cell {cell.name} has no finished run in {folder}.")
                _check_can_train(cell)
            waiting.setdefault(folder, []).append(cell)

        plan_file = self.recipe.output / PLAN_FILE
        if not plan_file.exists() or read_stored(plan_file, Plan) != self.plan:
            write_stored(plan_file, self.plan)
        for folder, cells in waiting.items():
            # Cells of two processes may share a run; the second waits, and finds it trained.
            tell = partial(note, f"Waiting for another process that works in {folder}.")
            with locked(folder.with_name(f".{folder.name}.lock"), if_busy=tell):
                _train(cells[0], folder)
                scorer = RunScorer(folder, self.recipe.backend)
                for cell in cells:
                    result = CellResult(
                        command=command,
                        name=cell.name,
                        changes=cell.changes,
                        oracle=cell.oracle,
                        settings=self._settings(cell),
                        settings_but_seed=self._settings(cell, seed=False),
                        run=folder.name,
                        training=read_run(folder),
                        base=_base_run(cell),
                        scores={name: scorer.score(cell, asks) for name, asks in sets.items()},
                    )
                    write_stored(cell_file(self.recipe.output, cell.name), result)
        return self.study()

    def _settings(self, cell: Cell, *, seed: bool = True) -> str:
        training = {key: value for key, value in cell.training.items() if seed or key != "seed"}
        scoring: Any = self.recipe.model_dump(mode="json", include={"evaluation", "backend"})
        return digest(training, cell.snap, cell.oracle, scoring)


def _base_run(cell: Cell) -> Run | None:
    folder = local_folder(cell.recipe.base)
    return read_run(folder) if (folder / runs.LOG_FILE).is_file() else None


def _check_can_train(cell: Cell) -> None:
    """A missing base or analyzer is told now, and not after hours of other cells."""
    try:
        cell.recipe.tokenization.make_analyzer()
        find_checkpoint(cell.recipe.base, revision=cell.recipe.revision)
    except MrcError as error:
        raise MrcError(f"Cell {cell.name}: {error}") from error


def _train(cell: Cell, folder: Path) -> None:
    recipe = cell.recipe.model_copy(update={"output": folder, "card": ""})
    if runs.read_scores(folder):
        with runs.claim(recipe, recipe.inputs):  # Refuses a run of other settings or data.
            return
    from mrc_core.training.finetune import train_reader

    note(f"Training {cell.name} in {folder}.")
    train_reader(recipe)
