import re
from collections import Counter
from dataclasses import replace
from datetime import date

import pytest
from safetensors.numpy import load_file

from mrc_core.law.casebook import Quote, load_casebook, load_wordings, wordings_of
from mrc_core.law.fees import Reduction
from mrc_core.law.posts import load_posts
from mrc_core.law.statute_markdown import current_articles, read_statutes
from mrc_core.search.entry_vectors import SHIPPED, key
from mrc_core.text.figures import figures
from tools.fact_check import amendment_days, check_facts

PAPERS_SUBCATEGORIES = """
권리제도/특허·실용신안 권리제도/상표 권리제도/디자인
등록절차/상표 등록절차/특허·실용신안 등록절차/공통 수수료/납부 수수료/반환·정정
중간절차/공통 심사/특허·실용신안 심사/상표 심판/당사자계 심판/결정계
"""


@pytest.fixture(scope="module")
def laws(shared):
    folders = [shared / name for name in ("statutes", "notices", "more-notices")]
    return current_articles(read_statutes(*folders)), amendment_days(*folders)


def test_the_casebook_covers_the_papers_categories():
    entries = load_casebook()
    assert (
        len({e.id for e in entries}) == len({e.question for e in entries}) == len(entries) >= 1000
    )
    assert set(PAPERS_SUBCATEGORIES.split()) <= {e.passage.category for e in entries}


def test_every_entry_has_a_source_or_says_that_it_is_general_guidance():
    bare = [e.id for e in load_casebook() if not (e.passage.basis or e.authorities or e.general)]
    assert bare == []


def test_no_answer_opens_with_a_yes_or_no_that_needs_its_question():
    assert [e.id for e in load_casebook() if re.match(r"(네|예|아니[요오])[,. ]", e.answer)] == []


def test_every_entry_has_fifteen_wordings_and_four_stories():
    for entry in load_casebook():
        wordings = set(wordings_of(entry))
        assert len(wordings) >= 15, entry.id
        assert sum(len(text) >= 80 for text in wordings) >= 4, entry.id


def test_every_id_that_is_referred_to_exists():
    entries = load_casebook()
    named = {name for entry in entries for name in entry.related} | set(load_wordings())
    named |= {name for post in load_posts("dev") for ask in post.asks for name in ask.entries}
    assert named - {e.id for e in entries} - {f"*{e.matter}" for e in entries} == set()


def test_a_matter_has_several_entries_and_one_for_each_of_its_rights():
    twins = [entry for entry in load_casebook() if entry.matter]
    assert [matter for matter, n in Counter(e.matter for e in twins).items() if n < 2] == []
    rights = Counter((entry.matter, right) for entry in twins for right in entry.rights)
    assert [pair for pair, count in rights.items() if count > 1] == []


def test_the_shipped_vectors_are_of_todays_entries():
    assert set(load_file(SHIPPED)) == set(map(key, load_casebook()))


def test_every_figure_stands_in_a_cited_article(laws):
    assert list(check_facts(load_casebook(), *laws)) == []


def test_a_wrong_figure_is_caught(laws):
    entry = next(e for e in load_casebook() if e.id == "patent-examination-request-period")
    wrong = replace(entry.passage, text=entry.passage.text.replace("3년", "8년"))
    assert list(check_facts([replace(entry, passage=wrong, quote=None)], *laws)) == [
        f"{entry.id}: 8년 is in none of its articles."
    ]


def test_a_wrong_date_count_quote_or_rate_is_caught(laws):
    entries = {entry.id: entry for entry in load_casebook()}
    request = entries["patent-examination-request-period"]
    period = request.periods[0].model_copy(update={"since": date(2017, 3, 3)})
    filing = next(e for e in entries.values() if e.fee and e.fee.name == "특허 출원료")
    items = [item.model_copy(update={"over": item.over * 2}) for item in filing.fee.items]
    wrong = [
        replace(request, periods=(period,)),
        replace(filing, fee=filing.fee.model_copy(update={"items": items})),
        replace(request, quote=Quote("특허법 제59조", "누구든지 … 청구할 수 없다")),
        replace(request, reduction=Reduction(who="개인", early=70, later=70)),
    ]
    assert all(list(check_facts([entry], *laws)) for entry in wrong)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("4만6천원", "46,000원", True),
        ("1백5만원", "105만 원", True),
        ("100분의 3", "3%", True),
        ("2월", "2개월", True),
        ("3개월", "13개월", False),
        ("3개월", "3년", False),
    ],
)
def test_figures_are_compared_by_value_and_unit(one, other, same):
    assert figures(one)
    assert (figures(one).keys() == figures(other).keys()) == same
