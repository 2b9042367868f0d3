from dataclasses import replace
from datetime import date

import pytest

from mrc_core import Consultant, Index
from mrc_core.consult.deadlines import deadline, events
from mrc_core.consult.totals import total_of
from mrc_core.law.casebook import load_casebook
from mrc_core.law.passage import Passage
from mrc_core.law.rights import Right
from mrc_core.text.dates import find_dates

TODAY = date(2026, 6, 10)
ENTRIES = {entry.id: entry for entry in load_casebook()}
REQUEST = "patent-examination-request-period"


def due(entry, text):
    return deadline(ENTRIES[entry], text, Right.NONE, TODAY)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("2024.3.15. 출원", ["2024-03-15"]),
        ("2024. 3. 15.에, 2024-03-16, 2024/3/17, 20240318", [f"2024-03-1{d}" for d in "5678"]),
        ("24년 3월 15일과 98년 1월 2일", ["2024-03-15", "1998-01-02"]),
        ("3월 15일", ["2026-03-15"]),
        ("11월 2일", ["2025-11-02"]),
        ("작년 3월 15일, 지난달 3일, 어제", ["2025-03-15", "2026-05-03", "2026-06-09"]),
        ("2023년 11월 5일에 내고 2월 1일에 받음", ["2023-11-05", "2024-02-01"]),
        ("10-2024-0012345호, 2024년 2월 30일, 오늘날, 1.2.3, 010-12-34-56", []),
    ],
)
def test_dates_as_people_type_them(text, days):
    assert [typed.day.isoformat() for typed in find_dates(text, TODAY)] == days


@pytest.mark.parametrize(
    ("entry", "text", "last"),
    [
        (REQUEST, "2024년 3월 15일에 출원했는데 심사청구는 언제까지?", "2027-03-15"),
        (REQUEST, "24.3.15. 낸 특허의 심사청구 기한", "2027-03-15"),
        (REQUEST, "출원일이 2024.3.15.이고 공개일은 2025.9.22.입니다", "2027-03-15"),
        (REQUEST, "2023.5.2 미국에 출원하고 2024.3.15 한국에 출원했어요", "2027-03-15"),
        ("patent-term", "2010년 1월 5일에 출원해서 2012년 3월 2일에 등록된 특허", "2030-01-05"),
        ("trademark-term", "2015.1.5 출원, 2016.3.2 등록", "2026-03-02"),
        ("trademark-term", "출원일 2015.1.5 등록일 2016.3.2", "2026-03-02"),
        ("trademark-renewal-period", "2017년 3월 2일에 등록받은 상표", "2027-03-02"),
        ("trademark-renewal-period", "상표가 2026년 9월 1일에 만료돼요", "2026-09-01"),
        ("trademark-renewal-period", "상표가 2026년 3월 2일에 만료됐어요", "2026-09-02"),
        ("trademark-renewal-missed", "상표가 2026년 3월 2일에 만료됐어요", "2026-09-02"),
        ("patent-appeal-period", "거절결정서를 어제 받았어요", "2026-09-09"),
        ("patent-appeal-period", "3월 2일에 발송된 거절결정서를 3월 5일에 받았어요", "2026-06-05"),
        ("court-suit-period", "심결문 받은 날: 2025.4.1", "2025-05-01"),
        (
            "patent-grace-period",
            "2026.1.7 학회에서 발표하고 2026.2.1 논문이 게재됐어요",
            "2027-01-07",
        ),
        ("pct-korea-entry", "우선일이 2024년 1월 31일인 PCT 출원", "2026-08-31"),
        ("trademark-registration-fee-period", "5월 6일에 등록결정서를 받았습니다", "2026-07-06"),
        # Another event's date, several dates, a period that the notice sets, an older law.
        (REQUEST, "2024년 3월 15일에 공개됐는데 심사청구는 언제까지?", None),
        (REQUEST, "2024년 3월 15일에 미국에 출원했어요", None),
        (REQUEST, "2024.3.15에 하나 출원하고 2024.8.1에 또 출원했어요", None),
        (REQUEST, "2016년 3월 15일에 출원했어요", None),
        ("patent-term", "2012년 3월 2일에 등록된 특허는 언제 끝나요?", None),
        ("patent-appeal-period", "거절결정서가 3월 2일에 발송됐어요", None),
        ("patent-appeal-period", "3월 2일에 거절결정이 났어요", None),
        ("patent-appeal-period", "3월 2일에 거절이유통지서를 받았는데 거절결정 불복은?", None),
        ("patent-priority-documents", "2026.1.7에 우선권 주장하면서 출원했어요", None),
        ("patent-opinion-period", "3월 2일에 의견제출통지서를 받았어요", None),
    ],
)
def test_the_last_day_runs_from_the_right_event_or_is_not_given(entry, text, last):
    found = due(entry, text)
    assert (found.day and found.day.isoformat()) == last
    assert found.working


def test_the_working_says_what_was_understood_and_what_moved_the_day():
    steps = "\n".join(due("patent-appeal-period", "1월 4일에 거절결정서를 받았어요").working)
    for words in "2026년으로 보았", "송달받은 날’: 2026년 1월 4일", "토요일", "제14조", "이미 지난":
        assert words in steps
    assert "바뀔 수" in due(REQUEST, "어제 출원했어요").working[-1]
    assert due(REQUEST, "심사청구는 언제까지?") is None


def test_every_periods_event_is_known():
    named = {period.event for entry in ENTRIES.values() for period in entry.periods}
    assert named - {""} == set(events()["events"])


# Each total is worked out here from the fee rule, and not from the entries' data.
@pytest.mark.parametrize(
    ("entry", "question", "won"),
    [
        ("patent-filing-fee", "특허 출원료는?", 46_000),
        ("patent-filing-fee", "서면으로 35쪽 내면 출원료는?", 66_000 + 15 * 1_000),
        ("patent-filing-fee", "종이로 20면이면?", 66_000),
        ("patent-filing-fee", "영어로 쓴 명세서의 출원료", 73_000),
        ("patent-filing-fee", "청구항 10개, 출원료랑 심사청구료는?", 46_000 + 166_000 + 510_000),
        ("utility-filing-fee", "우편으로 22페이지 출원료", 30_000 + 2_000),
        ("patent-examination-fee", "청구항 5개면 심사청구료는?", 166_000 + 5 * 51_000),
        ("patent-examination-fee", "청구항이 열두 개예요", 166_000 + 12 * 51_000),
        ("patent-examination-fee", "독립항 2개 종속항 6개 심사료", 166_000 + 8 * 51_000),
        ("patent-examination-fee", "3항짜리 심사청구료와 우선심사 비용", 319_000 + 200_000),
        ("utility-examination-fee", "청구항 4항", 71_000 + 4 * 19_000),
        ("patent-accelerated-fee", "심사청구는 했는데 우선심사는 얼마예요?", 200_000),
        ("utility-accelerated-fee", "우선심사 신청료", 100_000),
        ("trademark-accelerated-fee", "3개 류 우선심사", 3 * 160_000),
        ("design-accelerated-fee", "디자인 2건 우선심사", 2 * 70_000),
        ("trademark-filing-fee", "2개류 출원료", 2 * 52_000),
        ("trademark-filing-fee", "30류, 35류, 43류 고시명칭으로", 3 * 46_000),
        ("trademark-filing-fee", "43류에 지정상품 15개", 52_000 + 5 * 2_000),
        ("trademark-filing-fee", "서면으로 상품류 두 개", 2 * 62_000),
        ("design-filing-fee", "디자인 3개 출원료", 3 * 94_000),
        ("design-filing-fee", "일부심사 디자인 4개를 서면으로", 4 * 55_000),
        ("patent-registration-fee", "청구항 7개 등록료", 3 * (13_000 + 7 * 12_000)),
        ("design-registration-fee", "디자인 하나 등록료", 3 * 25_000),
        ("trademark-registration-fee", "2개 류 등록료", 2 * 201_000),
        ("trademark-renewal-fee", "3개 류 갱신", 3 * 300_000),
        ("trademark-late-renewal-fee", "1개 류", 330_000),
        ("patent-annual-fee", "청구항 5개인 특허 4년차 연차료", 36_000 + 5 * 20_000),
        ("patent-annual-fee", "청구항 2개, 6~7년차", 76_000 + 90_000 + 2 * 34_000),
        ("patent-annual-fee", "13년차 청구항 10개", 324_000 + 490_000),
        ("design-annual-fee", "디자인 1건 10년차", 140_000),
        ("patent-appeal-fee", "청구항 6개", 150_000 + 6 * 15_000),
        ("trademark-total-cost", "2개 류 출원부터 등록까지", 2 * (52_000 + 201_000)),
        ("patent-total-cost", "청구항 3개면 다 해서?", 46_000 + 319_000 + 3 * 49_000),
        # A missing count, a count that may be a class's number, a case with another fee.
        ("patent-examination-fee", "특허 심사청구료는 얼마인가요?", None),
        ("patent-examination-fee", "청구항 5개에서 청구항 3개로 줄이면?", None),
        ("patent-filing-fee", "서면 출원료", None),
        ("patent-annual-fee", "4년차 연차료", None),
        ("patent-annual-fee", "청구항 5개 연차료", None),
        ("patent-annual-fee", "청구항 5개 30년차", None),
        ("trademark-filing-fee", "3류 출원료", None),
        ("trademark-registration-fee", "2개 류 분할납부", None),
        ("design-annual-fee", "일부심사 디자인 1건 4년차", None),
    ],
)
def test_the_total(entry, question, won):
    found = total_of(ENTRIES[entry], question, question)
    assert (found and found.won) == won


@pytest.fixture(scope="module")
def casebook(reader):
    return Consultant(Index.handbook(), reader)


def test_a_total_comes_with_its_lines_reductions_and_source(casebook):
    (answer,) = casebook.ask("청구항 5개인 특허 4년차 연차료는 얼마인가요?")
    assert answer.to_json()["total"] == 136_000
    steps = "\n".join(answer.working)
    for words in "20,000원 × 청구항 5", "2차 자료", "감면 대상이라면", "약 68,000원":
        assert words in steps
    assert casebook.ask("특허 심사청구료는 얼마인가요?")[0].total is None


def test_no_day_is_worked_out_once_the_article_has_changed(casebook, reader):
    question = "2024년 3월 15일에 출원했는데 심사청구는 언제까지?"
    assert casebook.ask(question)[0].due_date == "2027-03-15"
    amended = Passage("제59조 (출원심사의 청구)\n2년 이내에 한다.", law="특허법", article="제59조")
    index = Index.build([replace(amended, effective_date="2020-01-01")], with_handbook=True)
    (answer,) = Consultant(index, reader).ask(question)
    assert (answer.due_date, "outdated" in answer.notices) == ("", True)
    assert "특허법 제59조" in answer.working[0]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("2025년 10월 9일에 한국에 출원했는데 미국에는 언제까지 내나요?", date(2026, 10, 9)),
        ("2025년 10월 9일에 미국에 출원했는데 한국에는 언제까지 내나요?", date(2026, 10, 12)),
    ],
)
def test_a_korean_holiday_moves_only_a_filing_in_korea(text, last):
    assert due("patent-priority-period", text).day == last
