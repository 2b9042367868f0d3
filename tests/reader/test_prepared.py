import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tiny
from checks import assert_refused
from safetensors.torch import load_file, save_file

from mrc_core import MrcError, Reader
from mrc_core.reader import prepared
from mrc_core.reader.onnx_backend import OnnxBackend
from mrc_core.reader.prepare import prepare
from mrc_core.runtime.checkpoint import find_checkpoint

ROW = tiny.records(1, seed=4)[0]


@pytest.fixture(autouse=True)
def made(tmp_path, monkeypatch):
    """An empty cache, and the models prepared into it: in this process, which has torch already."""
    names = []

    def here(checkpoint, folder, **_):
        names.append(checkpoint.name)
        prepare(checkpoint, folder)

    monkeypatch.setenv("MRC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(prepared, "_prepare_apart", here)
    return names


def folder_of(model):
    return prepared.prepared_folder(find_checkpoint(model))


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_int8_logits_agree_with_torch(architecture):
    model = tiny.trained_reader(architecture)
    reader = Reader.load(model, backend="torch")
    tokenize = reader.tokenizer.tokenize
    rows = [*tiny.records(6, seed=8), *tiny.records(1, fillers=60)]
    windows = [
        window
        for row in rows
        for window in reader.windower.slide(tokenize(row["question"]), tokenize(row["context"]))
    ]
    exact = np.concatenate(reader.backend(windows))
    rounded = np.concatenate(OnnxBackend(folder_of(model))(windows))
    assert np.abs(rounded - exact).mean() < 0.02 * exact.std()
    assert tiny.accuracy(Reader.load(model, backend="onnx")) >= 0.8


def test_whatever_made_a_model_is_in_its_key(tmp_path, made):
    run = tiny.trained_reader("bert", True)
    base = shutil.copytree(run.parent / "base", tmp_path / "base")
    adapter = shutil.copytree(run / "adapter", tmp_path / "adapter")

    def change_json(path, **values):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | values))

    def change_weights(path):
        save_file({name: 0.5 * w for name, w in load_file(path).items()}, path, {"format": "pt"})

    change_json(adapter / "adapter_config.json", base_model_name_or_path=str(base))
    folders = [folder_of(adapter)]
    assert (folder_of(adapter), len(made)) == (folders[0], 1)
    for change in (
        lambda: change_weights(adapter / "adapter_model.safetensors"),
        lambda: change_json(adapter / "adapter_config.json", lora_alpha=1),
        lambda: change_weights(base / "model.safetensors"),
        lambda: change_json(base / "config.json", layer_norm_eps=1e-3),
        lambda: change_json(base / "tokenizer.json", normalizer=None),
    ):
        change()
        folders.append(folder_of(adapter))
    assert len(set(folders)) == len(made) == 6


def test_large_weights_are_known_by_their_time_of_change(tmp_path, monkeypatch):
    monkeypatch.setattr(prepared, "_HASHED_BYTES", 50_000)
    first = folder_of(tiny.make_reader(tmp_path / "model"))
    assert folder_of(tmp_path / "model") == first
    assert folder_of(tiny.make_reader(tmp_path / "model", seed=1)) != first


@pytest.mark.parametrize("name", ["graph.onnx", "words.fp16", "tokenizer.json", "manifest.json"])
def test_a_damaged_file_is_made_again(made, name):
    model = tiny.trained_reader()
    expected = Reader.load(model, backend="onnx").ask(ROW["question"], ROW["context"])
    path = folder_of(model) / name
    for count, damage in enumerate(
        [
            lambda: path.write_bytes(path.read_bytes()[::-1]),
            lambda: path.write_bytes(path.read_bytes()[:50]),
            path.unlink,
        ],
        2,
    ):
        damage()
        assert Reader.load(model, backend="onnx").ask(ROW["question"], ROW["context"]) == expected
        assert len(made) == count


def test_every_prepared_file_is_checked(made):
    files = list(folder_of(tiny.trained_reader()).iterdir())
    for path in files:
        path.write_bytes(b"")
        folder_of(tiny.trained_reader())
    assert len(made) == 1 + len(files)


def test_a_failure_or_a_kill_leaves_nothing_behind(tmp_path):
    cache = tmp_path / "cache" / "prepared"
    (cache / ".draft-of-a-killed-process").mkdir(parents=True)
    with pytest.raises(MrcError, match="question-answering head"):
        folder_of(tiny.make_base(tmp_path / "base"))
    assert not [path for path in cache.iterdir() if path.is_dir()]


def test_old_models_make_room_for_a_new_one(tmp_path, monkeypatch):
    monkeypatch.setattr(prepared, "_KEPT_BYTES", 1)
    old = folder_of(tiny.make_reader(tmp_path / "old"))
    os.utime(old, (0, 0))
    assert folder_of(tiny.make_reader(tmp_path / "new", seed=1)).exists()
    assert not old.exists()


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(MrcError, match="MRC_CACHE"):
        folder_of(tiny.trained_reader())


def test_two_cold_starts_at_once_then_a_warm_one_offline_without_torch(mrc, tmp_path):
    def ask(**env):
        arguments = [ROW["question"], "--context", ROW["context"], "--model", model, "--json"]
        done = mrc("ask", *arguments, "--backend", "onnx", env=env)
        assert done.returncode == 0, done.stderr
        return done

    model = tiny.trained_reader()
    with ThreadPoolExecutor() as pool:
        cold = [started.result() for started in [pool.submit(ask), pool.submit(ask)]]
    warm = ask(HF_HUB_OFFLINE="1", PYTHONPROFILEIMPORTTIME="1")
    assert cold[0].stdout == cold[1].stdout == warm.stdout
    assert json.loads(warm.stdout)["answers"][0]["text"] == ROW["answers"]["text"][0]
    assert sum(path.is_dir() for path in (tmp_path / "cache" / "prepared").iterdir()) == 1
    imported = {line.rpartition("|")[2].strip() for line in warm.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "transformers", "huggingface_hub"}


def test_the_command_refuses_a_model_with_no_qa_head(mrc, tmp_path):
    base = tiny.make_base(tmp_path / "base")
    done = mrc("ask", ROW["question"], "--context", ROW["context"], "--model", base)
    assert_refused(done, "no trained question-answering head")
