import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import tiny
from checks import assert_refused
from safetensors.torch import load_file, save_file

from mrc_core import MrcError, Reader
from mrc_core.runtime import cache
from mrc_core.runtime.checkpoint import find_checkpoint

ROW = tiny.records(1, seed=4)[0]

pytestmark = pytest.mark.usefixtures("exported")


def folder_of(model):
    return cache.exported_folder(find_checkpoint(model), "question-answering")


def test_whatever_made_a_model_is_in_its_key(tmp_path, exported):
    run = tiny.trained_reader("bert", True)
    base = shutil.copytree(run.parent / "base", tmp_path / "base")
    adapter = shutil.copytree(run / "adapter", tmp_path / "adapter")

    def change_json(path, **values):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | values))

    def change_weights(path):
        save_file({name: 0.5 * w for name, w in load_file(path).items()}, path, {"format": "pt"})

    change_json(adapter / "adapter_config.json", base_model_name_or_path=str(base))
    folders = [folder_of(adapter)]
    assert (folder_of(adapter), len(exported)) == (folders[0], 1)
    for change in (
        lambda: change_weights(adapter / "adapter_model.safetensors"),
        lambda: change_json(adapter / "adapter_config.json", lora_alpha=1),
        lambda: change_weights(base / "model.safetensors"),
        lambda: change_json(base / "config.json", layer_norm_eps=1e-3),
        lambda: change_json(base / "tokenizer.json", normalizer=None),
    ):
        change()
        folders.append(folder_of(adapter))
    assert len(set(folders)) == len(exported) == 6


def test_large_weights_are_known_by_their_time_of_change(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_HASHED_BYTES", 50_000)
    first = folder_of(tiny.make_reader(tmp_path / "model"))
    assert folder_of(tmp_path / "model") == first
    assert folder_of(tiny.make_reader(tmp_path / "model", seed=1)) != first


def test_one_checkpoint_has_an_export_for_each_task(tmp_path):
    model = tiny.make_reader(tmp_path / "model")
    assert cache.exported_folder(find_checkpoint(model), "embedding") != folder_of(model)


DAMAGES = {
    "reversed": lambda path: path.write_bytes(path.read_bytes()[::-1]),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:50]),
    "deleted": lambda path: path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_any_damaged_file_is_made_again(exported, damage):
    def ask():
        return Reader.load(model, backend="openvino").ask(ROW["question"], ROW["context"])

    model = tiny.trained_reader()
    expected, folder = ask(), folder_of(model)
    files = [path for path in folder.iterdir() if path.is_file()]
    for path in files:
        DAMAGES[damage](path)
        assert ask() == expected
    assert len(exported) == 1 + len(files) == 6

    [compiled] = (folder / "compiled").iterdir()
    compiled.chmod(0o600)
    DAMAGES[damage](compiled)
    assert ask() == expected


def test_a_copied_cache_is_used_as_it_is(exported, tmp_path, monkeypatch):
    expected = Reader.load(tiny.trained_reader()).ask(ROW["question"], ROW["context"])
    shutil.copytree(tmp_path / "cache", tmp_path / "copy", copy_function=shutil.copyfile)
    shutil.rmtree(tmp_path / "cache")
    monkeypatch.setenv("MRC_CACHE", str(tmp_path / "copy"))
    assert Reader.load(tiny.trained_reader()).ask(ROW["question"], ROW["context"]) == expected
    assert len(exported) == 1


def test_a_failure_or_a_kill_leaves_nothing_behind(tmp_path):
    folder = tmp_path / "cache" / "exported"
    (folder / ".draft-of-a-killed-process").mkdir(parents=True)
    with pytest.raises(MrcError, match="question-answering head"):
        folder_of(tiny.make_base(tmp_path / "base"))
    assert not [path for path in folder.iterdir() if path.is_dir()]


def test_the_model_that_was_used_least_lately_makes_room(tmp_path, monkeypatch):
    models = [tiny.make_reader(tmp_path / str(seed), seed=seed) for seed in range(3)]
    used, unused = map(folder_of, models[:2])
    monkeypatch.setattr(cache, "_KEPT_BYTES", 2.5 * sum(p.stat().st_size for p in used.iterdir()))
    folder_of(models[0])
    assert [folder_of(models[2]).exists(), used.exists(), unused.exists()] == [True, True, False]


def test_an_export_clears_long_unused_models_and_is_kept_whatever_its_size(tmp_path, monkeypatch):
    old = folder_of(tiny.make_reader(tmp_path / "old"))
    os.utime(old, (0, 0))
    (released := tmp_path / "cache" / "prepared" / "model").mkdir(parents=True)
    folder_of(tiny.make_reader(tmp_path / "new", seed=1))
    assert not old.exists()
    assert not released.exists()
    monkeypatch.setattr(cache, "_KEPT_BYTES", 1)
    assert folder_of(tmp_path / "old").exists()


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(MrcError, match="MRC_CACHE"):
        folder_of(tiny.trained_reader())


def test_two_cold_starts_at_once_then_a_warm_one_offline_without_torch(mrc, tmp_path):
    def ask(**env):
        arguments = [ROW["question"], "--context", ROW["context"], "--model", model, "--json"]
        done = mrc("ask", *arguments, "--backend", "openvino", env=env)
        assert done.returncode == 0, done.stderr
        return done

    model = tiny.trained_reader()
    with ThreadPoolExecutor() as pool:
        cold = [started.result() for started in [pool.submit(ask), pool.submit(ask)]]
    warm = ask(HF_HUB_OFFLINE="1", PYTHONPROFILEIMPORTTIME="1")
    assert cold[0].stdout == cold[1].stdout == warm.stdout
    assert json.loads(warm.stdout)["answers"][0]["text"] == ROW["answers"]["text"][0]
    assert sum(path.is_dir() for path in (tmp_path / "cache" / "exported").iterdir()) == 1
    imported = {line.rpartition("|")[2].strip() for line in warm.stderr.splitlines()}
    assert "openvino" in imported
    assert not imported & {"torch", "transformers", "nncf", "huggingface_hub"}


def test_the_command_refuses_a_model_with_no_qa_head(mrc, tmp_path):
    base = tiny.make_base(tmp_path / "base")
    done = mrc("ask", ROW["question"], "--context", ROW["context"], "--model", base)
    assert_refused(done, "no trained question-answering head")
