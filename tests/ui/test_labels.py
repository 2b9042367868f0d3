import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.data.records import Gold, Record
from mrc_core.data.rules import check_rules
from mrc_core.errors import MrcError
from mrc_core.ui.label_files import Imported, Outcome, export, merge, read_import
from mrc_core.ui.labels import Draft, Labels, change_labels, labels_path, load_labels
from mrc_core.ui.wording import WORDS

PASSAGE = "보정은 3개월, 심판은 3개월 안에 한다."


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MRC_HOME", str(tmp_path))


def labelled(**draft):
    labels = Labels()
    sheet = labels.add_passage(PASSAGE, "기간", "심판")
    for _ in range(2):  # A double click.
        labels.save(Draft(**{"sheet": sheet.id, "question": "심판은 언제까지?"} | draft))
    return labels


def imported(labels, path, content):
    path.write_bytes(content)
    return merge(labels, read_import(path))


@pytest.mark.parametrize(
    ("draft", "answers"),
    [
        ({"answer": "3개월", "start": 13}, (Gold("3개월", 13),)),
        ({"answer": " 3개월\n", "start": 2}, (Gold("3개월", 4),)),
        ({"answer": "3개월", "unanswerable": True}, ()),
    ],
)
def test_a_question_is_saved_once_with_the_marked_occurrence(draft, answers):
    (record,) = labelled(**draft).records()
    assert record == Record(record.id, "심판은 언제까지?", PASSAGE, answers, "기간", "심판")


@pytest.mark.parametrize("draft", [{}, {"answer": "4개월"}, {"answer": "3개월", "question": "?"}])
def test_an_unfinished_question_is_refused(draft):
    with pytest.raises(MrcError):
        labelled(**draft)


def test_editing_keeps_the_id_and_what_the_form_does_not_show():
    labels = Labels()
    golds = Gold("3개월", 4), Gold("3개월", 13)
    record = Record("a", "언제까지?", PASSAGE, golds, extra={"law": "특허법"})
    merge(labels, Imported([record]))
    labels.save(labels.draft_of("").editing(record).but(question="기간은 얼마?"))
    assert labels.records() == [replace(record, question="기간은 얼마?")]


def test_a_draft_stays_with_its_passage_when_another_tab_deletes_one():
    labels = Labels()
    first, second, _ = (labels.add_passage(f"{n} {PASSAGE}") for n in range(3))
    draft = Draft(sheet=second.id, question="언제까지?", answer="3개월")
    labels.delete(first.id)
    labels.save(draft)
    assert [record.passage for record in labels.records()] == [second.text]
    labels.delete(second.id)
    with pytest.raises(MrcError, match="has been deleted"):
        labels.save(draft)


def test_an_id_is_not_used_again_and_a_deletion_is_undone():
    labels = labelled(answer="3개월")
    (sheet,), (first,) = labels.sheets, labels.records()
    deleted = labels.delete(sheet.id, first.id)
    labels.save(Draft(sheet=sheet.id, question="보정은 언제까지?", answer="3개월"))
    (second,) = labels.records()
    labels.restore(labels.delete(sheet.id))
    labels.restore(deleted)
    assert labels.records() == [second, first]


@pytest.mark.parametrize(
    ("text", "gold"),
    [
        (f"먼저, {PASSAGE}", Gold("3개월", 17)),
        (f"{PASSAGE} 끝.", Gold("3개월", 13)),
        ("심판: 3개월.", Gold("3개월", 4)),
        ("심판은 넉 달이다.", Gold("3개월")),
    ],
)
def test_questions_follow_a_corrected_passage(text, gold):
    labels = labelled(answer="3개월", start=13)
    labels.correct_passage(labels.sheets[0].id, text, "기간", "절차")
    (record,) = labels.records()
    assert (record.passage, record.answers, record.category) == (text, (gold,), "절차")


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.xlsx"])
def test_a_corrected_export_updates_by_id(tmp_path, name):
    labels = labelled(answer="3개월", start=13)
    assert imported(labels, tmp_path / name, export(labels, name)) == Outcome(same=1)
    corrected = labels.model_copy(deep=True)
    new = replace(labels.records()[0], question="심판 기한은?", type="B", category="절차")
    corrected.sheets[0].put(new)
    assert imported(labels, tmp_path / name, export(corrected, name)) == Outcome(changed=1)
    assert labels.records() == [new]
    assert labels.sheets[0].category == "절차"


def test_rows_without_ids_overwrite_nothing_and_an_unclear_answer_comes_in(tmp_path):
    labels, path = Labels(), tmp_path / "a.csv"
    for question in "보정은?", "심판은?":
        table = f'질문,지문,답변\n{question},"{PASSAGE}",3개월\n?,글,글\n'
        assert imported(labels, path, table.encode()) == Outcome(added=1, unmarked=1)
    assert [record.answers for record in labels.records()] == [(Gold("3개월"),)] * 2
    assert len(read_import(path).broken) == 1


def test_a_passage_with_no_question_is_exported_and_comes_back(tmp_path):
    labels, other = Labels(), Labels()
    labels.add_passage(PASSAGE, "기간", "심판")
    imported(other, tmp_path / "a.json", export(labels, "a.json"))
    assert [(s.text, s.title, s.category) for s in other.sheets] == [(PASSAGE, "기간", "심판")]


def test_labels_of_the_first_release_open():
    question = {"id": "q00001", "question": "언제?", "answers": [{"text": "3개월", "start": 4}]}
    sheets = [{"text": "글"}, {"text": PASSAGE, "questions": [question]}]
    stored = {"format_version": 1, "sheets": sheets, "draft": {"sheet": 1, "question": "쓰던 질문"}}
    labels = Labels.parse(json.dumps(stored), "here")
    assert labels.records() == [Record("q00001", "언제?", PASSAGE, (Gold("3개월", 4),))]
    draft = labels.draft_of("")
    assert (labels.find(draft.sheet).text, draft.question) == (PASSAGE, "쓰던 질문")
    labels.keep_draft("first tab", draft)
    assert labels.draft_of("").question == ""


@given(
    st.lists(
        st.lists(
            st.tuples(
                st.sampled_from(["q00001", "q00002", "x"]),
                st.sampled_from("가나다"),
                st.sampled_from(["글\r\n📌", "둘"]),
            ),
            unique_by=lambda row: row[0],
        )
    )
)
def test_imports_lose_no_row_repeat_no_id_and_survive_storage(files):
    labels = Labels()
    for rows in files:
        given = [Record(*row, (Gold(row[2][0], 0),), extra={"n": [1]}) for row in rows]
        before = len(labels.records())
        outcome = merge(labels, Imported(given))
        assert {(r.question, r.passage) for r in labels.records()} >= {row[1:] for row in rows}
        assert len(labels.records()) == before + outcome.added
    records = labels.records()
    assert len({record.id for record in records}) == len(records)
    assert Labels.parse(labels.dump(), "here").records() == records


def test_tabs_that_write_at_once_lose_nothing(home):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: change_labels(lambda own: own.add_passage(f"글 {n}")), range(12)))
    assert len(load_labels().sheets) == 12


@pytest.mark.parametrize(
    "stored", ["{", '{"format_version": 3}', '{"format_version": 1, "sheets": 3}']
)
def test_labels_that_cannot_be_read_are_not_written_over(home, stored):
    labels_path().write_text(stored)
    with pytest.raises(MrcError, match=r"labels\.json"):
        change_labels(lambda labels: labels.add_passage(PASSAGE))
    assert labels_path().read_text() == stored


def test_the_checklist_has_words_for_the_papers_rules():
    passage = '<table> "가" “나” ' + "다" * 40
    records = [Record(key, "왜?", passage, (Gold("다" * 40, 16),)) for key in "ab"]
    kinds = {f"rule.{warning.message.partition(':')[0]}" for warning in check_rules(records)}
    assert kinds == {key for key in WORDS if key.startswith("rule.")}
