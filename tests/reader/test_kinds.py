import pytest

from mrc_core.reader.kinds import wants_yes_or_no


@pytest.mark.parametrize(
    ("question", "whether"),
    [
        ("출원인 바꿀 수 있어요?", True),
        ("상표권 양도 가능?", True),
        ("갱신을 두 번 해도 됩니까", True),
        ("갱신은 언제 하나요?", False),
        ("이의신청 누가 해요", False),
        ("디자인 존속기간", False),
    ],
)
def test_a_question_without_a_question_word_asks_whether(question, whether):
    assert wants_yes_or_no(question) == whether
