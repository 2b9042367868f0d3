"""Articles that a question names, as in `특허법 제42조` or `상표법 시행규칙 28조의2 3항`."""

import re
from collections.abc import Iterable

from mrc_core.law.passage import law_key

_MENTION = re.compile(r"(?<!\d)제?(\d{1,4})조(?!원)(?:의(\d{1,3}))?(?:제?(\d\d?)항)?")
_SHORT_TITLES = {
    "부정경쟁방지법": "부정경쟁방지및영업비밀보호에관한법률",
    "부경법": "부정경쟁방지및영업비밀보호에관한법률",
    "디자인법": "디자인보호법",
    "디보법": "디자인보호법",
    "징수규칙": "특허료등의징수규칙",
    "등록령": "특허권등의등록령",
}


def named_articles(question: str, laws: Iterable[str]) -> list[tuple[str, str, str]]:
    """`(law_key, article, paragraph)` for each; the law is empty where the question names none."""
    text = re.sub(r"[「」\s]", "", law_key(question))
    text = re.sub("|".join(_SHORT_TITLES), lambda title: _SHORT_TITLES[title[0]], text)
    found, law = [], ""
    for mention in _MENTION.finditer(text):
        before = text[: mention.start()]
        known = max((key for key in laws if before.endswith(key)), key=len, default="")
        unknown = re.search(r"(?:법|령|규칙|법률)$", before)  # 민법 제750조 is not ours.
        law = known or (before if unknown else law)
        article = f"제{int(mention[1])}조" + (f"의{int(mention[2])}" if mention[2] else "")
        found.append((law, article, f"제{int(mention[3])}항" if mention[3] else ""))
    return found
