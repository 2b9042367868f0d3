import re
import struct

import docx
import pytest
from documents.samples import PICTURE, hwpx_paragraph, write_hwpx, write_pdf
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.documents.hangul import paragraph_text
from mrc_core.documents.headers import Cell
from mrc_core.documents.lines import TextLine
from mrc_core.documents.markup import html_lines
from mrc_core.documents.reading import read_document, read_documents
from mrc_core.documents.sections import plain_passages, sections
from mrc_core.documents.tables import table_lines


def cited(path):
    return [(passage.label, passage.text) for passage in read_document(path)]


def rows(*grid):
    cells = [Cell(r, c, text) for r, row in enumerate(grid) for c, text in enumerate(row)]
    return [line.text for line in table_lines(cells)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_a_short_text_file_is_one_passage_unchanged(tmp_path, encoding):
    text = "  제1조(기한)\r\n\r\n똠방각하는\t석 달 안에 낸다. \r\n"
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert cited(tmp_path / "a.txt") == [("a.txt", text)]


def test_a_long_text_is_cut_at_blank_lines_and_cited_by_line():
    text = "기한은 석 달이다.\n수수료는 없다.\n\n" * 10_000
    first, second, *rest = plain_passages(text, "a.txt")
    assert "".join(passage.text for passage in (first, second, *rest)) == text
    assert second.text.startswith("기한은")
    assert second.title == f"line {len(first.text.splitlines()) + 1}"


def test_markdown_is_cited_by_heading_and_keeps_its_signs(tmp_path):
    (tmp_path / "a.md").write_text(
        "# 안내\n## 기한\n2025. 7. 22. 부터 **「석 달」**이다. 3*4*5, 1~3년과 4~6년\n"
        "## 요금\n| 구분 | 금액 |\n|---|---|\n| 전자 | [4만원](http://a.example) |\n",
        "utf-8",
    )
    assert cited(tmp_path / "a.md") == [
        ("a.md, 기한", "안내\n기한\n2025. 7. 22. 부터 「석 달」이다. 3*4*5, 1~3년과 4~6년"),
        ("a.md, 요금", "요금\n구분: 전자; 금액: 4만원."),
    ]


def test_html_gives_what_a_browser_shows(tmp_path):
    (tmp_path / "a.html").write_text(
        '<meta charset="euc-kr"><title>창</title><nav>메뉴</nav><script>x=1</script>'
        "<table><tr><td><h2>서류</h2><p>기한은\n<del>두</del> <b>석</b>&nbsp;달<!-- 주 -->이다."
        '<ol start="3"><li><p>출원서<li>도면</ol><p hidden>숨김</table></html>끝',
        "cp949",
    )
    assert cited(tmp_path / "a.html") == [
        ("a.html, 서류", "서류\n기한은 석 달이다.\n3. 출원서\n4. 도면\n끝")
    ]


def test_merged_cells_are_repeated_under_a_header_of_two_rows():
    lines = html_lines(
        "<table><caption>요금표</caption><tr><td rowspan=2>권리<td colspan=2>출원료"
        "<tr><td>전자<td>서면<tr><td rowspan=2>특허<td>4만원<td>6만원<tr><td colspan=2>면제</table>"
    )
    assert [line.text for line in (lines[0], *lines[-2:])] == [
        "요금표",
        "권리: 특허; 출원료 전자: 4만원; 출원료 서면: 6만원.",
        "권리: 특허; 출원료 전자/출원료 서면: 면제.",
    ]


def test_a_first_row_of_values_is_not_a_header():
    assert rows(["출원료", "46,000원"], ["심사료", "3만원"])[1] == "심사료: 3만원."
    assert rows(["담당", "총무과"], ["장소", "대전"])[1] == "장소: 대전."
    assert (
        rows(["요금표"], ["", "2024", "2025"], ["특허", "1", "2"])[1] == "특허; 2024: 1; 2025: 2."
    )


@given(st.lists(st.lists(st.text("가나1원 ", max_size=4), max_size=4), max_size=5))
def test_no_cell_is_lost(grid):
    text = "\n".join(rows(*grid))
    assert all(" ".join(cell.split()) in text for row in grid for cell in row)


def test_typed_headings_start_sections():
    texts = [
        "머리말",
        "제1장 총칙",
        "제1조(목적) 보상을 정한다.",
        "제1조(목적)에 따른다.",
        "Ⅱ. 절차",
        "낸다.",
    ]
    found = sections([TextLine(text) for text in texts], "a")
    assert [(p.title, p.text.count("\n")) for p in found] == [
        ("", 0),
        ("제1조(목적)", 2),
        ("Ⅱ. 절차", 1),
    ]


def test_word_keeps_headings_numbers_insertions_and_merged_cells(tmp_path):
    document = docx.Document()
    document.add_heading("서류")
    document.add_paragraph("출원서", "List Number")
    changed = document.add_paragraph("도면 ", "List Number")
    for change in (
        "<w:del {}><w:r><w:delText>2</w:delText></w:r></w:del>",
        ("<w:ins {}><w:r><w:t>3부</w:t></w:r></w:ins>"),
    ):
        changed._p.append(parse_xml(change.format(nsdecls("w"))))
    document.add_heading("요금", 2)
    table = document.add_table(3, 3)
    for r, row in enumerate(
        [["권리", "방법", "금액"], ["특허", "전자", "4만원"], ["", "서면", "6만원"]]
    ):
        for c, text in enumerate(row):
            table.cell(r, c).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document.save(tmp_path / "a.docx")
    papers, fees = cited(tmp_path / "a.docx")
    assert papers == ("a.docx, 서류", "서류\n1. 출원서\n2. 도면 3부")
    assert fees[1].endswith("\n권리: 특허; 방법: 서면; 금액: 6만원.")


def test_hwpx_keeps_its_sections_in_order_under_either_extension(tmp_path):
    first = hwpx_paragraph("기한", 2) + hwpx_paragraph("10<tab/>20<lineBreak/>30")
    footer = f"<p><run><ctrl><footer>{hwpx_paragraph('꼬리말')}</footer></ctrl></run></p>"
    write_hwpx(tmp_path / "a.hwp", first + footer, *(hwpx_paragraph(n) for n in range(1, 12)))
    numbers = "\n".join(map(str, range(1, 12)))
    assert cited(tmp_path / "a.hwp") == [("a.hwp, 기한", f"기한\n10\t20\n30\n{numbers}")]


def test_a_tab_in_an_hwp_paragraph_keeps_numbers_apart():
    tab = struct.pack("<8H", 9, 0xD800, 0xDC00, 10, 0, 0, 0, 9)
    record = "10".encode("utf-16-le") + tab + "20\x1f원📌\r".encode("utf-16-le")
    assert paragraph_text(record) == "10\t20 원📌\n"


def test_a_pdf_is_cited_by_page_without_headers_and_page_numbers(tmp_path):
    bodies = [
        ["기한 안내", "보정서는 통지를 받은 날부터 두 달 안에 청장이 정하는 방법"],
        ["으로 낸다. 수수료는 없다."],
        ["끝이다."],
    ]
    pages = [
        [(30, 570, "업무 편람"), *((30, 500 - 16 * i, x) for i, x in enumerate(body))]
        for body in bodies
    ]
    pages = [[*page, (180, 20, f"- {number} -")] for number, page in enumerate(pages, 11)]
    assert cited(write_pdf(tmp_path / "a.pdf", pages)) == [
        ("a.pdf, p. 1", f"기한 안내\n{bodies[0][1]}으로 낸다."),
        ("a.pdf, p. 2", "수수료는 없다."),
        ("a.pdf, p. 3", "끝이다."),
    ]


def test_a_ruled_table_in_a_pdf_keeps_each_row_with_its_header(tmp_path):
    page = [(30, 500, "요금표")]
    for r, row in enumerate([["방법", "출원료", "심사료"], ["전자", "4만원", "9만원"]]):
        for c, text in enumerate(row):
            x, y = 30 + 100 * c, 450 - 30 * r
            page += [f"{x} {y} 100 30 re S", (x + 10, y + 10, text)]
    (passage,) = read_document(write_pdf(tmp_path / "a.pdf", [[*page, (30, 380, "끝")]]))
    assert passage.text.split("\n")[1:] == ["방법: 전자; 출원료: 4만원; 심사료: 9만원.", "끝"]


def test_scanned_pages_among_others_are_named(tmp_path):
    write_pdf(tmp_path / "a.pdf", [[(30, 500, "표지")], [PICTURE], []])
    documents = read_documents([tmp_path])
    assert (len(documents.passages), documents.failures) == (1, [])
    assert documents.warnings[0].endswith("were left out: 2.")


def test_one_form_reads_the_same_from_hangul_and_word(shared):
    hwp, word = (read_document(next(shared.glob(f"files/*.{x}")))[0].text for x in ("hwp", "docx"))
    assert len(word) > 200
    # syhwp flattens a table inside a cell, so that one has none of a row's punctuation.
    assert re.sub(r"[\s;:.]", "", hwp) == re.sub(r"[\s;:.]", "", word)


def test_a_table_that_hangul_saved_keeps_each_row_with_its_header(shared):
    assert "; 국어: 89; 영어: 65" in read_document(shared / "files" / "table.hwpx")[0].text
