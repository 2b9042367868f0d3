import re
from pathlib import Path

import pytest
from checks import assert_refused
from pydantic import BaseModel

from mrc_core.errors import MrcError
from mrc_core.files import read_json
from mrc_core.paths import resource
from mrc_core.reader.settings import ReaderSettings
from mrc_core.training import recipe as recipes
from mrc_core.training.recipe import ReaderRecipe, load_recipe

TEXT = 'base = "b"\noutput = "결과"\n[[data]]\npath = "질문.json"  # 한글 주석입니다\n'


def load(tmp_path, text=TEXT, *overrides, encoding="utf-8"):
    (tmp_path / "r.toml").write_bytes(text.encode(encoding))
    return load_recipe(tmp_path / "r.toml", ReaderRecipe, overrides=overrides)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp949", "utf-16"])
def test_a_recipe_saved_on_windows_is_the_same(tmp_path, encoding):
    assert load(tmp_path, TEXT.replace("\n", "\r\n"), encoding=encoding) == load(tmp_path)


def test_overrides_reach_tables_and_lists(tmp_path):
    recipe = load(
        tmp_path, TEXT, "training.epochs=2", "data.0.path=~/a=b.json", "examples.crop=[96, 128]"
    )
    assert recipe.training.epochs == 2
    assert recipe.data[0].path == Path.home() / "a=b.json"
    assert recipe.examples.crop == (96, 128)


@pytest.mark.parametrize(
    ("text", "override", "words"),
    [
        (TEXT + "wieght = 2", "seed=1", r"unknown key 'data.0.wieght'\.$"),
        (TEXT, "training.epoch=2", "unknown key 'training.epoch'"),
        (TEXT, "training.batch_size=0", "training.batch_size"),
        (TEXT, "training.learning_rate=nan", "training.learning_rate"),
        (TEXT, f"seed={2**64}", "seed"),
        (TEXT, "data.3.path=x", "no place for the key"),
        (TEXT, "base.x=1", "no place for the key"),
        (TEXT, "epochs", "KEY=VALUE"),
        (TEXT.replace("질문.json", r"data\train.json"), "seed=1", "backslash"),
        ('base = "b"\noutput = "o"\ndata = []', "seed=1", "data"),
        ("", "seed=1", "base: Field required"),
        ("base = ", "seed=1", "broken TOML"),
        ("format_version = 2\nnew_key = 1", "seed=1", "format version 2"),
    ],
)
def test_a_bad_recipe_is_one_line_that_names_the_cause(tmp_path, text, override, words):
    with pytest.raises(MrcError, match=words) as error:
        load(tmp_path, text, override)
    assert "\n" not in str(error.value)


def test_the_command_refuses_an_unknown_key(mrc, tmp_path):
    assert_refused(mrc("train", "own-data", "--set", "lora.rnak=8", cwd=tmp_path), "lora.rnak")


def test_a_shipped_name_yields_to_a_file_but_not_to_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own-data").mkdir()
    assert load_recipe("own-data", ReaderRecipe).lora.start_from == "shipped"
    Path("own-data.toml").write_text(TEXT, "utf-8")
    assert load_recipe("own-data.toml", ReaderRecipe).base == "b"
    with pytest.raises(MrcError, match=r"own-data\.yaml"):
        load_recipe("own-data.yaml", ReaderRecipe)


def test_the_papers_recipes_differ_only_in_what_it_compares():
    baseline = load_recipe("paper-baseline", ReaderRecipe)
    for name, changes in {
        "tuned": ["training.learning_rate=5e-6"],
        "rete": ["tokenization.analyzer=mecab", "tokenization.rete=true"],
    }.items():
        changes.append(f"output=runs/paper-{name}")
        changed = load_recipe("paper-baseline", ReaderRecipe, overrides=changes)
        assert changed == load_recipe(f"paper-{name}", ReaderRecipe) != baseline


def assert_fits(recipe, asset):
    adapter = read_json(resource("assets", asset, "adapter_config.json"))
    assert recipe.base == adapter["base_model_name_or_path"]
    assert recipe.revision == adapter["revision"]
    assert (recipe.lora.rank, recipe.lora.alpha) == (adapter["r"], adapter["lora_alpha"])
    assert f"({recipe.lora.frozen_layers}|" in adapter["target_modules"]
    shipped = ReaderSettings.load(resource("assets", asset)).tokenization.model_dump()
    assert shipped.items() <= recipe.tokenization.model_dump().items()


def test_the_own_data_recipe_fits_the_shipped_adapter():
    assert_fits(load_recipe("own-data", ReaderRecipe), "reader")


def test_the_manuals_command_for_continuing_the_fast_reader_fits_its_adapter():
    manual = (Path(__file__).parents[2] / "docs" / "training.md").read_text("utf-8")
    command = manual.partition("runs/own-fast")[2].partition("```")[0]
    recipe = load_recipe("own-data", ReaderRecipe, overrides=re.findall(r"--set (\S+)", command))
    assert_fits(recipe, "reader-fast")


def test_the_manual_has_every_key():
    manual = (Path(__file__).parents[2] / "docs" / "training.md").read_text("utf-8")
    named = set(re.findall(r"`\[*(\w+)\]*`", manual))
    for kind in vars(recipes).values():
        if isinstance(kind, type) and issubclass(kind, BaseModel) and kind is not BaseModel:
            assert set(kind.model_fields) <= named
