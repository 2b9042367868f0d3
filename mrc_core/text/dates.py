"""Dates as people type them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

_DAYS_AGO = {"오늘": 0, "금일": 0, "어제": 1, "어저께": 1, "그저께": 2, "그제": 2}
_YEARS_AGO = {"올해": 0, "금년": 0, "작년": 1, "지난해": 1, "재작년": 2, "내년": -1}
_MONTHS_AGO = {"이번달": 0, "이달": 0, "지난달": 1, "저번달": 1, "다음달": -1}
_DATE = re.compile(
    r"(?<![\d.\-/])(?P<y>(?:19|20)?\d\d) ?(?:년도?|[.\-/]) ?(?P<m>\d\d?) ?(?:월|[.\-/]) ?"
    r"(?P<d>\d\d?)(?![\d\-/]|\.\d)(?: ?일|\.)?"
    r"|(?<![\d\-])(?P<packed>(?:19|20)\d\d[01]\d[0-3]\d)(?![\d\-])"
    rf"|(?:(?P<year>{'|'.join(_YEARS_AGO)}|같은 ?해|그 ?해|이듬해|다음 ?해) ?)?"
    r"(?<!\d)(?P<month>\d\d?) ?월 ?(?P<day>\d\d?) ?일"
    r"|(?P<month_ago>이번 ?달|이달|지난 ?달|저번 ?달|다음 ?달) ?(?P<of_month>\d\d?) ?일"
    rf"|(?<![가-힣])(?P<ago>{'|'.join(_DAYS_AGO)})(?![날서야])"
)


@dataclass(frozen=True, slots=True)
class TypedDate:
    day: date
    start: int
    end: int
    year_assumed: bool = False


def find_dates(text: str, today: date) -> Iterator[TypedDate]:
    """A date with no year follows the date before it, or else is the last to have passed."""
    before = None
    for found in _DATE.finditer(text):
        try:
            before = _day(found, today, before)
        except ValueError:  # 2월 30일.
            continue
        assumed = bool(found["month"] and not found["year"])
        yield TypedDate(before, found.start(), found.end(), assumed)


def _day(found: re.Match[str], today: date, before: date | None) -> date:
    if found["ago"]:
        return today - timedelta(days=_DAYS_AGO[found["ago"]])
    if found["packed"]:
        return date.fromisoformat(found["packed"])
    if found["y"]:
        year = int(found["y"])
        if year < 100:  # No right lasts long enough to end more than 25 years from now.
            year += 2000 if 2000 + year <= today.year + 25 else 1900
        return date(year, int(found["m"]), int(found["d"]))
    if found["month_ago"]:
        ago = _MONTHS_AGO[found["month_ago"].replace(" ", "")]
        year, month = divmod(12 * today.year + today.month - 1 - ago, 12)
        return date(year, month + 1, int(found["of_month"]))
    typed = int(found["month"]), int(found["day"])
    if found["year"] in _YEARS_AGO:
        return date(today.year - _YEARS_AGO[found["year"]], *typed)
    if before and found["year"]:
        return date(before.year + found["year"].startswith(("이듬", "다음")), *typed)
    if before and before < today:
        return date(before.year + (typed < (before.month, before.day)), *typed)
    return date(today.year - (typed > (today.month, today.day)), *typed)
