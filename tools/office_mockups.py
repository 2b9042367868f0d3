"""Long tables and many look-alike documents, drawn at random from model-written words.

The written collections have two documents or a dozen rows, and an office has hundreds.
"""

from collections.abc import Callable, Iterator
from itertools import product
from random import Random
from typing import Any

_Draw = Callable[[Random], str]


def _words(*lists: str) -> _Draw:
    return lambda random: "".join(random.choice(words.split()) for words in lists)


def _number(pattern: str, low: int, high: int, step: int = 1) -> _Draw:
    return lambda random: pattern.format(random.randrange(low, high, step))


def _date(random: Random) -> str:
    return f"{random.randint(1, 12)}월 {random.randint(1, 28)}일"


_PERSON = _words("김 이 박 최 정 강 조 윤 장 임", "서 도 하 지 민 수 예 태", "준 윤 은 호 아 진 원")
_FIRM = _words(
    "한울 다솜 새론 미르 두레 아라 해솔 늘봄 태성 대원", "화학 식품 정밀 건설 제약 물류 테크"
)
_CITY = _words("수원 청주 전주 포항 원주 김해 천안 목포")
_WON = _number("{:,}원", 5_000, 900_000, 500)

# Each column's name, its values, and questions on it. The first column names the row.
_TABLES: dict[str, list[tuple[str, _Draw, str]]] = {
    "비품 대장": [
        ("자산번호", _number("EQ-{}", 1000, 1400), ""),
        ("사용자", _PERSON, "{}의 사용자는 누구인가요?|{} 누가 쓰고 있어?"),
        ("취득가", _WON, "{} 취득가는?|{} 얼마 주고 샀어요?"),
        ("점검일", _date, "{}의 점검일은 언제인가요?|{} 점검 날짜 알려줘"),
    ],
    "직원 명부": [
        ("성명", _PERSON, ""),
        ("근무지", _CITY, "{}의 근무지는 어디인가요?|{} 씨는 어디서 일해요?"),
        ("내선", _number("{}", 2000, 9000), "{} 내선 번호는?|{} 님 내선이 몇 번이죠"),
        ("남은 연차", _number("{}일", 1, 25), "{}의 남은 연차는 며칠인가요?|{} 휴가 며칠 남았어?"),
    ],
    "호실별 임대 현황": [
        ("호실", _number("{}호", 101, 330), ""),
        ("임차인", _FIRM, "{}의 임차인은 누구인가요?|{}에는 어느 회사가 들어와 있나요?"),
        ("면적", _number("{}㎡", 20, 330), "{} 면적은?|{}의 면적은 얼마나 되나요?"),
        ("관리비", _WON, "{}의 관리비는 얼마인가요?|{} 관리비 얼마 내요"),
    ],
    "매점 가격표": [
        (
            "품명",
            _words("딸기 녹차 흑임자 단호박 유자 치즈 밤 쑥", "라떼 스콘 쿠키 빙수 롤 파이"),
            "",
        ),
        ("단가", _number("{:,}", 1_500, 9_000, 100), "{}의 단가는?|{} 가격이 얼마예요?"),
        ("재고", _number("{}", 1, 90), "{} 재고는 몇 개인가요?|{} 몇 개 남았어요?"),
        ("납품처", _FIRM, "{}의 납품처는 어디인가요?|{} 어디서 납품받아?"),
    ],
    "거래처 목록": [
        ("업체명", _FIRM, ""),
        ("담당자", _PERSON, "{}의 담당자는 누구인가요?|{} 일은 누가 맡고 있죠?"),
        ("미수금", _WON, "{} 미수금은 얼마인가요?|{}에서 못 받은 돈이 얼마야"),
        ("결제일", _date, "{}의 결제일은?|{}는 언제 결제해요?"),
    ],
    "강좌 안내": [
        ("강좌", _number("강좌{}", 1, 160), ""),
        ("강의실", _number("{}실", 1, 40), "{}의 강의실은 어디인가요?|{} 어디서 해요?"),
        ("정원", _number("{}명", 8, 120), "{}의 정원은 몇 명인가요?|{} 정원은?"),
        ("수강료", _number("{}만원", 3, 160), "{}의 수강료는 얼마인가요?|{} 듣는 데 얼마예요"),
    ],
}
# Each section's heading, its text, its value, and questions on it.
_CONTRACT: list[tuple[str, str, _Draw, str]] = [
    (
        "대금",
        "계약금은 {}이며 세금은 따로 낸다.",
        _WON,
        "{}의 계약금은 얼마인가요?|{} 계약금 얼마야",
    ),
    (
        "납품",
        "물품은 {}까지 창고에 들인다.",
        _date,
        "{}의 납품 기한은 언제인가요?|{} 물건 언제 와요?",
    ),
    ("검수", "검수는 {} 과장이 맡는다.", _PERSON, "{} 건의 검수는 누가 하나요?|{} 검수 담당자는?"),
    (
        "보증",
        "하자 보증 기간은 {}로 한다.",
        _number("{}개월", 3, 37),
        "{} 하자 보증은 몇 개월인가요?",
    ),
]
# The same four, in words that the title has or that the section lacks.
_INFORMAL = [
    "{}에 공급 대가로 얼마를 주나요?|{} 계약은 돈이 얼마짜리예요?",
    "{} 물건은 언제까지 들어오나요?|{} 공급은 며칠까지예요?",
    "{} 물품은 누가 확인하나요?|{} 계약 물건 점검은 누구 일이에요?",
    "{} 물품은 고장 나면 몇 달까지 고쳐 주나요?|{} 계약의 AS 기간은?",
]


def mock_collections() -> Iterator[dict[str, Any]]:
    """In the form of a row of `data/contrast-*.jsonl`."""
    random = Random(0)
    for title in [*_TABLES] * 2:
        yield _table(random, title)
    for number in range(6):
        yield _contracts(random, headed=number % 2 == 0, named=number % 3 == 0)
    for _ in range(4):
        yield _rates(random)
    for number in range(4):
        yield _contracts(random, headed=True, named=False, titled=True, informal=number > 0)


def _table(random: Random, title: str) -> dict[str, Any]:
    (key_name, draw_key, _), *columns = _TABLES[title]
    keys = list(dict.fromkeys(draw_key(random) for _ in range(random.choice((20, 60, 200)))))
    rows = {key: [draw(random) for _, draw, _ in columns] for key in keys[5:]}
    grid = [[key_name, *(name for name, *_ in columns)], ["-"] * 4]
    grid += [[key, *cells] for key, cells in rows.items()]
    questions = []
    for key in keys[:15]:
        place = random.randrange(len(columns))
        asked = random.choice(columns[place][2].split("|")).format(key)
        answer = {"document": 0, "answer": rows[key][place]} if key in rows else {}
        questions.append({"question": asked, "kind": "cell" if answer else "near_miss", **answer})
    text = "\n".join([f"# {title}", *("|".join(["", *row, ""]) for row in grid)])
    return {"documents": [{"name": f"{title}.md", "text": text}], "questions": questions}


def _rates(random: Random) -> dict[str, Any]:
    """Two cells name a row, and another row's name may begin with the same word."""
    goods = random.sample(["의자", "책상", "노트북", "자전거", "냉장고", "피아노", "침대"], 4)
    names = [*goods[1:], *(f"{x} {random.choice(('부품', '덮개', '수리'))}" for x in goods[1:3])]
    rows = {(x, way): (_WON(random), _WON(random)) for x in names for way in ("배송", "회수")}
    lines = ["|".join(["", *key, *fees, ""]) for key, fees in rows.items()]
    random.shuffle(lines)
    questions = []
    for name, way, place in product(goods, ("배송", "회수"), (0, 1)):
        asked = f"{name} {way}의 {('평일', '주말')[place]} 요금은 얼마인가요?"
        answer = {"document": 0, "answer": rows[name, way][place]} if name in names else {}
        questions.append({"question": asked, "kind": "cell" if answer else "near_miss", **answer})
    text = "\n".join(["# 요금표", "|품목|구분|요금 평일|요금 주말|", "|-|-|-|-|", *lines])
    return {"documents": [{"name": "요금표.md", "text": text}], "questions": questions}


def _contracts(
    random: Random, *, headed: bool, named: bool, titled: bool = False, informal: bool = False
) -> dict[str, Any]:
    """The firm stands in the first sentence or the title alone, and in a `named` file's name."""
    firms = list(dict.fromkeys(_FIRM(random) for _ in range(random.choice((16, 30)))))
    values = {firm: [draw(random) for _, _, draw, _ in _CONTRACT] for firm in firms[4:]}
    documents = []
    for number, (firm, drawn) in enumerate(values.items()):
        lines = [
            f"# {firm} 물품 공급 계약\n아래와 같이 약정한다."
            if titled
            else f"# 물품 공급 계약\n공급자는 주식회사 {firm}이다."
        ]
        for (heading, text, *_), value in zip(_CONTRACT, drawn, strict=True):
            lines.append(f"## {heading}\n" * headed + text.format(value))
        documents.append({"name": f"계약 {firm if named else number}.md", "text": "\n".join(lines)})
    questions = []
    for number, firm in enumerate(firms[:12], -4):
        place = random.randrange(len(_CONTRACT))
        asked = random.choice(_CONTRACT[place][3].split("|")).format(firm)
        asked = random.choice(_INFORMAL[place].split("|")).format(firm) if informal else asked
        answer = {"document": number, "answer": values[firm][place]} if firm in values else {}
        questions.append({"question": asked, "kind": "plain" if answer else "near_miss", **answer})
    return {"documents": documents, "questions": questions}
