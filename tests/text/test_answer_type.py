import pytest

from mrc_core.text.answer_type import answer_type


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("출원인 바꿀 수 있어요?", "YES_NO"),
        ("상표권 양도 가능?", "YES_NO"),
        ("갱신을 두 번 해도 됩니까", "YES_NO"),
        ("누구든지 이의신청을 할 수 있나요?", "YES_NO"),
        ("서면으로 내도 되는지 궁금합니다", "YES_NO"),
        ("갱신은 언제 하나요?", "PERIOD"),
        ("디자인 존속기간", "PERIOD"),
        ("심사는 얼마나 걸려요?", "PERIOD"),
        ("보정 기간이 어떻게 되나요?", "PERIOD"),
        ("출원료는 얼마인가요?", "AMOUNT"),
        ("몇 퍼센트 깎아 줘요?", "AMOUNT"),
        ("연장은 몇 번까지 돼요?", "COUNT"),
        ("이의신청 누가 해요", "NAME"),
        ("필요한 서류가 뭔가요?", "LIST"),
        ("진보성이 뭐예요?", "THING"),
        ("출원은 어떻게 하나요?", "EXPLANATION"),
    ],
)
def test_the_type_of_answer_that_is_asked_for(question, asked):
    assert answer_type(question).name == asked
