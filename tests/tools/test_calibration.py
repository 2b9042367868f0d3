import pytest

from mrc_core.data.records import Gold, Record
from mrc_core.reader.answer import make_answer
from tools.calibration import is_right, serves


@pytest.mark.parametrize(
    ("text", "gold", "right"),
    [
        ("3개월 이내", "3개월", True),
        ("2개월", "3개월", False),
        ("4만6천원", "5만6천원", False),
        ("특허심판원장", "특허심판원", True),
        ("법원", "특허심판원", False),
    ],
)
def test_a_neighbouring_figure_is_not_right(text, gold, right):
    assert is_right(text, Record("1", "얼마?", gold, (Gold(gold, 0),))) == right


@pytest.mark.parametrize(("kind", "served"), [("yes_no", True), ("span", False)])
def test_the_deciding_sentence_serves_a_yes_or_no_but_not_a_span(kind, served):
    passage, gold = "출원인은 그 청구를 취하할 수 없다.", "취하할 수 없다"
    record = Record(
        "1", "되나요?", passage, (Gold(gold, passage.index(gold)),), extra={"kind": kind}
    )
    assert serves(make_answer(record.question, passage, 0, 3, 1.0), record) == served
