import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mrc_core.consult.documents import ask_document
from mrc_core.errors import MrcError
from mrc_core.law.passage import Passage
from mrc_core.search.index import Index
from mrc_core.ui import service
from mrc_core.ui.hosting import PUBLIC_LIMITS, Access, is_public

PRIVATE, PUBLIC = Access(public=False), Access(public=True)
QUESTION, PASSAGE = "특허권의 존속기간은 몇 년인가요?", "특허권의 존속기간은 출원일부터 20년이다."


@pytest.mark.parametrize(
    ("address", "reached_as", "environment", "public"),
    [
        ("localhost", "localhost", {}, False),
        ("127.0.0.1", None, {}, False),
        ("::1", "::1", {}, False),
        (None, "localhost", {}, True),  # Streamlit then listens everywhere.
        ("0.0.0.0", "localhost", {}, True),
        ("localhost", "app.example", {}, True),
        ("localhost", None, {"SPACE_ID": "user/space"}, True),
        ("localhost", None, {"MRC_PUBLIC": "1"}, True),
        ("0.0.0.0", None, {"MRC_PUBLIC": "0"}, False),
    ],
)
def test_anything_but_this_machine_is_public(monkeypatch, address, reached_as, environment, public):
    monkeypatch.setattr(os, "environ", environment)
    assert is_public(address, reached_as) is public


def test_visitors_who_arrive_together_share_one_reader():
    with ThreadPoolExecutor(8) as pool:
        readers = list(pool.map(lambda _: service.reader(), range(8)))
    assert all(reader is readers[0] for reader in readers)


def test_runners_up_cost_no_second_reading(monkeypatch):
    reader, read = service.reader(), []
    backend = reader.backend
    monkeypatch.setattr(reader, "backend", lambda windows: read.extend(windows) or backend(windows))
    monkeypatch.setattr(service, "_PLAUSIBLE", 0)  # However weak they are.
    reply = service.ask(QUESTION, f"{PASSAGE} 상표권은 10년, 실용신안권은 7년이다.", PRIVATE)
    assert "20년" in reply.answers[0].text
    assert reply.others
    assert len(read) == 1


def test_fragments_are_no_candidates():
    reply = service.ask(QUESTION, PASSAGE, PRIVATE, candidates=10)
    assert reply.answers
    assert "이다" not in [other.text for other in reply.others]


@pytest.mark.parametrize("filler", [0, 300])
def test_documents_are_answered_as_the_command_answers_them(filler):
    passages = [
        Passage(PASSAGE, "a.txt"),
        Passage("회의는 오후에 열리고 점심은 식당에서 먹는다. 끝.\n" * filler + "끝", "b.txt"),
    ]
    reply = service.ask(QUESTION, service.Shelf(passages), PRIVATE)
    assert reply.answers == ask_document(service.reader(), QUESTION, passages).answers != []


def test_a_public_visitor_names_no_model_and_sends_no_endless_text():
    assert service.ask(QUESTION, PASSAGE, PUBLIC, model="/no/such/folder").answers
    with pytest.raises(MrcError, match="does not exist"):
        service.ask(QUESTION, PASSAGE, PRIVATE, model="/no/such/folder")
    with pytest.raises(MrcError, match="characters in a passage"):
        service.ask(QUESTION, "가" * (PUBLIC_LIMITS["characters in a passage"] + 1), PUBLIC)
    with pytest.raises(MrcError, match="characters in the documents"):
        service.ask(QUESTION, service.Shelf([Passage("가" * 400_000)]), PUBLIC)


def test_a_rebuilt_index_is_picked_up(tmp_path, monkeypatch):
    monkeypatch.setenv("MRC_INDEX", str(tmp_path))
    for text in "첫째 글이다.", "둘째 글이다.":
        Index.build([Passage(text)]).save(tmp_path)
        assert [passage.text for passage in service.index().passages] == [text]
    assert service.index() is service.index()


def test_one_visitors_slow_download_holds_up_no_other(monkeypatch):
    asked, replied = threading.Event(), threading.Event()

    def slow_hub(*_, **__):
        asked.set()
        replied.wait()
        raise OSError("timed out")

    monkeypatch.setattr("huggingface_hub.snapshot_download", slow_hub)
    with ThreadPoolExecutor(2) as pool:
        slow = pool.submit(service.vocabulary, "someone/slow")
        try:
            assert asked.wait(60)
            assert pool.submit(service.vocabulary, "multilingual BERT").result(60)
        finally:
            replied.set()
    assert isinstance(slow.exception(), MrcError)
