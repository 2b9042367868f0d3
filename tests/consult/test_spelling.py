import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.consult.spelling import respelled


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("샹표등록 하려면", "상표등록 하려면"),
        ("특혀를 내고 연챠료는요?", "특허를 내고 연차료는요?"),
        ("우선귄 주장", "우선권 주장"),
        ("디자안권이 뭐예요", "디자인권이 뭐예요"),
        ("지깅재산처", "지깅재산처"),  # Two letters away.
    ],
)
def test_a_term_one_letter_away_is_respelled(typed, meant):
    assert respelled(typed) == meant


@pytest.mark.parametrize(
    "word", ["특혜를", "특히", "출연료", "상호는", "디자이너", "심사창구", "발병"]
)
def test_another_word_stays(word):
    assert respelled(word) == word


@given(st.text("특허헤상표푶출원언디쟈자인을의 ?a\n", max_size=30))
def test_offsets_hold(text):
    assert [c.isalpha() for c in respelled(text)] == [c.isalpha() for c in text]
