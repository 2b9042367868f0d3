"""A source's files as raw texts, one for each document."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from mrc_core.data.formats import read_rows
from mrc_core.documents.folders import find_files
from mrc_core.documents.formats import FORMATS, UNSUPPORTED
from mrc_core.documents.reading import read_document
from mrc_core.errors import MrcError
from mrc_core.law.statutes import iso_date
from mrc_core.training.corpus import streams
from mrc_core.training.corpus.settings import Format, Source

_BY_SUFFIX: dict[str, Format] = {
    **{suffix: "documents" for suffix, kind in FORMATS.items() if kind != "text"},
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "questions",
}
_DATE = re.compile(r"(\d{4})(?:(\d\d)(\d\d)|\D{1,2}(\d\d?)(?:\D{1,2}(\d\d?)(?:\D.*)?|\D?)|\D?)")
_ITEM = re.compile(r"\[\d+\]|\(?(?:\d{1,2}|[가-하])[.)]\s|[①-⑳*•-]")


class Text(NamedTuple):
    text: str
    date: str = ""


def files_of(source: Source) -> list[tuple[Path, Format]]:
    if not source.path.exists():
        raise MrcError(f"{source.path}: no such file or folder.")
    files = []
    for found in find_files([source.path]):
        if found.problem not in ("", UNSUPPORTED):
            raise MrcError(f"{found.path}: {found.problem}")
        if not found.path.is_file():
            raise MrcError(f"{found.path}: not a regular file; a source is read more than once.")
        files.append((found.path, source.format or _format(found.path)))
    if not files:
        raise MrcError(f"{source.path}: the folder has no files.")
    return files


def _format(path: Path) -> Format:
    packed = path.suffix.lower() in streams.PACKED
    named = _BY_SUFFIX.get((path.with_suffix("") if packed else path).suffix.lower())
    if named is None:
        raise MrcError(
            f'{path}: set the format: "lines" if each line is a document, "paragraphs" if blank '
            'lines part them, "documents" for one whole text, or "jsonl", "tsv" or "csv".'
        )
    return named


def read_source(source: Source) -> Iterator[Text]:
    for path, form in files_of(source):
        if form in ("jsonl", "csv", "tsv"):
            delimiter = "," if form == "csv" else "\t"
            rows = (
                streams.json_rows(path) if form == "jsonl" else streams.table_rows(path, delimiter)
            )
            texts = (_text(row, source.text_field, source, where) for where, row in rows)
            yield from (Text(_unwrapped(text), date) for text, date in filter(None, texts))
        elif form == "questions":
            yield from _passages(path, source)
        elif source.where or source.date_field:
            raise MrcError(f"{path}: the format {form!r} has no fields to select or date it by.")
        elif form == "documents":
            yield from _documents(path)
        else:
            read = streams.lines if form == "lines" else streams.paragraphs
            yield from (Text(text) for _, text in read(path) if text.strip())


def _documents(path: Path) -> Iterator[Text]:
    """A law's articles, without their headings; of another file, its sections or pages."""
    for _, run in groupby(read_document(path), lambda p: (p.law, p.article, p.ahead, p.until)):
        passages = list(run)
        if passages[0].is_statute:
            body = "\n".join(passage.text.partition("\n")[2] for passage in passages)
            yield Text(body, passages[0].effective_date)
        else:
            yield from (Text(f"{p.question}\n{p.text}" if p.question else p.text) for p in passages)


def _passages(path: Path, source: Source) -> Iterator[Text]:
    """Each passage of a question set once, however many questions it has."""
    field = "context" if source.text_field == "text" else source.text_field
    found: dict[Text, None] = {}
    for number, row in enumerate(read_rows(path), 1):
        where = f"{path}, row {number}"
        if not isinstance(row, Mapping):
            raise MrcError(f"{where}: not a question.")
        if text := _text(row, field, source, where):
            found[text] = None
    return iter(found)


def _text(row: Mapping[str, Any], field: str, source: Source, where: str) -> Text | None:
    for name in filter(None, (field, source.date_field, *source.where)):
        if name not in row:
            has = ", ".join(str(key)[:30] for key in list(row)[:10])
            raise MrcError(f"{where}: no field {name!r}; it has {has or 'none'}.")
    if any(str(row[name]) != value for name, value in source.where.items()):
        return None
    if not isinstance(row[field], str | None):
        raise MrcError(f"{where}: the field {field!r} is not text.")
    dated_by = "date" if source.date_field is None else source.date_field
    written = str((row.get(dated_by) if dated_by else "") or "").strip()
    date = _iso(written)
    if written and not date:
        raise MrcError(
            f"{where}: {written[:40]!r} is not a date like 2025-07-22; "
            'to go without dates, set the date field to "".'
        )
    return Text(row[field] or "", date)


def _iso(written: str) -> str:
    """The day of a date or time. A bare year or month stands for its first day."""
    found = _DATE.fullmatch(written)
    return iso_date(*[*filter(None, found.groups()), "1", "1"][:3]) if found else ""


def _unwrapped(text: str) -> str:
    """Text scraped from a page breaks at each link, and goes on indented: join those lines."""
    if "\n  " not in text:
        return text
    parts = []
    ended = True
    for line in text.split("\n"):
        if words := line.strip():
            continues = not ended and line.startswith("  ") and not _ITEM.match(words)
            parts += [" " if continues else "\n", words]
        ended = not words or words.endswith(("다.", "?", "!"))
    return "".join(parts[1:])
