"""Which rows of a table name its columns. Without evidence, none does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

DEEPEST_HEADER = 4
_LONGEST_NAME = 80

# How the names of columns and of a form's fields end.
_NAME_ENDINGS = """
구분 항목 내용 내역 종류 종별 유형 분류 분야 비고 설명 용어 정의 대상 요건 사유 조건 기준 결과
방법 절차 단계 상태 여부 현황 근거 범위 목적 용도 제목 명칭 이름 성명 품목 규격 단위 등급 권리
서류 질문 질의 문의 답변 회신 답 명 번호 순번 연번 코드 금액 액 요금 료 비용 가격 단가 예산 한도
보상금 합계 수량 건수 인원 율 비율 기간 기한 일시 일자 날짜 일 시간 시기 연도 년도 주기 부서 소속
직급 직위 직책 담당 담당자 책임자 대표자 발명자 권리자 작성자 출원인 신청인 대리인 기관 업체 처
업무 역할 주소 위치 장소 소재지 지역 국가 출원국 전화 팩스 이메일 성별
"""
_NAME = re.compile(
    rf"\D{{0,12}}(?:{'|'.join(_NAME_ENDINGS.split())})|[a-z]{{0,12}}(?:name|date|number|type|price)"
    r"|[qa]|no|id|item|title|amount|fee|status|category|description|question|answer|email"
)
_ASIDE = re.compile(r"\([^()]*\)|[\W_]")
# An amount, a date, a code or a bare number. A year, `1분기` or `4~6년차` may name a column.
_VALUE = re.compile(
    r"\d\s?[십백천만억]*\s?(?:원|%|달러)|\d[-./] ?\d+[-./] ?\d|\d월 ?\d+일|[A-Za-z]-?\d{3}"
    r"|^(?!(?:19|20)\d\d$)[-₩$]?\d[\d,.]*\s?(?:개월|일|건|개|명)?(?: ?이내)?$"
)


@dataclass(frozen=True, slots=True)
class Cell:
    """It covers `rows` by `columns` places, from its own. `header` is what the file says."""

    row: int
    column: int
    text: str
    rows: int = 1
    columns: int = 1
    header: bool = False

    @property
    def words(self) -> str:
        return " ".join(self.text.split())

    @property
    def name(self) -> str:
        """As a label. Typists spread a short name over its cell: `검 사 항 목`."""
        spread = re.fullmatch(r"(?:[가-힣] )+[가-힣]", self.words) and self.is_name
        return self.words.replace(" ", "") if spread else self.words

    @property
    def is_name(self) -> bool:
        """Whether it reads as the name of a column, or of a form's field."""
        return bool(_NAME.fullmatch(self.key))

    @property
    def key(self) -> str:
        """`금 액 (원)` as `금액`."""
        return _ASIDE.sub("", self.text[:_LONGEST_NAME].lower())


Row = Sequence[Cell]


def header_depth(rows: Sequence[Row], *, first: bool) -> int:
    """How many of these rows, from the top, name the columns of the rest.

    Only a table's `first` row may be told from its column's figures alone.
    """
    if len(rows) < 2 or is_form(rows):
        return 0
    depth = 1
    while depth < min(len(rows) - 1, DEEPEST_HEADER) and _divides(rows[depth - 1], rows[depth]):
        depth += 1
    top = [cell for cell in rows[0] if cell.words]
    if len(top) < 2 or any(len(c.text) > _LONGEST_NAME for row in rows[:depth] for c in row):
        return 0
    if first and all(cell.header for cell in top) and not all(c.header for c in rows[-1]):
        return depth
    if any(_VALUE.search(cell.words) for cell in top):
        return 0
    body = [row for row in rows[depth:] if len(row) > 1]
    below = {c: [x.words for row in body for x in row if x.column == c.column] for c in top}
    if _all_named([top]) and (len(top) > 2 or not _all_named(body[:1])):
        return depth
    if not first or not body or any(_is_like(cell.words, below[cell]) for cell in top):
        return 0
    over_figures = any(_are_figures(below[cell]) for cell in top[len(top) == len(rows[0]) :])
    if len(rows[0]) == 2:  # A list of pairs may begin with a name too: `담당, 총무과`.
        return depth if top[1].is_name or (over_figures and body[1:]) else 0
    # 월요일 ends as a name does, and so do the days under it.
    apart = sum(c.is_name and not any(Cell(0, 0, x).is_name for x in below[c]) for c in top)
    return depth if depth > 1 or over_figures or 2 * apart >= len(top) else 0


def is_form(rows: Sequence[Row]) -> bool:
    """Whether the first row alternates names and their values, as the next does."""

    def named(cell: Cell) -> bool:
        return cell.is_name or cell.words.endswith(":")

    row = rows[0]
    if len(row) % 2:
        return False
    if all(cell.header for cell in row[::2]) and not any(cell.header for cell in row[1::2]):
        return True
    names = [cell for next_row in rows[:2] for cell in next_row[::2]]
    return (
        not any(map(named, row[1::2]))
        and all(cell.words and not re.search(r"\d", cell.words) for cell in names)
        and 3 * sum(map(named, names)) >= 2 * len(names)
    )


def _divides(above: Row, row: Row) -> bool:
    """Whether a row goes on with the header, as `국내, 해외` does under `보상금`."""
    if any(_VALUE.search(cell.words) for cell in row):
        return False
    if len(row) > len(above) and (any(c in above for c in row) or all(c.header for c in row)):
        return True
    # Without merged cells, it is empty under the first name and fills a gap after another.
    named, below = ({cell.column for cell in cells if cell.words} for cells in (above, row))
    return bool(named and below - named) and min(named) < min(below) and len(below) > 1


def _all_named(rows: Sequence[Row]) -> bool:
    return all(cell.is_name for row in rows for cell in row)


def _is_like(words: str, column: Sequence[str]) -> bool:
    """Whether it is one more of a column's values: the same, or the same but for its digits."""
    return re.sub(r"\d+", "0", words) in {re.sub(r"\d+", "0", x) for x in column} and not (
        words.isdigit() and len(words) not in map(len, column)
    )


def _are_figures(column: Sequence[str]) -> bool:
    filled = [words for words in column if words.strip("-")]
    return bool(filled) and sum(bool(re.search(r"\d", x)) for x in filled) >= 0.8 * len(filled)
