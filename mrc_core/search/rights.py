"""Which of the four rights a question or a passage is about."""

import re
from enum import Flag, auto

from mrc_core.law.passage import Passage


class Right(Flag):
    PATENT = auto()
    UTILITY_MODEL = auto()
    TRADEMARK = auto()
    DESIGN = auto()


RIGHT_WORDS = {
    Right.PATENT: "특허",
    Right.UTILITY_MODEL: "실용신안",
    Right.TRADEMARK: "상표",
    Right.DESIGN: "디자인",
}

# The office, its tribunal and the rules common to all rights have 특허 in their names.
_COMMON = re.compile(
    r"특허\s?(?:청|심판원|법원|고객|로\s?(?:사이트|홈)|사무소|법인|넷)|특허[료권]\s?등의|발명진흥"
)
_NAMES = {
    Right.PATENT: re.compile(r"특허|발명(?!자|가)"),
    Right.UTILITY_MODEL: re.compile(r"실용\s?[신실]안|실용(?![적성화])|고안(?![한했하])"),
    Right.TRADEMARK: re.compile(
        r"상표|브랜드|로고|서비스표|표장|지정\s?상품|마드리드|(?:가게|상품|회사|제품)\s?이름"
    ),
    Right.DESIGN: re.compile(r"디자인|의장[권등]|헤이그"),
}
_ACTS = {
    "특허법": Right.PATENT,
    "실용신안법": Right.UTILITY_MODEL,
    "상표법": Right.TRADEMARK,
    "디자인보호법": Right.DESIGN,
}
_AS_PATENT = {"실용신안등록": "특허", "실용신안": "특허", "고안": "발명"}


def rights_named(text: str) -> Right:
    text = _COMMON.sub(" ", text)
    return Right(sum(right.value for right, name in _NAMES.items() if name.search(text)))


def right_of_law(law: str) -> Right:
    """The right of an act and of its decrees. Other laws have none of their own."""
    return _ACTS.get(law.partition(" ")[0], Right(0))


def rights_of(passage: Passage) -> Right:
    """None for a passage that is common to all, and for the user's own documents."""
    if not passage.law:
        return Right(0)
    if passage.is_summary:
        by_law = [right_of_law(cited.law) for cited in passage.basis]
        named = rights_named(passage.title)
        if named or not by_law[0]:
            return named
        return Right(sum({right.value for right in by_law}))
    if "징수규칙" in passage.law:  # It has an article for each right, and then common ones.
        return rights_named(passage.title) if "관련 수수료" in passage.title else Right(0)
    if "심사" in passage.law or "우선권" in passage.law:  # The notices for one right or two.
        return rights_named(passage.law)
    return right_of_law(passage.law)


def as_patent_question(question: str) -> str:
    """A question on utility models in the words of the Patent Act, which applies to them."""
    return re.sub("|".join(_AS_PATENT), lambda word: _AS_PATENT[word[0]], question)
