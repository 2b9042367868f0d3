from datetime import date

import icalendar
from browsing import PHONE, click, download, fits, settle
from playwright.sync_api import expect

from mrc_core.law.rights import Right
from mrc_core.ui import calculator

FILED = date(2024, 3, 15)


def events(content):
    calendar = icalendar.Calendar.from_ical(content)
    return {event.start: event for event in calendar.walk("VEVENT")}


def test_the_calendar_has_a_whole_day_for_each_deadline_and_updates_itself():
    def written(language):
        periods, dates = (
            calculator.milestones(Right.PATENT),
            {"filing": FILED, "first-filing": FILED},
        )
        table = calculator.deadline_table(periods, dates, Right.PATENT, FILED, language)
        return table, calculator.calendar_file(table, "특허; 가, 나")

    table, content = written("ko")
    found = events(content)
    assert set(found) == set(table["last_day"])
    # Priority's year ends on a Saturday. Examination has 3 years, and the right 20.
    assert {date(2025, 3, 17), date(2027, 3, 15), date(2044, 3, 15)} <= set(found)
    assert str(found[date(2027, 3, 15)]["summary"]).startswith("특허; 가, 나: ")
    assert "특허법 제59조" in found[date(2027, 3, 15)]["description"]
    uids = [event["uid"] for event in found.values()]
    assert len(set(uids)) == len(uids)
    assert uids == [event["uid"] for event in events(written("ko")[1]).values()]


def test_dates_give_deadlines_and_counts_give_fees_on_a_phone(app, visit, tmp_path):
    page = visit(f"{app.url}/Calculator")
    page.set_viewport_size(PHONE)
    settle(page).get_by_test_id("stDateInput").first.get_by_role("spinbutton").first.click()
    page.keyboard.type("20240315")
    page.get_by_role("heading").first.click()
    card = page.locator(".card").filter(has_text="Mon 15 March 2027")
    expect(card.locator(".steps")).to_contain_text("특허법 제59조")
    expect(page.locator(".js-plotly-plot")).to_contain_text("2027-03-15")
    assert fits(settle(page))
    assert date(2027, 3, 15) in events(download(page, "calendar file", tmp_path).read_bytes())

    click(page, "Fees")
    expect(page.get_by_test_id("stMetricValue")).to_have_count(0)  # No count is guessed.
    click(page, "Registration")
    page.get_by_role("spinbutton", name="Claims").fill("5")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("stMetricValue")).to_have_text(
        f"{46_000 + 166_000 + 5 * 51_000:,} won"
    )
    assert fits(page)
