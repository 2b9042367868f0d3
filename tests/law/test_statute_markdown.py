import unicodedata

import pytest
from documents.samples import FRONT

from mrc_core.errors import MrcError
from mrc_core.law.statute_markdown import current_articles, parse_statute

LAW = (
    FRONT
    + """# 연날리기법

## 제1장 총칙

##### 제1조 (목적)

이 법은 연ㆍ얼레에 관한 사항을 정한다. <개정 2019.1.2>

##### 제2조 (수수료)

**①** 수수료는 다음 각 호와 같다.

  1\\. 방패연

    가\\. 전자문서: 매건 4만6천원

  2\\. 삭제 <2019.1.2>

**②** 감면은 별표 1에 따른다.

제1조(목적)에 따른 연은 제외한다.

##### 제3조

삭제 <2019.1.2>

## 부칙

부칙 <제7호,2020.1.2>

제1조(시행일) 이 법은 공포한 날부터 시행한다.
다만, 제2조제2항의 개정규정은 2999년 1월 1일부터 시행한다.

제9조(경과조치) 종전의 연은 그대로 둔다.
"""
)


def passages(text):
    return list(parse_statute(text, "법률.md").passages())


def test_a_passage_knows_its_law_article_paragraph_and_date():
    assert [(p.label, p.effective_date) for p in passages(LAW)] == [
        ("연날리기법 제1조", "2020-03-01"),
        ("연날리기법 제2조 제1항", "2020-03-01"),
        ("연날리기법 제2조 제2항", "2999-01-01"),  # The addenda put it off.
    ]


def test_an_item_stays_with_the_words_that_introduce_it():
    assert passages(LAW)[1].text == (
        "제2조 (수수료)\n① 수수료는 다음 각 호와 같다.\n1. 방패연\n가. 전자문서: 매건 4만6천원"
    )


def test_deleted_articles_notes_and_addenda_are_left_out():
    text = "\n".join(passage.text for passage in passages(LAW))
    assert "연ㆍ얼레에 관한 사항을 정한다.\n" in text
    assert not [word for word in ("삭제", "개정", "공포", "경과조치", "총칙") if word in text]


def test_a_sentence_that_begins_with_an_article_opens_none():
    assert passages(LAW)[2].text.endswith("제1조(목적)에 따른 연은 제외한다.")


def test_an_annex_that_a_paragraph_points_to_is_named():
    assert [[annex.name for annex in p.annexes] for p in passages(LAW)] == [[], [], ["별표 1"]]


@pytest.mark.parametrize(
    "respelled", [LAW.replace("\n", "\r\n"), unicodedata.normalize("NFD", LAW), "\ufeff" + LAW]
)
def test_line_ends_and_decomposed_hangul_change_nothing(respelled):
    assert passages(respelled) == passages(LAW)


@pytest.mark.parametrize(("day", "in_force"), [("2999. 1. 1.", "석 달"), ("2019. 1. 1.", "넉 달")])
def test_of_two_versions_only_the_one_in_force_is_current(day, in_force):
    law = parse_statute(
        f"{FRONT}제1조(기간) 석 달\n제1조(기간) 넉 달\n[시행일: {day}] 제1조", "법률.md"
    )
    assert [a.lines for a in current_articles([law]).values()] == [(in_force,)]
    assert [p.text for p in law.passages() if p.in_force("2025-01-01")] == [
        f"제1조 (기간)\n{in_force}"
    ]


def test_a_notice_without_articles_is_one_article():
    (passage,) = passages(FRONT + "1. 송달료는 5천원이다.")
    assert (passage.label, passage.text) == ("연날리기법", "연날리기법\n1. 송달료는 5천원이다.")


def test_other_markdown_is_not_a_law():
    assert parse_statute("---\n제목: 회의록\n---\n제1조(목적) 없다.", "a.md") is None


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2020-03-01", "2020-13-45", "as a date"),
        ("2020-03-01", "곧", "as a date"),
        ("제목: 연날리기법", "제목: [", "broken front matter"),
        ("제목: 연날리기법", r'제목: "\U99999999"', "broken front matter"),
        ("제목: 연날리기법", "제목: " + "[" * 1_000, "broken front matter"),
        ("제목: 연날리기법", "제목: 연날리기법\n상태: 폐지", "repealed"),
    ],
    ids=range(6),
)
def test_bad_front_matter_is_refused_with_its_cause(old, new, cause):
    with pytest.raises(MrcError, match=f"법률.md: .*{cause}"):
        passages(LAW.replace(old, new))


def test_half_a_surrogate_pair_in_the_title_does_not_crash():
    assert passages(LAW.replace("제목: 연날리기법", r'제목: "연\ud800"'))[0].law == "연\ufffd"
