import json
import shutil

import pytest
import tiny
import torch
from checks import assert_refused
from safetensors.torch import load_file, save_file

from mrc_core import MrcError, Reader
from mrc_core.runtime.checkpoint import PAPER_VOCABULARY, find_checkpoint, load_vocabulary


@pytest.fixture
def model(tmp_path):
    return tiny.make_reader(tmp_path / "model")


@pytest.fixture
def adapter(tmp_path):
    return shutil.copytree(tiny.trained_reader("bert", True) / "adapter", tmp_path / "adapter")


def change(path, **values):
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | values), "utf-8")


def refused(folder, words):
    with pytest.raises(MrcError, match=words) as error:
        Reader.load(folder, backend="torch")
    assert "\n" not in str(error.value)


def test_pickled_weights_are_never_opened(model, adapter, monkeypatch):
    opened = []
    monkeypatch.setattr(torch, "load", lambda *a, **k: opened.append(a))
    weights = load_file(model / "model.safetensors")
    for path in model / "pytorch_model.bin", model / "adapter_model.bin":
        torch.save(weights, path)
    change(model / "config.json", transformers_weights="adapter_model.bin")
    refused(model, "transformers_weights")
    change(model / "config.json", transformers_weights=None)

    (model / "model.safetensors").rename(model / "model-1.safetensors")
    refused(model, "pickled weights are never loaded")
    index = {"metadata": {}, "weight_map": dict.fromkeys(weights, "pytorch_model.bin")}
    (model / "model.safetensors.index.json").write_text(json.dumps(index))
    refused(model, r"pytorch_model\.bin; pickled")

    (adapter / "adapter_model.safetensors").rename(adapter / "adapter_model.bin")
    refused(adapter, "pickled weights are never loaded")
    assert not opened


def test_sharded_safetensors_load(model, tmp_path):
    whole = Reader.load(model, backend="torch")
    (model / "model.safetensors").rename(tmp_path / "aside")
    whole.backend.model.save_pretrained(model, max_shard_size="30KB")
    pair = "누가 하나요?", "신청은 변리사가 한다."
    assert (model / "model.safetensors.index.json").exists()
    assert Reader.load(model, backend="torch").read([pair]) == whole.read([pair])


def test_a_models_own_code_is_never_run(model, tmp_path):
    (model / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForQuestionAnswering": "own.Model"}
    change(model / "config.json", auto_map=classes)
    assert Reader.load(model, backend="torch")  # As the plain BERT that it also is.
    change(model / "config.json", model_type="own")
    refused(model, "its own code")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"attn_implementation": "flash_attention_2"}, "attn_implementation"),
        ({"quantization_config": {"quant_method": "gptq"}}, "quantization_config"),
        ({"hidden_size": 64}, "do not fit its config"),
        ({"num_hidden_layers": 3}, "lacks some of its weights"),
        ({"model_type": "unheard-of"}, "Cannot load"),
    ],
)
def test_a_config_that_cannot_be_followed_is_refused(model, values, words):
    change(model / "config.json", **values)
    refused(model, words)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"megatron_config": {"size": 1}}, "not a plain LoRA"),
        ({"peft_type": "IA3"}, "not a plain LoRA"),
        ({"base_model_name_or_path": None}, "does not name its base"),
        ({"base_model_name_or_path": "/absent/base"}, "does not exist"),
        ({"target_modules": ["query"]}, "does not fit"),
        ({"r": 4}, "Cannot load"),
    ],
)
def test_an_adapter_that_cannot_be_followed_is_refused(adapter, values, words):
    change(adapter / "adapter_config.json", **values)
    refused(adapter, words)


def test_an_adapter_that_lost_weights_or_its_head_is_refused(adapter):
    path = adapter / "adapter_model.safetensors"
    weights = {name: weight.clone() for name, weight in load_file(path).items()}
    save_file({name: w for name, w in weights.items() if "layer.1" not in name}, path)
    refused(adapter, "does not fit")
    save_file({name: w for name, w in weights.items() if "qa_outputs" not in name}, path)
    refused(adapter, "qa_outputs|question-answering head")


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_cut_off_or_missing_file_is_refused(model, name):
    (model / name).write_bytes((model / name).read_bytes()[:200])
    refused(model, "model")
    (model / name).unlink()
    refused(model, name)


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_a_checkpoint_with_no_qa_head_is_refused(tmp_path, architecture):
    refused(tiny.make_base(tmp_path, architecture), "no trained question-answering head")


def test_a_tokenizer_of_another_model_is_refused(tmp_path):
    refused(tiny.make_reader(tmp_path, vocab_size=20), "more tokens than its model")


def test_a_file_or_an_absent_folder_is_not_a_model(model):
    refused(model / "model.safetensors", "name the model's folder")
    refused(model / "absent", "does not exist")
    refused("", "does not exist")


@pytest.mark.parametrize(
    ("stored", "words"),
    [
        ({"format_version": 2, "new": 1}, "The reader in .* has format version 2"),
        ([], "no valid format version"),
        ({"format_version": 1, "windows": {"length": 2}}, r"windows\.length"),
    ],
)
def test_settings_of_a_newer_or_broken_format_are_refused(model, stored, words):
    (model / "mrc.json").write_text(json.dumps(stored))
    refused(model, words)


def test_a_bare_vocabulary_file_is_cased(tmp_path):
    (tmp_path / "vocab.txt").write_bytes("[UNK]\r\n[CLS]\r\n[SEP]\r\n특허\r\nPCT\r\n".encode())
    encoding = load_vocabulary(tmp_path).backend.encode("특허 PCT", add_special_tokens=False)
    assert encoding.tokens == ["특허", "PCT"]


def test_the_first_use_without_a_network_is_one_line(mrc, tmp_path):
    env = {"HF_HUB_OFFLINE": "1", "MRC_CACHE": str(tmp_path / "cache")}
    env |= {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_CACHE": str(tmp_path / "hub")}
    done = mrc("ask", "어디에 내나요?", "--context", "법원에 낸다.", env=env)
    assert_refused(done, "xlm-roberta-large", "needs the network")


def test_a_downloaded_model_is_found_again_without_the_hub(monkeypatch):
    first = find_checkpoint()
    monkeypatch.setattr("huggingface_hub.snapshot_download", None)
    assert find_checkpoint() == first


def test_the_explorers_vocabularies_need_no_download_of_their_own(monkeypatch, tmp_path):
    monkeypatch.setenv("MRC_CACHE", str(tmp_path))
    find_checkpoint()
    monkeypatch.setattr("huggingface_hub.snapshot_download", None)
    sizes = {PAPER_VOCABULARY: 119_547, "FacebookAI/xlm-roberta-large": 250_002}
    assert {name: load_vocabulary(name).backend.get_vocab_size() for name in sizes} == sizes


def test_a_loaded_model_takes_no_kernels_from_the_hub(model):
    assert not Reader.load(model, backend="torch").backend.model.train().use_kernels
