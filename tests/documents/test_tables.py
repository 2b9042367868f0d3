import docx
import openpyxl
import pptx
import pytest
from documents.samples import write_pdf, write_table, write_zip
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from mrc_core.documents.hangul import _Shape, paragraph_text
from mrc_core.documents.headers import Cell
from mrc_core.documents.markup import html_lines, markdown_lines
from mrc_core.documents.reading import read_document
from mrc_core.documents.sections import plain_passages, sections
from mrc_core.documents.sheets import delimited_lines
from mrc_core.documents.tables import table_lines
from mrc_core.errors import MrcError
from mrc_core.search.chunks import Chunk, split_passage


def rows_of(passages):
    return [passage.text[start:end] for passage in passages for start, end in passage.rows]


def text_of(path):
    return "\n".join(passage.text for passage in read_document(path))


def lines_of(table):
    grid = [row.split("|") for row in table.split("//")]
    cells = [Cell(r, c, text) for r, row in enumerate(grid) for c, text in enumerate(row)]
    return [line.text for line in table_lines(cells)]


@pytest.mark.parametrize("suffix", ["md", "html", "docx", "pdf", "xlsx", "csv", "tsv", "pptx"])
def test_a_long_table_gives_the_same_rows_in_every_format(tmp_path, suffix):
    body = [[f"과제{n}", f"{n % 7}층", f"{n},000원"] for n in range(1, 46)]
    path = write_table(tmp_path / f"a.{suffix}", [["과제", "자리", "상금"], *body])
    assert rows_of(read_document(path)) == [f"과제: {a}; 자리: {b}; 상금: {c}." for a, b, c in body]


@pytest.mark.parametrize(
    ("table", "last"),
    [
        ("출원|특허|30만원//등록|특허|수입의 50%", "등록; 특허; 수입의 50%."),
        ("사과|대구|빨강//배|나주|노랑//귤|제주|주황", "귤; 제주; 주황."),
        ("과제1|가|연구1팀//과제2|나|연구2팀", "과제2; 나; 연구2팀."),
        ("성명|홍길동|소속|총무과//직급|책임|전화|02-123-4567", "직급: 책임; 전화: 02-123-4567."),
        ("월요일|김영일|본관//화요일|박수일|별관", "화요일; 박수일; 별관."),
        ("작성|2024-03-01|//과제|자리|상금//가|1층|5원", "과제: 가; 자리: 1층; 상금: 5원."),
        ("권리|보상|//|국내|해외//특허|1원|2원", "권리: 특허; 보상 국내: 1원; 보상 해외: 2원."),
        ("부 서|담당자//통신팀|박지훈", "부서: 통신팀; 담당자: 박지훈."),
        (
            "권리|1~3년차|4~6년차//특허|13,000|36,000",
            "권리: 특허; 1~3년차: 13,000; 4~6년차: 36,000.",
        ),
        ("성명|국어|합계|영어//김철수|80|170|90", "성명: 김철수; 국어: 80; 합계: 170; 영어: 90."),
        ("항목|결과|항목|결과//납|0|철|1", "항목: 철; 결과: 1."),
        ("구분|금액//전자|1원//|//직급|인원|비고//책임|3|없음", "직급: 책임; 인원: 3; 비고: 없음."),
        ("구분|금액|비고//전자|1원|가//구분|금액|비고//서면|2원|", "구분: 서면; 금액: 2원."),
    ],
)
def test_a_header_is_taken_only_on_evidence(table, last):
    assert lines_of(table)[-1] == last


@given(st.lists(st.sampled_from(["안내", "가" * 400 + ".", "|구분|금액|\n|-|-|\n|전자|1원|"])))
def test_each_row_is_one_chunk_and_no_word_is_in_none(blocks):
    for passage in sections(markdown_lines("\n\n".join(blocks)), "a"):
        chunks = split_passage(passage)
        assert [spans[-1] for spans in chunks if spans[-1] in passage.rows] == list(passage.rows)
        held = {i for spans in chunks for span in spans for i in range(*span)}
        assert all(i in held or letter.isspace() for i, letter in enumerate(passage.text))


def test_a_row_is_read_under_its_caption():
    text = "머리말이다.\n\n국내 요금\n\n(단위: 원)\n\n|구분|금액|\n|-|-|\n|전자|10|\n|서면|20|"
    (passage,) = sections(markdown_lines(text), "a")
    last = Chunk(passage, split_passage(passage)[-1])
    assert last.text == "국내 요금\n(단위: 원)\n구분: 서면; 금액: 20."


@pytest.mark.parametrize("value", ["0", "false", "1"])
def test_a_header_flag_on_every_row_marks_none(tmp_path, value):
    grid = [["권리", "출원료", "심사료"], *(["가나다라"[n], "무료", "면제"] for n in range(4))]
    document = docx.Document(write_table(tmp_path / "a.docx", grid))
    for row in document.tables[0].rows:
        flag = parse_xml(f'<w:tblHeader {nsdecls("w")} w:val="{value}"/>')
        row._tr.get_or_add_trPr().append(flag)
    document.save(tmp_path / "a.docx")
    assert rows_of(read_document(tmp_path / "a.docx"))[0] == "권리: 가; 출원료: 무료; 심사료: 면제."


def test_a_pdf_table_without_rules_is_found_by_its_gaps(tmp_path):
    grid = [["구분", "금액", "기한"], ["전자", "4만원", "3일"], ["서면", "6만원", "5일"]]
    page = [(30 + 90 * c, 500 - 16 * r, x) for r, row in enumerate(grid) for c, x in enumerate(row)]
    found = rows_of(read_document(write_pdf(tmp_path / "a.pdf", [page])))
    assert found == ["구분: 전자; 금액: 4만원; 기한: 3일.", "구분: 서면; 금액: 6만원; 기한: 5일."]


def test_a_sheet_reads_as_it_shows_and_is_cited_by_row(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "요금"
    for row in (
        ["국내 요금표"],
        [],
        ["권리", "방법", "금액"],
        ["특허", "전자", 46000],
        [None, "서면"],
    ):
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    sheet["C4"].number_format = '#,##0"원"'
    sheet["C5"] = CellRichText(TextBlock(InlineFont(strike=True), "5"), "6만원")
    sheet["D5"], sheet["D5"].font = "폐지", Font(strike=True)
    book.create_sheet("숨김").append(["비밀"])
    book["숨김"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert [(p.label, p.text) for p in read_document(tmp_path / "a.xlsx")] == [
        ("a.xlsx, 요금, row 1", "국내 요금표"),
        ("a.xlsx, 요금, row 4", "국내 요금표\n권리: 특허; 방법: 전자; 금액: 46,000원."),
        ("a.xlsx, 요금, row 5", "국내 요금표\n권리: 특허; 방법: 서면; 금액: 6만원."),
    ]


@pytest.mark.parametrize(
    "text",
    [
        '구분,금액\r\n전자,"4,000원"\r\n',
        "구분;금액\n전자;4,000원\n",
        "sep=;\n구분;금액\n전자;4,000원",
        "요금표\n\n구분\t금액\n전자\t4,000원\n\t\n",
        '구분, 금액,\n전자, "4,000원",\n',
    ],
)
def test_any_separator_gives_the_same_row(text):
    assert delimited_lines(text)[-1].text == "구분: 전자; 금액: 4,000원."


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("구분,금액\n전자,4,000원\n서면,6만원\n", "row 2: 3 cells"),
        ("구분,금액\n전자,4,000원\n서면,6,000원\n", "row 2: 3 cells"),
        ('구분,금액\n전자,"4만원\n서면,6만원\n', "row 2: a cell's quotes"),
    ],
)
def test_a_row_that_would_be_misread_is_refused(text, cause):
    with pytest.raises(MrcError, match=cause):
        delimited_lines(text)


def test_slides_are_cited_by_number_without_hidden_ones(tmp_path):
    deck = pptx.Presentation()
    for title in "숨김", "기한":
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
    deck.slides[0].element.set("show", "0")
    for words, strike in ("30", "sngStrike"), ("60일", "noStrike"):
        run = slide.placeholders[1].text_frame.paragraphs[0].add_run()
        run.text = words
        run.font._element.set("strike", strike)
    slide.notes_slide.notes_text_frame.text = "퇴직자는 90일"
    deck.save(tmp_path / "a.pptx")
    (passage,) = read_document(tmp_path / "a.pptx")
    assert (passage.label, passage.text) == ("a.pptx, slide 2", "기한\n60일\n퇴직자는 90일")


def test_struck_and_raised_text_changes_no_figure(tmp_path):
    right = "60일, 500만원, 10^3"
    page = '<s>30</s><span style="text-decoration: line-through">4</span>60일, '
    assert (
        html_lines(page + "500<sup><a>1)</a></sup>만원<sup>2</sup>, 10<sup>3</sup>")[0].text
        == right
    )
    assert markdown_lines("~~30~~60일")[0].text == "60일"

    runs = [("30", 1), ("60일, 500", 0), ("1)", 2), ("만원, 10", 0), ("3", 2)]
    shapes = [_Shape(), _Shape(struck=True), _Shape(superscript=True)]
    text = "".join(words for words, _ in runs)
    starts = [sum(len(words) for words, _ in runs[:i]) for i in range(len(runs))]
    changes = {start: shapes[n] for start, (_, n) in zip(starts, runs, strict=True)}
    assert paragraph_text(text.encode("utf-16-le"), changes) == right

    head = '<charPr id="1"><strikeout shape="SOLID"/></charPr><charPr id="2"><supscript/></charPr>'
    body = "".join(f'<run charPrIDRef="{n}"><t>{words}</t></run>' for words, n in runs)
    members = {"header": f"<head>{head}</head>", "section0": f"<sec><p>{body}</p></sec>"}
    hwpx = write_zip(tmp_path / "a.hwpx", {f"Contents/{n}.xml": x for n, x in members.items()})
    assert text_of(hwpx) == right

    styles = ["10 Tf 0 Ts", "10 Tf 0 Ts", "6 Tf 4 Ts"]
    shown = " ".join(f"/F {styles[n]} <{words.encode('utf-16-be').hex()}> Tj" for words, n in runs)
    drawn = [f"BT 30 500 Td {shown} ET", "30 503.5 20 0.5 re f"]
    assert text_of(write_pdf(tmp_path / "a.pdf", [drawn])) == right


@pytest.mark.parametrize(
    "text",
    [
        "안내\n\nQ1. 언제 주나요?\n\nA1. 30일 안에 줍니다.\n\nQ2. 내는 곳\n\nA2. 총무과입니다.",
        "질문: 언제\n주나요?\n답변: 30일 안에 줍니다.\n질문: 내는 곳\n답변: 총무과입니다.",
        "## 언제 주나요?\n30일 안에 줍니다.\n## 어디에?\n총무과\n## 왜요?\n규정입니다.",
        "|번호|질의 내용|회신|\n|-|-|-|\n|1|언제 주나요?|30일 안에 줍니다.|",
        "|제목|내용|\n|-|-|\n|언제 주나요?|30일 안에 줍니다.|\n|어디에 내나요|총무과에 냅니다.|",
    ],
)
def test_questions_and_answers_become_entries(text):
    first = next(p for p in sections(markdown_lines(text), "a") if p.question)
    assert (first.question, first.text) == ("언제 주나요?", "30일 안에 줍니다.")


def test_an_entry_keeps_the_other_cells_of_its_row():
    (line,) = delimited_lines("No,분류,질문,답변\n1,상표,기간은?,10년입니다.")
    assert (line.question, line.text) == ("기간은?", "10년입니다.\n\n분류: 상표.")


def test_an_answer_ends_at_a_typed_heading():
    entry, rest = plain_passages("Q. 언제 주나요?\nA. 곧 줍니다.\n제2장 신고\n바로 신고한다.", "a")
    assert (entry.text, rest.text) == ("곧 줍니다.", "제2장 신고\n바로 신고한다.")


def test_a_question_in_passing_makes_no_entry():
    text = "왜 그럴까?\n비용 때문이다.\n" + "보상금은 석 달 안에 준다.\n" * 5
    assert [(p.text, p.question) for p in plain_passages(text, "a")] == [(text, "")]


def test_a_specification_is_cited_by_claim_and_paragraph(tmp_path):
    lines = [
        "【발명의 내용】",
        "【0020】 살대는 8개이다.",
        "[0021] 천은 얇다.",
        "청구항 3",
        "접는 우산.",
    ]
    titles = ["【0020】", "【0021】", "【청구항 3】"]
    assert [p.title for p in plain_passages("\n".join(lines), "a")] == titles
    page = [(30, 500 - 16 * i, line) for i, line in enumerate(lines)]
    labels = [p.label for p in read_document(write_pdf(tmp_path / "a.pdf", [page]))]
    assert labels == [f"a.pdf, p. 1, {title}" for title in titles]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (
            "header-on-first-page.pdf",
            "과제명: 과제40; 담당 부서: 연구40팀; 보상 한도: 40만원 이내.",
        ),
        ("browser-open-table.pdf", "보상금은 다음과 같다.\n권리: 특허; 구분: 출원; 국내: 30만원;"),
        ("struck-and-raised.docx", "46,000원이다.\n한도는 500만원이고 농도는 10^3 ppm이다."),
        ("footnote.docx", "60일 이내에 지급한다.\n퇴직자는 90일"),
        ("table-in-textbox.hwp", "검사항목: 30. 사염화탄소; 기준: 0.002㎎/L이하; 결과: 불검출."),
        ("old-hangul-jamo.hwpx", "Word-processor"),
    ],
)
def test_office_files_keep_their_words_together(shared, name, words):
    assert words in text_of(shared / "office" / name)


def test_three_columns_give_whole_sentences(shared):
    text = text_of(shared / "office" / "three-columns.pdf")
    rest = "일 이내에 지식재산팀이 발명자의 급여 계좌로 지급한다."
    for n in range(1, 41):
        assert f"제{n}호 과제의 보상금은 심의위원회가 의결한 날부터 {n + 10}{rest}" in text


def test_a_pdf_whose_fonts_name_no_letters_is_refused(shared):
    with pytest.raises(MrcError, match="fonts do not say"):
        read_document(shared / "office" / "no-tounicode.pdf")
