from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.law.periods import Period, day_off

DAY = timedelta(days=1)
DATES = st.dates(date(2000, 1, 1), date(2040, 12, 31))
MONTH_ENDS = DATES.map(lambda day: day.replace(day=1) - DAY)


def period(*, procedure=True, **fields):
    return Period.model_validate({"from": "날", "procedure": procedure, **fields})


@pytest.mark.parametrize(
    ("event", "fields", "last"),
    [
        # The trial manual's part 13, in years that have its weekdays.
        ("2022-12-30", {"months": 2}, "2023-02-28"),
        ("2023-12-30", {"months": 2}, "2024-02-29"),
        ("2023-10-20", {"months": 2, "midnight": True}, "2023-12-19"),
        ("2023-02-28", {"months": 1}, "2023-03-31"),
        ("2023-03-15", {"months": 2}, "2023-05-15"),
        ("1989-11-27", {"months": 2}, "1990-01-29"),
        # The trademark guidelines: a right ends even on a holiday.
        ("2003-10-31", {"years": 10, "procedure": False}, "2013-10-31"),
        ("2005-10-03", {"years": 20, "procedure": False}, "2025-10-03"),
        ("2022-10-03", {"years": 3}, "2025-10-10"),
        # 1 May moves a period at the office, and not a suit's before it became a public holiday.
        ("2025-04-01", {"days": 30}, "2025-05-02"),
        ("2025-04-01", {"days": 30, "civil": True}, "2025-05-01"),
        ("2026-04-01", {"days": 30, "civil": True}, "2026-05-04"),
    ],
)
def test_the_last_day(event, fields, last):
    assert period(**fields).last_day(date.fromisoformat(event)).isoformat() == last


@pytest.mark.parametrize(
    "day",
    # 제헌절 is a holiday again; it, 노동절 and 성탄절 are made up after a weekend; an election.
    ["2026-07-17", "2027-07-19", "2027-05-03", "2027-12-27", "2027-02-09", "2026-06-03"],
)
def test_the_holidays_are_those_of_the_rule_of_2026(day):
    assert day_off(date.fromisoformat(day), civil=True)


def test_memorial_day_and_new_year_are_not_made_up():
    assert not day_off(date(2027, 6, 7))
    assert not day_off(date(2028, 1, 3))


@given(DATES | MONTH_ENDS, st.integers(1, 300))
def test_months_end_on_the_same_day_of_the_month_or_on_its_last(event, months):
    end = period(months=months).end(event)
    assert 12 * (end.year - event.year) + end.month - event.month == months
    ends_month = (end + DAY).day == 1
    if (event + DAY).day == 1:
        assert ends_month
    else:
        assert end.day == event.day or (ends_month and end.day < event.day)


@given(DATES | MONTH_ENDS, st.integers(0, 25), st.integers(0, 11), st.integers(0, 90))
def test_a_procedure_ends_on_the_first_working_day_and_never_earlier(event, years, months, days):
    rule = period(years=years, months=months, days=days)
    end, last = rule.end(event), rule.last_day(event)
    assert end == period(months=12 * years + months).end(event) + days * DAY
    assert not day_off(last)
    assert all(day_off(end + n * DAY) for n in range((last - end).days))
    assert end <= last <= rule.last_day(event + DAY)
