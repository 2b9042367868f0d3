"""A grid's results, as they are stored.

A result has each question's EM and F1, and nothing of its text, so that no data set is quoted.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, Field, model_validator

from mrc_core.files import write_text
from mrc_core.schema import read_versioned
from mrc_core.training.runs import Run

FORMAT_VERSION = 1
PLAN_FILE = "grid.json"

M = TypeVar("M", bound=BaseModel)
Percent = Annotated[int | float, Field(ge=0, le=100)]


class Plan(BaseModel, frozen=True):
    """The grid's cells in order, each with a digest of its settings."""

    reference: str
    cells: dict[Annotated[str, Field(pattern=r"^[\w.+=,-]+$")], str]


class SetScores(BaseModel, frozen=True):
    questions: str  # A digest. Scores pair up, by their order, only where it is the same.
    token_errors: int  # Gold answers that are no run of the reader's tokens: what ReTE would mend.
    exact_match: tuple[Percent, ...] = Field(min_length=1)
    f1: tuple[Percent, ...]

    @model_validator(mode="after")
    def _has_both_for_each_question(self) -> Self:
        if len(self.exact_match) != len(self.f1):
            raise ValueError("exact_match and f1 differ in length")
        return self


class CellResult(BaseModel, frozen=True):
    command: str
    name: str
    changes: dict[str, Any]
    oracle: bool
    settings: str
    settings_but_seed: str
    run: str
    training: Run
    base: Run | None = None  # Where the base is itself the folder of a run.
    scores: dict[str, SetScores]

    @property
    def questions(self) -> dict[str, str]:
        return {data: scores.questions for data, scores in self.scores.items()}


@dataclass(frozen=True, slots=True)
class Study:
    reference: str
    cells: tuple[CellResult, ...]
    missing: tuple[str, ...] = ()

    def runs(self) -> dict[str, Run]:
        """Each run once, under the name of its first cell."""
        first: dict[str, CellResult] = {}
        for cell in self.cells:
            first.setdefault(cell.run, cell)
        return {cell.name: cell.training for cell in first.values()}

    def bases(self) -> dict[str, Run]:
        """The runs that made the cells' bases, each once."""
        bases: dict[str, Run] = {}
        for cell in self.cells:
            if cell.base and cell.base not in bases.values():
                bases[cell.name] = cell.base
        return bases


def cell_file(folder: Path, name: str) -> Path:
    return folder / f"cell-{name}.json"


def write_stored(path: Path, value: BaseModel) -> None:
    fields = {"format_version": FORMAT_VERSION, **value.model_dump(mode="json")}
    lines = (f' "{key}": {json.dumps(field, ensure_ascii=False)}' for key, field in fields.items())
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def read_stored(path: Path, kind: type[M]) -> M:
    return read_versioned(path, kind, FORMAT_VERSION, f"The result {path}")


def read_study(folder: Path, plan: Plan | None = None) -> Study:
    """A result from before its cell's settings changed counts as missing."""
    plan = plan or read_stored(folder / PLAN_FILE, Plan)
    files = {name: cell_file(folder, name) for name in plan.cells}
    found = {name: read_stored(path, CellResult) for name, path in files.items() if path.exists()}
    done = {name: cell for name, cell in found.items() if cell.settings == plan.cells[name]}
    missing = tuple(name for name in plan.cells if name not in done)
    return Study(plan.reference, tuple(done.values()), missing)
