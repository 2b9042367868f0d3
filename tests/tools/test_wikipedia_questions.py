import json

import pytest

from mrc_core.data.formats import write_dataset
from mrc_core.data.records import Gold, Record
from mrc_core.data.references import text_hash
from mrc_core.errors import MrcError
from mrc_core.files import read_text
from tools.wikipedia_questions import QUESTIONS, with_passages

PASSAGE = "측우기는 1441년에 만들어졌다."


def joined(tmp_path, passage):
    rows = [
        {"context_hash": text_hash(text), "question": "만든 해는?", "start": 5, "end": 10}
        for text in (PASSAGE, "다른 글")
    ]
    (tmp_path / "questions.jsonl").write_text("\n".join(map(json.dumps, rows)))
    write_dataset([Record("1", "무엇?", passage, (), "측우기")], tmp_path / "set.json")
    return with_passages([tmp_path / "set.json"], tmp_path / "questions.jsonl")


def test_a_question_gets_its_passage_and_the_others_are_counted(tmp_path, capsys):
    [record] = joined(tmp_path, PASSAGE)
    assert (record.passage, record.answers) == (PASSAGE, (Gold("1441년", 5),))
    assert "Left out 1 " in capsys.readouterr().err


def test_a_passage_that_changed_gives_no_shifted_answer(tmp_path):
    with pytest.raises(MrcError, match="None of the passages"):
        joined(tmp_path, "조선의 " + PASSAGE)


def test_every_shipped_question_is_on_a_training_passage_and_none_on_korquad(shared):
    names = "klue-mrc-part", "kquad", "tydiqa-ko-train"
    records = with_passages([shared / "qa" / f"{name}.json" for name in names])
    assert len(records) == len(read_text(QUESTIONS).splitlines())
    assert all(r.answers[0].text.strip() and r.answers[0].text not in r.question for r in records)
    with pytest.raises(MrcError, match="None of the passages"):
        with_passages([shared / "qa" / "korquad-dev-part.json"])
