"""The files under the paths that a user names."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mrc_core.documents.formats import FORMATS, UNSUPPORTED
from mrc_core.limits import check_type

# What systems leave in folders, and an index of our own.
_LITTER = {"thumbs.db", "desktop.ini", "__macosx", "$recycle.bin", "icon\r", "index.safetensors"}


@dataclass(frozen=True, slots=True)
class Found:
    """`source` is the name that cites it. `problem` says why it cannot be read."""

    path: Path
    source: str
    problem: str = ""


def find_files(paths: Iterable[Path]) -> Iterator[Found]:
    """Each file once, in order of name, with a source that no other has."""
    seen: set[str] = set()
    sources: set[str] = set()
    for given in paths:
        check_type(given, str | os.PathLike, "A path")
        root = Path(given)
        for path, problem in _walk(root, seen):
            short = path.name if path == root else path.relative_to(root).as_posix()
            names = map(citable, (short, path.as_posix(), f"{short} ({len(sources)})"))
            source = next((name for name in names if name not in sources), short)
            sources.add(source)
            yield Found(path, source, problem)


def citable(name: str) -> str:
    """macOS decomposes Hangul in file names, and an unpacked zip may leave them undecodable."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _walk(root: Path, seen: set[str]) -> Iterator[tuple[Path, str]]:
    waiting = [root]
    while waiting:
        path = waiting.pop()
        if (real := os.path.realpath(path)) in seen:  # Named twice, or linked.
            continue
        seen.add(real)
        try:
            if path.is_dir():
                entries = [entry for entry in path.iterdir() if not _is_litter(entry.name)]
                waiting += sorted(entries, key=lambda entry: citable(entry.name), reverse=True)
            elif path == root:
                yield path, ""
            elif not path.is_file():
                yield path, "a broken link, or not a regular file."
            else:
                yield path, "" if path.suffix.lower() in FORMATS else UNSUPPORTED
        except OSError as error:
            yield path, f"{error.strerror}."


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _LITTER
