import json
import os
import shutil
import signal
import subprocess
import sys
import time
from statistics import fmean

import pytest
import tiny
import tomli_w
import torch
import transformers
from safetensors.torch import load_file

from mrc_core import MrcError, Reader
from mrc_core.data.dataset import read_dataset
from mrc_core.reader.settings import Calibration, ReaderSettings
from mrc_core.text.analyzers import Basic
from mrc_core.training.calibration import calibration_set, is_right
from mrc_core.training.finetune import train_reader
from mrc_core.training.recipe import ReaderRecipe, load_recipe
from mrc_core.training.runs import read_log

LORA = {"rank": 8, "alpha": 16}
BRIEF = {"max_steps": 2, "epochs": 0.1}


def accuracy(folder):
    return tiny.accuracy(Reader.load(folder, backend="torch"))


def write_recipe(folder, **changes):
    path = folder / "r.toml"
    path.write_text(tomli_w.dumps(tiny.recipe_values(folder, **changes)), "utf-8")
    return path


@pytest.mark.parametrize("lora", [False, True], ids=["full", "lora"])
@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_a_run_learns_and_loads_in_plain_transformers(architecture, lora):
    folder = tiny.trained_reader(architecture, lora)
    assert accuracy(folder) >= 0.8  # Without heeding the question, a third is the most.
    losses = [entry["loss"] for entry in read_log(folder)]
    assert losses[-1] < losses[0] / 4

    model, report = transformers.AutoModelForQuestionAnswering.from_pretrained(
        folder, output_loading_info=True
    )
    assert not report["missing_keys"]
    assert not report["unexpected_keys"]
    reader = Reader.load(folder, backend="torch")
    # Our tokens are the model's own where no particle is cut off.
    question, passage = "누가", "법원 3개월"
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(question, passage)
    if architecture != "roberta":  # Its own tokenizer gives a text's first word no space.
        [window] = reader.windower.slide(*map(reader.tokenizer.tokenize, (question, passage)))
        assert window.ids[: window.offset + 1] == tuple(inputs["input_ids"][: window.offset + 1])
    output = model(**inputs.convert_to_tensors("pt", prepend_batch_axis=True))
    assert output.start_logits.isfinite().all()


def test_the_adapter_alone_answers_as_the_merged_model():
    folder = tiny.trained_reader("bert", True)
    row = tiny.records(1, seed=7)[0]
    merged, adapted = (
        Reader.load(path, backend="torch").ask(row["question"], row["context"], top_k=3)
        for path in (folder, folder / "adapter")
    )
    assert merged == adapted != []


@pytest.mark.parametrize("labels", [1, 3])
def test_a_classifier_serves_as_a_base(tmp_path, labels):
    base = tiny.make_base(tmp_path / "base", head="SequenceClassification", num_labels=labels)
    tiny.train(tmp_path, base=str(base), lora=LORA, training=BRIEF)
    for folder in tmp_path / "run", tmp_path / "run" / "adapter":
        reader = Reader.load(folder, backend="torch")
        assert reader.ask("어디에 내나요?", "법원", always_answer=True)[0].span in "법원"


def test_a_run_records_itself_and_is_not_repeated(tmp_path, capsys):
    dev = tiny.write_rows(tmp_path / "dev.jsonl", tiny.records(9, seed=5))
    changes = {
        "seed": 3,
        "card": "Credit to nobody.",
        "training": BRIEF | {"validate_every": 1},
        "validation": {"files": [str(dev)]},
    }
    scores = tiny.train(tmp_path, **changes)
    run = tmp_path / "run"
    assert json.loads((run / "scores.json").read_text()) == scores
    assert (scores["seed"], scores["step"]) == (3, 2)
    logged = [entry["validation"]["f1"] for entry in read_log(run) if "validation" in entry]
    assert len(logged) == 2
    assert scores["validation"]["f1"] == max(logged)
    assert "Credit to nobody." in (run / "README.md").read_text("utf-8")
    assert [path.name for path in run.glob("*.safetensors")] == ["model.safetensors"]
    assert (run / "model.safetensors").stat().st_mode == (run / "config.json").stat().st_mode
    assert "step 2/2: loss" in capsys.readouterr().err
    assert train_reader(load_recipe(run / "recipe.toml", ReaderRecipe)) == scores
    assert "already trained" in capsys.readouterr().err


def test_negatives_teach_not_found(tmp_path):
    def unanswerable(rows):
        for row in rows:
            sentences = row["context"].split(". ")
            rest = ". ".join(s for s in sentences if row["answers"]["text"][0] not in s)
            yield row | {"id": f"no-{row['id']}", "context": rest, "answers": []}

    rows = tiny.records(300)
    path = tiny.write_rows(tmp_path / "both.jsonl", [*rows, *unanswerable(rows)])
    tiny.train(tmp_path, data=[{"path": str(path)}], training={"epochs": 5})
    reader, unseen = Reader.load(tmp_path / "run", backend="torch"), tiny.records(30, seed=9)
    assert sum(bool(reader.ask(r["question"], r["context"])) for r in unseen) >= 24
    assert sum(bool(reader.ask(r["question"], r["context"])) for r in unanswerable(unseen)) <= 6


def test_lora_learns_in_bf16_with_frozen_layers(tmp_path):
    base = tiny.make_base(tmp_path / "three", num_hidden_layers=3)
    lora = LORA | {"frozen_layers": 1}
    scores = tiny.train(tmp_path, base=str(base), lora=lora, training={"precision": "bf16"})
    assert scores["precision"] == "bf16"
    assert accuracy(tmp_path / "run") >= 0.8
    before, after = (load_file(f / "model.safetensors") for f in (base, tmp_path / "run"))
    for layer, same in (0, True), (1, False):  # Frozen weights must not come back rounded.
        name = f"bert.encoder.layer.{layer}.output.dense.weight"
        assert torch.equal(before[name], after[name]) == same


def test_start_from_keeps_what_was_learned_but_claims_no_confidence(tmp_path):
    first = tiny.trained_reader("bert", True)
    earlier = shutil.copytree(first, tmp_path / "earlier")
    calibration = Calibration(slope=0.5, threshold=0.3)
    ReaderSettings(calibration=calibration).calibrated(fitted=True).save(earlier / "adapter")
    lora = LORA | {"start_from": str(earlier)}
    training = BRIEF | {"learning_rate": 1e-4}
    tiny.train(tmp_path, base=str(first.parent / "base"), lora=lora, training=training)
    assert accuracy(tmp_path / "run" / "adapter") >= 0.8
    assert ReaderSettings.load(tmp_path / "run").calibration == calibration
    reader, [row] = Reader.load(tmp_path / "run", backend="torch"), tiny.records(1)
    assert not reader.ask(row["question"], row["context"], always_answer=True)[0].calibrated


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_a_run_with_enough_validation_data_is_calibrated_on_it(tmp_path, precision):
    first = tiny.trained_reader("bert", True)
    dev = tiny.write_rows(tmp_path / "dev.jsonl", tiny.records(120, seed=5))
    tiny.train(
        tmp_path,
        base=str(first.parent / "base"),
        lora=LORA | {"start_from": str(first)},
        training=BRIEF | {"learning_rate": 1e-4, "precision": precision},
        validation={"files": [str(dev)]},
    )
    reader = Reader.load(tmp_path / "run" / "adapter", backend="torch")
    records = calibration_set(read_dataset(dev))
    assert sum(not record.answers for record in records) == 40
    best = [reader.ask(r.question, r.passage, always_answer=True)[0] for r in records]
    right = fmean(is_right(a.span, r.gold_texts) for a, r in zip(best, records, strict=True))
    assert all(answer.calibrated for answer in best)
    assert fmean(answer.confidence for answer in best) == pytest.approx(right, abs=0.03)


@pytest.mark.parametrize("change", [{"rank": 4}, {"alpha": 8}, {"frozen_layers": 1}, {}])
def test_start_from_says_which_settings_it_needs(tmp_path, change):
    first = tiny.trained_reader("bert", True)
    base = first.parent / "base" if change else tiny.make_base(tmp_path / "other", seed=1)
    words = "rank = 8, lora.alpha = 16 and lora.frozen_layers = 0" if change else "set base ="
    with pytest.raises(MrcError, match=words):
        tiny.train(tmp_path, base=str(base), lora=LORA | change | {"start_from": str(first)})


def test_own_terms_and_an_own_analyzer_are_recorded(tmp_path):
    (tmp_path / "terms.txt").write_text("우선심사제도\n", "utf-8")
    tiny.train(tmp_path, training=BRIEF, tokenization={"terms_file": str(tmp_path / "terms.txt")})
    reader = Reader.load(tmp_path / "run", backend="torch")
    assert reader.tokenizer.analyzer.terms == ("우선심사제도",)

    values = tiny.recipe_values(tmp_path, training=BRIEF, output=tmp_path / "own")
    train_reader(ReaderRecipe(**values), analyzer=Basic())
    with pytest.raises(MrcError, match="custom:basic"):
        Reader.load(tmp_path / "own", backend="torch")
    assert Reader.load(tmp_path / "own", backend="torch", analyzer=Basic()).tokenizer.analyzer


@pytest.mark.parametrize("name", ["paper-baseline", "paper-rete"])
def test_the_papers_recipes_run(tmp_path, name):
    values = tiny.recipe_values(tmp_path)
    paths = {"base": values["base"], "output": values["output"]}
    paths["data.0.path"] = values["data"][0]["path"]
    overrides = [f"{key}='{path}'" for key, path in paths.items()] + ["training.max_steps=2"]
    assert "validation" in train_reader(load_recipe(name, ReaderRecipe, overrides=overrides))
    assert Reader.load(values["output"], backend="torch").settings.windows.answer == 30


def test_kcberts_bare_vocabulary_and_300_positions(tmp_path, shared):
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.AutoConfig.from_pretrained(
        shared / "kcbert", num_hidden_layers=1, **sizes
    )
    transformers.BertForMaskedLM(config).save_pretrained(tmp_path / "base")
    shutil.copy(shared / "kcbert" / "vocab.txt", tmp_path / "base")
    rows = tiny.records(6, fillers=120)
    data = [{"path": str(tiny.write_rows(tmp_path / "long.jsonl", rows))}]
    tiny.train(tmp_path, data=data, training={"max_steps": 1})

    reader = Reader.load(tmp_path / "run", backend="torch")
    assert reader.windower.length == 300
    assert reader.ask("어디에 " * 200, rows[0]["context"], always_answer=True)
    plain = transformers.AutoTokenizer.from_pretrained(tmp_path / "run")
    assert plain.tokenize("특허 A") == ["특허", "A"]  # Cased, and Hangul is kept whole.


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"data": [{"path": "absent.json"}]}, r"absent\.json: No such file"),
        ({"data": [{"path": "bare.jsonl"}]}, "no answers field"),
        ({"data": [{"path": "train.jsonl", "weight": 0}]}, "no window with an answer"),
        ({"validation": {"files": ["bare.jsonl"]}}, "no answered question"),
        ({"base": "./absent"}, "does not exist"),
        ({"output": "train.jsonl"}, "not a training run"),
        ({"output": "train.jsonl/run"}, "Cannot write"),
        ({"tokenization": {"analyzer": "mekab"}}, "Unknown analyzer 'mekab'"),
        ({"lora": {"frozen_layers": 2}}, "must be under 2"),
        ({"lora": {"start_from": "base"}}, "no adapter to start from"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_run(tmp_path, monkeypatch, changes, words):
    monkeypatch.chdir(tmp_path)
    tiny.write_rows(tmp_path / "bare.jsonl", [{"question": "어디인가요?", "context": "법원"}])
    with pytest.raises(MrcError, match=words):
        tiny.train(tmp_path, **changes)
    assert not list(tmp_path.glob("run/[!.]*"))


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(tmp_path, capsys):
    training = {"dropout": 0.05, "save_every": 10, "validate_every": 25}
    data = [{"path": str(tmp_path / "train.jsonl"), "hold_out": 0.1}]
    path = write_recipe(tmp_path, training=training, data=data)
    run = tmp_path / "run"
    command = [sys.executable, "-m", "mrc_core", "train", path]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (run / "best.safetensors").exists():
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not (run / "scores.json").exists()

    train_reader(load_recipe(path, ReaderRecipe))
    assert "Resuming from step" in capsys.readouterr().err
    assert accuracy(run) >= 0.8
    whole = tmp_path / "whole"
    train_reader(load_recipe(path, ReaderRecipe, overrides=[f"output='{whole}'"]))
    weights = [load_file(folder / "model.safetensors") for folder in (run, whole)]
    torch.testing.assert_close(*weights, atol=1e-4, rtol=0)
    assert [e["step"] for e in read_log(run)] == [e["step"] for e in read_log(whole)]


@pytest.mark.skipif(sys.platform != "linux", reason="gloo is set up for Linux")
def test_two_processes_learn_what_one_does_with_twice_the_batch(tmp_path):
    data = [{"path": str(tmp_path / "train.jsonl"), "hold_out": 0.1}]
    training = {"batch_size": 6, "validate_every": 50}
    path = write_recipe(tmp_path, training=training, data=data, lora=LORA)
    launch = "accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port 0"
    done = subprocess.run(
        [sys.executable, "-m", *launch.split(), "-m", "mrc_core", "train", path],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"},
        timeout=400,
    )
    assert done.returncode == 0, done.stderr
    scores = json.loads(done.stdout[done.stdout.index("{") :])  # Printed once.
    assert scores["processes"] == 2
    assert accuracy(tmp_path / "run") >= 0.8

    overrides = [f"output='{tmp_path / 'one'}'", "training.batch_size=12"]
    alone = train_reader(load_recipe(path, ReaderRecipe, overrides=overrides))
    assert (alone["step"], alone["tokens"]) == (scores["step"], scores["tokens"])
    first_losses = [read_log(tmp_path / name)[0]["loss"] for name in ("run", "one")]
    assert first_losses[0] == pytest.approx(first_losses[1], rel=1e-3)
