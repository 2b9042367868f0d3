import json
import os
import random
import subprocess
import sys

import pytest
import tiny
import tomli_w
import torch
import transformers
from safetensors.torch import load_file
from typer.testing import CliRunner

from mrc_core import Reader
from mrc_core.cli.main import app
from mrc_core.errors import MrcError
from mrc_core.paths import resource
from mrc_core.training import engine
from mrc_core.training.pretraining.pretrain import pretrain
from mrc_core.training.pretraining.recipe import PretrainRecipe
from mrc_core.training.recipe import load_recipe
from mrc_core.training.runs import read_log

LORA = {"rank": 4, "alpha": 8}
SHIPPED = sorted(
    path.stem
    for pattern in ("pretrain-*", "kcbert-*", "patent-bert*")
    for path in resource("train").glob(pattern)
    if "[corpus]" in path.read_text("utf-8")
)


def write_texts(folder):
    """Words in a random order: a sentence that repeats would be a near copy, and not held out."""
    chooser = random.Random(0)
    words = sorted({word for row in tiny.records(30) for word in row["context"].split()})
    words = [word for word in words if word.isalpha()]

    def sentence():
        code = "".join(chooser.sample("abcdefghijkl", 6))
        return f"서류는 {code} {' '.join(chooser.sample(words, 3))} 낸다."

    texts = [{"text": " ".join(sentence() for _ in range(3))} for _ in range(100)]
    return tiny.write_rows(folder / "texts.jsonl", texts)


def values(folder, architecture="bert", head="PreTraining", **changes):
    recipe = {
        "output": str(folder / "run"),
        "corpus": {"sources": [{"path": str(write_texts(folder))}], "profile": "none"}
        | {"hold_out": 0.2},
        "objective": {"length": 32},
        "training": {"learning_rate": 5e-3, "batch_size": 8, "max_steps": 3, "precision": "fp32"},
        "validation": {"tokens": 1_000},
    }
    if "model" not in changes:
        recipe["base"] = str(tiny.make_base(folder / "base", architecture, head=head))
    for key, value in changes.items():
        recipe[key] = recipe.get(key, {}) | value if isinstance(value, dict) else value
    return recipe


def run(folder, *arguments, **changes):
    return pretrain(PretrainRecipe(**values(folder, *arguments, **changes)))


def test_raw_text_becomes_a_model_that_learned_and_that_transformers_loads(tmp_path):
    recipe = values(
        tmp_path,
        model={"layers": 1, "hidden": 32, "positions": 64},
        vocabulary={"size": 300},
        training={"tokens": 25_000, "max_steps": 1_000},
    )
    (tmp_path / "r.toml").write_text(tomli_w.dumps(recipe), "utf-8")
    done = CliRunner().invoke(app, ["pretrain", str(tmp_path / "r.toml")], catch_exceptions=False)
    scores = json.loads(done.stdout)
    before, after = scores["before"], scores["validation"]
    assert scores["tokens"] == 98 * 8 * 32  # The first whole step past the budget.
    assert after["masked_word_loss"] < before["masked_word_loss"] - 0.5
    assert after["masked_word_accuracy"] > before["masked_word_accuracy"] + 2
    assert (after["masks"], after["pairs"]) == (before["masks"], before["pairs"])
    assert read_log(tmp_path / "run")[0] == {"step": 0, "validation": before}
    assert not list((tmp_path / "run").glob(".prepared"))

    fill = transformers.pipeline("fill-mask", str(tmp_path / "run"))
    assert len(fill("서류는 [MASK] 낸다.")) == 5
    assert "[UNK]" not in fill.tokenizer.tokenize("서류는 법원에 낸다.")


@pytest.mark.parametrize(
    ("architecture", "head", "lora", "pairs"),
    [
        ("bert", "PreTraining", True, True),
        ("bert", "MaskedLM", True, False),
        ("bert", "MaskedLM", False, True),
        ("xlm-roberta", "MaskedLM", True, False),
        ("electra", "PreTraining", False, False),
    ],
)
def test_any_base_learns_what_its_heads_allow(tmp_path, architecture, head, lora, pairs):
    scores = run(tmp_path, architecture, head, **({"lora": LORA} if lora else {}))
    assert ("next_sentence_accuracy" in scores["validation"]) == pairs
    assert scores["validation"]["masked_word_loss"] < scores["before"]["masked_word_loss"]
    _, report = transformers.AutoModelForMaskedLM.from_pretrained(
        tmp_path / "run", output_loading_info=True
    )
    assert not report["missing_keys"]


def test_the_adapter_and_the_merged_model_are_the_same_base_for_a_reader(tmp_path):
    run(tmp_path, lora=LORA, training={"precision": "bf16"})
    adapter = load_file(tmp_path / "run" / "adapter" / "adapter_model.safetensors")
    assert all(".encoder.layer." in name for name in adapter)
    weights = []
    for name, base in ("a", "run"), ("b", "run/adapter"), ("c", "base"):
        tiny.train(tmp_path / name, base=str(tmp_path / base), training={"max_steps": 1})
        weights.append(load_file(tmp_path / name / "run" / "model.safetensors"))
    torch.testing.assert_close(weights[0], weights[1])
    assert any(not weights[0][name].allclose(weights[2][name]) for name in weights[0])


def test_a_stopped_run_resumes_to_the_weights_of_an_unbroken_one(tmp_path, monkeypatch):
    new = {"model": {"layers": 1, "hidden": 16}, "vocabulary": {"size": 200}}
    recipe = values(tmp_path, **new, training={"max_steps": 6, "save_every": 2})
    save = engine.save_state

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(engine, "save_state", save_and_stop)
        pretrain(PretrainRecipe(**recipe))
    with pytest.raises(MrcError, match=r"another objective\.length"):
        pretrain(PretrainRecipe(**recipe | {"objective": {"length": 20}}))
    resumed = pretrain(PretrainRecipe(**recipe))
    whole = pretrain(PretrainRecipe(**recipe | {"output": str(tmp_path / "whole")}))
    assert resumed | {"seconds": 0} == whole | {"seconds": 0}
    assert pretrain(PretrainRecipe(**recipe)) == resumed
    torch.testing.assert_close(
        *(load_file(tmp_path / name / "model.safetensors") for name in ("run", "whole"))
    )


@pytest.mark.skipif(sys.platform != "linux", reason="gloo is set up for Linux")
def test_two_processes_learn_what_one_does_with_accumulation(tmp_path):
    new = {"model": {"layers": 1, "hidden": 16}, "vocabulary": {"size": 200}}
    recipe = values(tmp_path, **new, training={"batch_size": 1, "max_steps": 8})
    (tmp_path / "r.toml").write_text(tomli_w.dumps(recipe), "utf-8")
    launch = "accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port 0"
    done = subprocess.run(
        [sys.executable, "-m", *launch.split(), "-m", "mrc_core", "pretrain", tmp_path / "r.toml"],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"},
        timeout=400,
    )
    assert done.returncode == 0, done.stderr
    two = json.loads(done.stdout[done.stdout.index("{") :])
    overrides = [f"output='{tmp_path / 'one'}'", "training.accumulation=2"]
    one = pretrain(load_recipe(tmp_path / "r.toml", PretrainRecipe, overrides=overrides))
    assert (two["processes"], two["tokens"]) == (2, one["tokens"])
    assert two["validation"] == pytest.approx(one["validation"], rel=1e-3)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_recipe_runs_on_a_tiny_model(tmp_path, name):
    overrides = [
        f"output='{tmp_path / 'run'}'",
        f"corpus.sources=[{{path='{write_texts(tmp_path)}'}}]",
        "training.max_steps=1",
        "training.batch_size=1",
        "validation.tokens=1",
    ]
    shipped = load_recipe(name, PretrainRecipe)
    if shipped.model:
        overrides += ["model.layers=1", "model.hidden=48"]
    else:
        overrides += [f"base='{tiny.make_base(tmp_path / 'base', head='PreTraining')}'"]
        overrides += ["lora.frozen_layers=1"] if shipped.lora else []
    scores = pretrain(load_recipe(name, PretrainRecipe, overrides=overrides))
    assert scores["tokens"] == shipped.objective.length * shipped.training.accumulation


def test_kcberts_real_config_and_vocabulary_train_and_read_a_long_passage(shared, tmp_path):
    """With one of its twelve layers, for time."""
    files = {"config": shared / "kcbert/config.json", "vocabulary": shared / "kcbert/vocab.txt"}
    steps = {"max_steps": 1, "batch_size": 1, "learning_rate": 1e-4}
    run(
        tmp_path,
        model=files | {"layers": 1},
        corpus={"hold_out": 0},
        objective={"length": 300},
        training=steps,
    )
    config = transformers.AutoConfig.from_pretrained(tmp_path / "run")
    sizes = config.vocab_size, config.hidden_size, config.max_position_embeddings
    assert sizes == (30_000, 768, 300)
    tiny.train(tmp_path / "reader", base=str(tmp_path / "run"), lora=LORA, training=steps)

    reader = Reader.load(tmp_path / "reader" / "run", backend="torch")
    backend, lengths = reader.backend, []
    reader.backend = lambda ws: lengths.extend(len(w.ids) for w in ws) or backend(ws)
    passage = " ".join(row["context"] for row in tiny.records(20))
    answer = reader.ask("서류는 어디에 내나요?", passage, always_answer=True)[0]
    assert passage[answer.start : answer.end] == answer.text
    assert len(lengths) > 2
    assert max(lengths) <= 300 < sum(lengths) / 2


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"objective": {"length": 129}}, "at most the model's 128 positions"),
        ({"objective": {"analyzer": "mecap"}}, "mecap"),
        ({"model": {"hidden": 50, "heads": 4}}, r"Cannot build the \[model\]"),
        ({"model": {"config": "texts.jsonl"}}, "broken JSON"),
        ({"model": {"vocabulary": "texts.jsonl"}}, "not a WordPiece vocabulary"),
        ({"model": {"vocabulary": "absent.txt"}}, "absent.txt"),
        ({"head": "QuestionAnswering", "lora": LORA}, "no masked-word head"),
        ({"corpus": {"sources": [{"path": "short.jsonl"}], "hold_out": 0}}, "too little text"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_run(tmp_path, monkeypatch, changes, words):
    monkeypatch.chdir(tmp_path)
    tiny.write_rows(tmp_path / "short.jsonl", [{"text": "서류는 법원에 낸다."}])
    with pytest.raises(MrcError, match=words):
        run(tmp_path, **changes)
    assert not list(tmp_path.glob("run/[!.]*"))


@pytest.mark.parametrize(
    ("name", "override", "words"),
    [
        ("patent-bert", "model.layers=2", "either `base`"),
        ("patent-bert", "base=''", "either `base`"),
        ("patent-bert", "vocabulary.size=500", r"\[vocabulary\] is for a new"),
        ("kcbert-small", "model.vocabulary=vocab.txt", r"\[vocabulary\] is for a new"),
        ("kcbert-small", "lora.rank=8", "trained in full"),
    ],
)
def test_a_recipe_that_contradicts_itself_is_refused(name, override, words):
    with pytest.raises(MrcError, match=words):
        load_recipe(name, PretrainRecipe, overrides=[override])
