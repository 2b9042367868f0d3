from dataclasses import replace

import pytest

from mrc_core.law.fact_check import check_facts
from mrc_core.law.handbook import load_handbook
from mrc_core.law.statute_markdown import current_articles, read_statutes
from mrc_core.text.figures import figures

PAPERS_SUBCATEGORIES = """
권리제도/특허·실용신안 권리제도/상표 권리제도/디자인
등록절차/상표 등록절차/특허·실용신안 등록절차/공통 수수료/납부 수수료/반환·정정
중간절차/공통 심사/특허·실용신안 심사/상표 심판/당사자계 심판/결정계
"""


@pytest.fixture(scope="module")
def articles(shared):
    return current_articles(read_statutes(shared / "statutes", shared / "notices"))


def test_the_handbook_covers_the_papers_categories_with_cited_passages():
    handbook = load_handbook()
    assert len({p.id for p in handbook}) == len({p.title for p in handbook}) == len(handbook) >= 221
    assert all(len(p.text) >= 300 and p.basis and p.effective_date for p in handbook)
    assert {*PAPERS_SUBCATEGORIES.split(), "출원/공통"} <= {p.category for p in handbook}


def test_every_figure_stands_in_a_cited_article(articles):
    assert list(check_facts(load_handbook(), articles)) == []


def test_a_wrong_figure_is_caught(articles):
    passage = next(p for p in load_handbook() if str(p.basis[0]) == "특허법 제59조")
    wrong = replace(passage, text=passage.text.replace("3년", "5년"))
    assert list(check_facts([wrong], articles)) == [
        f"{passage.id}: 5년 is in none of its articles."
    ]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("4만6천원", "46,000원", True),
        ("1백5만원", "105만 원", True),
        ("100분의 3", "3%", True),
        ("2월", "2개월", True),
        ("3개월", "13개월", False),
        ("3개월", "3년", False),
    ],
)
def test_figures_are_compared_by_value_and_unit(one, other, same):
    assert figures(one)
    assert (figures(one).keys() == figures(other).keys()) == same
