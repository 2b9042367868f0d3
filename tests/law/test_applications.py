import pytest

from mrc_core.law.applications import Applications
from mrc_core.law.passage import Passage

TEXT = (
    "제3조 (준용)\n「특허법」 제3조부터 제7조까지, 제28조의2부터 제28조의5까지, "
    "제135조제1항ㆍ제3항(제9조는 제외한다) 및 「민사소송법」 제98조를 준용한다."
)


@pytest.mark.parametrize(
    ("law", "article", "paragraph", "applies"),
    [
        ("특허법", "제5조", "", True),
        ("특허법", "제7조의2", "", False),
        ("특허법", "제28조의3", "", True),
        ("특허법", "제28조", "", False),
        ("특허법", "제9조", "", False),
        ("특허법", "제135조", "제3항", True),
        ("특허법", "제135조", "제2항", False),
        ("특허법", "제98조", "", False),
        ("민사소송법", "제98조", "", True),
    ],
)
def test_which_articles_a_clause_applies(law, article, paragraph, applies):
    applications = Applications([Passage(TEXT, law="실용신안법", article="제3조")])
    expected = ["실용신안법 제3조"] if applies else []
    assert list(map(str, applications.of(law, article, paragraph))) == expected
