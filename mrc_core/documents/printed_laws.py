"""Laws as law.go.kr prints them: a title, `[시행 2025. 7. 22.] [법률 …]`, then articles."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from mrc_core.documents.lines import TextLine, text_lines
from mrc_core.documents.unwrap import unwrap
from mrc_core.law.outline import PARAGRAPH_MARKS
from mrc_core.law.passage import Passage, law_key
from mrc_core.law.statutes import LONGEST_TITLE, Statute, iso_date, parse_articles
from mrc_core.text.normalize import tidy

_HEAD_LINES = 8
_IN_FORCE = re.compile(
    r"(.{0,200}?)\[시행 ?(\d{4})\. ?(\d\d?)\. ?(\d\d?)\.? ?\] ?(?:$|\[[^\[\]]{0,60}제 ?[\d-]+호)"
)
_FOOTER = re.compile(r"법제처[ \d/-]*국가법령정보센터$")
_SHORT_TITLE = re.compile(r"\( ?약칭.*")
_FIRST_ARTICLE = re.compile(r"제1조(?: ?\(| |$)")
_ANNEX = re.compile(r"(?:■[^\[]{0,100})?\[(별[표지][^\[\]]{0,30})\](?![가-힣])")
_TIGHT_MARK = re.compile(rf"^((?:제\d+조[^{PARAGRAPH_MARKS}]{{0,200}}\) ?)?[{PARAGRAPH_MARKS}]) ?")


@dataclass(frozen=True, slots=True)
class PrintedLaw:
    """`annexes` are the tables and forms that are printed after the addenda."""

    statute: Statute
    annexes: tuple[Passage, ...]

    def passages(self) -> list[Passage]:
        return [*self.statute.passages(), *self.annexes]


def parse_printed(lines: Sequence[TextLine], source: str) -> list[PrintedLaw]:
    """The laws that these lines consist of. An excerpt, or a memo that quotes a law, has none."""
    if not any(_IN_FORCE.match(_clean(line.text)) for line in lines[:_HEAD_LINES]):
        return []
    lines = [replace(line, text=text) for line in lines if (text := _clean(line.text))]
    lines = [line for line in lines if not _FOOTER.match(line.text.strip())]
    heads = [(i, head) for i, line in enumerate(lines) if (head := _IN_FORCE.match(line.text))]
    titles = [_title(lines[max(i - 2, 0) : i], head[1]) for i, head in heads]
    ends = [i - used for (i, _), (_, used) in zip(heads, titles, strict=True)][1:]
    laws = []
    for (i, head), (title, _), end in zip(heads, titles, [*ends, len(lines)], strict=False):
        day, key = iso_date(*head.groups()[1:]), law_key(title)
        body = [line for line in lines[i + 1 : end] if law_key(line.text) != key]  # Running heads.
        law = _law(title, day, body, source) if day and 0 < len(title) <= LONGEST_TITLE else None
        if not law:
            return []
        laws.append(law)
    return laws


def parse_printed_text(text: str, source: str) -> list[PrintedLaw]:
    """The same for plain text, whose lines may be broken as they were on the page."""
    if "[시행" not in tidy(text[:5_000]):
        return []
    lines = text_lines(text)
    widths = [
        len(line.text) + sum(unicodedata.east_asian_width(c) in "WA" for c in line.text[:300])
        for line in lines
    ]
    if max(widths) < 250:  # Any law has a paragraph longer than a printed line.
        margin = 0.7 * sorted(widths)[len(widths) * 9 // 10]
        lines = [replace(x, full=width >= margin) for x, width in zip(lines, widths, strict=True)]
    return parse_printed(lines, source)


def _clean(text: str) -> str:
    return re.sub(" +", " ", tidy(text).replace("\n", " ")).lstrip()


def _title(above: Sequence[TextLine], same_line: str) -> tuple[str, int]:
    """The law's title, and how many of the lines above the date it takes."""
    used = 0 if same_line.strip() else 1
    if used and len(above) == 2:
        first, last = above
        wrapped = (
            first.full and first.left is not None and law_key(last.text) not in law_key(first.text)
        )
        if wrapped or _SHORT_TITLE.match(last.text) or last.text.count(")") > last.text.count("("):
            used = 2
    title = " ".join(line.text for line in above[-used:]) if used else same_line
    return " ".join(_SHORT_TITLE.sub("", title).split()), used


def _law(title: str, day: str, body: list[TextLine], source: str) -> PrintedLaw | None:
    # In a table of contents, no sentence follows 제1조.
    start = next(
        (
            i
            for i, line in enumerate(body)
            if _FIRST_ARTICLE.match(line.text) and _has_body(body[i : i + 2])
        ),
        None,
    )
    if start is None:
        return None
    lines = unwrap(list(_with_high_marks(body[start:])))
    annexes = [i for i, line in enumerate(lines) if _annex_name(line.text)]
    spaced = (
        (_TIGHT_MARK.sub(r"\1 ", line.text), line.page)
        for line in lines[: annexes[0] if annexes else None]
    )
    articles = parse_articles(title, day, spaced)
    if not articles or not articles[0].number:
        return None
    passages = tuple(
        Passage(
            "\n".join(line.text for line in lines[first:end]),
            source,
            f"{title} {_annex_name(lines[first].text)}",
            lines[first].page,
            effective_date=day,
        )
        for first, end in pairwise([*annexes, len(lines)])
    )
    return PrintedLaw(Statute(title, day, articles, source), passages)


def _with_high_marks(lines: Sequence[TextLine]) -> Iterator[TextLine]:
    """law.go.kr draws ⑯ with a font of its own, so that its text is `1^`, and ⑳ is `2)`."""
    number, in_list = 0, False
    for line in lines:
        text, expected = line.text, number + 1
        spelling = f"{expected // 10}{')!@#$%^&*('[expected % 10]}"
        is_item = in_list and spelling == "2)"
        if 15 < expected <= len(PARAGRAPH_MARKS) and text.startswith(spelling) and not is_item:
            text = PARAGRAPH_MARKS[number] + text[2:]
        if text[0] in PARAGRAPH_MARKS:
            number, in_list = PARAGRAPH_MARKS.index(text[0]) + 1, False
        in_list = in_list or text.startswith("1)")
        yield replace(line, text=text)


def _has_body(lines: Sequence[TextLine]) -> bool:
    rest = lines[0].text.partition(")")[2]
    following = lines[-1].text
    return bool(re.search("[가-힣]", rest)) or not re.match(r"제\d+[조장절]", following)


def _annex_name(text: str) -> str:
    found = _ANNEX.match(text)
    return found[1] if found else ""
