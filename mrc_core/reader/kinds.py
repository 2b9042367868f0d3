"""What kind of answer a question asks for, as far as its wording tells."""

import re

from mrc_core.text.normalize import normalize

_THINGS = (
    "서류|사항|항목|요건|조건|사유|경우|종류|대상|내용|행위|사람|기준|방법|자료|것|거|게|건|날|기관"
)
_LIST = re.compile(
    rf"(?:{_THINGS})들|(?:어떤|무슨|어느)\s?(?:서류|사항|항목|요건|사유|경우|종류|내용|행위|것|게|걸|때)"
    r"|뭐뭐|뭐가\s?(?:있|필요|들어)|무엇(?:이|을)\s?(?:있|적|써|기재)|뭘\s?(?:적|써|내|준비|첨부|같이|함께)"
    r"|(?:모두|전부|다)\s?(?:알려|말해|뭐)|목록|나열|누구누구|어디어디|준비물|[필구]\S\s?서류"
    r"|(?:서류|사항|항목|요건|사유|경우|종류|대상)[은는이가]?\s*(?:뭐|무엇|\?|$)"
)
_FIGURE = re.compile(
    r"얼마(?!나|\s?(?:동안|안에|이내|만에|간|전|후|뒤))|몇\s?(?:%|퍼|프로|원|만\s?원)|[가-힣]율|비율|금액|가격"
    r"|얼마나\s?(?:깎|감|할인|들|내|싸|줄)|(?:료|비용|비|요금)[은는]?\s*\??$"
)
_QUESTION_WORD = re.compile(r"누[가구굴]|언제|어[디느떤떻때쩌]|얼마|몇|며칠|무[엇슨얼]|[뭐뭘뭔왜]")
_ASKS_WHETHER = re.compile(r"(?:요|[까나돼됨죠음]|가능|되|[한인는]가|[있없]어|여부)\W*$")


def wants_yes_or_no(question: str) -> bool:
    text = normalize(question).text
    return bool(_ASKS_WHETHER.search(text)) and not _QUESTION_WORD.search(text)


def wants_list(question: str) -> bool:
    return bool(_LIST.search(normalize(question).text.strip()))


def wants_figure(question: str) -> bool:
    """An amount or a rate."""
    return bool(_FIGURE.search(normalize(question).text.strip()))
