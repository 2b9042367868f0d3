"""The type of answer that a question asks for, from its morphemes."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import takewhile

from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.morphemes import Morpheme
from mrc_core.text.normalize import normalize


class AnswerType(Enum):
    AMOUNT = auto()  # Money or a rate.
    PERIOD = auto()
    COUNT = auto()
    NAME = auto()  # Who or where.
    LIST = auto()
    THING = auto()  # What or which: a name, or a definition.
    YES_NO = auto()
    EXPLANATION = auto()

    @property
    def is_figure(self) -> bool:
        return self in (AnswerType.AMOUNT, AnswerType.PERIOD, AnswerType.COUNT)

    @property
    def is_short(self) -> bool:
        """Whether a few words answer it, and say nothing untrue without their sentence."""
        return self.is_figure or self is AnswerType.NAME


def _table(**words: str) -> dict[str, AnswerType]:
    return {word: AnswerType[name] for name, listed in words.items() for word in listed.split()}


_QUESTION_WORDS = _table(
    AMOUNT="얼마 얼만 얼마나",
    PERIOD="언제 언젠가 며칠 몇일",
    COUNT="몇",
    NAME="누구 누가 누굴 누군가요 어디 어딘가요 어딜 어느",
    THING="무엇 무얼 무슨 뭐 뭘 뭔 뭔가 뭔가요 뭔지 뭡니까 머 어떤",
    EXPLANATION="왜 어떠 어떻 어떻게 어떡 어때요 어찌",
)
# After 몇 or 얼마, these say what is counted.
_UNITS = _table(
    AMOUNT="원 만 만원 % 퍼센트 프로 퍼 배 들 드 내 낼 깎 감면 할인 싸 줄",
    PERIOD="년 해 개월 달 월 주 일 시간 동안 안 이내 내로 간 전 후 뒤 "
    "걸리 걸려요 걸립니까 걸릴까요 걸려 오래",
)
# How the last noun ends, in a question such as `출원료는?` or `기간이 어떻게 되나요?`.
_TOPICS = _table(
    AMOUNT="출원료 청구료 신청료 등록료 특허료 연차료 수수료 갱신료 보정료 과태료 관납료 "
    "비용 요금 금액 가격 등록비 출원비 벌금 율 률",
    PERIOD="기간 기한 만료일 마감일 시효",
    LIST="서류 사항 항목 요건 사유 종류 대상 준비물 목록 들",
)
_NOT_ASKING = {"든", "든지", "라도", "나"}  # 누구든지 and 언제라도 mean anyone and any time.
_REQUESTS = ("궁금", "알려", "문의", "설명", "싶", "부탁")
_WHETHER = ("는지", "은지", "인지", "한지", "될지", "할지", "가능", "여부")


def is_question_word(word: str) -> bool:
    return word in _QUESTION_WORDS


@lru_cache(maxsize=1_024)
def answer_type(question: str) -> AnswerType:
    return answer_type_of(get_analyzer("mecab").analyze(normalize(question).text))


def answer_type_of(morphemes: Sequence[Morpheme]) -> AnswerType:
    """The last question word decides, or failing that the last noun, or the ending."""
    texts = [morpheme.text for morpheme in morphemes]
    asking = [
        i
        for i, text in enumerate(texts)
        if text in _QUESTION_WORDS and not _NOT_ASKING.intersection(texts[i + 1 : i + 2])
    ]
    topic = _topic(morphemes)
    if not asking:
        return AnswerType.YES_NO if _asks_whether(morphemes) else topic
    last = asking[-1]
    asked = _QUESTION_WORDS[texts[last]]
    if asked in (AnswerType.AMOUNT, AnswerType.COUNT):
        unit = next((_UNITS[text] for text in texts[last + 1 : last + 3] if text in _UNITS), None)
        before = _topic(morphemes[:last])
        return unit or (before if asked is AnswerType.AMOUNT and before.is_figure else asked)
    if asked in (AnswerType.THING, AnswerType.EXPLANATION):
        if texts[last] == "어떻게" and texts[last + 1 : last + 2] in (["되"], ["돼요"], ["됩니까"]):
            return _topic(morphemes[:last])
        if topic is AnswerType.LIST or texts[last - 1 : last] == ["뭐"]:
            return AnswerType.LIST
    return asked


def _topic(morphemes: Sequence[Morpheme]) -> AnswerType:
    """Mecab cuts 출원료 as 출 and 원료, so a noun is taken whole, up to its particle."""
    nouns = [
        i
        for i, morpheme in enumerate(morphemes)
        if morpheme.tag in ("NNG", "NNP", "XSN") and not morpheme.text.startswith(_REQUESTS)
    ]
    if not nouns:
        return AnswerType.EXPLANATION
    noun = "".join(morpheme.text for morpheme in morphemes[: nouns[-1] + 1])
    return next((t for end, t in _TOPICS.items() if noun.endswith(end)), AnswerType.THING)


def _asks_whether(morphemes: Sequence[Morpheme]) -> bool:
    words = [morpheme for morpheme in morphemes if not morpheme.tag.startswith("S")]
    said = list(takewhile(lambda morpheme: not morpheme.text.startswith(_REQUESTS), words))
    if any(morpheme.text.startswith(_WHETHER) for morpheme in said[-3:]):
        return True
    if not said or len(said) < len(words):
        return False
    ending = said[-1].tag.rpartition("+")[2] in ("EF", "EC", "ETN")
    return ending or (said[-1].text in ("요", "가요") and not said[-2:][0].is_particle)
