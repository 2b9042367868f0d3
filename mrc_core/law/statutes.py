"""A law's lines as articles, and articles as passages. Markdown and printed laws share this."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date

from mrc_core.law.outline import PARAGRAPH_MARKS
from mrc_core.law.passage import Annex, Citation, Passage, law_url
from mrc_core.text.normalize import normalize

ARTICLE = r"제\d{1,4}조(?:의\d{1,3})?"
LONGEST_TITLE = 200  # Of a law or an article. Every passage repeats them.
_HEADING = re.compile(
    rf"({ARTICLE})(?:\s?\(((?:[^()]|\([^()]{{0,100}}\)){{0,{LONGEST_TITLE}}})\)\s*"
    rf"|\s+(?=[「<{PARAGRAPH_MARKS}]|삭제)|$)(.*)"
)
_DIVISION = re.compile(r"제\d+[편장절관](?:의\d+)?(?:\s.{0,60}[^.\s])?$")
_ADDENDA = re.compile(r"부\s*칙\s*(?:$|[<(])")
_STARTS_LATER = re.compile(r"\[시행일\s*:\s*(\d{4})\.\s*(\d\d?)\.\s*(\d\d?)\.?\s*\](.*)")
_DEFERRED = re.compile(
    rf"({ARTICLE}(?:[^.은는]|\.\d){{0,300}}?)개정규정은 (\d{{4}})년 (\d\d?)월 (\d\d?)일부터"
)
_NOTE = re.compile(
    r" ?(?:<(?:개정|신설|타법개정)[^<>]*>|<[\d.,ㆍ· ]{6,}>|</?img[^<>]*>"
    r"|\[(?:본조신설|전문개정|제목개정|본장신설|종전\s?제|제\d+조(?:의\d+)?에서 이동)[^\[\]]*\])"
)
_DELETED = re.compile(rf"(?:[{PARAGRAPH_MARKS}]|\d+(?:의\d+)*[.)]|[가-힣][.)])?\s*<?삭\s?제>?$")
_ANNEX = re.compile(r"별표\s?(\d+(?:의\d+)?)?(?:부터 별표\s?(\d+))?")

_Start = tuple[str, str, bool]  # A paragraph or "" for all, its date, and whether printed ahead.


@dataclass(frozen=True, slots=True)
class Article:
    """One version of an article. `number` is empty for a notice that has no articles."""

    law: str
    number: str
    title: str
    lines: tuple[str, ...]
    effective_date: str
    page: int | None = None
    ahead: bool = False
    until: str = ""
    later: tuple[_Start, ...] = ()  # Paragraphs that start later than the law.

    @property
    def heading(self) -> str:
        return f"{self.number} ({self.title})" if self.title else self.number or self.law

    @property
    def text(self) -> str:
        return "\n".join((self.heading, *self.lines))

    @property
    def citation(self) -> Citation:
        return Citation(self.law, self.number, self.effective_date, words_digest(self.text))


@dataclass(frozen=True, slots=True)
class Statute:
    law: str
    effective_date: str
    articles: tuple[Article, ...]
    source: str = ""
    annexes: tuple[Annex, ...] = field(default=())

    def passages(self) -> Iterator[Passage]:
        """One for each paragraph, so that a list stays with the words that introduce it."""
        known = {annex.name: annex for annex in self.annexes}
        for article in self.articles:
            later = {p: (day, ahead) for p, day, ahead in sorted(article.later)}
            for paragraph, lines in _paragraphs(article.lines):
                starts = [later[p] for p in ("", paragraph) if p in later]
                day, ahead = max([(article.effective_date, article.ahead), *starts])
                text = "\n".join((article.heading, *lines))
                yield Passage(
                    text,
                    source=self.source,
                    title=article.title,
                    page=article.page,
                    law=self.law,
                    article=article.number,
                    paragraph=paragraph,
                    effective_date=day,
                    ahead=ahead,
                    until=article.until,
                    url=law_url(self.law, article.number),
                    annexes=tuple(
                        known.get(name) or Annex(name, url=law_url(self.law))
                        for name in annex_names(text)
                    ),
                )


def annex_names(text: str, *, own: bool = True) -> list[str]:
    """The annexes that a text points to. `「다른 법」 별표 1` is not a law's `own`."""
    names = []
    for found in _ANNEX.finditer(text):
        before = text[max(found.start() - 2, 0) : found.start()]
        if (own and "」" in before) or "가" <= before[-1:] <= "힣":  # Also 특별표시.
            continue
        names.append(f"별표 {found[1] or ''}".strip())
        if found[2] and found[1] and found[1].isdigit() and len(found[1] + found[2]) < 5:
            names += [f"별표 {number}" for number in range(int(found[1]), int(found[2]) + 1)]
    return list(dict.fromkeys(names))


def words_digest(text: str) -> str:
    """The same for the same words, however they are spaced or printed."""
    words = "".join(re.findall(r"\w+", normalize(text).text))
    return hashlib.sha256(words.encode()).hexdigest()[:16]


def parse_articles(
    law: str, effective_date: str, lines: Iterable[tuple[str, int | None]]
) -> tuple[Article, ...]:
    """The articles among `(line, page)`, where a line is a whole paragraph or item.

    Deleted articles, notes on amendments and the addenda are left out.
    """
    articles: list[Article] = []
    bodies: list[list[str]] = [[]]  # The lines before any article, then those of each.
    rest = iter(lines)
    for raw, page in rest:
        line = " ".join(raw.split())
        if _ADDENDA.match(line):
            break
        if starts := _STARTS_LATER.match(line):
            _mark_ahead(articles, iso_date(*starts.groups()[:3]), starts[4])
            continue
        line = _NOTE.sub("", line).strip()
        # Only a heading in order opens an article: a sentence may begin `제59조(…)에 따른` too.
        if (heading := _HEADING.match(line)) and _opens(heading, articles):
            articles.append(Article(law, heading[1], heading[2] or "", (), effective_date, page))
            bodies.append([])
            line = heading[3]
        if line and not _DELETED.match(line) and not _DIVISION.match(line):
            bodies[-1].append(line)
    articles = articles or [Article(law, "", "", (), effective_date)]
    deferred = _deferred(" ".join(line for line, _ in rest), effective_date)
    return tuple(
        replace(a, lines=tuple(body), later=_latest(*a.later, *deferred.get(a.number, ())))
        for a, body in zip(articles, bodies[-len(articles) :], strict=True)
        if body and not "" < a.until <= effective_date
    )


def article_order(number: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", number)))


def _opens(heading: re.Match[str], articles: list[Article]) -> bool:
    if re.match(r"(?:[은는을를의와과및]|에|에서|부터|으로|로)\s|[,ㆍ]", heading[3]) and (
        heading.string[heading.start(3) - 1] == ")"
    ):
        return False
    return not articles or article_order(heading[1]) >= article_order(articles[-1].number)


def _mark_ahead(articles: list[Article], day: str, scope: str) -> None:
    """`[시행일: 2027. 1. 1.] 제5조` follows a version that is printed before it is law."""
    if not articles or not day:
        return
    article = articles[-1]
    paragraphs = re.findall(r"제\d\d?항", scope)
    replaces = len(articles) > 1 and articles[-2].number == article.number
    if replaces:
        articles[-2] = replace(articles[-2], until=day)
    if day <= article.effective_date:
        return
    if paragraphs and not replaces:
        later = _latest(*article.later, *((p, day, True) for p in paragraphs))
        articles[-1] = replace(article, later=later)
    else:
        articles[-1] = replace(article, effective_date=day, ahead=True)


def _latest(*starts: _Start) -> tuple[_Start, ...]:
    """The last start of each paragraph."""
    return tuple({start[0]: start for start in sorted(starts)}.values())


def _deferred(addenda: str, effective_date: str) -> dict[str, tuple[_Start, ...]]:
    """Amendments that the addenda put off: `제5조제2항의 개정규정은 2027년 1월 1일부터`."""
    found: dict[str, list[_Start]] = {}
    for clause in _DEFERRED.finditer(addenda):
        if (day := iso_date(*clause.groups()[1:])) > effective_date:
            for number, paragraph in re.findall(rf"({ARTICLE})(제\d\d?항)?", clause[1]):
                found.setdefault(number, []).append((paragraph, day, False))
    return {number: _latest(*starts) for number, starts in found.items()}


def _paragraphs(lines: Iterable[str]) -> list[tuple[str, list[str]]]:
    paragraphs: list[tuple[str, list[str]]] = []
    for line in lines:
        if line[0] in PARAGRAPH_MARKS:
            paragraphs.append((f"제{PARAGRAPH_MARKS.index(line[0]) + 1}항", []))
        elif not paragraphs:
            paragraphs.append(("", []))
        paragraphs[-1][1].append(line)
    return paragraphs


def iso_date(year: str, month: str, day: str) -> str:
    """Empty for a day that does not exist."""
    try:
        return date(int(year), int(month), int(day)).isoformat()
    except ValueError:
        return ""
