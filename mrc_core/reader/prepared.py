"""The cache of prepared models: keyed by all that made them, whole or absent, mended if damaged."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import uuid
import zlib
from pathlib import Path

import filelock

from mrc_core.errors import MrcError
from mrc_core.files import write_json
from mrc_core.paths import cache_dir, resource
from mrc_core.progress import note
from mrc_core.runtime.checkpoint import ADAPTER_CONFIG, ADAPTER_WEIGHTS, TOKENIZER_FILES, Checkpoint

GRAPH_FILE = "graph.onnx"
WORDS_FILE = "words.fp16"
TOKENIZER_FILE = "tokenizer.json"

_MANIFEST = "manifest.json"
_MAKERS = ("prepare.py", "onnx_graph.py", "pruning.py")
_HASHED_BYTES = 12 * 2**20  # Larger files are known by their path, size and time of change.
_KEPT_BYTES = 3 * 2**30


def prepared_folder(checkpoint: Checkpoint) -> Path:
    folder = cache_dir() / "prepared" / _key(checkpoint)
    if _is_whole(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder.parent / ".lock"):
            if not _is_whole(folder):  # Another process may have made it while we waited.
                _make(checkpoint, folder)
    except OSError as error:
        raise MrcError(
            f"Cannot write the model cache {folder.parent}: {error.strerror}. "
            "MRC_CACHE names another folder."
        ) from error
    return folder


def _make(checkpoint: Checkpoint, folder: Path) -> None:
    for abandoned in folder.parent.glob(".draft*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # A name of its own, because the child of a killed process may still be writing.
    draft = folder.with_name(f".draft-{uuid.uuid4().hex}")
    draft.mkdir()
    try:
        _prepare_apart(checkpoint, draft)
        files = {path.name: [*_stamp(path), _checksum(path)] for path in draft.iterdir()}
        write_json(draft / _MANIFEST, files)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    _evict(folder.parent)


def _prepare_apart(checkpoint: Checkpoint, folder: Path) -> None:
    job = [checkpoint.name, checkpoint.base, checkpoint.adapter, folder]
    command = [sys.executable, "-P", "-m", "mrc_core.reader.prepare", json.dumps(job, default=str)]
    # The child must find this package also where it is not installed, as on a Space.
    paths = os.pathsep.join([*filter(None, sys.path), str(Path(__file__).resolve().parents[2])])
    if sys.stderr.isatty():
        note(f"Preparing {checkpoint.name}. This happens once.")
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONPATH": paths})
    if done.returncode == 2 and done.stdout:
        raise MrcError(json.loads(done.stdout.splitlines()[-1]))
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise MrcError(f"Cannot prepare {checkpoint.name}: {reason or 'out of memory?'}")


def _evict(cache: Path) -> None:
    """Keep the newest models, as many as fit."""
    total = 0
    for folder in sorted(cache.glob("[!.]*"), key=lambda path: -path.stat().st_mtime):
        if total > _KEPT_BYTES:
            shutil.rmtree(folder, ignore_errors=True)
        total += sum(path.stat().st_size for path in folder.glob("*"))


def _is_whole(folder: Path) -> bool:
    """A large file that has not been written to since it was made is not read through again."""
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        for name in {GRAPH_FILE, WORDS_FILE, TOKENIZER_FILE, *manifest}:
            *stamp, checksum = manifest[name]
            untouched = name == WORDS_FILE and _stamp(folder / name) == stamp
            if not untouched and _checksum(folder / name) != checksum:
                return False
    except (OSError, ValueError, KeyError, TypeError):
        return False
    return True


def _key(checkpoint: Checkpoint) -> str:
    sources = [Path(__file__).with_name(name) for name in _MAKERS]
    sources += sorted(resource("assets", "handbook").glob("*.toml"))  # It sets the int8 ranges.
    for pattern in "config.json", *TOKENIZER_FILES, "*.safetensors*":
        sources += sorted(checkpoint.base.glob(pattern))
    if checkpoint.adapter:
        sources += [checkpoint.adapter / ADAPTER_CONFIG, checkpoint.adapter / ADAPTER_WEIGHTS]
    digest = hashlib.sha256()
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
