"""Statutory periods, and the day on which one ends (특허법 제14조 and its twins)."""

import calendar
from datetime import date, timedelta
from functools import cache

import holidays
from pydantic import Field

from mrc_core.schema import Strict

_DAY = timedelta(days=1)
_WEEKEND = {calendar.SATURDAY: "토요일", calendar.SUNDAY: "일요일"}


class Period(Strict):
    """docs/casebook.md describes the fields."""

    start: str = Field(alias="from")
    event: str = ""
    years: int = 0
    months: int = 0
    days: int = 0
    procedure: bool
    civil: bool = False
    midnight: bool = False
    since: date | None = None
    name: tuple[str, str] | None = None

    @property
    def length(self) -> str:
        counts = {"년": self.years, "개월": self.months, "일": self.days}
        return " ".join(f"{count}{unit}" for unit, count in counts.items() if count)

    def end(self, event: date) -> date:
        """By the calendar, before any holiday moves it."""
        first = event if self.midnight else event + _DAY
        year, month = divmod(12 * (first.year + self.years) + first.month - 1 + self.months, 12)
        in_month = calendar.monthrange(year, month + 1)[1]
        last = date(year, month + 1, min(first.day, in_month))
        return (last if first.day > in_month else last - _DAY) + self.days * _DAY

    def last_day(self, event: date) -> date:
        """A day off moves the last day of a procedure, and not the end of a right."""
        day = self.end(event)
        while self.procedure and day_off(day, civil=self.civil):
            day += _DAY
        return day


def day_off(day: date, *, civil: bool = False) -> str:
    """Its name, if it is one. Before 2026, 1 May was one for the office and not for a court."""
    labour_day = "노동절" if (day.month, day.day) == (5, 1) and not civil else ""
    return _public_holidays(day.year).get(day) or labour_day or _WEEKEND.get(day.weekday(), "")


@cache
def _public_holidays(year: int) -> dict[date, str]:
    return dict(holidays.country_holidays("KR", years=year, language="ko"))
