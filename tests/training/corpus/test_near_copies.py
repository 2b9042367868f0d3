import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.training.corpus.near_copies import RUN, NearCopies

RULE = "특허출원인은 거절결정의 등본을 송달받은 날부터 3개월 이내에 심판을 청구할 수 있다."


@pytest.mark.parametrize(
    ("sentence", "copied"),
    [
        (RULE.replace("특허", "디자인등록"), True),
        (RULE.replace("3", "12").replace(" ", ""), True),
        ("거절결정의 등본을 송달받은 날부터", True),
        ("심판을 청구할 수 있다는 사정만으로 그 상표가 널리 알려졌다고 볼 것은 아니다.", False),
        ("좋아요!", True),
        ("청구할 수", False),
    ],
)
def test_a_changed_word_or_a_quotation_is_a_near_copy(sentence, copied):
    copies = NearCopies([[sentence]])
    copies.see([RULE, "좋아요"])
    assert copies.copied() == [[copied]]


sentences = st.lists(st.text("가나", min_size=RUN, max_size=3 * RUN), max_size=4)


@given(st.lists(sentences, max_size=3), sentences)
def test_hashing_agrees_with_searching(documents, seen):
    def searched(sentence):
        starts = range(len(sentence) - RUN + 1)
        found = [i for i in starts if any(sentence[i : i + RUN] in other for other in seen)]
        return 2 * len({i + offset for i in found for offset in range(RUN)}) >= len(sentence)

    copies = NearCopies(documents)
    copies.see(seen)
    assert copies.copied() == [list(map(searched, document)) for document in documents]
