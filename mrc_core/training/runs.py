"""A run's folder: its recipe, its log and its scores."""

import json
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import BaseModel, ValidationError

from mrc_core.errors import MrcError
from mrc_core.files import (
    check_format,
    contents_digest,
    locked,
    parse_json,
    read_stored_json,
    read_text,
    write_json,
    write_text,
)
from mrc_core.schema import describe
from mrc_core.training.recipe import RunRecipe, dotted

FORMAT_VERSION = 1
RECIPE_FILE = "recipe.toml"
LOG_FILE = "log.jsonl"
SCORES_FILE = "scores.json"  # Written last, so it marks a finished run.

_HEADER = "# Digest of the data: "
_START_HEADER = "# Digest of the weights that it starts from: "
_FREE_KEYS = ("output", "training.save_every")  # They change nothing that is learned.


class Point(BaseModel, frozen=True):
    step: int
    tokens: int
    loss: float


class Run(BaseModel, frozen=True):
    """Fine-tuning and pre-training alike. An unfinished run counts as far as its log goes."""

    finished: bool
    step: int = 0
    tokens: int = 0
    seconds: float = 0.0
    seed: int | None = None
    device: str = ""
    precision: str = ""
    validation: dict[str, float] = {}  # The best, or so far the latest.
    curve: tuple[Point, ...] = ()


@contextmanager
def claim(recipe: RunRecipe, inputs: Sequence[Path]) -> Iterator[None]:
    """Hold the output folder, which must be new or belong to the same recipe, data and base.

    A run that saved nothing has no hold on its folder, so a mended recipe may take it.
    """
    folder = recipe.output
    stored = folder / RECIPE_FILE
    header = f"{_HEADER}{contents_digest(inputs)}\n"
    if weights := recipe.local_weights:
        header += f"{_START_HEADER}{contents_digest(weights)}\n"
    is_run = stored.is_file() and stored.read_bytes().startswith(_HEADER.encode())
    if not is_run and (folder.is_file() or _contents(folder)):
        raise MrcError(
            f"{folder} is not empty, and is not a training run; choose a new output with -o."
        )

    def refuse() -> None:
        raise MrcError(f"Another process is training in {folder}.")

    with locked(folder / ".lock", if_busy=refuse):
        if _contents(folder) - {RECIPE_FILE, LOG_FILE}:
            _check_same(recipe, header, stored)
        else:
            values = recipe.model_dump(mode="json", exclude_none=True)
            write_text(stored, header + tomli_w.dumps(values, multiline_strings=True))
        try:
            yield
        finally:
            if _contents(folder) == {RECIPE_FILE}:
                stored.unlink()


def _contents(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("[!.]*")}


def _check_same(recipe: RunRecipe, header: str, stored: Path) -> None:
    """Compares values and not text, so that a key added since the run began takes its default."""
    folder, text = stored.parent, read_text(stored)
    try:
        values = tomllib.loads(text)
        check_format(values.get("format_version"), recipe.format_version, f"The run in {folder}")
        before = dict(dotted(type(recipe).model_validate(values).model_dump(mode="json")))
    except ValueError as error:
        raise MrcError(
            f"{folder} holds a run of another kind; choose a new output with -o."
        ) from error
    now = dict(dotted(recipe.model_dump(mode="json")))
    changed = [k for k in now | before if k not in _FREE_KEYS and now.get(k) != before.get(k)]
    causes = [f"with another {key}" for key in changed]
    noted = [line for line in text.splitlines()[:2] if line.startswith((_HEADER, _START_HEADER))]
    meanings = "on other data", "that started from other weights"
    # Not strict: a run outlives its base, and not every run has noted its base's weights.
    for meaning, old, new in zip(meanings, noted, header.splitlines(), strict=False):
        causes += [meaning] if old != new else []
    if causes:
        raise MrcError(f"{folder} holds a run {causes[0]}; choose a new output with -o.")


def read_scores(folder: Path) -> dict[str, Any] | None:
    """The results of a finished run, or None."""
    if not (folder / SCORES_FILE).exists():
        return None
    return read_stored_json(folder / SCORES_FILE, FORMAT_VERSION, f"The run in {folder}")


def write_scores(folder: Path, scores: dict[str, Any]) -> dict[str, Any]:
    stored = {"format_version": FORMAT_VERSION, **scores}
    write_json(folder / SCORES_FILE, stored)
    return stored


def read_log(folder: Path) -> list[dict[str, Any]]:
    """The log's whole lines; a kill may have cut the last one."""
    path = folder / LOG_FILE
    lines = path.read_text("utf-8").split("\n")[:-1] if path.exists() else []
    return [parse_json(line, f"{path}, line {number}") for number, line in enumerate(lines, 1)]


def rewind_log(folder: Path, step: int) -> None:
    kept = (json.dumps(entry) + "\n" for entry in read_log(folder) if entry["step"] <= step)
    write_text(folder / LOG_FILE, "".join(kept))


def append_log(folder: Path, entry: dict[str, Any]) -> None:
    with (folder / LOG_FILE).open("a", encoding="utf-8") as file:
        file.write(json.dumps(entry) + "\n")


def read_run(folder: Path) -> Run:
    try:
        scores, log = read_scores(folder), read_log(folder)
    except (OSError, UnicodeDecodeError) as error:
        raise MrcError(f"{folder / LOG_FILE} cannot be read as a training log.") from error
    if scores is None and not log:
        raise MrcError(f"{folder} holds no training run: no step is in its {LOG_FILE} yet.")
    if not all(isinstance(entry, dict) and "step" in entry for entry in log):
        raise MrcError(f"{folder / LOG_FILE} is not a training log.")
    latest = {key: value for entry in log for key, value in entry.items()}
    curve = [entry for entry in log if "loss" in entry]
    try:
        return Run.model_validate(
            latest | (scores or {}) | {"finished": scores is not None, "curve": curve}
        )
    except ValidationError as error:
        raise MrcError(f"The run in {folder}: {describe(error)}") from error
