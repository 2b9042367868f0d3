"""Validating stored files and recipes against their pydantic models."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from mrc_core.errors import MrcError
from mrc_core.files import read_stored_json

M = TypeVar("M", bound=BaseModel)

_FAULTS_SHOWN = 4


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def read_versioned(path: Path, kind: type[M], supported: int, what: str) -> M:
    stored = read_stored_json(path, supported, what)
    try:
        return kind.model_validate(stored)
    except ValidationError as error:
        raise MrcError(f"{path}: {describe(error)}") from error


def describe(error: ValidationError) -> str:
    """Pydantic's report as one line."""
    parts = []
    for found in error.errors():
        if found["type"] == "too_short" and found["input"]:
            continue  # A list is short only because its items were refused.
        key = ".".join(map(str, found["loc"]))
        unknown = found["type"] == "extra_forbidden"
        reason = found["msg"].removeprefix("Value error, ")
        parts.append(f"unknown key {key!r}" if unknown else f"{key}: {reason}".lstrip(": "))
    more = f"; and {len(parts) - _FAULTS_SHOWN} more" if parts[_FAULTS_SHOWN:] else ""
    return f"{'; '.join(parts[:_FAULTS_SHOWN])}{more}."
