import re
import string
from dataclasses import replace
from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from mrc_core.analysis.breakdown import Breakdown, Piece
from mrc_core.consult.consultant import Consultation
from mrc_core.law.passage import Annex, Citation, Passage
from mrc_core.paths import resource
from mrc_core.reader.answer import Answer, make_answer
from mrc_core.search.index import Index
from mrc_core.text.answer_type import AnswerType
from mrc_core.ui import answer_markup, markup, token_markup
from mrc_core.ui.wording import WORDS, Wording

EN = Wording("en")


class Shown(HTMLParser):
    """The text of some HTML, and the part of it under each class of `<mark>`."""

    def __init__(self, html):
        super().__init__()
        self.text, self.marks, self.open = "", {"gold": "", "predicted": ""}, []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.open = dict(attributes)["class"].split() if tag == "mark" else []

    def handle_endtag(self, tag):
        self.open = []

    def handle_data(self, data):
        self.text += data
        for name in self.open:
            self.marks[name] += data


def shown(*answers, **fields):
    result = Consultation("?", list(answers), **fields)
    return answer_markup.consultation(result, [], EN, own_text=True)


def entry(**fields):
    sentence = "기간은 3년입니다."
    passage, about = (
        f"{sentence}\n다만 분할출원은 30일입니다.",
        {"entry": "x", "matched_question": "기간은?"},
    )
    return replace(Answer(sentence, 0, len(sentence), 0.9, passage, sentence, **about), **fields)


@given(st.text("가📌<>&\"'${}`*~ \r\n", min_size=1), st.data())
def test_a_passage_is_shown_as_typed_under_any_two_marks(passage, data):
    edges = st.lists(st.integers(0, len(passage)), min_size=2, max_size=2).map(sorted)
    spans = {"gold": data.draw(edges), "predicted": data.draw(edges)}
    found = Shown(markup.marked(passage, spans))
    assert found.text == passage
    assert found.marks == {name: passage[a:b] for name, (a, b) in spans.items()}


def test_a_long_passage_is_cut_around_its_mark():
    found = Shown(markup.marked("가" * 50_000 + "답" + "나" * 50_000, {"gold": (50_000, 50_001)}))
    assert found.marks["gold"] == "답"
    assert len(found.text) < 4_000


def test_the_highlight_is_on_the_occurrence_that_was_found():
    passage = "앞 문장이다. 보정은 3개월, 심판은 3개월 안에 한다. 뒤 문장이다."
    start = passage.rindex("3개월")
    html = shown(make_answer(AnswerType.AMOUNT, passage, start, start + 3, 0.9))
    assert re.findall(r"(...) <mark", html) == ["심판은", "심판은"]


def test_only_the_governments_site_is_linked():
    answer = replace(
        make_answer(AnswerType.AMOUNT, "3년", 0, 2, 0.9), law="특허법", article="제59조"
    )
    assert "<a " in shown(replace(answer, url="https://www.law.go.kr/x"))
    assert "<a " not in shown(replace(answer, url="javascript:alert(1)"))


def test_not_found_offers_the_closest_passages_and_marks_no_answer():
    hits = Index.build([Passage("회의실은 3층에 있다.", "안내.txt")]).search("회의실 예약")
    html = answer_markup.consultation(Consultation("?", [], hits), [], EN, own_text=False)
    assert "No answer found" in html
    assert hits[0].passage.text in Shown(html).text
    assert "<mark" not in html


def test_an_entry_shows_its_question_answer_conditions_and_articles_in_order():
    basis, annexes = (
        (Citation("특허법", "제59조"),),
        (Annex("별표 1", "", "https://www.law.go.kr/1"),),
    )
    notices = "summary", "second_hand", "general"
    html = shown(entry(marked=(20, 23), basis=basis, annexes=annexes, notices=notices))
    assert re.search(r"기간은\?.*3년입니다.*다만.*특허법 제59조.*별표 1", Shown(html).text)
    assert re.findall("<mark[^>]*>(.*?)<", html) == ["30일"]
    assert re.findall("<a [^>]*>(.*?)<", html) == ["특허법 제59조", "별표 1"]


def test_only_a_calibrated_confidence_and_a_working_with_steps_are_shown():
    assert "90% confidence" in shown(entry())
    assert "confidence" not in shown(entry(calibrated=False))
    assert "Total" not in shown(entry(total=46_000, working=("출원료: 46,000원",)))
    assert "Total: 9 won" in shown(entry(total=9, working=("4원 + 5원", "합계: 9원")))
    assert "Last day: Mon 12 June 2028" in shown(entry(due_date="2028-06-12", working=("3년",)))


def test_a_post_is_answered_by_part_with_its_other_questions_to_click():
    rights = [entry(part="첫째", right=name, rights=(name,)) for name in ("patent", "design")]
    html = shown(*rights, entry(part="둘째", related=("더?",)), unanswered=('"<b>"?',))
    assert re.findall("첫째|둘째|Patent|Design", html) == ["첫째", "Patent", "Design", "둘째"]
    assert html.count("<details") == 2
    assert re.findall('value="(.*?)"', html) == ["&quot;&lt;b&gt;&quot;?", "더?"]


def test_no_answer_comes_with_choices_and_links():
    html = shown(choices=("가?", "나?"), reason="article", articles=(Citation("특허법", "제42조"),))
    assert re.findall('value="(.*?)"', html) == ["?&#10;→ 가?", "?&#10;→ 나?"]
    assert re.findall("<a [^>]*>(.*?)<", html) == ["특허법 제42조"]


def test_the_explorer_loses_exact_match_only_where_the_scorer_does():
    def verdict(sentence):
        pieces = [Piece(sentence, 0, 4)]
        return token_markup.verdict(sentence, [Breakdown("a", pieces, pieces)], (0, 3), EN)

    assert "exact match is lost" in verdict("50%를")
    assert "still counts as “50%”" in verdict("50%)")


def test_both_languages_take_the_same_values():
    for key, texts in WORDS.items():
        ko, en = ({f for _, f, _, _ in string.Formatter().parse(t) if f} for t in texts.values())
        assert ko == en, key


def test_every_word_that_a_page_asks_for_exists():
    sources = [
        resource("app.py"),
        *resource("pages").glob("*.py"),
        *resource("mrc_core", "ui").glob("*.py"),
    ]
    code = "".join(path.read_text("utf-8") for path in sources)
    asked = set(re.findall(r"\bt\(\s*[\"']([a-z_]+\.\w+)[\"']", code))
    assert len(asked) > 100
    assert asked <= set(WORDS)
