"""Users' files and folders as passages."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from mrc_core.documents.folders import citable, find_files
from mrc_core.documents.formats import FORMATS, file_format, parse_file
from mrc_core.documents.printed_laws import parse_printed_text
from mrc_core.documents.sections import plain_passages
from mrc_core.documents.worker import run_apart
from mrc_core.errors import MrcError
from mrc_core.files import read_text
from mrc_core.law.passage import Passage, today
from mrc_core.law.statute_markdown import parse_statute
from mrc_core.limits import check_document_length, check_size
from mrc_core.progress import note, track

SUFFIXES = tuple(FORMATS)


@dataclass(frozen=True, slots=True)
class Documents:
    """`failures` has a line for each file that could not be read, with its cause.

    `warnings` has one for each file that was read in part, or holds a law not yet in force.
    """

    passages: list[Passage]
    failures: list[str]
    warnings: list[str] = field(default_factory=list)


def read_document(path: Path, *, source: str | None = None) -> list[Passage]:
    """A passage for each page, section or paragraph of a law. `source` names the file."""
    path = Path(path)
    passages, warnings = _read(path, citable(source or path.name), source or str(path))
    for warning in warnings:
        note(f"mrc: {warning}")
    return passages


def read_documents(paths: Iterable[Path]) -> Documents:
    documents = Documents([], [])
    for found in track(list(find_files(paths)), "Reading"):
        name = " ".join(citable(str(found.path)).splitlines())
        try:
            if found.problem:
                raise MrcError(f"{name}: {found.problem}")
            passages, warnings = _read(found.path, found.source, name)
        except MrcError as error:
            documents.failures.append(str(error))
        else:
            documents.passages.extend(passages)
            documents.warnings.extend(warnings)
    return documents


def _read(path: Path, source: str, name: str) -> tuple[list[Passage], list[str]]:
    """Passages and warnings. Those and any error begin with `name`."""
    path = path.absolute()  # The worker may have another working directory.
    try:
        passages, scanned = _parse(path, source)
    except OSError as error:
        raise MrcError(f"{name}: {error.strerror or error}.") from error
    except MrcError as error:
        cause = str(error).removeprefix(f"{path}: ").removeprefix(f"{source}: ")
        raise MrcError(f"{name}: {cause}") from error
    if not any(character.isalnum() for passage in passages for character in passage.text):
        raise MrcError(f"{name}: the file has no text.")
    warnings = []
    if scanned:
        pages = ", ".join(map(str, scanned[:10])) + (", …" if scanned[10:] else "")
        warnings.append(f"{name}: pages that are pictures with no text were left out: {pages}.")
    if (day := min(passage.effective_date for passage in passages)) > today():
        warnings.append(f"{name}: this version is not in force before {day}.")
    return passages, warnings


def _parse(path: Path, source: str) -> tuple[list[Passage], list[int]]:
    check_size(path)
    suffix = path.suffix.lower()
    kind = file_format(path, suffix if suffix in FORMATS else Path(source).suffix.lower())
    if kind in ("text", "Markdown", "HTML", "CSV", "TSV"):
        check_document_length(path.stat().st_size // 4)  # No character takes more bytes.
        text = read_text(path)
        check_document_length(len(text))
        if kind in ("text", "Markdown") and (statute := parse_statute(text, source)):
            return list(statute.passages()), []
        if kind == "text":
            laws = parse_printed_text(text, source)
            return [p for law in laws for p in law.passages()] or plain_passages(text, source), []
    parsed = run_apart(parse_file, str(path), kind, source)
    return [Passage.from_json(fields) for fields in parsed["passages"]], parsed["scanned"]
