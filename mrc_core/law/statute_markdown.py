"""Laws in the Markdown of legalize-kr and regulate-kr: YAML front matter, then articles."""

import html
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from mrc_core.errors import MrcError, first_line
from mrc_core.files import read_text
from mrc_core.law.passage import Annex, law_key, today
from mrc_core.law.statutes import LONGEST_TITLE, Article, Statute, iso_date, parse_articles
from mrc_core.text.normalize import tidy

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)
_LONGEST_FRONT_MATTER = 200_000


def parse_statute(text: str, source: str) -> Statute | None:
    """The law in a Markdown text, or None where its front matter does not describe one."""
    front = _FRONT_MATTER.match(tidy(text[:_LONGEST_FRONT_MATTER]))
    if not front or not all(re.search(f"(?m)^{key} *:", front[1]) for key in ("제목", "시행일자")):
        return None
    try:
        facts = yaml.load(front[1], yaml.BaseLoader)  # Strings, lists and mappings only.
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise MrcError(f"{source}: broken front matter: {first_line(error)}") from error
    law, day = (facts.get(key) if isinstance(facts, dict) else None for key in ("제목", "시행일자"))
    date = isinstance(day, str) and re.fullmatch(r"(\d{4})\D{0,2}(\d\d?)\D{0,2}(\d\d?)\D?", day)
    law = " ".join(tidy(law).split()) if isinstance(law, str) else ""
    day = iso_date(*date.groups()) if date else ""
    if not 0 < len(law) <= LONGEST_TITLE or not day:
        raise MrcError(f"{source}: a law's front matter needs its 제목, and 시행일자 as a date.")
    if facts.get("상태") == "폐지":
        raise MrcError(f"{source}: {law} is repealed.")
    body = tidy(text)[front.end() :].split("\n")
    lines = ((_plain(line), None) for line in body if line[:2] != "# ")
    articles = parse_articles(law, day, lines)
    if not articles:
        raise MrcError(f"{source}: {law} has no articles.")
    return Statute(law, day, articles, source, tuple(_annexes(facts.get("첨부파일"))))


def statute_files(folder: Path) -> Iterator[tuple[Path, str]]:
    """The Markdown files under a folder, each with the name that cites it."""
    for path in sorted(folder.rglob("[!.]*.md")):
        yield path, unicodedata.normalize("NFC", path.relative_to(folder).as_posix())


def read_statutes(*folders: Path) -> list[Statute]:
    """Every law under the folders."""
    statutes = []
    for folder in folders:
        if not folder.is_dir():
            raise MrcError(f"{folder} is not a folder.")
        for path, source in statute_files(folder):
            if statute := parse_statute(read_text(path), source):
                statutes.append(statute)
    if not statutes:
        raise MrcError(f"{', '.join(map(str, folders))}: no statutes in Markdown were found.")
    return statutes


def current_articles(statutes: list[Statute]) -> dict[tuple[str, str], Article]:
    """The version of each article that is law today, by `(law_key(law), number)`."""
    day = today()
    return {
        (law_key(article.law), article.number): article
        for statute in sorted(statutes, key=lambda statute: statute.effective_date)
        for article in statute.articles
        if not (article.ahead and day < article.effective_date) and not "" < article.until <= day
    }


def _plain(line: str) -> str:
    return re.sub(r"\\([^\w\s])", r"\1", line.strip().lstrip("#").replace("**", ""))


def _annexes(attachments: Any) -> Iterator[Annex]:
    for entry in attachments if isinstance(attachments, list) else []:
        if not isinstance(entry, dict) or entry.get("별표구분") != "별표":
            continue
        number, branch, title, link = (
            value if isinstance(value := entry.get(key), str) else ""
            for key in ("별표번호", "별표가지번호", "제목", "PDF링크")
        )
        name = f"별표 {number.lstrip('0')}의{branch.lstrip('0')}".rstrip("의 ")
        official = link.startswith("https://www.law.go.kr/")
        yield Annex(name, html.unescape(title), link if official else "")
