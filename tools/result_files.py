"""Writing the result files that `mrc_core.analysis.recorded` reads."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from mrc_core.analysis.predictions import Predictions
from mrc_core.analysis.recorded import FORMAT_VERSION, Recorded, held_out, questions_digest
from mrc_core.analysis.scores import score_rows, summarize
from mrc_core.analysis.token_report import TokenReport
from mrc_core.data.records import Record
from mrc_core.errors import MrcError
from mrc_core.files import write_text
from mrc_core.training.tasks.results import read_benchmark, write_rows

_PARTICLES = 15  # For each analyzer and level.


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.+-]{0,60}", name):
        raise MrcError(f"The name {name!r} goes into a file name: use letters, digits and - . _ +")


def record_token_errors(
    folder: Path, recorded: Recorded[TokenReport], records: Sequence[Record]
) -> Path:
    report = recorded.result
    particles = report.particles.groupby(["analyzer", "level"], sort=False).head(_PARTICLES)
    result = {"totals": _rows(report.totals), "particles": _rows(particles)}
    if report.failures is not None and list(records) == held_out():
        result["failures"] = _rows(report.failures)
    return _write(folder / f"token-errors-{recorded.data}.json", recorded, result)


def record_scores(folder: Path, recorded: Recorded[Predictions], records: Sequence[Record]) -> Path:
    summary = summarize(score_rows(records, recorded.result.texts()))
    return _write(folder / f"scores-{recorded.data}-{recorded.name}.json", recorded, summary)


def record_predictions(folder: Path, recorded: Recorded[Predictions]) -> Path:
    """A reader's answers to the held-out handbook questions."""
    predictions = recorded.result
    result = {
        "questions_digest": questions_digest(held_out()),
        "threshold": predictions.threshold,
        "guesses": [{"id": key, **found.model_dump()} for key, found in predictions.by_id.items()],
    }
    return _write(folder / f"predictions-{recorded.name}.json", recorded, result)


def record_tasks(folder: Path, benchmark: Path, name: str) -> Path:
    check_name(name)
    if not (rows := read_benchmark(benchmark)):
        raise MrcError(f"{benchmark} has no finished task to record.")
    path = folder / f"tasks-{name}.json"
    write_rows(path, rows)
    return path


def _rows(table: pd.DataFrame) -> Any:
    return json.loads(table.to_json(orient="records"))


def _write(path: Path, recorded: Recorded[Any], result: dict[str, Any]) -> Path:
    """One row a line, which keeps the files short and their changes legible."""

    def dump(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n" + ",\n".join(f"  {dump(row)}" for row in value) + "\n ]"
        return json.dumps(value, ensure_ascii=False)

    head = {"command": recorded.command, "data": recorded.data, "name": recorded.name}
    fields = {"format_version": FORMAT_VERSION, **head, **result}
    write_text(path, "{\n" + ",\n".join(f' "{k}": {dump(v)}' for k, v in fields.items()) + "\n}\n")
    return path
