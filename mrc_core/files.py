"""Reading users' text files, and writing so that a failure leaves the old file whole."""

import codecs
import hashlib
import json
import os
import platform
import re
import shutil
import tempfile
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import filelock
import psutil

from mrc_core.errors import MrcError
from mrc_core.limits import MAX_FILE_BYTES

MAX_JSON_DEPTH = 64
NOT_TEXT = "not text in UTF-8, UTF-16 or CP949."


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
            content = b"" if too_large else file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise MrcError(f"{path}: {error.strerror}.") from error
    if too_large or len(content) > MAX_FILE_BYTES:
        raise MrcError(f"{path}: the file is over the limit of {MAX_FILE_BYTES // 2**20} MB.")
    return content


def file_digest(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise MrcError(f"{path}: {error.strerror}.") from error


def contents_digest(paths: Iterable[Path], settings: str = "") -> str:
    """A short name for what these files hold, in this order."""
    return hashlib.sha256(settings.encode() + b"".join(map(file_digest, paths))).hexdigest()[:16]


def detect_encoding(content: bytes, *, whole: bool = True) -> str:
    """What a byte-order mark says; else UTF-8 if the bytes allow it, and else Windows' CP949."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(content, final=whole)
    except UnicodeError:
        if not content.startswith(codecs.BOM_UTF8):
            return "cp949"
    return "utf-8-sig"


def read_text(path: Path) -> str:
    """The text of a UTF-8, UTF-16 or CP949 file, with its line ends as they are."""
    content = read_bytes(path)
    try:
        return content.decode(detect_encoding(content))
    except UnicodeError as error:
        raise MrcError(f"{path}: {NOT_TEXT}") from error


def parse_json(text: str, where: str, *, as_written: bool = False) -> Any:
    """With `as_written`, as for users' data: `str` of a number is its spelling (1.10), NaN is
    None, and a key with two values is an error.
    """
    if not text.strip():
        raise MrcError(f"{where}: the file is empty.")
    options: dict[str, Any] = {}
    if as_written:
        options = {
            "parse_float": _Spelled,
            "parse_constant": lambda _: None,
            "object_pairs_hook": partial(_unique, where),
        }
    too_deep = f"{where}: the JSON is nested deeper than the limit of {MAX_JSON_DEPTH} levels."
    try:
        value = json.loads(text, **options)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        raise MrcError(
            f"{where}: broken JSON at {line}column {error.colno}: {error.msg.removesuffix(' at')}."
        ) from error
    except RecursionError as error:
        raise MrcError(too_deep) from error
    except ValueError as error:
        raise MrcError(f"{where}: the JSON has a number with thousands of digits.") from error
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        level = [
            inner
            for outer in level
            if isinstance(outer, dict | list)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, (dict, list))
        ]
        if not level:
            return value
    raise MrcError(too_deep)


class _Spelled(float):
    def __init__(self, spelling: str) -> None:
        self._spelling = spelling

    def __str__(self) -> str:
        return self._spelling


def _unique(where: str, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    unique = dict(pairs)
    if len(unique) < len(pairs):
        for key, value in pairs:
            if unique[key] != value:
                raise MrcError(f"{where}: the key {key!r} is there twice, with different values.")
    return unique


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), str(path))


def read_stored_json(path: Path, supported: int, what: str) -> dict[str, Any]:
    """A JSON object that we wrote, of a format version that we know."""
    stored = read_json(path)
    stored = stored if isinstance(stored, dict) else {}
    check_format(stored.get("format_version"), supported, what)
    return stored


def check_format(found: object, supported: int, what: str) -> None:
    """Refuse a stored thing whose format version we do not know."""
    if not isinstance(found, int) or isinstance(found, bool) or found < 1:
        raise MrcError(f"{what} has no valid format version.")
    if found > supported:
        raise MrcError(
            f"{what} has format version {found}, and this patent-mrc reads up to {supported}. "
            "Upgrade patent-mrc."
        )


def check_writable(path: Path) -> None:
    """Refuse, before the work is done, a file that `replacing` could not write."""
    if path.is_dir():
        raise MrcError(f"{path} is a folder; name a file.")
    try:
        if path.is_file() or not path.exists():
            nearest = next(folder for folder in path.resolve().parents if folder.exists())
            tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise MrcError(f"Cannot write {path}: {error.strerror}.") from error


def temporary_path(folder: Path, suffix: str = "") -> Path:
    """A new name that tells its owner. What killed processes left in the folder is removed."""
    machine = f"{zlib.crc32(platform.node().encode()):08x}"  # Machines may share a folder.
    for path in folder.glob(f".{machine}-*.tmp*"):
        owner = re.match(r"\.\w+-(\d{1,9})-[0-9a-f]{32}\.tmp", path.name)
        if owner and not psutil.pid_exists(int(owner[1])):
            with suppress(OSError):  # Another process may have been quicker.
                (shutil.rmtree if path.is_dir() else os.unlink)(path)
    return folder / f".{machine}-{os.getpid()}-{uuid.uuid4().hex}.tmp{suffix}"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary file that takes the place of `path` only if the block succeeds."""
    if path.is_dir():
        raise MrcError(f"{path} is a folder; name a file.")
    if path.exists() and not path.is_file():  # A pipe or /dev/stdout must not be replaced.
        yield path
        return
    target = path.resolve()
    temporary = temporary_path(target.parent, path.suffix)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary.touch()
        mode = (target if target.exists() else temporary).stat().st_mode
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.chmod(mode)  # Some libraries write a private file of their own in its place.
        temporary.replace(target)
    except OSError as error:
        raise MrcError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if temporary.exists():
            temporary.unlink()


@contextmanager
def locked(lock: Path, *, if_busy: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Hold a lock file. If another process has it, call `if_busy`, which may raise, and wait."""
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        try:
            held = filelock.FileLock(lock).acquire(blocking=False)
        except filelock.Timeout:
            if_busy()
            held = filelock.FileLock(lock).acquire()
    except OSError as error:
        raise MrcError(f"Cannot write {lock.parent}: {error.strerror}.") from error
    with held:
        yield


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    # A lone surrogate, which JSON input can carry, is written as its JSON escape.
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=1) + "\n")
