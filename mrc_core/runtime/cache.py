"""The cache of exported models. An entry is whole or absent, and is made again if damaged."""

import hashlib
import json
import os
import shutil
import sys
import time
import uuid
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any, Literal

import filelock

from mrc_core.errors import MrcError, TooLittleMemoryError
from mrc_core.files import write_json
from mrc_core.paths import cache_dir, resource
from mrc_core.progress import note
from mrc_core.runtime.checkpoint import (
    ADAPTER_CONFIG,
    ADAPTER_WEIGHTS,
    SHIPPED_READERS,
    TOKENIZER_FILES,
    Checkpoint,
)
from mrc_core.runtime.machine import memory_bytes
from mrc_core.worker import KILLED, Worker

Task = Literal["question-answering", "embedding", "classification"]

GRAPH_FILE = "model.xml"
WEIGHTS_FILE = "model.bin"
FLOAT_GRAPH_FILE = "fp32.xml"  # With its weights, only until they are quantised.
EMBEDDINGS_FILE = "embeddings.npy"
TOKENIZER_FILE = "tokenizer.json"

_EXPORT_VERSION = 3  # Raise it when an export would write other files than before.
_FILES = (GRAPH_FILE, WEIGHTS_FILE, EMBEDDINGS_FILE, TOKENIZER_FILE)
_MANIFEST = "manifest.json"
_HASHED_BYTES = 64 * 2**20  # Larger files are known by their path, size and time of change.
# The peak of an export: Python with its libraries, and so many times the weights' file.
_EXPORT_BYTES, _EXPORT_COPIES = 1.6e9, 0.6
_CALIBRATION_COPIES = 2.0  # The peak of fixing the ranges, libraries included.
_KEPT_BYTES = 3 * 2**30
_KEPT_SECONDS = 30 * 24 * 3600


def exported_folder(checkpoint: Checkpoint, task: Task) -> Path:
    folder = cache_dir() / "exported" / _key(checkpoint, task)
    if _is_whole(folder):
        with suppress(OSError):  # The cache may be read-only.
            os.utime(folder, ns=(time.time_ns(),) * 2)  # The file system's own clock is coarse.
        return folder
    _check_memory(checkpoint, task)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        # One export at a time, since each takes gigabytes of memory.
        with filelock.FileLock(folder.parent / ".lock"):
            if not _is_whole(folder):  # Another process may have made it while we waited.
                _make(checkpoint, task, folder)
                _evict(folder)
                shutil.rmtree(cache_dir() / "prepared", ignore_errors=True)  # ONNX Runtime's.
    except OSError as error:
        raise MrcError(
            f"Cannot write the model cache {folder.parent}: {error.strerror}. "
            "MRC_CACHE names another folder."
        ) from error
    return folder


def calibration_file(checkpoint: Checkpoint, task: Task) -> Path | None:
    """The questions that fix the ranges of a model's activations, which is the fastest int8.

    Only our own readers are known to keep their accuracy so.
    Any other model's activations are quantised as it runs, which needs no text.
    """
    calibrated = checkpoint.is_shipped and task == "question-answering"
    return resource("assets", "qa", "handbook-train.json") if calibrated else None


def _check_memory(checkpoint: Checkpoint, task: Task) -> None:
    weights = sum(path.stat().st_size for path in checkpoint.base.glob("*.safetensors"))
    needed, memory = _EXPORT_BYTES + _EXPORT_COPIES * weights, memory_bytes()
    if calibration_file(checkpoint, task):
        needed = max(needed, _CALIBRATION_COPIES * weights)
    if memory < needed:
        raise TooLittleMemoryError(
            f"Exporting {checkpoint.name} needs {needed / 1e9:.1f} GB of memory, "
            f"and this machine has {memory / 1e9:.1f} GB.{_advice(checkpoint)}"
        )


def _advice(checkpoint: Checkpoint) -> str:
    default = checkpoint.folder == SHIPPED_READERS[None]
    return " Use `--model fast`, which is smaller." if default else ""


def _make(checkpoint: Checkpoint, task: Task, folder: Path) -> None:
    for abandoned in folder.parent.glob(".draft*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # A name of its own, because the child of a killed process may still be writing.
    draft = folder.with_name(f".draft-{uuid.uuid4().hex}")
    draft.mkdir()
    try:
        _export(checkpoint, task, draft)
        files = {name: [*_stamp(draft / name), _checksum(draft / name)] for name in _FILES}
        write_json(draft / _MANIFEST, files)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _export(checkpoint: Checkpoint, task: Task, folder: Path) -> None:
    if sys.stderr.isatty():
        note(f"Exporting {checkpoint.name}. This happens once.")
    try:
        found = _in_subprocess("mrc_core.runtime.export:export", *astuple(checkpoint), task, folder)
        arguments = folder, *found, checkpoint.positions
        # NNCF imports torch wherever it is installed, which takes 250 MB.
        _in_subprocess("mrc_core.runtime.quantize:quantize", *arguments, without=["torch"])
    except ChildProcessError as error:
        message = f"Cannot export {checkpoint.name}: {error}"
        if str(error) == KILLED:  # Other programs held the memory.
            raise TooLittleMemoryError(message + _advice(checkpoint)) from error
        raise MrcError(message) from error
    for path in folder.glob(f"{Path(FLOAT_GRAPH_FILE).stem}.*"):
        path.unlink()


def _in_subprocess(function: str, *arguments: Any, without: Sequence[str] = ()) -> Any:
    worker = Worker(MALLOC_MMAP_THRESHOLD_=str(2**20))  # Or glibc keeps the freed weights.
    try:
        worker.call("mrc_core.worker:hide_modules", *without)
        return worker.call(function, *arguments)
    finally:
        worker.stop()


def _evict(newest: Path) -> None:
    """Keep the models that were used last, as many as fit, and none that has long been unused."""
    total = 0
    for folder in sorted(newest.parent.glob("[!.]*"), key=lambda path: -path.stat().st_mtime):
        total += sum(path.stat().st_size for path in folder.rglob("*"))
        unused = time.time() - folder.stat().st_mtime > _KEPT_SECONDS
        if folder != newest and (total > _KEPT_BYTES or unused):
            shutil.rmtree(folder, ignore_errors=True)


def _is_whole(folder: Path) -> bool:
    """A file that has not been written to since it was made is not read through again."""
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        for name in _FILES:
            *stamp, checksum = manifest[name]
            if _stamp(folder / name) != stamp and _checksum(folder / name) != checksum:
                return False
    except (OSError, ValueError, KeyError, TypeError):
        return False
    return True


def _key(checkpoint: Checkpoint, task: Task) -> str:
    sources = [path] if (path := calibration_file(checkpoint, task)) else []
    for pattern in "config.json", *TOKENIZER_FILES, "*.safetensors*":
        sources += sorted(checkpoint.base.glob(pattern))
    if checkpoint.adapter:
        sources += [checkpoint.adapter / ADAPTER_CONFIG, checkpoint.adapter / ADAPTER_WEIGHTS]
    digest = hashlib.sha256(f"{_EXPORT_VERSION} {task}".encode())
    for path in sources:
        small = path.stat().st_size < _HASHED_BYTES
        digest.update(
            path.read_bytes() if small else ascii((path.resolve(), _stamp(path))).encode()
        )
    return digest.hexdigest()[:24]


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
