import pytest

from mrc_core.law.mentions import Mention, named_articles
from mrc_core.law.rights import Right
from mrc_core.search.knowledge import legal_words
from mrc_core.search.query import Query

LAWS = {"특허법", "특허법시행령", "상표법", "부정경쟁방지및영업비밀보호에관한법률"}


@pytest.mark.parametrize(
    ("question", "rights"),
    [
        ("특허청에 상표 내려면", Right.TRADEMARK),
        ("특허심판원에 디자인 무효심판", Right.DESIGN),
        ("실용신안을 특허로 바꾸기", Right.UTILITY_MODEL | Right.PATENT),
        ("제가 고안한 장치의 특허", Right.PATENT),
        ("특허고객번호 발급", Right.NONE),
        ("특허 청구범위", Right.PATENT),
        ("존속기간은?", Right.NONE),
    ],
)
def test_the_right_that_a_question_names(question, rights):
    assert Query.parse(question).rights == rights


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("특허법 제42조의3 제2항", [("특허법", "제42조의3", "제2항")]),
        ("특허법 시행령 9조", [("특허법시행령", "제9조", "")]),
        ("상표법 33조와 34조", [("상표법", "제33조", ""), ("상표법", "제34조", "")]),
        ("민법 제750조", [("민법", "제750조", "")]),
        (
            "특허법 제63조 및 같은 법 시행령 제16조",
            [("특허법", "제63조", ""), ("특허법시행령", "제16조", "")],
        ),
        ("부경법 2조", [("부정경쟁방지및영업비밀보호에관한법률", "제2조", "")]),
        ("매출 3조원인 회사", []),
    ],
)
def test_the_articles_that_a_question_names(question, named):
    assert named_articles(question, LAWS) == [Mention(*mention) for mention in named]


def test_lay_terms_become_the_statutes_words():
    assert "특허료" in legal_words("연차료를 못 냈어요")
