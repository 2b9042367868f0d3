"""Finding training runs, and their budgets and loss curves as tables."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from mrc_core.errors import MrcError
from mrc_core.training.runs import Run

_DEPTH = 3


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
