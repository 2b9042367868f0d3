"""Files of any size, a record at a time."""

import bz2
import gzip
import zlib
from collections.abc import Callable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import IO, Any

from mrc_core.csv_rows import check_width, csv_rows
from mrc_core.errors import MrcError, first_line
from mrc_core.files import NOT_TEXT, detect_encoding, parse_json
from mrc_core.limits import MAX_PASSAGE_CHARS

PACKED: dict[str, Callable[..., IO[Any] | gzip.GzipFile]] = {".gz": gzip.open, ".bz2": bz2.open}

_BLOCK = 2**20
_LONGEST_LINE = 6 * MAX_PASSAGE_CHARS  # JSON may spell a syllable with six characters.


def lines(path: Path) -> Iterator[tuple[int, str]]:
    opener = PACKED.get(path.suffix.lower(), open)
    number = 1
    try:
        with opener(path, "rb") as raw:
            blocks = iter(lambda: raw.read(_BLOCK), b"")
            telling = next((block for block in blocks if not block.isascii()), b"")
            encoding = detect_encoding(telling + raw.read(_BLOCK), whole=False)
        file: Any = opener(path, "rt", encoding=encoding)
        with file:
            for number in count(1):
                if not (line := file.readline(_LONGEST_LINE + 1)):
                    return
                if len(line) > _LONGEST_LINE:
                    raise MrcError(
                        f"{path}, line {number}: over the limit of {_LONGEST_LINE:,} characters."
                    )
                yield number, line
    except UnicodeError as error:
        raise MrcError(f"{path}, at or after line {number}: {NOT_TEXT}") from error
    except (OSError, EOFError, zlib.error) as error:
        raise MrcError(f"{path}: {getattr(error, 'strerror', '') or first_line(error)}.") from error


def paragraphs(path: Path) -> Iterator[tuple[int, str]]:
    """The stretches between blank lines."""
    held: list[str] = []
    first = length = 0
    for number, line in chain(lines(path), [(0, "")]):
        if line.strip():
            first, length = (first, length + len(line)) if held else (number, len(line))
            held.append(line)
            if length > MAX_PASSAGE_CHARS:
                raise MrcError(
                    f"{path}, line {first}: no blank line in {MAX_PASSAGE_CHARS:,} characters; "
                    'if each line is a document, set the format to "lines".'
                )
        elif held:
            yield first, "".join(held)
            held = []


def json_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row after its place, as a message names it."""
    for number, line in lines(path):
        if line.strip():
            where = f"{path}, line {number}"
            row = parse_json(line.strip(), where)
            if not isinstance(row, dict):
                raise MrcError(f"{where}: expected a JSON object on each line.")
            yield where, row


def table_rows(path: Path, delimiter: str) -> Iterator[tuple[str, dict[str, Any]]]:
    rows = csv_rows(lambda: (line for _, line in lines(path)), delimiter, str(path))
    filled = ((number, cells) for number, cells in rows if any(map(str.strip, cells)))
    header = [cell.strip() for cell in next(filled, (0, []))[1]]
    for number, cells in filled:
        where = f"{path}, row {number}"
        check_width(cells, len(header), where, at_least=len(header))
        yield where, dict(zip(header, cells, strict=False))
