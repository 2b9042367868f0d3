import re
import unicodedata

import pytest
from hypothesis import given
from texts import awkward_text

from mrc_core.errors import MrcError
from mrc_core.text.cleaning import clean


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("진짜 웃김ㅋㅋㅋㅋㅋ!!!!", "진짜 웃김ㅋㅋ!!"),
        ("10000원에 Good 👍🏽", "10000원에 Good 👍🏽"),
        ("文대통령 ★ 최고", "대통령 최고"),
        ("여기 https://example.com/a?b=1을 봐", "여기 을 봐"),
        (unicodedata.normalize("NFD", "좋은\t영화"), "좋은 영화"),
    ],
)
def test_kcbert_keeps_hangul_ascii_emoji_and_case(raw, cleaned):
    assert clean(raw, "kcbert") == cleaned


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("① “발명”이란 ‘進步性’ ※ 1∼3년–4년", "\"발명\"이란 '進步性' 1~3년-4년"),
        ("「특허법」 제3조ㆍ제4조의 50%", "「특허법」 제3조·제4조의 50%"),
        ("1. 성명\r\n3의2. 주소\n\n  가. 명칭\n[1] 판시", "성명\n주소\n명칭\n판시"),
        ("2025. 7. 22. 시행\n7. 22. 공포", "2025. 7. 22. 시행\n7. 22. 공포"),
        ("<b>도면</b>은 ![그림](a.png)<img src='b'>R&amp;D", "도면은 R&D"),
        ("요금\n| 구분 | 금액 |\n┌──┐\n│1년│\n끝", "요금\n끝"),
    ],
)
def test_the_papers_profile_keeps_prose_in_one_spelling(raw, cleaned):
    assert clean(raw, "paper") == cleaned


@pytest.mark.parametrize("profile", ["paper", "kcbert"])
@given(awkward_text)
def test_cleaned_text_is_printable_and_singly_spaced(profile, text):
    cleaned = clean(text, profile)
    assert not re.search(r"\s\s|^\s|\s$|[^\S \n]|[\0\ud800\u200b\ue000]", cleaned)


def test_none_changes_nothing_and_an_unknown_profile_is_refused():
    assert clean(" ㅋㅋㅋ\t★\n", "none") == " ㅋㅋㅋ\t★\n"
    with pytest.raises(MrcError, match="paper, kcbert, none"):
        clean("글", "bert")
