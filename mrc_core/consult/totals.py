"""The caller's own total: the fees and counts that they name, and the working."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from mrc_core.law.casebook import Entry, load_casebook
from mrc_core.law.fees import UNITS, Counts, Fee, Line, Unit, total
from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.morphemes import Morpheme
from mrc_core.text.phrases import Phrases

_NATIVE = ("한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉", "열")
_NUMERALS = dict(zip(_NATIVE, range(1, 11), strict=True)) | {"하나": 1, "둘": 2, "셋": 3, "넷": 4}
_N = rf"(?<![\d제])(\d{{1,4}}|(?<![가-힣])(?:열 ?)?(?:{'|'.join(_NUMERALS)}))"
_IS = r"(?: ?수)?(?:[은는이가을를도]|:)? ?(?:총 |모두 |각 |각각 )?"
_PIECES = r" ?(?:개|건|가지|종|(?<=나)|(?<=둘)|(?<=셋))"
_COUNTS: dict[Unit, str] = {
    "claims": rf"청구(?:항|범위){_IS}{_N}(?: ?항|{_PIECES}|(?=[이인,\s]))"
    rf"|{_N} ?개?(?:의)? ?(?:청구)?항(?!마다|당)",
    "classes": rf"{_N} ?개(?:의)? ?(?:상품 ?)?(?:분?류|클래스)"
    rf"|(?<![\d서종])(?:류|클래스){_IS}{_N}{_PIECES}|{_N} ?상품류",
    "designs": rf"디자인{_IS}{_N}{_PIECES}|{_N} ?(?:개|건|가지|종)(?:의)? ?디자인",
    "pages": rf"{_N} ?(?:면|쪽|페이지|장)",
    "goods": rf"상품{_IS}{_N} ?개(?! ?(?:상품 ?)?류)|{_N} ?개(?:의)? ?(?:지정 ?)?상품(?! ?류)",
}
_KINDS_OF_CLAIM = re.compile(rf"(?:독립|종속)항{_IS}{_N}")
_CLASS_NUMBER = re.compile(r"(제)?(?<!\d)(\d\d?) ?류")
_YEARS = re.compile(r"(?<!\d)(\d\d?)(?: ?(?:년 ?차)? ?(~|-|부터|에서|,|·) ?(\d\d?))? ?년 ?[차째]")

_CASES = Phrases(
    {
        "paper": "서면, 종이, 우편, 방문, 오프라인",
        "listed": "고시 명칭, 고시 상품, 고시된",
        "unlisted": "비고시, 비고시 명칭",
        "partial": "일부 심사, 무심사",
        "foreign_language": "영어, 영문, 외국어",
        "instalments": "분할 납부, 분납, 나눠, 나눠서",
    }
)
_FEES = Phrases(
    {
        "filing": "출원료, 출원비, 출원 비용, 출원 수수료, 출원하면서, 출원과, 출원이랑, 출원부터",
        "examination": "심사 청구, 심사 청구료, 심사료, 심사비",
        "accelerated": "우선 심사, 우선 심사료, 우선 심사 청구료, 우선 심사 청구",
        "registration": "등록료, 등록비, 등록 비용, 등록까지",
        "annual": "연차료, 연차 등록료",
        "renewal": "갱신료, 갱신 등록료, 갱신 비용",
    }
)


@dataclass(frozen=True, slots=True)
class Total:
    """`won` is None where a count is missing."""

    won: int | None
    working: tuple[str, ...]
    entries: tuple[Entry, ...]  # Those whose rules it used.


def total_of(entry: Entry, question: str, text: str) -> Total | None:
    """The fees are those that the `question` names; the counts may be anywhere in the `text`."""
    if not (entry.fee or entry.sums):
        return None
    by_id = {other.id: other for other in load_casebook()}
    named = set(_fees_named(get_analyzer("mecab").analyze(question)))
    if entry.fee:
        entries = [entry]
        if entry.fee.kind in named:  # The same right's other fees add up with it.
            main = [e for e in by_id.values() if e.fee and e.matter and e.rights == entry.rights]
            entries += [e for e in main if e.fee and e.fee.kind in named - {entry.fee.kind}]
    else:
        entries = [by_id[name] for name in entry.sums]
        listed = [e for e in entries if e.fee and e.fee.kind in named]
        if named - {e.fee.kind for e in entries if e.fee}:
            return None
        if listed and not re.search("부터|등록까지", question):
            entries = listed
    counts = counts_in(text)
    worked = work_out_fees(entries, counts)
    if worked and not (counts.units or counts.years or counts.cases or entries[1:]):
        # Nothing of the caller's own is in it, and the entry's answer says the rest.
        return None if worked.won is None else replace(worked, working=worked.working[:1])
    return worked


def work_out_fees(entries: Sequence[Entry], counts: Counts) -> Total | None:
    """None where a rule does not cover the case, or the years are not given."""
    billed = [(e, e.fee, e.fee.lines(counts)) for e in entries if e.fee]
    fees = [(entry, fee, lines) for entry, fee, lines in billed if lines]
    if len(fees) < len(billed):
        return None
    won = total([line for _, _, lines in fees for line in lines])
    steps = [_step(entry, fee, lines) for entry, fee, lines in fees]
    if won is None:
        missing = {
            line.label.partition("(")[0] for *_, ls in fees for line in ls if line.count is None
        }
        steps.append(f"{', '.join(sorted(missing))} 수를 알려 주시면 합계를 계산합니다.")
        return Total(None, tuple(steps), tuple(entries))
    ways = {"paper": "서면 제출", "listed": "고시된 상품 명칭만 사용", "partial": "일부심사"}
    basis = [words for case, words in ways.items() if case in counts.cases]
    if "paper" not in counts.cases and any("paper" in i.when for _, f, _ in fees for i in f.items):
        basis.append("온라인 제출")
    if "goods" not in counts.units:
        free = {i.over for _, fee, _ in fees for i in fee.items if i.per == "goods"}
        basis += [f"상품류마다 {UNITS['goods']} {over}개 이하" for over in free]
    steps.append(f"합계: {won:,}원 ({', '.join([*basis, '감면 전'])})")
    reduced: dict[int, list[str]] = {}
    for reduction in (entry.reduction for entry in load_casebook() if entry.reduction):
        if off := sum(reduction.of(fee, line) for _, fee, lines in fees for line in lines):
            reduced.setdefault(won - off, []).append(reduction.who)
    if reduced:
        sums = "; ".join(f"{', '.join(who)}: 약 {left:,}원" for left, who in reduced.items())
        steps.append(f"감면 대상이라면(감면율은 2차 자료) {sums}")
    steps += dict.fromkeys(fee.note for _, fee, _ in fees if fee.note)
    return Total(won, tuple(steps), tuple(entries))


def counts_in(text: str) -> Counts:
    """A count that is given twice, differently, is not known."""
    units: dict[Unit, int] = {}
    for unit, pattern in _COUNTS.items():
        said = {_number(next(filter(None, m.groups()))) for m in re.finditer(pattern, text)}
        if len(said) == 1 and 0 not in said:
            units[unit] = said.pop()
    if "claims" not in units and (kinds := _KINDS_OF_CLAIM.findall(text))[1:]:
        units["claims"] = sum(map(_number, kinds))
    # `35류, 43류` are two classes. `3류` alone may be three of them, or the third.
    classes = {int(number): bool(ordinal) for ordinal, number in _CLASS_NUMBER.findall(text)}
    if len(classes) > 1 or any(ordinal or not 1 < n <= 5 for n, ordinal in classes.items()):
        units.setdefault("classes", len(classes))
    years: set[int] = set()
    for first, between, last in _YEARS.findall(text):
        ends = int(first), int(last or first)
        years.update(ends if between in ",·" else range(ends[0], ends[1] + 1))
    cases = set(_CASES.find(get_analyzer("mecab").analyze(text)))
    if "unlisted" in cases:
        cases -= {"listed", "unlisted"}
    if re.search("온라인|전자|인터넷", text) and not re.search(
        "(?:온라인|전자|인터넷)\\S* ?(?:말고|대신|아니)", text
    ):
        cases.discard("paper")
    return Counts(units, tuple(sorted(years)), frozenset(cases))


def _fees_named(morphemes: Sequence[Morpheme]) -> Iterator[str]:
    """Without those of a clause in the past tense: `심사청구는 했는데 우선심사는 얼마예요?`"""
    while morphemes:
        length = len(list(takewhile(lambda m: not m.tag.endswith(("EC", "EF")), morphemes))) + 1
        clause, morphemes = morphemes[:length], morphemes[length:]
        if not any("EP" in morpheme.tag for morpheme in clause):
            yield from _FEES.find(clause)


def _step(entry: Entry, fee: Fee, lines: Sequence[Line]) -> str:
    def term(line: Line) -> str:
        if line.label == "기본료":
            return f"{line.won:,}원"
        return f"{line.won:,}원 × {line.label} {'수' if line.count is None else line.count}"

    groups = [
        (f"{year}년차 " if year else "")
        + " + ".join(term(line) for line in lines if line.year == year and line.count != 0)
        for year in dict.fromkeys(line.year for line in lines)
    ]
    won = total(list(lines))
    result = "" if won is None or groups == [f"{won:,}원"] else f" = {won:,}원"
    source = f"{entry.passage.label}{', 2차 자료' if entry.passage.second_hand else ''}"
    return f"{fee.name}: {', '.join(groups)}{result} ({source})"


def _number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    return _NUMERALS.get(word) or 10 + _NUMERALS[word.removeprefix("열").strip()]
