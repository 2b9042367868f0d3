"""An index on disk: one file, which is replaced whole and read whole."""

import json
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors
from safetensors.numpy import load, save

from mrc_core.errors import MrcError, first_line
from mrc_core.files import check_format, check_writable, replacing
from mrc_core.law.passage import Passage
from mrc_core.paths import cache_dir
from mrc_core.search.bm25 import Tables
from mrc_core.search.knowledge import knowledge_digest

FORMAT_VERSION = 1
INDEX_FILE = "index.safetensors"


@dataclass(frozen=True, slots=True)
class Stored:
    """The passages are what counts. `tables` hold only while `knowledge` is the current digest."""

    passages: Sequence[Passage]
    with_handbook: bool
    knowledge: str
    tables: Tables


def check_output(folder: Path) -> None:
    """Refuse to write over anything but an index, or where nothing can be written."""
    # A dot file may be what a killed first run left.
    in_use = any(folder.glob("[!.]*")) if folder.is_dir() else folder.exists()
    if in_use and not (folder / INDEX_FILE).is_file():
        raise MrcError(f"{folder} exists and is not an index; choose another folder.")
    check_writable(folder / INDEX_FILE)


def write_index(folder: Path, stored: Stored) -> None:
    check_output(folder)
    header = {
        "format_version": FORMAT_VERSION,
        "with_handbook": stored.with_handbook,
        "knowledge": stored.knowledge,
        "passages": [passage.to_json() for passage in stored.passages],
    }
    encoded = json.dumps(header, ensure_ascii=False).encode(errors="backslashreplace")
    arrays = stored.tables | {"header": np.frombuffer(encoded, np.uint8)}
    with replacing(folder / INDEX_FILE) as temporary:
        temporary.write_bytes(save(arrays | {"checksum": np.array([_checksum(arrays)], np.uint32)}))


def read_index(folder: Path) -> Stored:
    path = folder / INDEX_FILE
    if not path.is_file():
        raise MrcError(f"{folder} is not an index; `mrc index PATH -o DIR` builds one.")
    try:
        tables = load(path.read_bytes())
        checksum = tables.pop("checksum", None)  # The first release wrote none.
        whole = checksum is None or checksum.tolist() == [_checksum(tables)]
        header = json.loads(tables.pop("header").tobytes())
        check_format(header.get("format_version"), FORMAT_VERSION, f"The index {folder}")
        if not whole:
            raise ValueError("its checksum does not match")
        passages = [Passage.from_json(fields) for fields in header["passages"]]
        return Stored(passages, header["with_handbook"], header["knowledge"], tables)
    except OSError as error:
        raise MrcError(f"Cannot read {path}: {error.strerror}.") from error
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise MrcError(
            f"The index {folder} is damaged; build it again ({first_line(error)})."
        ) from error


def _checksum(arrays: Tables) -> int:
    checksum = 0
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum)
        checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
    return checksum


def cached_tables(name: str, build: Callable[[], Tables]) -> Tables:
    """What `build` gave under this name and today's hints. The cache is an index of no passages."""
    folder = cache_dir() / "indexes" / name
    with suppress(MrcError):
        if (cached := read_index(folder)).knowledge == knowledge_digest():
            return cached.tables
    tables = build()
    with suppress(MrcError):  # A cache that cannot be written costs only time.
        write_index(folder, Stored((), False, knowledge_digest(), tables))
    return tables
