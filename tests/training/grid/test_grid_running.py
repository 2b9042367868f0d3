import json
import shutil
import threading
from statistics import fmean

import pytest
import tiny
import tomli_w
from checks import assert_refused

from mrc_core.analysis.studies import compare_cells
from mrc_core.errors import MrcError
from mrc_core.reader.torch_backend import TorchBackend
from mrc_core.training import finetune
from mrc_core.training.examples import ExampleMaker
from mrc_core.training.grid.recipe import GridRecipe
from mrc_core.training.grid.results import read_study
from mrc_core.training.grid.running import Grid
from mrc_core.training.recipe import load_recipe

LEVELS = {
    "plain": {},
    "snapped": {"tokenization.snap": True},
    "oracle": {"oracle": True},
}


def write_grid(folder, *, levels=LEVELS, **training):
    """ReTE on the model's own tokens, which glue every particle to its noun."""
    reader = tiny.recipe_values(folder, tokenization={"analyzer": "none"}, training=training)
    (folder / "reader.toml").write_text(tomli_w.dumps(reader), "utf-8")
    grid = {
        "recipe": str(folder / "reader.toml"),
        "output": str(folder / "results"),
        "runs": str(folder / "runs"),
        "backend": "torch",
        "axis": [{"levels": levels}],
        "evaluation": {"dev": {"path": str(folder / "dev.jsonl"), "limit": 30}},
    }
    unanswerable = {"id": "none", "question": "누구?", "context": "없다.", "answers": []}
    tiny.write_rows(folder / "dev.jsonl", [*tiny.records(40, seed=5), unanswerable])
    (folder / "grid.toml").write_text(tomli_w.dumps(grid), "utf-8")
    return folder / "grid.toml"


def load(path, *overrides):
    return Grid(load_recipe(path, GridRecipe, overrides=overrides))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    path = write_grid(tmp_path_factory.mktemp("grid"), epochs=4)
    load(path).run(command="mrc grid grid.toml")
    return path


@pytest.fixture
def quick(tmp_path):
    return write_grid(tmp_path, max_steps=1, epochs=0.1)


@pytest.fixture
def work(monkeypatch):
    """The runs that were trained and the windows that were read."""
    done = {"runs": [], "windows": []}
    train, read = finetune.train_reader, TorchBackend.__call__

    def counted_train(recipe):
        done["runs"].append(recipe.output)
        return train(recipe)

    def counted_read(backend, windows):
        done["windows"] += [window.ids for window in windows]
        return read(backend, windows)

    monkeypatch.setattr(finetune, "train_reader", counted_train)
    monkeypatch.setattr(TorchBackend, "__call__", counted_read)
    return done


def test_the_oracle_reaches_answers_that_the_honest_tokens_rule_out(finished):
    study = read_study(finished.parent / "results")
    plain, _, oracle = (cell.scores["dev"] for cell in study.cells)
    assert plain.token_errors == oracle.token_errors == 30
    assert fmean(plain.exact_match) == 0
    assert fmean(oracle.exact_match) > 90
    table = compare_cells(study).query("metric == 'exact_match'").set_index("cell")
    assert table.loc["oracle", ["oracle", "verdict"]].tolist() == [True, "better"]


def test_snapping_drops_the_particle_that_a_token_glues_on(tmp_path):
    grid = load(write_grid(tmp_path, epochs=4), "every_cell.tokenization.rete=false")
    plain, snapped = (cell.scores["dev"] for cell in grid.run(["plain", "snapped"]).cells)
    assert fmean(plain.exact_match) == 0
    assert fmean(snapped.exact_match) > 60


def test_cells_of_one_seed_train_on_the_same_questions_whatever_their_tokens(quick, monkeypatch):
    shown, examples = {}, ExampleMaker.examples

    def noted(maker, record, crop):
        shown.setdefault(maker, []).append(record.id)
        return examples(maker, record, crop)

    monkeypatch.setattr(ExampleMaker, "examples", noted)
    levels = "axis.0.levels={ own = {}, mecab.tokenization.analyzer = 'mecab', other.seed = 2 }"
    load(quick, levels, "every_cell.examples.crop=[24, 32]", "evaluation.dev.limit=1").run()
    own, mecab, other = shown.values()
    assert own == mecab
    assert set(own) != set(other)


def test_a_base_that_was_trained_here_is_recorded_with_its_budget(finished, quick):
    earlier = load(finished)
    base = earlier.run_folder(earlier.cells[0])
    study = load(quick, f"every_cell.base='{base}'").run()
    assert study.bases() == earlier.study().runs()


def test_a_result_has_its_command_budget_and_curve_and_no_text_of_the_data(finished):
    text = (finished.parent / "results" / "cell-plain.json").read_text("utf-8")
    stored = json.loads(text)
    assert (stored["format_version"], stored["command"]) == (1, "mrc grid grid.toml")
    assert stored["training"]["tokens"] == stored["training"]["curve"][-1]["tokens"] > 10_000
    assert len(stored["scores"]["dev"]["f1"]) == 30
    assert not any("가" <= character <= "힣" for character in text)


def test_cells_that_differ_in_scoring_share_one_run_and_read_no_window_twice(quick, work):
    assert len(load(quick).run().cells) == 3
    assert len(work["runs"]) == 1
    assert 30 < len(work["windows"]) == len(set(work["windows"])) <= 60


def test_done_cells_are_skipped_even_when_their_models_are_gone(quick, work):
    assert load(quick).run(["plain"]).missing == ("snapped", "oracle")
    first = load(quick).run()
    assert len(work["runs"]) == 1
    shutil.rmtree(quick.parent / "runs")
    assert load(quick).run() == first
    assert not (quick.parent / "runs").exists()


def test_another_grid_takes_over_a_run_with_its_scores(finished, tmp_path, work):
    other = load(finished, f"output='{tmp_path}'", "axis.0.levels={ same = { seed = 0 } }").run()
    assert other.cells[0].scores == load(finished).study().cells[0].scores
    assert work == {"runs": [], "windows": []}


def test_a_result_is_made_again_when_what_it_came_from_changes(quick, work):
    folder = quick.parent
    before = load(quick).run(["plain"]).cells[0]
    assert not load(quick, "every_cell.seed=3").study().cells

    tiny.write_rows(folder / "dev.jsonl", tiny.records(7, seed=6))
    rescored = load(quick).run(["plain"]).cells[0]
    assert (rescored.run, len(rescored.scores["dev"].f1)) == (before.run, 7)

    tiny.write_rows(folder / "train.jsonl", tiny.records(200, seed=7))
    load(quick).run(["plain"])
    tiny.make_base(folder / "base", seed=1)
    load(quick).run(["plain"])
    assert len(set(work["runs"])) == 3


def test_two_grids_at_once_take_turns_in_a_run_that_they_share(quick, work):
    threads = [threading.Thread(target=load(quick).run, args=([name],)) for name in LEVELS]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(work["runs"]) == 1
    assert not read_study(quick.parent / "results").missing


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("base = '/no/such/base'", "Cell late: The model folder"),
        ("tokenization.analyzer = 'mekab'", "Cell late: .*mekab"),
        ("data.0.path = 'gone.json'", "gone.json: No such file"),
    ],
)
def test_a_cell_that_cannot_train_is_told_before_any_trains(quick, work, change, words):
    with pytest.raises(MrcError, match=words):
        load(quick, f"axis.0.levels.late={{ {change} }}").run()
    assert not work["runs"]
    assert not (quick.parent / "results").exists()


def test_a_run_of_other_settings_is_not_taken_for_a_cells(finished, quick):
    grid, other = load(quick), load(finished)
    shutil.copytree(other.run_folder(other.cells[0]), grid.run_folder(grid.cells[0]))
    with pytest.raises(MrcError, match="holds a run with another"):
        grid.run()


def test_the_command_prints_one_table_and_labels_the_oracle(finished, mrc):
    done = mrc("grid", finished, "--reference", "snapped")
    assert done.returncode == 0, done.stderr
    rows = {line.split("|")[2].strip(): line for line in done.stdout.splitlines()[2:5]}
    assert rows["snapped"].count("reference") == 2
    assert "worse" in rows["plain"]
    assert "An oracle cell saw the gold answers" in done.stdout
    assert "plain is done" in done.stderr


def test_the_command_can_be_kept_from_training(quick, mrc):
    assert_refused(mrc("grid", quick, "--no-training"), "Cell plain has no finished run")
    shown = json.loads(mrc("grid", quick, "--show", "--json").stdout)
    assert shown == {"reference": "plain", "missing": list(LEVELS), "rows": []}
    assert not (quick.parent / "runs").exists()


def test_the_papers_32_cells_run_to_the_end_on_a_tiny_model(tmp_path, monkeypatch):
    """The shipped recipe, with tiny files in the places that it names."""
    monkeypatch.chdir(tmp_path)
    bases = [f"runs/pretrain-paper-{corpus}" for corpus in ("wikipedia", "patent", "both")]
    for seed, base in enumerate(["google-bert/bert-base-multilingual-cased", *bases]):
        tiny.make_base(tmp_path / base, seed=seed, num_hidden_layers=1)
    files = {
        "data/qa/KorQuAD_v1.0_train.json": 12,
        "assets/qa/handbook-train.json": 10,
        "data/qa/KorQuAD_v1.0_dev.json": 3,
        "assets/qa/handbook-dev.json": 2,
    }
    for name, count in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(json.dumps(tiny.records(count, seed=count)), "utf-8")

    study = load("paper-grid", "backend=torch", "every_cell.training.precision=fp32").run()
    assert len({cell.run for cell in study.cells}) == 32
    assert not study.missing
    assert all(cell.training.finished and cell.training.curve for cell in study.cells)
    assert all(set(cell.scores) == {"korquad", "patent"} for cell in study.cells)
    errors = {(c.name.split(",")[2], c.scores["korquad"].token_errors > 0) for c in study.cells}
    assert errors == {("wordpiece", True), ("rete", False)}
