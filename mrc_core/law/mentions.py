"""Articles that a question names, as in `특허법 제42조` or `같은 법 시행규칙 28조의2 3항`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from mrc_core.law.passage import law_key
from mrc_core.text.answer_type import answer_type
from mrc_core.text.normalize import normalize

_MENTION = re.compile(r"(?<![\d,])제?(\d{1,4})조(?!원)(?:의(\d{1,3}))?(?:제?(\d\d?)항)?")
_SAME_LAW = re.compile(r"(?:같은법|동법|동)?(시행령|시행규칙)$|(?:같은법|동법)$")
_DECREE = re.compile(r"(?:시행령|시행규칙)$")
_SHORT_TITLES = {
    "부정경쟁방지법": "부정경쟁방지및영업비밀보호에관한법률",
    "영업비밀보호법": "부정경쟁방지및영업비밀보호에관한법률",
    "부경법": "부정경쟁방지및영업비밀보호에관한법률",
    "디자인법": "디자인보호법",
    "디보법": "디자인보호법",
    "실용법": "실용신안법",
    "발진법": "발명진흥법",
    "산업재산정보법": "산업재산정보의관리및활용촉진에관한법률",
    "징수규칙": "특허료등의징수규칙",
    "등록령": "특허권등의등록령",
}
# A whole title stands for itself, though a short one is part of it.
_TITLES = {title: title for title in _SHORT_TITLES.values()} | _SHORT_TITLES
_FEW_LETTERS = 12  # Enough for `는 무엇을 정하나요`.
_TITLE = re.compile("|".join(_TITLES))


@dataclass(frozen=True, slots=True)
class Mention:
    """`law` is a `law_key`, and is empty where the question names none."""

    law: str
    article: str
    paragraph: str = ""


def named_articles(question: str, laws: Iterable[str]) -> list[Mention]:
    """`laws` are the keys of those that are known. An article of any other keeps its own title."""
    text = _with_whole_titles(question)
    found, law, end = [], "", 0
    for mention in _MENTION.finditer(text):
        before, end = text[end : mention.start()], mention.end()
        if known := max((key for key in laws if before.endswith(key)), key=len, default=""):
            law = known
        elif law and (same := _SAME_LAW.search(before)) and before[: same.start()][-1:] != "법":
            law = _DECREE.sub("", law) + (same[1] or "")
        elif re.search(r"(?:법|령|규칙|법률)$", before):  # 민법 제750조 is not ours.
            law = before
        article = f"제{int(mention[1])}조" + (f"의{int(mention[2])}" if mention[2] else "")
        found.append(Mention(law, article, f"제{int(mention[3])}항" if mention[3] else ""))
    return found


def only_names_articles(question: str, laws: Iterable[str]) -> bool:
    """Whether it asks for an article itself, and not about something in it."""
    text = _with_whole_titles(question)
    if not _MENTION.search(text):
        return False
    titles = sorted(map(re.escape, laws), key=len, reverse=True)
    names = "|".join([_MENTION.pattern, *titles, "같은법|동법|시행령|시행규칙"])
    rest = "".join(filter(str.isalnum, re.sub(names, "", text)))
    return len(rest) <= _FEW_LETTERS and not answer_type(question).is_short


def _with_whole_titles(question: str) -> str:
    text = re.sub(r"[「」]", "", law_key(normalize(question).text))
    return _TITLE.sub(lambda title: _TITLES[title[0]], text)
