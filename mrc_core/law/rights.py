"""Which of the four rights a question or a passage is about."""

from collections.abc import Iterable, Sequence
from enum import Flag, auto
from functools import cache

from mrc_core.law.passage import Passage
from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.morphemes import Morpheme
from mrc_core.text.phrases import Phrases


class Right(Flag):
    NONE = 0
    PATENT = auto()
    UTILITY_MODEL = auto()
    TRADEMARK = auto()
    DESIGN = auto()

    @classmethod
    def of(cls, names: Iterable[str]) -> "Right":
        return cls(sum({cls[name.upper()].value for name in names}))

    @property
    def names(self) -> tuple[str, ...]:
        """As entries and answers spell them: `patent`, `utility_model`, `trademark`, `design`."""
        return tuple(str(right.name).lower() for right in self)


_WORDS = {
    Right.PATENT: "특허, 특허권, 특허료, 특허법, 특허증, 특허청구범위, 발명, 발명품",
    Right.UTILITY_MODEL: "실용 신안, 실용신안권, 실용신안법, 실용실안",
    Right.TRADEMARK: "상표, 상표권, 상표법, 브랜드, 로고, 서비스표, 표장, 지정 상품, 마드리드, "
    "가게 이름, 상품 이름, 회사 이름, 제품 이름",
    Right.DESIGN: "디자인, 디자인권, 의장권, 의장 등록, 헤이그",
    # The office, its tribunal and the rules common to all rights have 특허 in their names.
    Right(
        0
    ): "특허청, 특허청장, 특허 심판원, 특허 법원, 특허 고객, 특허로 사이트, 특허로 홈페이지, "
    "특허로에서, 특허 사무소, 특허 법인, 특허넷, 특허료 등의, 특허권 등의, 발명 진흥",
}
_NAMES = Phrases(_WORDS)
_ACTS = {
    "특허법": Right.PATENT,
    "실용신안법": Right.UTILITY_MODEL,
    "상표법": Right.TRADEMARK,
    "디자인보호법": Right.DESIGN,
}
_AS_PATENT = {"실용신안등록": "특허", "실용신안": "특허", "고안": "발명"}


def rights_named(morphemes: Sequence[Morpheme]) -> Right:
    return Right(sum({right.value for right in _NAMES.find(morphemes)}))


def right_of_law(law: str) -> Right:
    """The right of an act and of its decrees. Other laws have none of their own."""
    return _ACTS.get(law.partition(" ")[0], Right.NONE)


def rights_of(passage: Passage) -> Right:
    """None for a passage that is common to all, and for the user's own documents."""
    if "징수규칙" in passage.law:  # It has an article for each right, and then common ones.
        return _in_title(passage.title) if "관련 수수료" in passage.title else Right.NONE
    if "심사" in passage.law or "우선권" in passage.law:  # The notices for one right or two.
        return _in_title(passage.law)
    return right_of_law(passage.law)


def as_patent_question(question: str) -> str:
    """A question on utility models in the words of the Patent Act, which applies to them."""
    for word, patent_word in _AS_PATENT.items():
        question = question.replace(word, patent_word)
    return question


@cache
def _in_title(title: str) -> Right:
    return rights_named(get_analyzer("mecab").analyze(title))
