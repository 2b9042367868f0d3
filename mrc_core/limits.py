"""The largest input that we take. docs/files.md lists these."""

import zipfile
from numbers import Integral, Real
from pathlib import Path
from types import UnionType
from typing import get_args

from mrc_core.errors import MrcError

MAX_QUESTION_CHARS = 1_000
MAX_PASSAGE_CHARS = 1_000_000
MAX_FILE_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_DOCUMENT_CHARS = 20_000_000
MAX_PAGES = 5_000
MAX_TABLE_COLUMNS = 1_000
MAX_NESTING = 256
MAX_PARSE_SECONDS = 300.0
MAX_PARSE_BYTES = 1_500 * 2**20

TOO_DEEP = f"its markup is nested deeper than the limit of {MAX_NESTING} levels."


def check_type(value: object, expected: type | UnionType, what: str) -> None:
    if not isinstance(value, expected):
        kinds = [expected] if isinstance(expected, type) else get_args(expected)
        names = [kind.__name__ for kind in kinds]
        wanted = " or ".join(name for name in names if name != "NoneType")
        raise MrcError(f"{what} must be {wanted}, not {type(value).__name__}.")


def check_count(top_k: int, what: str = "answers") -> None:
    check_type(top_k, Integral, f"The number of {what}")
    if top_k < 1:
        raise MrcError(f"The number of {what} must be at least 1.")


def check_threshold(threshold: float) -> None:
    check_type(threshold, Real, "The threshold")
    if not 0 <= threshold <= 1:
        raise MrcError("The threshold must be from 0 to 1.")


def check_question(question: str) -> None:
    check_type(question, str, "The question")
    if not any(character.isalnum() for character in question[: MAX_QUESTION_CHARS + 1]):
        raise MrcError("The question is empty: it has no words.")
    if len(question) > MAX_QUESTION_CHARS:
        raise MrcError(
            f"The question has {len(question):,} characters; the limit is {MAX_QUESTION_CHARS:,}."
        )


def check_passage(passage: str) -> None:
    check_type(passage, str, "The passage")
    if len(passage) > MAX_PASSAGE_CHARS:
        raise MrcError(
            f"The passage has {len(passage):,} characters; the limit is {MAX_PASSAGE_CHARS:,}. "
            "Use `mrc index` for longer texts."
        )
    if not passage.strip():
        raise MrcError("The passage is empty.")


def check_document_length(characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARS:
        raise MrcError(f"its text is over the limit of {MAX_DOCUMENT_CHARS:,} characters.")


def check_size(path: Path, *, name: str | None = None) -> None:
    """`name` stands for the file in the message."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise MrcError(f"{name or path}: {error.strerror}.") from error
    if size > MAX_FILE_BYTES:
        raise MrcError(
            f"{name or path}: the file is over the limit of {MAX_FILE_BYTES // 2**20} MB."
        )


def check_archive(path: Path, *, name: str | None = None) -> None:
    """Refuse a zip file (XLSX, DOCX, HWPX) that is broken, locked or too large once unpacked.

    The sizes that it declares are enough, because zipfile yields no more than those.
    """
    name = name or str(path)
    check_size(path, name=name)
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except OSError as error:
        raise MrcError(f"{name}: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise MrcError(
            f"{name}: cannot be unpacked: it is cut off, has a password or has the wrong extension."
        ) from error
    if any(member.flag_bits & 1 for member in members):
        raise MrcError(f"{name}: the file has a password; save a copy without one.")
    # zipfile inflates bzip2 and LZMA without a bound, and no office program writes them.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise MrcError(f"{name}: the file is compressed in a way that office files are not.")
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise MrcError(
            f"{name}: unpacked, the file is over the limit of {MAX_UNPACKED_BYTES // 2**20} MB."
        )
