import docx
import pytest
from documents.samples import ARTICLES, HEAD, LAW, hwpx_paragraph, write_hwpx, write_pdf
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.documents.lines import TextLine
from mrc_core.documents.printed_laws import parse_printed, parse_printed_text
from mrc_core.documents.reading import read_document, read_documents
from mrc_core.documents.spacing import spaces_at
from mrc_core.documents.unwrap import unwrap
from mrc_core.files import read_text
from mrc_core.law.statute_markdown import parse_statute


def articles(passages):
    found = {}
    for p in passages:
        found[p.article] = (
            found.get(p.article, p.text.split("\n")[0]) + p.text[p.text.index("\n") :]
        )
    return found


def printed(text):
    (law,) = parse_printed_text(text, "law.txt")
    return law


def wrapped(*lines):
    return [line.text for line in unwrap([TextLine(text, full=True) for text in lines])]


@pytest.mark.parametrize("suffix", [".txt", ".md", ".html", ".docx", ".hwpx"])
def test_a_whole_law_becomes_articles_in_any_format(tmp_path, suffix):
    path, lines = tmp_path / f"law{suffix}", LAW.split("\n")
    if suffix == ".docx":
        document = docx.Document()
        for line in lines:
            document.add_paragraph(line)
        document.save(path)
    elif suffix == ".hwpx":
        write_hwpx(path, "".join(map(hwpx_paragraph, lines)))
    else:
        path.write_text(("<br>" if suffix == ".html" else "\n").join(lines), "utf-8")
    passages = read_document(path)
    assert list(articles(passages).values()) == ARTICLES
    assert {(p.law, p.effective_date) for p in passages} == {("연날리기법", "2020-03-01")}


def test_a_printed_law_loses_its_headers_and_line_breaks(tmp_path):
    def page(number, *lines):
        body = [(x, 500 - 16 * i, text) for i, (x, text) in enumerate(lines)]
        return [(30, 20, f"법제처 {number} 국가법령정보센터"), (320, 570, "연날리기법"), *body]

    pages = [
        page(
            1,
            (170, "연날리기법"),
            (120, "[시행 2020. 3. 1.]"),
            (30, "제1조(목적) 이 법은 연을 안전하게 날리는 데 필요한 사항을 정함을"),
            (42, "목적으로 한다."),
            (30, "제2조(수수료) ①수수료는 다음 각 호와 같다. <개정 2019."),
            (42, "1. 2.>"),
            (46, "1. 방패연"),
            (56, "가. 전자문서: 매건 4만6천원"),
            (56, "나. 서면: 매건 6만원"),
            (46, "② 수수료는 신고한 날부터 3개월 이내에 청장이 정하는 방법"),
        ),
        page(2, (46, "으로 낸다."), (30, "제3조(벌칙) 없다.")),
    ]
    passages = read_document(write_pdf(tmp_path / "law.pdf", pages))
    assert list(articles(passages).values()) == [
        ARTICLES[0],
        ARTICLES[1].replace("낸다", "청장이 정하는 방법으로 낸다"),
        "제3조 (벌칙)\n없다.",
    ]
    assert [passage.page for passage in passages] == [1, 1, 1, 2]


@pytest.mark.parametrize(
    ("before", "after", "space"),
    [
        ("그 밖에 필", "요한 사항을", ""),
        ("발전에 이바지함을", "목적으로 한다.", " "),
        ("청장이 정하는 서류", "를 내야 한다.", ""),
        ("(이하 “연”이라 한다", ")을 날린다.", ""),
        ("수수료는 46,", "000원이다.", ""),
        ("다만, 제", "2호의 서면은", ""),
        ("수수료 ", "감면", " "),
        ("the Patent", "Cooperation Treaty", " "),
    ],
)
def test_a_split_word_is_joined_and_a_real_space_is_kept(before, after, space):
    assert wrapped(before, after) == [before.rstrip() + space + after]


def test_a_compound_is_spaced_as_the_document_spaces_it_elsewhere():
    broken = [("이 경우 우선권", "주장을 한다.")]
    assert spaces_at(broken, ["그 우선권 주장을 본다."]) == [True]
    assert spaces_at(broken, ["그 우선권주장을 본다."]) == [False]


def test_only_a_real_item_or_heading_starts_a_line():
    assert wrapped("가. 전자", "나. 5만원으로 한", "다. 다만, 줄인다.", "다. 서면") == [
        "가. 전자",
        "나. 5만원으로 한다. 다만, 줄인다.",
        "다. 서면",
    ]
    assert len(wrapped("이 경우에는", "제59조(심사청구)에 따른다.")) == 1


@given(st.integers(12, 60))
def test_no_width_of_page_changes_a_letter_or_a_line(width):
    lines = [TextLine(line) for line in HEAD.splitlines()]
    for paragraph in LAW.splitlines()[2:]:
        for at in range(0, len(paragraph), width):
            lines.append(TextLine(paragraph[at : at + width], full=at + width < len(paragraph)))
    (law,) = parse_printed(lines, "law.pdf")
    texts = [article.text.replace(" ", "") for article in law.statute.articles]
    assert texts == [text.replace(" ", "") for text in ARTICLES]


def test_a_version_printed_ahead_is_not_law_before_its_date():
    law = printed(LAW + "\n제2조(수수료) 수수료는 없다.\n[시행일: 2999. 1. 1.] 제2조")
    for day, expected in (
        ("2998-12-31", ARTICLES[1]),
        ("2999-01-01", "제2조 (수수료)\n수수료는 없다."),
    ):
        assert articles(p for p in law.passages() if p.in_force(day))["제2조"] == expected


def test_a_whole_law_printed_ahead_is_named(tmp_path):
    (tmp_path / "law.txt").write_text(LAW.replace("시행 2020", "시행 2999"), "utf-8")
    documents = read_documents([tmp_path])
    assert "not in force before 2999-03-01" in documents.warnings[0]
    assert documents.passages[0].effective_date == "2999-03-01"


def test_paragraphs_past_fifteen_get_their_marks_back():
    law = printed(LAW + "\n⑮ 열다섯\n1^ 열여섯\n⑲ 열아홉\n1) 하나\n2) 둘")
    assert [p.text.partition("\n")[2] for p in law.passages()[-2:]] == [
        "⑯ 열여섯",
        "⑲ 열아홉\n1) 하나\n2) 둘",
    ]


def test_a_short_title_and_a_table_of_contents_are_passed_over():
    contents = "제1조(목적)\n제2조(수수료)\n부칙\n"
    law = printed(LAW.replace(HEAD, HEAD.replace("법\n", "법 ( 약칭: 연법 )\n") + contents))
    assert law.statute.law == "연날리기법"
    assert [article.text for article in law.statute.articles] == ARTICLES


def test_annexes_and_further_laws_after_the_addenda_are_kept():
    addenda = "\n부칙\n제1조(시행일) 곧 시행한다.\n■ 연날리기법 [별표 1]\n- 감면율 70%\n"
    first, second = parse_printed_text(LAW + addenda + LAW.replace("연날리기법", "팽이법"), "a")
    assert [(p.title, p.text.split("\n")[1:]) for p in first.annexes] == [
        ("연날리기법 별표 1", ["- 감면율 70%"])
    ]
    assert (second.statute.law, len(second.statute.articles)) == ("팽이법", 2)


def test_an_excerpt_does_not_pass_for_the_law():
    assert parse_printed_text(HEAD + "제2조(수수료) 수수료는 없다.", "memo.txt") == []


@pytest.mark.parametrize(
    ("pdf", "markdown", "day"),
    [
        ("특허법*.pdf", "특허법/법률.md", "2025-07-22"),
        ("특허료*.pdf", "특허료등의징수규칙/산업자원부령.md", "2025-01-01"),
    ],
)
def test_real_printed_laws_give_the_articles_of_the_markdown(shared, pdf, markdown, day):
    passages = read_document(next((shared / "files").glob(pdf)))
    law = parse_statute(read_text(shared / "statutes" / markdown), "")
    assert {(p.law, p.effective_date) for p in passages} == {(law.law, day)}
    cited = {p.label.removesuffix(f" ({p.source}, p. {p.page})") for p in passages}
    assert cited <= {p.label for p in law.passages()}
    assert all(p.label.endswith(f".pdf, p. {p.page})") for p in passages)
    found = articles(passages)
    assert sum(article.number in found for article in law.articles) >= 0.98 * len(law.articles)
    assert found["제1조"] == law.articles[0].text
    assert not any("국가법령정보센터" in text for text in found.values())
