import re
import string
from dataclasses import replace
from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from mrc_core.consult.consultant import Consultation
from mrc_core.law.passage import Passage
from mrc_core.paths import resource
from mrc_core.reader.answer import make_answer
from mrc_core.search.index import Index
from mrc_core.ui import markup
from mrc_core.ui.wording import WORDS, Wording

EN = Wording("en")


class Shown(HTMLParser):
    """The text of some HTML, and the part of it under each class of `<mark>`."""

    def __init__(self, html):
        super().__init__()
        self.text, self.marks, self.open = "", {"gold": "", "guess": ""}, []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.open = dict(attributes)["class"].split() if tag == "mark" else []

    def handle_endtag(self, tag):
        self.open = []

    def handle_data(self, data):
        self.text += data
        for name in self.open:
            self.marks[name] += data


def shown(answer):
    return markup.consultation(Consultation("?", [answer], []), [], EN, own_text=True)


@given(st.text("가📌<>&\"'${}`*~ \r\n", min_size=1), st.data())
def test_a_passage_is_shown_as_typed_under_any_two_marks(passage, data):
    edges = st.lists(st.integers(0, len(passage)), min_size=2, max_size=2).map(sorted)
    spans = {"gold": data.draw(edges), "guess": data.draw(edges)}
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
    html = shown(make_answer("심판은?", passage, start, start + 3, 0.9))
    assert re.findall(r"(...) <mark", html) == ["심판은", "심판은"]


def test_only_the_governments_site_is_linked():
    answer = replace(make_answer("기간은?", "3년", 0, 2, 0.9), law="특허법", article="제59조")
    assert "<a " in shown(replace(answer, url="https://www.law.go.kr/x"))
    assert "<a " not in shown(replace(answer, url="javascript:alert(1)"))


def test_not_found_offers_the_closest_passages_and_marks_no_answer():
    hits = Index.build([Passage("회의실은 3층에 있다.", "안내.txt")]).search("회의실 예약")
    html = markup.consultation(Consultation("?", [], hits), [], EN, own_text=False)
    assert "No answer found" in html
    assert hits[0].passage.text in Shown(html).text
    assert "<mark" not in html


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
    asked = set(re.findall(r"\b(?:t|_both)\(\s*[\"']([a-z]+\.\w+)[\"']", code))
    assert len(asked) > 100
    assert asked <= set(WORDS)
