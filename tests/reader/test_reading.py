"""The reader as a whole: tokens, windows, a model and decoding."""

import json
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest
import tiny
import torch
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from mrc_core import MrcError, Reader
from mrc_core.cli.main import app
from mrc_core.reader.settings import ReaderSettings
from mrc_core.reader.torch_backend import TorchBackend
from mrc_core.runtime.checkpoint import find_checkpoint

FILLER = "출원은 서면으로 한다. "


@pytest.fixture(scope="module", params=["bert", "roberta", "xlm-roberta"])
def small(request):
    return Reader.load(tiny.trained_reader(request.param), backend="torch")


def pointing_at(text, folder=None):
    """A reader whose model finds the tokens of `text` in any window that holds them all."""
    checkpoint = find_checkpoint(folder or tiny.trained_reader())

    def point(window):
        logits = np.full((len(window.ids), 2), -9, np.float32)
        logits[0] = 0
        for at in range(window.offset, len(window.ids)):
            if window.ids[at : at + len(wanted)] == wanted:
                logits[at, 0] = logits[at + len(wanted) - 1, 1] = 9
        return logits

    settings, vocabulary = ReaderSettings.load(checkpoint.folder), checkpoint.load_vocabulary()
    reader = Reader(checkpoint, settings, vocabulary, lambda windows: list(map(point, windows)))
    wanted = reader.tokenizer.tokenize(text).ids
    return reader


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_an_answer_is_found_at_every_place_of_a_long_passage():
    answer = "특허심판원 변리사 3개월 법원 우체국"
    reader = pointing_at(answer)
    for before in range(61):
        passage = f"{FILLER * before}{answer} {FILLER * (60 - before)}".strip()
        [found] = reader.ask("어디에 내나요?", passage)
        assert (found.text, found.start) == (answer, len(FILLER) * before)
    assert reader.ask("어디에 내나요?", FILLER * 60) == []


@pytest.mark.parametrize(
    ("passage", "pointed", "answer"),
    [
        ("서류는 특허심판원에 낸다", "특허심판원에", "특허심판원"),
        ("신청은 전문가가 한다", "전문가가", "전문가"),
        ("법원은 제권판결(除權判決)을 한다", "제권판결(", "제권판결(除權判決)"),
    ],
)
def test_spans_of_a_model_from_elsewhere_are_mended(tmp_path, passage, pointed, answer):
    reader = pointing_at(pointed, tiny.make_reader(tmp_path))
    assert reader.tokenizer.analyzer is None
    assert reader.ask("무엇인가요?", passage)[0].text == answer


@given(
    st.text(" 특허원에3a(」.\x00\t\r\n\xa0\u3000\u2028\u200b📌㉮進\u1100\u1161\u0301", max_size=30)
)
def test_an_answer_is_a_slice_of_the_callers_text(small, noise):
    passage = f"{noise}법원{noise[::-1]}"
    answers = small.ask("어디에 내나요?", passage, top_k=3, always_answer=True)
    assert len({answer.text for answer in answers}) == len(answers) > 0
    for answer in answers:
        assert answer.text == passage[answer.start : answer.end] == answer.text.strip() != ""


def test_a_300_token_question_and_a_long_passage_fit_the_model(small):
    assert small.ask("누 " * 300, FILLER * 100, always_answer=True)


def test_answers_do_not_depend_on_batch_order_or_threads(small):
    rows = [row for n in (0, 3, 40) for row in tiny.records(4, seed=n, fillers=n)]
    pairs = [(row["question"], row["context"]) for row in rows]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda pair: small.ask(*pair, always_answer=True), pairs))
    assert list(small.ask_many(pairs[::-1], always_answer=True))[::-1] == alone


@pytest.mark.parametrize("top_k", [1, 3])
def test_every_token_of_a_passage_is_read_however_sure_its_first_lines_are(reader, top_k):
    windows = []

    def backend(batch):
        windows.extend(batch)
        return reader.backend(batch)

    watched = Reader(reader.checkpoint, reader.settings, reader.tokenizer.vocabulary, backend)
    passage = "이의신청서는 특허심판원에 낸다. " + FILLER * 60
    assert watched.ask("이의신청서는 어디에 내나요?", passage, top_k=top_k)[0].text == "특허심판원"
    read = {token for window in windows for token in window.covers}
    assert read == set(range(len(reader.tokenizer.tokenize(passage))))


def test_settings_that_were_stored_with_an_early_exit_open_and_lose_it(tmp_path):
    stored = {"format_version": 1, "calibration": {"threshold": 0.35, "early_exit": 10.0}}
    (tmp_path / "mrc.json").write_text(json.dumps(stored))
    ReaderSettings.load(tmp_path).save(tmp_path)
    assert ReaderSettings.load(tmp_path).calibration.threshold == 0.35
    assert "early_exit" not in (tmp_path / "mrc.json").read_text()


def test_a_gpu_is_used_only_when_it_is_asked_for(monkeypatch, tmp_path):
    devices = []
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr(TorchBackend, "load", lambda _, device: devices.append(device))
    model = tiny.make_reader(tmp_path, is_decoder=True)  # One that is not exported.
    Reader.load(model)
    Reader.load(model, backend="cuda")
    monkeypatch.setenv("MRC_BACKEND", "cuda")
    Reader.load(model)
    assert devices == ["cpu", "cuda", "cuda"]


@pytest.mark.parametrize("error", [torch.OutOfMemoryError, torch.AcceleratorError])
def test_a_full_or_old_gpu_gets_one_line(monkeypatch, error):
    reader = Reader.load(tiny.trained_reader(), backend="torch")
    monkeypatch.setattr(
        reader.backend.model, "forward", Mock(side_effect=error("CUDA error\nmore"))
    )
    with pytest.raises(MrcError, match=r"^The GPU cannot run this reader: CUDA error$"):
        reader.ask("어디에 내나요?", FILLER)


def test_an_unknown_back_end_is_refused():
    with pytest.raises(MrcError, match="Unknown back end 'tpu'"):
        Reader.load(tiny.trained_reader(), backend="tpu")


def test_predict_agrees_with_ask_and_ignores_the_gold_answers(tmp_path):
    rows = [*tiny.records(66), *tiny.records(4, seed=1, fillers=40)]
    bare = [{key: row[key] for key in ("id", "question", "context")} for row in rows]
    options = ["--model", tiny.trained_reader(), "--always-answer"]
    results = []
    for name, data in ("gold", rows), ("bare", bare[::-1]):
        path, details = tiny.write_rows(tmp_path / f"{name}.jsonl", data), tmp_path / "details"
        command("predict", path, "-o", tmp_path / "out.json", "--details", details, *options)
        lines = map(json.loads, details.read_text("utf-8").splitlines())
        results.append({line["id"]: line["answers"] for line in lines})
    assert results[0] == results[1]
    for row in rows[0], rows[-1]:
        asked = command("ask", row["question"], "--context", row["context"], "--json", *options)
        assert json.loads(asked)["answers"] == results[0][row["id"]]


def test_someone_elses_checkpoint_answers_by_its_hub_name():
    passage = "A patent lasts twenty years. It is granted by the patent office in Daejeon."
    model = "distilbert/distilbert-base-cased-distilled-squad"
    asked = command("ask", "How long does a patent last?", "--context", passage, "--model", model)
    assert "twenty years" in asked
    found = Reader.load(model).ask("Where is the patent office?", passage)
    assert found[0].text == "Daejeon"


@pytest.mark.parametrize(
    ("question", "passage", "answers"),
    [
        ("특허 출원은 몇 개월인가요?", "  특허 출원은 3개월", ["3개월"]),
        ("특허 출원은 몇 개월인가요?", "특허\x00출원은 3개월", ["3개월"]),
        ("보정서는 언제까지 내나요?", "보정서는\t\t두 달  안에\r\n낸다.", ["두 달", "두 달  안"]),
        ("기한은 얼마 동안인가요?", "📌\u200b 기한은\xa0석 달이다.\u2028\u3000", ["석 달"]),
        ("요건은 무엇인가요?", "요건은 ‘進步性’이며 ㉮목에 따른다", ["進步性", "‘進步性’"]),
        ("출원료는 얼마인가요?", "출원료는사만원이고심사료는별도이다", ["사만원"]),
        ("서류는 어디에 내나요?", "서류는 특허심판원에 낸다", ["특허심판원"]),
        ("상담은 누가 하나요?", "상담은 전문가가 한다.", ["전문가"]),
        ("어떤 제도를 이용하나요?", "급한 출원인은 우선심사제도를 이용한다.", ["우선심사제도"]),
        ("출원인은 무엇을 제기했나요?", "출원인은 어제 이의를 제기했다.", ["이의"]),
    ],
)
def test_the_shipped_reader_on_awkward_text(reader, question, passage, answers):
    [found] = reader.ask(question, passage, always_answer=True)
    assert passage[found.start : found.end] == found.text
    assert found.text in answers


def test_decomposed_hangul_gets_the_same_answer(reader):
    pair = "심사청구 기간은 얼마 동안인가요?", "심사청구 기간은 삼 년이다."
    [composed] = reader.ask(*pair, always_answer=True)
    [apart] = reader.ask(*(unicodedata.normalize("NFD", text) for text in pair), always_answer=True)
    assert apart.text == unicodedata.normalize("NFD", composed.text) != composed.text
    assert (composed.text, apart.confidence) == ("삼 년", composed.confidence)


def test_the_shipped_reader_finds_an_answer_in_its_last_window_from_two_threads(reader):
    passage = FILLER * 90 + "이의신청서는 특허심판원에 낸다."
    pairs = [("이의신청서는 어디에 내나요?", passage), ("출원은 어떻게 하나요?", FILLER)]
    with ThreadPoolExecutor(2) as pool:
        threaded = list(pool.map(lambda pair: reader.ask(*pair), pairs))
    assert threaded == list(reader.ask_many(pairs))
    assert threaded[0][0].text == "특허심판원"
