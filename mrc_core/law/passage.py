"""A text that is read, with its source and citation."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta, timezone
from typing import Any
from urllib.parse import quote

from mrc_core.errors import MrcError
from mrc_core.limits import check_type

HANDBOOK = "handbook"  # The `source` of the built-in casebook's entries.
# A table's row reads `부서: 통신팀; 보상 한도: 180만원.`
NAME_BREAK, CELL_BREAK = ": ", "; "
CAPTION_CHARS = 80  # Of the lines above a table, which are read with each of its rows.
_PLACE = re.compile(r"(?:^|, )(?:row|slide|line) \d+$")


@dataclass(frozen=True, slots=True)
class Citation:
    """An article in one version. `digest` tells whether its words have changed."""

    law: str
    article: str
    effective_date: str = ""
    digest: str = ""

    def __str__(self) -> str:
        return f"{self.law} {self.article}".strip()


@dataclass(frozen=True, slots=True)
class Annex:
    """A table that a law points to (`별표 5`), of which we have only the name and a link."""

    name: str
    title: str = ""
    url: str = ""


@dataclass(frozen=True, slots=True)
class Passage:
    """Dates are ISO. A statute's passage is one paragraph, under its article's heading line."""

    text: str
    source: str = ""  # The file's name.
    title: str = ""  # The heading that it stands under.
    page: int | None = None
    law: str = ""
    article: str = ""
    paragraph: str = ""
    effective_date: str = ""
    ahead: bool = False  # Printed ahead of its effective date, and not law before it.
    until: str = ""  # The day on which a version printed ahead replaces it.
    url: str = ""
    annexes: tuple[Annex, ...] = ()
    applied_by: tuple[Citation, ...] = ()  # Other laws' articles that apply this one (준용).
    question: str = ""  # Where the text is the answer to a listed question, as in an FAQ sheet.
    rows: tuple[tuple[int, int], ...] = ()  # The spans of the lines that are a table's rows.
    # The casebook's entries alone have these.
    id: str = ""
    category: str = ""
    basis: tuple[Citation, ...] = ()
    second_hand: bool = False

    def __post_init__(self) -> None:
        for name in "text", "source", "title", "question":
            check_type(getattr(self, name), str, f"A passage's {name}")

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Passage":
        nested = {"annexes": Annex, "applied_by": Citation, "basis": Citation}
        rebuilt = {
            name: tuple(nested[name](**entry) for entry in value) if name in nested else value
            for name, value in fields.items()
        }
        rebuilt["rows"] = tuple(map(tuple, fields.get("rows", ())))
        return cls(**rebuilt)  # type: ignore[arg-type]

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}

    @property
    def is_summary(self) -> bool:
        """Whether it is an entry of the casebook, and so model-written."""
        return bool(self.id)

    @property
    def is_statute(self) -> bool:
        return bool(self.law) and not self.is_summary

    @property
    def heading(self) -> str:
        """The title without a row's or a slide's number, which is no word of the text."""
        return _PLACE.sub("", self.title)

    @property
    def file_name(self) -> str:
        """The source as words to search: with no extension, and empty for a numbered string."""
        return re.sub(r"\.[A-Za-z]\w{0,7}$|^passage \d+$", "", self.source)

    def citing(self, cited: Citation) -> "Passage":
        """An entry, as cited by one of the articles that it rests on."""
        law, article, url = cited.law, cited.article, law_url(cited.law, cited.article)
        return replace(self, law=law, article=article, effective_date=cited.effective_date, url=url)

    def in_force(self, day: str) -> bool:
        return not (self.ahead and day < self.effective_date) and not "" < self.until <= day

    @property
    def label(self) -> str:
        """The citation in a line, such as `특허법 제59조 제2항` or `규정.pdf, p. 3`.

        A law from the user's own file has both. The downloaded ones are Markdown.
        """
        page = f"p. {self.page}" if self.page else ""
        place = ", ".join(filter(None, (self.source, page, "" if self.law else self.title)))
        cited = " ".join(filter(None, (self.law, self.article, self.paragraph)))
        if self.law and re.search(r"\.(?!md$)\w+$", self.source):
            return f"{cited} ({place})"
        return cited if self.law else place


def as_passages(given: Iterable[Passage | str]) -> list[Passage]:
    """A string is a document of its own, whose source is `passage 1` and so on."""
    check_type(given, Iterable, "The passages")
    if isinstance(given, Mapping):
        raise MrcError("The passages must be a list; name each with Passage(text, source).")
    passages = []
    for number, item in enumerate([given] if isinstance(given, str) else given, 1):
        check_type(item, str | Passage, f"Passage {number}")
        passages.append(Passage(item, f"passage {number}") if isinstance(item, str) else item)
        if not passages[-1].text.strip():
            raise MrcError(f"Passage {number} is empty.")
    return passages


def today() -> str:
    """The date in Korea."""
    return datetime.now(timezone(timedelta(hours=9))).date().isoformat()


def law_url(law: str, article: str = "") -> str:
    """The page on law.go.kr. Only statutes have a page for each article."""
    name = quote(law.replace(" ", ""), safe="")
    if law.endswith(("고시", "요령", "운용에 관한 규정")):
        return f"https://www.law.go.kr/{quote('행정규칙')}/{name}"
    return f"https://www.law.go.kr/{quote('법령')}/{name}/{quote(article, safe='')}".rstrip("/")


def law_key(law: str) -> str:
    """A law's title without what varies in print: spaces and the kind of middle dot."""
    return "".join(law.split()).replace("ㆍ", "·")
