import csv
import datetime
import io
import re
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrc_core import limits
from mrc_core.data.dataset import read_any_rows, read_dataset
from mrc_core.data.delimited import to_delimited
from mrc_core.data.formats import SUFFIXES, dataset_bytes, write_dataset
from mrc_core.data.records import Gold, Record
from mrc_core.documents.cell_text import shown
from mrc_core.errors import MrcError

PASSAGE = "똠방각하 상표는 석 달 안에 낸다."
WANTED = [Record("007", "언제 내나요?", PASSAGE, (Gold("석 달", 9),), type="A")]
ROW = f"007,언제 내나요?,{PASSAGE},석 달,A"
HEADER = "ID,질문,지문,답변,유형"


def from_text(folder, text, *, name="set.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return read_any_rows(folder / name)


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def from_book(folder, book):
    book.save(folder / "set.xlsx")
    return read_any_rows(folder / "set.xlsx")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
def test_korean_excels_encodings_read_the_same(tmp_path, encoding):
    assert from_text(tmp_path, f"{HEADER}\r\n{ROW}\r\n", encoding=encoding) == WANTED


@pytest.mark.parametrize(
    "text",
    [
        f"상담 질문 목록,,,,\n질문,1건\n\n{HEADER}\n,,,,\n{ROW}\n   \n",
        f"sep=;\n{HEADER}\n{ROW}".replace(",", ";"),
        f"{HEADER}\r{ROW}".replace(",", "\t"),
        f"{HEADER}\n{ROW}".replace(",", ", "),
        f"{HEADER},\n{ROW},\n{HEADER},\n",
        f",{HEADER}\n0,{ROW}",
        f"Question Type,ANSWER,Passage,question ,ｉｄ\na,석 달,{PASSAGE},언제 내나요?,007",
        f"번호,질문 (필수),본문,정답,질문 유형,시작 위치\n{ROW},9.0",
    ],
)
def test_layouts_and_spellings_read_the_same(tmp_path, text):
    assert from_text(tmp_path, text) == WANTED


def test_a_running_number_is_the_id_only_without_an_id_column(tmp_path):
    [record] = from_text(tmp_path, "번호,id,질문\n1,q-9,언제 내나요?")
    assert (record.id, record.extra) == ("q-9", {"번호": "1"})


def test_a_single_column_keeps_its_commas(tmp_path):
    records = from_text(tmp_path, '질문\n출원, 등록은 언제?\n"심판, 소송은?"\n')
    assert [r.question for r in records] == ["출원, 등록은 언제?", "심판, 소송은?"]


def test_plain_tsv_keeps_its_quotes(tmp_path):
    [record] = from_text(tmp_path, 'id\t질문\n1\t"발명"이란?\n', name="set.tsv")
    assert record.question == '"발명"이란?'


def test_a_blank_answer_is_unlabelled_unless_marked_unanswerable(tmp_path):
    records = from_text(tmp_path, "질문,답변,답변 불가,답변2\n가?,,,\n나?,,TRUE,\n다?,1.10,,NA")
    assert [r.answers for r in records] == [None, (), (Gold("1.10"), Gold("NA"))]


def test_a_passage_may_be_longer_than_the_csv_modules_default_limit(tmp_path):
    assert len(from_text(tmp_path, "질문,지문\n왜?," + "가" * 200_000)[0].passage) == 200_000


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        (HEADER, "no questions"),
        ("내용,비고\n가,나", "`질문` column"),
        ("질문,question\n가,나", "both '질문' and 'question'"),
        (f"{HEADER}\n1,얼마?,수수료는 3,000원,3,000원,A", "row 2: 7 cells under a header of 5"),
        (f'{HEADER}\n{ROW}\n8,언제?,"끊긴 지문', "row 3: a cell's quotes are broken"),
        ("질문,is_impossible\n왜?,글쎄", "TRUE or FALSE"),
        ("질문,answers\n왜?,{'text': ['가']}", "row 2, answers: broken JSON"),
        ("질문,format_version\n왜?,2", "format version 2"),
    ],
)
def test_a_broken_table_is_refused_with_its_cause(tmp_path, text, words):
    with pytest.raises(MrcError, match=re.escape(words)):
        from_text(tmp_path, text)


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (7, "000", "007"),
        (1020250001234, "General", "1020250001234"),
        (3.0, "General", "3"),
        (0.1 + 0.2, "General", "0.3"),
        (1.1, "0.00", "1.10"),
        (2.5, "0", "3"),
        (36000, "#,##0_);[Red]\\(#,##0\\)", "36,000"),
        (-36000, '#,##0"원"', "-36,000원"),
        (36000, "[$₩-412]#,##0", "₩36,000"),
        (3, 'General"개월"', "3개월"),
        (0.5, "0%", "50%"),
        (0.125, "0.0%", "12.5%"),
        (1234.5, "0.00E+00", "1234.5"),
        (12, "@", "12"),
        (True, "General", "TRUE"),
        (datetime.datetime(2025, 3, 1), 'm"월"\\ d"일";@', "3월 1일"),
        (datetime.datetime(2025, 3, 1), "yyyy\\.\\ mm\\.\\ dd\\.", "2025. 03. 01."),
        (datetime.datetime(2025, 3, 1), "mm-dd-yy", "2025-03-01"),
        (datetime.datetime(2025, 3, 1, 9, 5), "m/d/yy h:mm", "2025-03-01 09:05:00"),
    ],
)
def test_a_number_reads_as_its_cell_shows_it(value, number_format, text):
    assert shown(value, number_format) == text


def test_a_workbook_reads_like_the_csv_from_any_sheet(tmp_path):
    book = workbook(["읽어 보세요"])
    sheet = book.create_sheet("질문")
    for row in ["상담 목록"], [], [None, *HEADER.split(",")], [None, 7, *ROW.split(",")[1:]]:
        sheet.append(row)
    sheet["B4"].number_format = "000"
    hidden = book.copy_worksheet(sheet)
    hidden.sheet_state = "hidden"
    assert from_book(tmp_path, book) == WANTED


@pytest.mark.parametrize("first", [["번호", "질문"], ["메모", "질문"]])
def test_sheets_that_each_number_from_one_keep_all_their_rows(tmp_path, first):
    book = workbook(first, [1, "언제?"], [2, "왜?"])
    for title, numbers in ("상표", (1, 2, 3)), ("디자인", (11,)):
        sheet = book.create_sheet(title)
        for row in ["번호", "질문"], *([number, "누가?"] for number in numbers):
            sheet.append(row)
    ids = [record.id for record in from_book(tmp_path, book)]
    assert ids == ["1", "2", "상표-1", "상표-2", "상표-3", "11"]


def test_a_negative_number_is_exported_as_a_number():
    numbers, formulas = ["-4.53", "-7", "-1e-05"], ["-1+1", "-1-A1", "-4.5\n=A1", "'-7"]
    content = to_delimited([numbers + formulas], ",").decode("utf-8-sig")
    assert next(csv.reader(io.StringIO(content))) == numbers + [f"'{f}" for f in formulas]


def test_a_merged_passage_belongs_to_each_of_its_questions(tmp_path):
    book = workbook(["질문", "지문"], ["언제?", PASSAGE], ["무엇을?"], ["왜?", "다른 글"])
    book.active.merge_cells("B2:B3")
    assert [r.passage for r in from_book(tmp_path, book)] == [PASSAGE, PASSAGE, "다른 글"]


def test_a_failed_formula_is_not_taken_for_an_answer(tmp_path):
    with pytest.raises(MrcError, match="row 2: the answer is the error #N/A"):
        from_book(tmp_path, workbook(["질문", "답변"], ["언제?", "#N/A"]))


def test_a_cut_off_or_misnamed_workbook_is_refused(tmp_path):
    for content in dataset_bytes(WANTED, ".xlsx")[:900], ROW.encode(), b"":
        (tmp_path / "set.xlsx").write_bytes(content)
        with pytest.raises(MrcError, match=r"set\.xlsx"):
            read_dataset(tmp_path / "set.xlsx")


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    write_dataset(WANTED, path := tmp_path / "set.xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/media/blank", bytes(2**21))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(MrcError, match="limit"):
        read_dataset(path)


RISKY = ["=1+1 은?", "+82 는?", "-1 은?", "@SUM(A1) 은?", " =A1 은?", "\t=A1 은?", "#N/A", "001"]


def test_no_exported_cell_is_a_formula():
    records = [Record(text, text) for text in RISKY]
    sheet = openpyxl.load_workbook(io.BytesIO(dataset_bytes(records, ".xlsx"))).active
    assert [(c.value, c.data_type) for c in sheet["B"][1:]] == [(text, "s") for text in RISKY]
    content = dataset_bytes(records, ".csv")
    assert content.startswith(b"\xef\xbb\xbf")
    cells = [row[1] for row in csv.reader(io.StringIO(content.decode()))][1:]
    assert cells == ["'" + text for text in RISKY[:6]] + RISKY[6:]


def test_a_passage_too_long_for_excel_is_refused_and_the_old_file_stays(tmp_path):
    write_dataset(WANTED, path := tmp_path / "set.xlsx")
    with pytest.raises(MrcError, match="32,767"):
        write_dataset([Record("1", "왜?", "가" * 32_768)], path)
    assert read_dataset(path) == WANTED


AWKWARD = ["가", "똠", " ", "\n", "\r\n", "\t", '"', "'", ",", ";", "=", "-", "0", "\0", "📌"]
AWKWARD += ["_x000D_", "_x000D", "\r", "\u2028", "<b>", "{", "\ufeff"]
noise = st.lists(st.sampled_from(AWKWARD), max_size=5).map("".join)
words = st.builds("{}글{}".format, noise, noise)
values = words | noise | st.none() | st.integers() | st.lists(words, max_size=2)
names = st.sampled_from(["law", "메모", "답변", "번호", "extra", "answer_2", "a b", "=x", ""])


@st.composite
def data_sets(draw):
    records = []
    for number in range(draw(st.integers(1, 3))):
        before, answer = draw(noise), draw(words).strip()
        golds = (Gold(answer, len(before)), Gold("끝", len(before + answer)))
        records.append(
            Record(
                f"{draw(noise)}0{number}".strip(),
                draw(words),
                f"{before}{answer}끝{draw(noise)}",
                draw(st.sampled_from([None, (), golds[:1], golds])),
                title=draw(noise).strip(),
                extra=draw(st.dictionaries(names, values, max_size=3)),
            )
        )
    return records


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(records=data_sets())
def test_every_export_reads_back_the_same(tmp_path_factory, suffix, records):
    path = tmp_path_factory.getbasetemp() / f"export{suffix}"
    write_dataset(records, path)
    assert read_dataset(path) == records
