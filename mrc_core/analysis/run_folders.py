"""What a training run's folder says of it: its budget, its loss curve and its validations."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ValidationError

from mrc_core.errors import MrcError
from mrc_core.schema import describe
from mrc_core.training.runs import LOG_FILE, read_log, read_scores

_DEPTH = 3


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


def typed_folder(text: str) -> Path:
    """As a file manager's "copy as path" gives it too, in quotes."""
    try:
        return Path(text.strip().strip('"')).expanduser().absolute()
    except RuntimeError as error:
        raise MrcError(f"{text} names no user's home.") from error


def folders_with(name: str, root: Path) -> list[Path]:
    """`root` and the folders up to two levels below it that hold a file of that name."""
    patterns = ("*/" * depth + name for depth in range(_DEPTH))
    try:
        if not root.is_dir():
            return []
        return sorted(path.parent for pattern in patterns for path in root.glob(pattern))
    except OSError as error:
        raise MrcError(f"{root}: {error.strerror}.") from error


def curves(runs: Mapping[str, Run]) -> pd.DataFrame:
    rows = [(name, p.step, p.tokens, p.loss) for name, run in runs.items() for p in run.curve]
    return pd.DataFrame(rows, columns=["run", "step", "trained_tokens", "loss"])


def budgets(runs: Mapping[str, Run]) -> pd.DataFrame:
    """A row for each run, with a column for each score that any of them was validated on."""
    return pd.DataFrame(
        {"run": name, "finished": run.finished, "steps": run.step, "trained_tokens": run.tokens}
        | {"minutes": run.seconds / 60}
        | {f"validation {metric}": value for metric, value in run.validation.items()}
        for name, run in runs.items()
    )
