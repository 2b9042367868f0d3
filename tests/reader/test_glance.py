"""Early exit: a sure answer in the likeliest stretch spares reading the rest."""

import unicodedata

import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st

from mrc_core import Reader
from mrc_core.reader.decode import Span
from mrc_core.reader.glance import Glance, glance_at

FILLER = "출원은 서면으로 한다. " * 45
FACT = "이의신청서는 특허심판원에 낸다. "
QUESTION = "이의신청서는 어디에 내나요?"


@pytest.fixture
def counted(reader):
    """The shipped reader, and the windows that it has read."""
    windows = []

    def backend(batch):
        windows.extend(batch)
        return reader.backend(batch)

    return Reader(reader.checkpoint, reader.settings, reader.tokenizer.vocabulary, backend), windows


def test_a_sure_glance_ends_the_reading(counted):
    reader, windows = counted
    passage = FILLER + FACT + FILLER
    [found] = reader.ask(QUESTION, passage)
    assert (found.text, found.start) == ("특허심판원", passage.index("특허심판원"))
    assert len(windows) == 1
    assert len(windows[0].covers) < 100


def test_an_unsure_glance_leaves_the_answer_to_the_whole_passage(counted):
    reader, windows = counted
    pair = "이의신청서의 수수료는 얼마인가요?", FACT + FILLER
    [found] = reader.skim([pair])
    assert len(windows[0].covers) < 100
    assert windows[-1].covers.stop == len(reader.tokenizer.tokenize(pair[1]))
    assert [found] == reader.read([pair])


def test_runners_up_come_from_the_whole_passage_and_leave_the_first_alone(reader):
    passage = f"{FACT}{FILLER}그 서류는 우체국에 내도 된다."
    first, *others = reader.ask(QUESTION, passage, top_k=3, always_answer=True)
    assert [first] == reader.ask(QUESTION, passage, always_answer=True)
    assert {"특허심판원", "우체국"} <= {answer.text for answer in [first, *others]}
    assert len({answer.text for answer in [first, *others]}) == 3


def test_a_list_is_never_settled_by_a_glance(counted):
    reader, windows = counted
    passage = f"{FILLER}필요한 서류는 명세서, 도면, 요약서이다."
    reader.ask("어떤 서류가 필요한가요?", passage)
    tokenize = reader.tokenizer.tokenize
    assert windows == reader.windower.slide(tokenize("어떤 서류가 필요한가요?"), tokenize(passage))


def test_only_a_reader_that_records_it_exits_early():
    assert (
        Reader.load(tiny.trained_reader(), backend="torch").settings.calibration.early_exit is None
    )
    assert Reader.load(early_exit=False).settings.calibration.early_exit is None


def test_where_two_places_have_the_questions_words_both_are_read(counted):
    reader, windows = counted
    passage = f"{FACT}{FILLER}해외에 사는 사람의 이의신청서는 우체국에 낸다."
    reader.ask(QUESTION, passage)
    tokenize = reader.tokenizer.tokenize
    assert windows == reader.windower.slide(tokenize(QUESTION), tokenize(passage))


@given(st.integers(0, 40), st.sampled_from(["NFC", "NFD"]))
def test_a_glance_holds_the_questions_words_wherever_they_stand(reader, before, form):
    line = "출원은 서면으로 한다. "
    parts = line * before, FACT, line * (40 - before)
    lead, fact, rest = (unicodedata.normalize(form, part) for part in parts)
    pair = QUESTION, lead + fact + rest
    glance = glance_at(*pair, tuple(map(reader.tokenizer.tokenize, pair)), reader.windower)
    assert set(glance.tokens.covering(len(lead), len(lead + fact))) <= set(glance.window.covers)


@pytest.mark.parametrize(
    ("first", "token", "score", "settled"),
    [
        (10, 30, 8, True),
        (10, 30, 6, False),
        (10, 11, 8, False),
        (10, 48, 8, False),
        (0, 1, 8, True),
    ],
)
def test_only_a_strong_span_away_from_a_cut_edge_settles(reader, first, token, score, settled):
    tokens = reader.tokenizer.tokenize("가 " * 99)
    window = reader.windower.window(reader.tokenizer.tokenize(QUESTION), tokens, range(first, 50))
    span = Span(tokens.starts[token], tokens.ends[token], score, 1)
    assert Glance(window, tokens, lead=3).settles(span, 10) == settled
