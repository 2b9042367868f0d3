"""A post as its questions, each with the background that it needs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mrc_core.limits import MAX_QUESTION_CHARS, check_question
from mrc_core.search.query import Query
from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.morphemes import Morpheme

_MOST_PARTS = 6  # Further questions are taken together with the last.
# A question's endings, with ㅂ니까 by the syllables that end in ㅂ.
_ASKS = re.compile(
    r"(?:[나가]요|(?<!니)까요|[는은을인건런한할될]지(?:요|도요)?|[습입합됩갑납]니까)$"
)
_REQUESTS = re.compile(
    r"(?:궁금(?:합니다|해요|하네요|하구요|하고요)?|알려주(?:세요|십시오|시면감사하겠습니다)|알고싶\w{2,3}"
    r"|지도?(?:여쭙니다|여쭤봅니다|문의드립니다|문의합니다))$"
)
_POLITE_ENDINGS = ("요", "니다", "죠")
_ALTERNATIVES = ("아니면", "아님", "혹은", "또는")


@dataclass(frozen=True, slots=True)
class Part:
    """One question of a post. `focus` is its own words, and `query` has the background too."""

    span: tuple[int, int]
    focus: Query
    query: Query
    post: str  # All of it, normalised.


def split_post(post: str) -> list[Part]:
    check_question(post)
    sentences = list(_sentences(get_analyzer("mecab").analyze(post), post))
    statements = [sentence for sentence in sentences if not _asks(sentence)]
    questions: list[list[Morpheme]] = []
    for sentence in filter(_asks, sentences):
        follows = not _nouns(sentence) or sentence[0].text.startswith(_ALTERNATIVES)
        if questions and (follows or len(questions) == _MOST_PARTS):
            questions[-1] += sentence
        else:
            questions.append(list(sentence))

    whole = Query.parse(post)
    if len(questions) < 2:
        span = _span(questions[0]) if questions and statements else (0, len(post))
        return [_part(span, post, whole, whole)]
    background = " ".join(post[slice(*_span(sentence))] for sentence in statements)
    # With no story, the first question names the subject: `상표 출원은 어떻게 해요? 비용은요?`
    told = sum(len(_nouns(sentence)) for sentence in statements) > 2
    subject = "" if told else " ".join(_nouns(questions[0]))
    parts = []
    for number, span in enumerate(map(_span, questions)):
        text = f"{background} {subject if number else ''} {post[slice(*span)]}"
        parts.append(_part(span, post, Query.parse(text[-MAX_QUESTION_CHARS:]), whole))
    return parts


def _part(span: tuple[int, int], post: str, query: Query, whole: Query) -> Part:
    """The question's own words decide the type of answer, and the right if they name one."""
    focus = whole if span == (0, len(post)) else Query.parse(post[slice(*span)])
    rights = focus.rights or query.rights or whole.rights
    places = query.places or whole.places
    query = replace(query, rights=rights, places=places, answer_type=focus.answer_type)
    return Part(span, focus, query, whole.text)


def _sentences(morphemes: Sequence[Morpheme], post: str) -> Iterator[list[Morpheme]]:
    """People leave out full stops, and the spaces after them, so endings count too."""
    sentence: list[Morpheme] = []
    ended = False
    for morpheme, following in zip(morphemes, [*morphemes[1:], None], strict=True):
        sentence.append(morpheme)
        tag = morpheme.tag.rpartition("+")[2]
        if tag in ("EF", "EC"):  # Mecab mixes these up where there is no full stop.
            said = post[max(morpheme.end - 4, 0) : morpheme.end]
            final = tag == "EF" and not said.endswith("니까")
            ended |= final or said.endswith(_POLITE_ENDINGS) or said.endswith(("습니까", "합니까"))
        ended |= "?" in morpheme.text
        if following is None or (
            following.text[0].isalnum() and (ended or "\n" in post[morpheme.end : following.start])
        ):
            if any(m.text[0].isalnum() for m in sentence):
                yield sentence
            sentence, ended = [], False


def _asks(sentence: Sequence[Morpheme]) -> bool:
    letters = "".join(m.text for m in sentence if m.tag[0] != "S" and m.text.isalpha())
    letters = letters.rstrip("ㅠㅜㅎㅋ")
    marked = any("?" in m.text for m in sentence) and len(sentence) > 1
    asks = marked or _ASKS.search(letters) or _REQUESTS.search(letters)
    return bool(asks) and not sentence[0].text.startswith("안녕")


def _nouns(sentence: Sequence[Morpheme]) -> list[str]:
    return [m.text for m in sentence if m.tag in ("NNG", "NNP", "SL")]


def _span(sentence: Sequence[Morpheme]) -> tuple[int, int]:
    return sentence[0].start, sentence[-1].end
