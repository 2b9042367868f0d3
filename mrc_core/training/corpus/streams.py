"""Files of any size, a record at a time. Each record comes with the number of its line."""

import bz2
import csv
import gzip
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import IO, Any

from mrc_core.errors import MrcError, first_line
from mrc_core.files import parse_json
from mrc_core.limits import MAX_PASSAGE_CHARS

PACKED: dict[str, Callable[..., IO[Any] | gzip.GzipFile]] = {".gz": gzip.open, ".bz2": bz2.open}

_LONGEST_LINE = 6 * MAX_PASSAGE_CHARS  # JSON may spell a syllable with six characters.
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


def lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    opener = PACKED.get(path.suffix.lower(), open)
    number = 1
    try:
        file: Any = opener(path, "rt", encoding="utf-8-sig" if encoding == "utf-8" else encoding)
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
        raise MrcError(
            f"{path}: not {encoding} text, at or after line {number}; "
            "set the source's encoding to utf-8, utf-16 or cp949."
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        raise MrcError(f"{path}: {getattr(error, 'strerror', '') or first_line(error)}.") from error


def paragraphs(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """The stretches between blank lines."""
    held: list[str] = []
    first = length = 0
    for number, line in chain(lines(path, encoding), [(0, "")]):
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


def json_rows(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in lines(path, encoding):
        if line.strip():
            row = parse_json(line.strip(), f"{path}, line {number}")
            if not isinstance(row, dict):
                raise MrcError(f"{path}, line {number}: expected a JSON object on each line.")
            yield number, row


def csv_rows(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_LINE))
    reader = csv.reader((line for _, line in lines(path, encoding)), strict=True)
    try:
        yield from _under_header(((reader.line_num, cells) for cells in reader), path)
    except csv.Error as error:
        raise MrcError(f"{path}, line {reader.line_num}: broken CSV ({error}).") from error


def tsv_rows(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """A row is a line. The csv module would let a review that opens a quote swallow the next."""

    def cells(line: str) -> list[str]:
        return [
            cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell
            for cell in line.rstrip("\n").split("\t")
        ]

    return _under_header(((number, cells(line)) for number, line in lines(path, encoding)), path)


def _under_header(
    rows: Iterator[tuple[int, Sequence[str]]], path: Path
) -> Iterator[tuple[int, dict[str, Any]]]:
    header: list[str] = []
    for number, cells in rows:
        if not any(cell.strip() for cell in cells):
            continue
        if not header:
            header = [cell.strip() for cell in cells]
        elif len(cells) != len(header):
            raise MrcError(
                f"{path}, line {number}: {len(cells)} cells under a header of {len(header)}."
            )
        else:
            yield number, dict(zip(header, cells, strict=True))
