"""Answers from an office's own files, with the shipped models. No ranker is fitted on these."""

import csv
from pathlib import Path
from random import Random

import pytest
from documents.samples import write_table

from mrc_core import Consultant, Index, Passage, ask_passages
from mrc_core.consult.keywords import keyword_features, keywords_of
from mrc_core.documents.reading import read_document, read_documents
from mrc_core.search.query import Query

FIRMS = [
    first + second
    for first in ("가온", "누리", "별빛", "청람", "온새", "하람")
    for second in ("전자", "바이오", "기계", "소재")
]


def consultant_of(path, reader):
    return Consultant(Index.build(read_documents([path]).passages), reader)


def long_table():
    """200 rows, 20 questions with their cells, and 10 on rows that are not there."""
    random = Random(1)
    rows = [
        [
            f"KR{number}",
            random.choice("한오서신권황") + random.choice(["보람", "기태", "현우", "나래", "솔"]),
            f"{random.randint(1, 12)}월 {random.randint(1, 28)}일",
            f"{random.randint(20, 990)},000원",
        ]
        for number in random.sample(range(100, 700), 210)
    ]
    forms = ["{}의 발명자는 누구인가요?", "{} 납부 기한이 언제예요?", "{}의 연차료는 얼마인가요?"]
    asked = [(forms[i % 3].format(row[0]), row[i % 3 + 1]) for i, row in enumerate(rows)]
    return [["관리번호", "발명자", "납부 기한", "연차료"], *rows[:200]], asked[:200:10], asked[200:]


# The other formats give the same rows as Markdown or XLSX: tests/documents/test_tables.py.
@pytest.mark.parametrize("suffix", ["md", "xlsx"])
def test_a_long_table_gives_the_right_cell_or_none(reader, tmp_path, suffix):
    grid, present, absent = long_table()
    ask = consultant_of(write_table(tmp_path / f"대장.{suffix}", grid), reader).ask
    assert sum([a.text for a in ask(question)] == [cell] for question, cell in present) >= 19
    assert sum(not ask(question) for question, _ in absent) >= 9


def sheet():
    with Path(__file__).with_name("office-faq.tsv").open(encoding="utf-8") as file:
        return list(csv.reader(file, "excel-tab"))


def test_a_sheets_questions_are_found_in_other_words(reader, tmp_path):
    rows = sheet()
    ask = consultant_of(write_table(tmp_path / "faq.xlsx", [x[:2] for x in rows]), reader).ask
    cited = [[answer.title for answer in ask(row[2])] for row in rows[1:]]
    assert sum(titles == [f"Sheet, row {n}"] for n, titles in enumerate(cited, 2)) >= 40


def look_alikes(folder):
    """20 plans that name their firm in the heading alone, and a question on each of 24 firms."""
    for n, firm in enumerate(FIRMS[:20]):
        text = (
            f"# {firm} 특허 출원 계획\n신제품의 핵심 기술을 보호하려고 한다.\n"
            f"## 일정\n출원 예정일은 {n % 12 + 1}월 {n + 3}일이다.\n"
            f"## 예산\n출원 예산은 {300 + 15 * n}만원이다."
        )
        (folder / f"plan{n}.md").write_text(text, "utf-8")
    forms = ["{}의 출원 예정일은 언제인가요?", "{}는 출원에 얼마를 쓰나요?"]
    return [forms[n % 2].format(firm) for n, firm in enumerate(FIRMS)]


def test_look_alike_documents_give_the_right_file_or_none(reader, tmp_path):
    questions = look_alikes(tmp_path)
    ask = consultant_of(tmp_path, reader).ask
    sources = [[answer.source for answer in ask(question)] for question in questions]
    assert sum(found == [f"plan{n}.md"] for n, found in enumerate(sources[:20])) >= 19
    assert sources[20:] == [[]] * 4


def test_of_several_passages_the_one_on_the_subject_answers(reader):
    passages = [
        Passage("가온전자의 배터리 특허 출원 예정일은 3월 5일이다.", "a.txt"),
        "누리바이오의 진단키트 특허 출원 예정일은 9월 9일이다.",
        "출원 예정일은 12월 1일이다.",
    ]
    found = [
        [
            (a.text, a.source)
            for a in ask_passages(f"{firm}의 출원 예정일은?", passages, reader=reader)
        ]
        for firm in ("가온전자", "누리바이오")
    ]
    assert found == [[("3월 5일", "a.txt")], [("9월 9일", "passage 2")]]


OFFICE = [
    ("rows.md", "통신팀의 보상 한도는 얼마인가요?", "180만원"),
    ("long-table.pdf", "과제9의 보상 한도는 얼마인가요?", "9만원 이내"),
    ("merged-cells.docx", "특허 출원의 국내 보상금은 얼마인가요?", "30만원"),
    ("no-header.docx", "등록보상은 얼마인가요?", "100만원 이내"),
    ("header-on-first-page.pdf", "과제40의 보상 한도는 얼마인가요?", "40만원 이내"),
    ("form.docx", "성명은 무엇인가요?", "홍길동"),
    ("struck-and-raised.docx", "보상금은 며칠 이내에 지급하나요?", "60일"),
    ("footnote.docx", "퇴직자의 보상금은 며칠 이내에 지급하나요?", "90일"),
    ("browser-table.pdf", "특허 등록의 해외 보상금은?", "200만원"),
    ("browser-open-table.pdf", "특허 등록의 해외 보상금은?", "200만원"),
    ("faq.xlsx", "회사를 그만둔 사람도 받나요?", "네, 퇴직 후 5년까지 받을 수 있습니다."),
    ("faq.csv", "신청 서류 제출처가 어디예요?", "지식재산팀에 냅니다."),
    ("slides.pptx", "보상금은 언제까지 주나요?", "30일"),
    ("ten-page-table.hwp", "빵쿠아즈의 상당 금액은?", "40,000"),
    ("table-in-textbox.hwp", "정수장은 어디에 있나요?", "충남 부여군 석성면 정각리 166"),
    ("kipo-similar-group-codes.pdf", "비료의 유사군 코드는?", "G0101"),
    ("festival-rfp.hwpx", "소요예산은 얼마인가요?", "270,000,000원"),
]


@pytest.mark.parametrize(("name", "question", "right"), OFFICE, ids=[row[0] for row in OFFICE])
def test_office_files_give_their_answers(shared, reader, name, question, right):
    (answer,) = ask_passages(question, read_document(shared / "office" / name), reader=reader)
    assert answer.text.removesuffix(" 이내").removeprefix("금") == right.removesuffix(" 이내")
    assert answer.passage[answer.start : answer.end] == answer.text
    assert "\t" not in answer.title  # As a line of a contents page has.


def test_an_uploaded_law_answers_with_its_file_and_page(shared, reader):
    path = next(shared.glob("files/특허법*.pdf"))
    (answer,) = ask_passages("특허권의 존속기간은 몇 년인가요?", read_document(path), reader=reader)
    assert "20년" in answer.text
    assert answer.label == f"특허법 제88조 제1항 ({path.name}, p. {answer.page})"


def test_keywords_lose_their_particles_and_question_words():
    found = keywords_of("가온전자의 p-2041은 언제 출원하나요?")
    assert [(k.letters, k.is_code) for k in found] == [
        ("가온전자", False),
        ("p2041", True),
        ("출원", False),
    ]


def test_a_number_is_not_found_inside_a_longer_one():
    query = Query.parse("과제9의 한도는?")
    hits = Index.build(["과제95의 한도는 1원이다.", "과제 9의 한도는 2원이다."]).rank(query)
    features = zip(hits, keyword_features(query, hits), strict=True)
    lacks = {hit.passage.source: found["lacks.code"] for hit, found in features}
    assert lacks == {"passage 1": 1.0, "passage 2": 0.0}
