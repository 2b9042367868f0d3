"""A grid's recipe, and the cells that it stands for."""

import copy
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, ValidationError, model_validator

from mrc_core.errors import MrcError
from mrc_core.schema import Strict, describe
from mrc_core.training.recipe import (
    FORMAT_VERSION,
    FilePath,
    ReaderRecipe,
    dotted,
    load_recipe,
    set_value,
)

MAX_CELLS = 1_024

_LONGEST_NAME = 200  # In bytes: a cell's name goes into a file name.

Name = Annotated[str, Field(pattern=r"^\w[\w.+-]*$")]
Changes = dict[str, Any]


class Axis(Strict):
    """One setting with its `values`, or named `levels` that each change any settings."""

    key: str = ""
    values: tuple[Any, ...] = ()
    levels: dict[Name, Changes] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if bool(self.key) != bool(self.values) or bool(self.key) == bool(self.levels):
            raise ValueError("give either a key with its values, or levels")
        return self

    def named_levels(self) -> list[tuple[str, Changes]]:
        if self.levels:
            return [(name, dict(dotted(changes))) for name, changes in self.levels.items()]
        short = self.key.rpartition(".")[2]
        return [(f"{_slug(short)}={_slug(v)}", dict(dotted({self.key: v}))) for v in self.values]


class Evaluation(Strict):
    path: FilePath
    limit: PositiveInt | None = None  # A sample of the answerable questions, the same every time.


class GridRecipe(Strict):
    format_version: int = FORMAT_VERSION
    recipe: FilePath
    output: FilePath
    runs: FilePath = Path("runs/grid")
    reference: str | None = None
    # Stored results are keyed by this name, so "onnx" stays as it is written and runs as openvino.
    backend: Literal["auto", "openvino", "onnx", "torch", "cuda"] = "auto"
    every_cell: Changes = Field(default_factory=dict)
    axis: tuple[Axis, ...] = Field(min_length=1)
    evaluation: dict[Name, Evaluation] = Field(min_length=1)


@dataclass(frozen=True, slots=True)
class Cell:
    """`snap` and `oracle` change only how a run is scored, so `recipe` has neither."""

    name: str
    changes: Changes
    recipe: ReaderRecipe
    snap: bool
    oracle: bool

    @property
    def training(self) -> dict[str, Any]:
        """The settings that decide what is learned. Cells that agree in them share a run."""
        free: Any = {"output": True, "card": True, "training": {"save_every"}}
        values = self.recipe.model_dump(mode="json", exclude=free, exclude_defaults=True)
        return {"training": {}} | values


def digest(*values: Any) -> str:
    return sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def make_cells(grid: GridRecipe) -> list[Cell]:
    """Every combination of the axes' levels. The last axis varies fastest."""
    axes = [axis.named_levels() for axis in grid.axis]
    if (count := math.prod(map(len, axes))) > MAX_CELLS:
        raise MrcError(f"The grid has {count:,} cells; the limit is {MAX_CELLS:,}.")
    base = load_recipe(grid.recipe, ReaderRecipe, overrides=["output=unset"])
    values = base.model_dump(mode="json", exclude_none=True)
    cells = [_cell(values, grid.every_cell, levels) for levels in product(*axes)]
    names = [cell.name.casefold() for cell in cells]
    if twice := next((c for c in cells if names.count(c.name.casefold()) > 1), None):
        raise MrcError(f"Two cells are named {twice.name}; give their axis named levels.")
    if grid.reference is not None and grid.reference not in (cell.name for cell in cells):
        raise MrcError(f"The reference {grid.reference!r} is no cell; one is {cells[0].name!r}.")
    return cells


def choose(cells: Sequence[Cell], patterns: Sequence[str]) -> list[Cell]:
    """The cells whose names match any pattern, or all of them where there is none."""
    for pattern in patterns:
        if not any(fnmatchcase(cell.name, pattern) for cell in cells):
            raise MrcError(f"No cell is named {pattern!r}; --list gives their names.")
    return [c for c in cells if any(fnmatchcase(c.name, p) for p in patterns or ["*"])]


def _cell(base: dict[str, Any], common: Changes, levels: Sequence[tuple[str, Changes]]) -> Cell:
    name = ",".join(level for level, _ in levels)
    own: Changes = {}
    for _, changes in levels:
        if clash := own.keys() & changes.keys():
            raise MrcError(f"Cell {name}: two axes set {min(clash)}.")
        own |= changes
    changes = dict(dotted(common)) | own
    if "output" in changes:
        raise MrcError(f"Cell {name}: a cell has no output of its own; set the grid's `runs`.")
    values = copy.deepcopy(base)
    for key, value in changes.items():
        set_value(values, key, copy.deepcopy(value))
    oracle = values.pop("oracle", False)
    if not isinstance(oracle, bool):
        raise MrcError(f"Cell {name}: oracle must be true or false.")
    try:
        recipe = ReaderRecipe.model_validate(values)
    except ValidationError as error:
        raise MrcError(f"Cell {name}: {describe(error)}") from error
    if oracle and "oracle" not in name:
        name += ",oracle"
    if len(name.encode()) > _LONGEST_NAME:
        raise MrcError(f"The name of cell {name[:40]}… is too long; give its axes named levels.")
    unsnapped = recipe.tokenization.model_copy(update={"snap": False})
    trained = recipe.model_copy(update={"tokenization": unsnapped})
    return Cell(name, changes, trained, recipe.tokenization.snap, oracle)


def _slug(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return re.sub(r"[^\w.+-]+", "-", text).strip("-")
