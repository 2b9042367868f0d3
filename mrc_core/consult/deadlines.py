"""The caller's own last day: which of their dates a period runs from, and the working."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

from mrc_core.files import read_text
from mrc_core.law.casebook import FOLDER, Entry
from mrc_core.law.passage import Citation
from mrc_core.law.periods import Period, day_off
from mrc_core.law.rights import Right
from mrc_core.search.query import places_named
from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.dates import TypedDate, find_dates
from mrc_core.text.morphemes import Morpheme
from mrc_core.text.phrases import Phrases

_COUNTING = {
    Right.PATENT: Citation("특허법", "제14조"),
    Right.UTILITY_MODEL: Citation("실용신안법", "제3조"),
    Right.TRADEMARK: Citation("상표법", "제16조"),
    Right.DESIGN: Citation("디자인보호법", "제16조"),
}
_LABELS = ("일", "일자", "날", "날짜", "기한", "기간", "만료")  # `출원일이 …`, `받은 날: …`.
_CLAUSE_ENDS = ("EC", "EF", "SF")
_KOREA = ("한국", "국내", "우리나라", "대한민국")
_ABROAD = "외국 관청에 낼 때에는 한국의 휴일로 늦춰지지 않으니 {day}까지 내세요."


@dataclass(frozen=True, slots=True)
class Deadline:
    """`day` is None where the working only says why there is none."""

    day: date | None
    working: tuple[str, ...]


def deadline(entry: Entry, text: str, rights: Right, today: date) -> Deadline | None:
    """None where the entry has no period, or the text no date."""
    dates = list(find_dates(text, today)) if entry.periods else []
    if not dates:
        return None
    if not any(period.length or period.event for period in entry.periods):
        return Deadline(None, ("이 기간은 심사관이 정합니다. 통지서에 적힌 제출기일을 따르세요.",))
    morphemes = get_analyzer("mecab").analyze(text)
    clauses = list(_clauses(morphemes, dates))
    for number, period in enumerate(entry.periods):
        event = events()["events"].get(period.event)
        fitting = [typed for typed, clause in clauses if event and _is_of(event, clause, morphemes)]
        if len({typed.day for typed in fitting}) == 1 or (fitting and event.get("first")):
            typed = min(fitting, key=lambda typed: typed.day)
            outbound = period.event == "first-filing" and _is_outbound(
                dict(clauses)[typed], morphemes
            )
            worked = work_out_period(entry, period, typed.day, rights, today, outbound=outbound)
            for late in entry.periods[number + 1 :]:
                if late.event == period.event and worked.day and worked.day < today:
                    worked = _with_late_period(worked, entry, late, typed.day, rights, today)
            assumed = f"연도가 없어 {typed.day.year}년으로 보았습니다."
            return Deadline(worked.day, (assumed,) * typed.year_assumed + worked.working)
    start = entry.periods[0].start
    return Deadline(None, (f"이 기간의 기준은 ‘{start}’입니다. 그 날짜를 알려 주시면 계산합니다.",))


def work_out_period(
    entry: Entry, period: Period, event: date, rights: Right, today: date, *, outbound: bool = False
) -> Deadline:
    """`outbound` is for a filing in another country, which Korea's days off do not move."""
    understood = f"‘{period.start}’: {korean_date(event)}"
    if period.since and event < period.since:
        earlier = (
            f"{korean_date(period.since)} 전에는 기간이 다를 수 있으니 당시의 법을 확인하세요."
        )
        return Deadline(None, (understood, earlier))
    counting = _COUNTING[next(iter(entry.rights & rights or entry.rights or Right.PATENT))]
    end, last = period.end(event), period.last_day(event)
    steps = [understood]
    if period.length:
        first_day = "0시부터 시작하므로 첫날을 넣고" if period.midnight else "첫날은 넣지 않고"
        by = f"{entry.passage.label}, {'민법 제157조' if period.civil else counting}"
        steps.append(f"{first_day} 그로부터 {period.length}: {korean_date(end)} ({by})")
    off = day_off(end, civil=period.civil)
    if last != end and outbound:
        last = end
        steps.append(_ABROAD.format(day=korean_date(end)))
    elif last != end:
        by = "민법 제161조" if period.civil else str(counting)
        steps.append(f"그날이 {off}이므로 {korean_date(last)}에 끝납니다. ({by})")
        steps += [_ABROAD.format(day=korean_date(end))] if entry.abroad else []
    elif off:
        steps.append(f"그날이 {off}이어도 절차의 기간이 아니므로 늦춰지지 않습니다. ({counting})")
    if last < today:
        steps.append("이미 지난 날짜입니다.")
    elif period.procedure and last.year > today.year + 1:
        steps.append("먼 해의 공휴일은 바뀔 수 있으니 그때 다시 확인하세요.")
    return Deadline(last, tuple(steps))


def _with_late_period(
    missed: Deadline, entry: Entry, late: Period, event: date, rights: Right, today: date
) -> Deadline:
    """The later period's last day, if that has not passed too."""
    worked = work_out_period(entry, late, event, rights, today)
    if not worked.day or worked.day < today:
        return missed
    return Deadline(worked.day, (*missed.working, "늦게라도 할 수 있는 기간:", *worked.working[1:]))


def korean_date(day: date) -> str:
    return f"{day.year}년 {day.month}월 {day.day}일({'월화수목금토일'[day.weekday()]})"


@cache
def events() -> dict[str, Any]:
    return tomllib.loads(read_text(FOLDER / "events.toml"))


def _clauses(
    morphemes: Sequence[Morpheme], dates: Sequence[TypedDate]
) -> Iterator[tuple[TypedDate, list[Morpheme]]]:
    """Each date with the words that say what it is the date of."""
    taken = 0
    for typed, following in zip(dates, [*dates[1:], None], strict=True):
        before = [m for m in morphemes if taken <= m.start and m.end <= typed.start]
        ends = [i for i, m in enumerate(before) if m.tag.endswith(_CLAUSE_ENDS) or m.text == ","]
        clause = before[ends[-1] + 1 :] if ends else before
        nouns = [m.text for m in clause if m.tag.startswith("N")]
        taken = typed.end
        if not (nouns and nouns[-1].endswith(_LABELS)):
            until = following.start if following else morphemes[-1].end
            for morpheme in (m for m in morphemes if typed.end <= m.start and m.end <= until):
                clause.append(morpheme)
                taken = morpheme.end
                if morpheme.tag.endswith((*_CLAUSE_ENDS, "ETM")) or morpheme.text == ",":
                    if not morpheme.text.endswith("면서") and _event_words(clause):
                        break
                    if morpheme.tag.endswith(("EF", "SF")):
                        break
        yield typed, clause


def _is_of(event: dict[str, Any], clause: Sequence[Morpheme], whole: Sequence[Morpheme]) -> bool:
    excluded = event.get("not", ())
    if _has(excluded, clause) or ("<abroad>" in excluded and places_named(clause)):
        return False
    said = _event_words(clause)
    about = "about" not in event or _has(event["about"], whole)
    return bool(said) and said[-1] in event["is"] and about


def _is_outbound(clause: Sequence[Morpheme], whole: Sequence[Morpheme]) -> bool:
    """The first filing was in Korea, and the rest of the text names another country."""
    return _has(_KOREA, clause) and not places_named(clause) and bool(places_named(whole))


def _event_words(clause: Sequence[Morpheme]) -> list[str]:
    return list(_words().find(clause))


def _has(phrases: Sequence[str], morphemes: Sequence[Morpheme]) -> bool:
    return bool(phrases) and any(Phrases({True: phrases}).find(morphemes))


@cache
def _words() -> Phrases[str]:
    return Phrases(events()["words"])
