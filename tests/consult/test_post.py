import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.consult.post import split_post
from mrc_core.law.rights import Right


@pytest.mark.parametrize(
    ("post", "asked"),
    [
        ("상표 갱신 기간", ["상표 갱신 기간"]),
        (
            "매출이 얼마인지는 모릅니다. 급하니까요. 소송이 되나요? 비용도 궁금합니다.",
            ["소송이 되나요?", "비용도 궁금합니다."],
        ),
        ("안녕하세요? 빵집을 합니다. 간판도 상표가 되나요? 감사합니다.", ["간판도 상표가 되나요?"]),
        (
            "상표 출원은 어떻게 해요?비용은 얼마예요?",
            ["상표 출원은 어떻게 해요?", "비용은 얼마예요?"],
        ),
        (
            "경고장을 받았어요 답장을 해야 하나요 합의금은 꼭 줘야 하나요",
            ["답장을 해야 하나요", "합의금은 꼭 줘야 하나요"],
        ),
        (
            "카페를 합니다. 특허가 되나요? 아니면 상표를 내야 하나요?",
            ["특허가 되나요? 아니면 상표를 내야 하나요?"],
        ),
        (
            "질문드립니다.\n1. 로고도 등록되는지\n2. 출원료는 얼마인지\n답변 부탁드립니다.",
            ["로고도 등록되는지", "출원료는 얼마인지"],
        ),
    ],
)
def test_a_post_is_split_into_its_questions(post, asked):
    assert [post[slice(*part.span)].lstrip("12. ") for part in split_post(post)] == asked


def test_each_question_keeps_the_story_and_its_right():
    post = "제 가게 로고를 상표로 내려고 합니다. 혼자 할 수 있나요? 비용은 얼마예요?"
    last = split_post(post)[-1]
    assert (last.query.rights, last.query.answer_type.name) == (Right.TRADEMARK, "AMOUNT")
    assert "로고" in last.query.text
    assert "혼자" not in last.query.text


def test_a_questions_own_right_overrules_the_posts():
    first, second = split_post("특허는 몇 년 가나요? 상표는 몇 년 가나요?")
    assert (first.query.rights, second.query.rights) == (Right.PATENT, Right.TRADEMARK)


@given(st.lists(st.sampled_from([*"?.!\n 1ㅠ📌\u200b", "되나요", "특허", "합니다", "인지", "요"])))
def test_any_post_has_parts_in_order_inside_it(pieces):
    post = "".join(pieces) + "질문"
    spans = [part.span for part in split_post(post)]
    edges = [edge for span in spans for edge in span]
    assert spans
    assert edges == sorted(edges)
    assert edges[-1] <= len(post)
