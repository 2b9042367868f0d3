import json
import subprocess
import sys

import pytest
import tiny
import tomli_w
import torch
import transformers
from safetensors.torch import load_file
from tiny_tasks import HEADERS, recipe_values

from mrc_core.analysis.task_results import read_tasks
from mrc_core.errors import MrcError
from mrc_core.paths import resource
from mrc_core.training import engine
from mrc_core.training.recipe import ReaderRecipe, load_recipe
from mrc_core.training.tasks import benchmark, reading, sentences
from mrc_core.training.tasks.benchmark import run_benchmark
from mrc_core.training.tasks.recipe import BenchmarkRecipe


def run(values, **options):
    return run_benchmark(BenchmarkRecipe.model_validate(values), **options)


def never(*_):
    raise AssertionError("this work was done before, or was not asked for")


def reading_values(folder):
    """A benchmark whose reader is already trained, in a folder of its own."""
    trained = tiny.trained_reader()
    test = tiny.write_rows(folder / "dev.jsonl", tiny.records(30, seed=7, fillers=2))
    task = {"recipe": str(trained / "recipe.toml"), "test": str(test), "output": str(trained)}
    return {
        "base": str(trained.parent / "base"),
        "output": str(folder / "out"),
        "training": {"precision": "fp32"},
        "tasks": {"korquad": task},
    }


def test_every_sentence_task_is_learned_and_scored_by_its_own_metric(tmp_path):
    rows = {row.task: row for row in run(recipe_values(tmp_path, HEADERS)).rows}
    assert [(row.metric, row.baseline_kind) for row in rows.values()] == [
        ("accuracy", "majority class"),
        ("entity_f1", "majority entity tag"),
        ("accuracy", "majority class"),
        ("accuracy", "majority class"),
        ("spearman", "chance"),
        ("accuracy", "majority class"),
    ]
    for row in rows.values():
        assert row.baseline < 70 < row.low <= row.score <= row.high, row
        assert (row.test_examples, row.training_examples) == (48, 4 * 192)
        assert row.note.startswith("No training split")
    assert rows["nsmc"].training_tokens == 4 * 192 * 7  # Five words, [CLS] and [SEP].
    assert list(read_tasks(tmp_path / "out")["score"]) == [row.score for row in rows.values()]
    labels = transformers.pipeline("text-classification", str(tmp_path / "out" / "question-pair"))
    pair = {
        "text": "출원은 서면으로 한다 심사는",
        "text_pair": "특허심판원에 한다 심사는 따른다 권리가",
    }
    assert labels(pair)["label"] == "same"


@pytest.mark.parametrize(("architecture", "precision"), [("bert", "bf16"), ("xlm-roberta", "fp32")])
def test_lora_learns_and_its_saved_model_scores_as_it_validated(tmp_path, architecture, precision):
    values = recipe_values(tmp_path, ["paws", "naver-ner"], architecture, lora={"rank": 8})
    values["training"] |= {"precision": precision, "learning_rate": 3e-3}
    for task in values["tasks"].values():
        task["hold_out"] = 0.1
    outcome = run(values)
    for row in outcome.rows:
        assert min(row.score, outcome.runs[row.task]["validation"][row.metric]) > 90
    if architecture == "bert":  # A masked-word checkpoint has no pooler: it began with zeros here.
        saved = load_file(tmp_path / "out" / "paws" / "model.safetensors")
        assert saved["bert.pooler.dense.bias"].abs().max() > 0


def test_a_fine_tuned_model_is_a_base_for_a_task_with_other_labels(tmp_path):
    values = recipe_values(tmp_path, ["nsmc", "kornli"])
    values["training"]["max_steps"] = 2
    run(values, only=["nsmc"], test=False)
    outcome = run(values | {"base": str(tmp_path / "out" / "nsmc")}, only=["kornli"])
    assert outcome.rows[0].training_examples == 32


def test_finished_work_is_kept_and_the_test_waits_until_it_is_asked_for(tmp_path, monkeypatch):
    values = recipe_values(tmp_path, ["nsmc", "paws"])
    values["training"]["max_steps"] = 3
    values["tasks"]["nsmc"]["hold_out"] = 0.1
    with monkeypatch.context() as patch:
        patch.setattr(benchmark, "score_task", never)
        assert "accuracy" in run(values, test=False).runs["nsmc"]["validation"]
    assert read_tasks(tmp_path / "out").empty

    monkeypatch.setattr(sentences, "fit", never)
    rows = run(values, only=["paws"]).rows + run(values, only=["nsmc"]).rows
    assert list(read_tasks(tmp_path / "out")["task"]) == ["nsmc", "paws"]
    with monkeypatch.context() as patch:
        patch.setattr(benchmark, "score_task", never)
        assert run(values).rows == rows[::-1]
    values["tasks"]["paws"]["test_limit"] = 10
    assert run(values).rows[1].test_examples == 10
    with pytest.raises(MrcError, match=r"with another text\.cleaning"):
        run(values | {"text": {"cleaning": "kcbert"}})


def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    values = recipe_values(tmp_path, ["korsts"], lora={"rank": 4})
    values["training"] |= {"max_steps": 6, "save_every": 3, "dropout": 0.1}
    run(values | {"output": tmp_path / "unbroken"}, test=False)

    def save_and_stop(*arguments, save=engine.save_state):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(engine, "save_state", save_and_stop)
        run(values)
    run(values, test=False)
    ends = [load_file(tmp_path / n / "korsts" / "model.safetensors") for n in ("unbroken", "out")]
    torch.testing.assert_close(*ends, rtol=0, atol=0)


def test_two_processes_share_the_batches_and_print_one_result(tmp_path):
    values = recipe_values(tmp_path, ["naver-ner", "korsts"])
    values["training"]["batch_size"] = 8
    (tmp_path / "two.toml").write_text(tomli_w.dumps(values), "utf-8")
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    command = [*launch, "-m", "mrc_core", "benchmark", str(tmp_path / "two.toml"), "--json"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, check=False)
    assert done.returncode == 0, done.stderr
    printed = json.loads(done.stdout[done.stdout.index("{") :])
    assert [(r["processes"], r["step"]) for r in printed["runs"].values()] == [(2, 48)] * 2
    assert [(r["training_examples"], r["score"] > 70) for r in printed["rows"]] == [(768, True)] * 2


def test_korquad_reuses_a_finished_reader_and_says_what_it_was_trained_on(tmp_path):
    values = reading_values(tmp_path)
    values["tasks"]["korquad"]["test_limit"] = 20
    exact, overlap = run(values).rows
    assert (exact.metric, overlap.metric, exact.test_examples) == ("exact_match", "f1", 20)
    assert exact.baseline < overlap.baseline < 25 and exact.score >= 80
    assert exact.note.startswith("Trained on train.jsonl, and not on KorQuAD.")
    assert not (tmp_path / "out" / "korquad").exists()


def test_korquads_training_file_replaces_the_readers_data_but_its_test_never_does(tmp_path):
    values = reading_values(tmp_path)
    own = tiny.write_rows(tmp_path / "official.jsonl", tiny.records(9, seed=3))
    values["tasks"]["korquad"] |= {"train": str(own), "overrides": ["training.epochs=2"]}
    recipe = BenchmarkRecipe.model_validate(values | {"base": "another/encoder"})
    reader = reading.reader_recipe(recipe, recipe.tasks.korquad)
    assert ([f.path for f in reader.data], reader.base) == ([own], "another/encoder")
    assert reader.training.epochs == 2
    assert reading.load_questions(recipe.tasks.korquad, reader)[1] == ["Trained on official.jsonl."]
    values["tasks"]["korquad"]["train"] = values["tasks"]["korquad"]["test"]
    with pytest.raises(MrcError, match="has the test's passages"):
        run(values)


def test_faults_show_before_anything_is_trained(tmp_path):
    values = recipe_values(tmp_path, ["nsmc", "paws"])
    with pytest.raises(MrcError, match="no task 'ner'; it has nsmc, paws"):
        run(values, only=["ner"])
    with pytest.raises(MrcError, match="is not a benchmark"):
        run(values | {"output": values["base"]})
    (tmp_path / "paws.tsv").unlink()
    with pytest.raises(MrcError, match=r"paws\.tsv: No such file"):
        run(values)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("tasks.nsmc.split=x.tsv", "either train and test, or split"),
        ("tasks.nsmc.train=[]", "either train and test, or split"),
        ("tasks.squad.test=x", "unknown key 'tasks.squad'"),
        ("tasks.nsmc.training.precision=fp32", "same for all tasks"),
        ("tasks={}", "at least one task"),
    ],
)
def test_a_wrong_recipe_is_refused(setting, words):
    with pytest.raises(MrcError, match=words):
        load_recipe("tasks-mbert", BenchmarkRecipe, overrides=[setting])


def test_a_tasks_settings_change_single_keys_of_the_recipes():
    settings = ["text.length=64", "tasks.nsmc.text.cleaning=kcbert", "training.warmup=0.3"]
    recipe = load_recipe("tasks-mbert", BenchmarkRecipe, overrides=settings)
    own = recipe.run_of("nsmc", recipe.tasks.nsmc)
    assert (own.text.length, own.text.cleaning, own.training.warmup) == (64, "kcbert", 0.3)
    assert own.training.max_steps and not recipe.training.max_steps


@pytest.mark.parametrize("path", sorted(resource("train").glob("tasks-*.toml")), ids=str)
def test_shipped_recipes_load(path):
    recipe = load_recipe(path, BenchmarkRecipe)
    if task := recipe.tasks.korquad:
        assert isinstance(reading.reader_recipe(recipe, task), ReaderRecipe)
