"""Users' files and folders as passages."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from mrc_core.documents.folders import Found, citable, find_files
from mrc_core.documents.formats import FORMATS, file_format, parse_file
from mrc_core.documents.printed_laws import parse_printed_text
from mrc_core.documents.sections import plain_passages
from mrc_core.documents.worker import run_apart
from mrc_core.errors import MrcError
from mrc_core.files import contents_digest, read_text
from mrc_core.law.passage import Passage, today
from mrc_core.law.statute_markdown import parse_statute
from mrc_core.limits import check_document_length, check_size, check_type
from mrc_core.progress import note, track

_READERS_VERSION = 1  # Raise it when the same file would give other passages.


@dataclass(frozen=True, slots=True)
class Documents:
    """`failures` has a line for each file that could not be read, with its cause.

    `warnings` has one for each file that was read in part, or holds a law not yet in force.
    `digests` tell, by source, whether a file has changed. Laws and files with warnings have none.
    """

    passages: list[Passage]
    failures: list[str]
    warnings: list[str] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)


def read_document(path: Path, *, source: str | None = None) -> list[Passage]:
    """A passage for each page, section or paragraph of a law. `source` names the file."""
    check_type(path, str | PathLike, "The path")
    path = Path(path)
    passages, warnings = _read(path, citable(source or path.name), source or str(path))
    for warning in warnings:
        note(f"mrc: {warning}")
    return passages


def read_documents(paths: Iterable[Path], *, earlier: Documents | None = None) -> Documents:
    """A file that has not changed since `earlier` keeps its passages, and is not parsed again."""
    check_type(paths, Iterable | PathLike, "The paths")
    earlier = earlier or Documents([], [])
    known: dict[str | None, list[Passage]] = defaultdict(list)
    for passage in earlier.passages:
        known[earlier.digests.get(passage.source)].append(passage)
    documents = Documents([], [])
    roots = [Path(paths)] if isinstance(paths, str | PathLike) else paths
    for found in track(list(find_files(roots)), "Reading"):
        name = " ".join(citable(str(found.path)).splitlines())
        try:
            if found.problem:
                raise MrcError(f"{name}: {found.problem}")
            digest = _digest(found)
            unchanged = known.get(digest)
            passages, warnings = (
                (unchanged, []) if unchanged else _read(found.path, found.source, name)
            )
        except MrcError as error:
            documents.failures.append(str(error))
        else:
            documents.passages.extend(passages)
            documents.warnings.extend(warnings)
            # An index dates a law's passages by the other files, so those are read each time.
            if digest and not warnings and not any(passage.law for passage in passages):
                documents.digests[found.source] = digest
    return documents


def _digest(found: Found) -> str:
    """Empty for a pipe, which can be read only once, and for a file that reading will refuse."""
    with suppress(MrcError, OSError):
        check_size(found.path)
        if found.path.is_file():
            return contents_digest([found.path], ascii((_READERS_VERSION, found.source)))
    return ""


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
    passages = [passage for passage in passages if passage.text.strip()]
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
