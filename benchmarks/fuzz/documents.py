"""Fuzz a document parser with atheris: `documents.py statute|printed|sections SECONDS`.

A parser may return passages or raise MrcError. Anything else, or a slow input, stops the run and
is saved in a temporary folder that is named first. `documents.py PARSER FILE` runs one again.
"""

import random
import re
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mrc_core.documents"]):
    from mrc_core.documents.lines import TextLine
    from mrc_core.documents.markup import html_lines, markdown_lines
    from mrc_core.documents.printed_laws import parse_printed, parse_printed_text
    from mrc_core.documents.sections import sections
    from mrc_core.documents.tables import Cell, table_lines
    from mrc_core.documents.unwrap import unwrap
    from mrc_core.errors import MrcError
    from mrc_core.law.excerpts import words_around
    from mrc_core.law.passage import Passage
    from mrc_core.law.statute_markdown import parse_statute

BODY = """제1장 총칙
제1조(목적) 이 법은 연을 날리는 일에 관한 사항을 정한
다. <개정 2020. 1.
2. 3.>
제2조(요금) ①요금은 별표 1부터 별표 3과 같다.
1. 전자: 4만6천원
가. 1회
② 삭제<2020. 1. 2.>
제2조(요금) 요금은 없다.
[시행일: 2099. 1. 1.] 제2조제1항
부칙 <제1호, 2020. 1. 2.>
제2조제1항의 개정규정은 2098년 1월 1일부터 시행한다.
[별표 1] 요금
"""
SEEDS = {
    "statute": '---\n제목: "연법"\n시행일자: 2020-01-02\n'
    "첨부파일:\n- 별표구분: 별표\n  별표번호: '01'\n---\n" + BODY,
    "printed": "법제처 1 국가법령정보센터\n연법\n( 약칭: 연 )\n"
    "[시행 2020. 1. 2.] [법률 제1호, 제정]\n" + BODY,
    "sections": "# 요금\n\n| 구분 | 금액 |\n|-|-|\n| 가 | 1원 |\n\n"
    "<h2>표</h2><ol start=2><li>가<br>나</ol>"
    "<table><caption>표</caption><tr><th rowspan=2>구분<th colspan=2>값<tr><td>가<td>나"
    "<tr><td>1<td>2<td><pre>3</pre></table>\n제1조(목적) 끝.\n",
}
ODD = [
    *"\0\t\r\n\x0c\u2028\u200b\u3000\u1112\u0301()[]<>{}*&!:\"'\\①㉚٣²９다",
    "\\U",
    "\\ud800",
    "9" * 9,
]
PIECE = re.compile(r"\d+|[a-z]+|[가-힣]{1,3}|.", re.DOTALL)


def check(passages: list[Passage]) -> None:
    for passage in passages:
        assert passage.text.strip() and Passage.from_json(passage.to_json()) == passage
        assert not passage.effective_date or re.fullmatch(r"[0-9-]{10}", passage.effective_date)
    for passage in passages[:2]:
        words_around(passage.text, len(passage.text) // 2, len(passage.text) // 2 + 1)


def laid_out(text: str) -> list[TextLine]:
    """As a PDF's lines, with a place that each line's length decides."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return [
        TextLine(line, 1 + i // 4, left=10.0 * (len(line) % 4), full=len(line) % 3 > 0)
        for i, line in enumerate(lines)
    ]


def statute(text: str) -> None:
    if law := parse_statute(text, "law.md"):
        check(list(law.passages()))


def printed(text: str) -> None:
    laws = parse_printed(laid_out(text), "a") if len(text) % 2 else parse_printed_text(text, "a")
    check([passage for law in laws for passage in law.passages()])


def sections_and_tables(text: str) -> None:
    if len(text) % 4 == 0:
        places = (((ord(c) % 9, ord(c) % 7), c, (ord(c) % 5, ord(c) % 3)) for c in text[:60])
        lines = table_lines(Cell(*place, c, *span) for place, c, span in places)
    else:
        lines = (html_lines, markdown_lines, laid_out)[len(text) % 4 - 1](text)
    passages = sections(unwrap(lines, by_page=True), "a")
    check(passages)
    kept = "".join("".join(passage.text.split()) for passage in passages)
    assert kept == "".join("".join(line.text.split()) for line in lines), "words were lost"


def main(name: str, limit: str) -> None:
    parse = {"statute": statute, "printed": printed, "sections": sections_and_tables}[name]
    words = PIECE.findall(SEEDS[name]) + SEEDS[name].splitlines(keepends=True)

    def run(data: bytes) -> None:
        try:
            parse(data.decode(errors="replace"))
        except MrcError as error:
            assert str(error).strip()

    def mutate(data: bytes, max_size: int, seed: int) -> bytes:
        """By word and sign, since changed bytes are seldom Korean. Repeats show slow patterns."""
        chance = random.Random(seed)
        if chance.random() < 0.1:
            return atheris.Mutate(data, max_size)
        pieces = PIECE.findall(data.decode(errors="ignore"))
        at = chance.randint(0, len(pieces))
        new = chance.choice(["", chance.choice(words), chance.choice(ODD)])
        new *= 2_000 if chance.random() < 0.002 else 1
        pieces[at : at + chance.choice([0, 0, 1, 1, 3, 12])] = [new]
        return "".join(pieces).encode()[:max_size]

    arguments = [limit]
    if limit.isdigit():
        folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{name}-"))
        (folder / "seed").write_text(SEEDS[name], encoding="utf-8")
        print(f"Inputs are in {folder}", file=sys.stderr)
        arguments = [f"-max_total_time={limit}", f"-artifact_prefix={folder}/", str(folder)]
    options = ["-max_len=8000", "-timeout=60", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], *options, *arguments], run, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
