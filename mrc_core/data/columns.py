"""A table's cells as rows, and records as cells: the header and its Korean or English names."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mrc_core.csv_rows import Line
from mrc_core.data.records import Record, Row, whole_number
from mrc_core.errors import MrcError
from mrc_core.files import check_format, parse_json

FORMAT_VERSION = 1  # A file or row without the field is of version 1.
HEADER_REACH = 50  # The header is among this many rows.
MAX_COLUMNS = 256
NO_HEADER = f"no header with a `question` or `질문` column in the first {HEADER_REACH} rows."

_SPELLINGS = {
    "id": "id qid questionid 아이디 식별자 질문id 문항id",
    "question": "question questions query 질문 질의 문의 질문내용 질의내용 문의내용",
    "context": "context passage 지문 본문 문맥",
    "answer": "answer answertext 답변 정답 답 답변내용",
    "answers": "answers",
    "answer_start": "answerstart answerindex startindex 답변위치 정답위치 시작위치 답변시작위치 "
    "정답시작위치 답변시작 정답시작 답변인덱스 정답인덱스",
    "is_impossible": "isimpossible unanswerable 답변불가 답없음 정답없음",
    "title": "title 제목",
    "category": "category 분류 카테고리 범주",
    "type": "type questiontype 유형 질문유형",
    "extra": "extra",
    "format_version": "formatversion",
}
# These name the field only in a table that has no better column for it.
_LOOSE = {"id": "번호 no 순번 연번", "answer_start": "index start 인덱스 위치"}
_FIELDS = {name: field for field, names in _SPELLINGS.items() for name in names.split()}
_LOOSE_FIELDS = {name: field for field, names in _LOOSE.items() for name in names.split()}


class FailedFormula(str):
    """What a spreadsheet shows in a cell whose formula failed, such as `#N/A`."""


def field_of(name: str) -> str | None:
    """The field that a column's name means. `답변 2` is `answer_2`, a second gold answer."""
    key = _key(name)
    if numbered := re.fullmatch(r"(\D+)([1-9][0-9]{0,2})", key):
        field = _FIELDS.get(numbered[1])
        if field in ("answer", "answer_start"):
            return field if numbered[2] == "1" else f"{field}_{numbered[2]}"
    return _FIELDS.get(key)


def find_header(lines: Sequence[Line]) -> tuple[int, int] | None:
    """The place in `lines` of the header, and how many of its names we know."""
    best = None
    for place, (_, cells) in enumerate(lines[:HEADER_REACH]):
        fields = set(map(field_of, cells[:MAX_COLUMNS])) - {None}
        if "question" in fields and (best is None or len(fields) > best[1]):
            best = place, len(fields)
    return best


def table_rows(header: list[str], lines: Sequence[Line], where: str) -> Iterator[Row]:
    """A row for each line that is neither empty nor the header again."""
    if len(header) > MAX_COLUMNS and any(header[MAX_COLUMNS:]):
        raise MrcError(f"{where}: the table is over the limit of {MAX_COLUMNS} columns.")
    names = _names(header[:MAX_COLUMNS], where)
    for number, cells in lines:
        row = {n: cell for n, cell in zip(names, cells, strict=False) if n and cell.strip()}
        if not row or cells == header:
            continue
        for name, cell in row.items():
            if isinstance(cell, FailedFormula) and field_of(name):
                raise MrcError(f"{where}, row {number}: the {name} is the error {cell}.")
        yield _row(row, f"{where}, row {number}")


def check_version(row: Row, where: str) -> None:
    check_format(whole_number(row.get("format_version", 1)), FORMAT_VERSION, where)


def with_field_names(row: Mapping[str, Any], where: str) -> Row:
    """A JSON object whose keys are spelled as a table's columns may be."""
    return dict(zip(_names(list(row), where), row.values(), strict=True))


def to_table(records: Sequence[Record]) -> list[list[str]]:
    """The header and a line for each record. A column that no record fills is left out."""
    rows = [_cells(record) for record in records]
    filled = dict.fromkeys(name for row in rows for name, cell in row.items() if cell)
    first = ["id", "title", "category", "type", "context", "question", "answer", "answer_start"]
    header = [name for name in first if name in filled or name in ("id", "question")]
    header += [name for name in filled if name not in first]
    if len(header) > MAX_COLUMNS:
        raise MrcError(f"The table would be over the limit of {MAX_COLUMNS} columns; use .jsonl.")
    return [header, *([row.get(name, "") for name in header] for row in rows)]


def _key(name: str) -> str:
    """`질문 (필수)`, `Answer Start` and `ＩＤ` as `질문`, `answerstart` and `id`."""
    name = unicodedata.normalize("NFKC", name[:100]).lower()
    return re.sub(r"\([^()]*\)\s*$|[\W_]", "", name)


def _names(header: list[str], where: str) -> list[str]:
    fields = [field_of(name) for name in header]
    for place, name in enumerate(header):
        if (loose := _LOOSE_FIELDS.get(_key(name))) and loose not in fields:
            fields[place] = loose
    names = [field or name.strip() for field, name in zip(fields, header, strict=True)]
    seen: dict[str, str] = {}
    for name, spelled in zip(names, header, strict=True):
        if name and name in seen:
            raise MrcError(f"{where}: both {seen[name]!r} and {spelled!r} name the {name!r}.")
        seen[name] = spelled
    return names


def _row(row: dict[str, Any], where: str) -> Row:
    check_version(row, where)
    if row.get("answers", "").lstrip().startswith(("[", "{")):
        row["answers"] = parse_json(row["answers"], f"{where}, answers", as_written=True)
    numbers = sorted(int(name[7:]) for name in row if re.fullmatch("answer_[0-9]{1,3}", name))
    if numbers:
        suffixes = [""] * ("answer" in row) + [f"_{number}" for number in numbers]
        row["answers"] = [
            {"text": row.pop(f"answer{s}", None), "answer_start": row.pop(f"answer_start{s}", None)}
            for s in suffixes
        ]
    if row.get("extra", "").startswith("{"):
        row = parse_json(row.pop("extra"), f"{where}, extra") | row
    return row


def _cells(record: Record) -> dict[str, str]:
    cells = {
        "id": record.id,
        "title": record.title,
        "category": record.category,
        "type": record.type,
        "context": record.passage,
        "question": record.question,
        "is_impossible": "TRUE" if record.answers == () else "",
    }
    for number, gold in enumerate(record.answers or (), 1):
        suffix = f"_{number}" if number > 1 else ""
        cells[f"answer{suffix}"] = gold.text
        cells[f"answer_start{suffix}"] = "" if gold.start is None else str(gold.start)
    # What would not come back from a column of its own shares one, as JSON.
    rest = {}
    for name, value in record.extra.items():
        free = name.isidentifier() and not (field_of(name) or _key(name) in _LOOSE_FIELDS)
        if free and isinstance(value, str) and value.strip():
            cells[name] = value
        else:
            rest[name] = value
    return cells | {"extra": json.dumps(rest, ensure_ascii=False) if rest else ""}
