import json
import shutil

import pytest
import tiny

from mrc_core import Consultant, MrcError, Reader
from mrc_core.consult import ranking
from mrc_core.consult.judge import load_judge
from mrc_core.runtime import cache, machine
from mrc_core.runtime.checkpoint import ADAPTER_WEIGHTS, SHIPPED_READERS, find_checkpoint
from mrc_core.training.models import earlier_adapter
from mrc_core.training.recipe import Lora
from mrc_core.ui import service
from mrc_core.ui.messages import translate

PAIR = "서류는 어디에 내나요?", "서류는 특허심판원에 낸다."


@pytest.fixture
def small_machine(monkeypatch, tmp_path):
    """A container of 2.5 GB, in which the default reader has not been exported."""
    (tmp_path / "memory.max").write_text("2500000000\n")
    monkeypatch.setattr(machine, "_CONTROL_GROUP", tmp_path)
    default, real_key = find_checkpoint(), cache._key
    monkeypatch.setattr(cache, "_key", lambda c, task: "new" if c == default else real_key(c, task))


def test_the_default_is_large_and_fast_is_smaller_and_both_answer(reader):
    fast = Reader.load("fast")
    assert [r.checkpoint.config["hidden_size"] for r in (reader, fast)] == [1024, 384]
    for one in reader, fast:
        [answer] = one.ask(*PAIR)
        assert (answer.text, answer.calibrated) == ("특허심판원", True)
        assert (one.checkpoint.folder / ADAPTER_WEIGHTS).stat().st_size <= 20_000_000
    [answer] = Consultant(reader=fast).ask("상표권은 등록하고 몇 년이나 가나요?")
    assert answer.calibrated
    assert "10년" in answer.text


def test_the_fast_reader_takes_its_own_ranker_for_documents(monkeypatch, tmp_path):
    stored = json.loads(ranking.WEIGHTS.read_bytes())
    stored["documents.fast"]["threshold"] = 0.123
    (tmp_path / "weights.json").write_text(json.dumps(stored))
    monkeypatch.setattr(ranking, "WEIGHTS", tmp_path / "weights.json")
    default, fast = map(ranking.shipped_rankers.__wrapped__, (False, True))
    assert fast["documents"].threshold == 0.123 != default["documents"].threshold
    assert fast["casebook"] == default["casebook"]


def test_only_a_model_in_a_folder_named_fast_comes_before_ours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fast").mkdir()
    assert find_checkpoint("fast").is_fast
    shutil.copytree(tiny.make_reader(tmp_path / "model"), "fast", dirs_exist_ok=True)
    assert find_checkpoint("fast").folder == tmp_path / "fast"


@pytest.mark.usefixtures("small_machine")
def test_a_machine_with_too_little_memory_is_told_to_use_the_fast_reader():
    with pytest.raises(MrcError, match=r"this machine has 2\.5 GB\. Use `--model fast`") as refusal:
        Reader.load()
    assert translate(refusal.value, "ko").endswith(
        "2.5 GB가 있습니다. 더 작은 `--model fast`를 쓰세요."
    )
    assert Reader.load("fast").ask(*PAIR)


@pytest.mark.usefixtures("small_machine")
def test_only_a_space_takes_the_fast_reader_unasked(monkeypatch):
    load = service._reader.__wrapped__
    with pytest.raises(MrcError, match="--model fast"):
        load(None, 0)
    monkeypatch.setenv("SPACE_ID", "user/space")
    assert load(None, 0).checkpoint.is_fast


@pytest.mark.parametrize("name", SHIPPED_READERS)
def test_start_from_shipped_takes_the_adapter_of_the_recipes_base(name):
    shipped = find_checkpoint(name)
    config = shipped.adapter_config
    base = find_checkpoint(config["base_model_name_or_path"], revision=config["revision"])
    assert earlier_adapter(Lora(start_from="shipped"), base) == shipped


def test_where_no_shipped_adapter_fits_the_error_names_both_bases(tmp_path):
    base = find_checkpoint(tiny.make_base(tmp_path / "base"))
    with pytest.raises(
        MrcError, match=r"Set base = '\S+large' and revision .* or base = '\S+MiniLM\S+'"
    ):
        earlier_adapter(Lora(start_from="shipped"), base)


def test_the_reader_and_the_judge_hold_one_copy_of_their_vocabulary(reader):
    assert load_judge()._model.tokenizer is reader.tokenizer.vocabulary.backend
