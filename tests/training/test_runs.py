import pytest

from mrc_core.errors import MrcError
from mrc_core.training import runs
from mrc_core.training.recipe import RunRecipe


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data.json").write_text("one")
    return [tmp_path / "data.json"]


def claim(folder, data, *, save=False, **values):
    with runs.claim(RunRecipe(base="b", output=folder, **values), data):
        runs.append_log(folder, {"step": 1})
        if save:
            (folder / "checkpoint.safetensors").touch()


def test_saved_work_is_kept_from_another_recipe_or_other_data(tmp_path, data):
    claim(tmp_path / "run", data, save=True)
    with pytest.raises(MrcError, match=r"another training\.epochs"):
        claim(tmp_path / "run", data, training={"epochs": 2})
    data[0].write_text("two")
    with pytest.raises(MrcError, match="other data"):
        claim(tmp_path / "run", data)


def test_a_run_resumes_after_a_move_and_after_a_key_was_added(tmp_path, data):
    claim(tmp_path / "run", data, save=True)
    moved = (tmp_path / "run").rename(tmp_path / "moved")
    stored = moved / "recipe.toml"
    stored.write_text(stored.read_text().replace("warmup = 0.06\n", ""))
    claim(moved, data, training={"save_every": 7})
    assert len(runs.read_log(moved)) == 2


def test_a_run_that_saved_nothing_gives_way_to_a_mended_recipe(tmp_path, data):
    claim(tmp_path / "run", data)
    claim(tmp_path / "run", data, seed=5)
    assert "seed = 5" in (tmp_path / "run" / "recipe.toml").read_text()


@pytest.mark.parametrize("name", ["notes.txt", "recipe.toml"])
def test_a_folder_of_the_users_own_is_left_alone(tmp_path, data, name):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / name).write_text("seed = 1")
    with pytest.raises(MrcError, match="not a training run"):
        claim(tmp_path / "mine", data)
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["seed = 1"]


def test_a_second_start_is_refused_and_leaves_the_first_whole(tmp_path, data):
    with runs.claim(RunRecipe(base="b", output=tmp_path / "run"), data):
        with pytest.raises(MrcError, match="Another process"):
            claim(tmp_path / "run", data)
        assert (tmp_path / "run" / "recipe.toml").exists()


def test_a_log_line_that_a_kill_cut_is_dropped(tmp_path):
    (tmp_path / "log.jsonl").write_text('{"step": 1}\n{"step": 2}\n{"ste')
    assert runs.read_log(tmp_path) == [{"step": 1}, {"step": 2}]
    runs.rewind_log(tmp_path, 1)
    assert (tmp_path / "log.jsonl").read_text() == '{"step": 1}\n'


@pytest.mark.parametrize(("text", "words"), [('{"format_version": 9}', "9"), ("[]", "no valid")])
def test_scores_of_an_unknown_format_are_refused(tmp_path, text, words):
    (tmp_path / "scores.json").write_text(text)
    with pytest.raises(MrcError, match=words):
        runs.read_scores(tmp_path)


def test_a_run_is_not_reused_for_a_base_that_was_trained_again(tmp_path, data):
    weights = tmp_path / "base" / "model.safetensors"
    weights.parent.mkdir()
    weights.write_text("one")
    recipe = RunRecipe(base=str(weights.parent), output=tmp_path / "run")
    with runs.claim(recipe, data):
        runs.write_scores(recipe.output, {"step": 1})
    weights.write_text("two")
    with pytest.raises(MrcError, match="from other weights"), runs.claim(recipe, data):
        pass

    weights.unlink()
    with runs.claim(recipe, data):
        assert runs.read_scores(recipe.output)["step"] == 1
