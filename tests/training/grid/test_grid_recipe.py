from pathlib import Path

import pytest

from mrc_core.errors import MrcError
from mrc_core.training.grid.recipe import GridRecipe, choose, make_cells
from mrc_core.training.recipe import load_recipe

HEAD = 'recipe = "study"\noutput = "out"\nevaluation.dev.path = "dev.json"\n'


def cells_of(tmp_path, text):
    (tmp_path / "grid.toml").write_text(HEAD + text, "utf-8")
    return {cell.name: cell for cell in make_cells(load_recipe(tmp_path / "grid.toml", GridRecipe))}


def shipped(name):
    return {cell.name: cell for cell in make_cells(load_recipe(name, GridRecipe))}


def test_axes_multiply_and_leave_the_other_settings_alone(tmp_path):
    cells = cells_of(
        tmp_path,
        """
        every_cell = { training.epochs = 3, seed = 9 }
        [[axis]]
        key = "training.learning_rate"
        values = [3e-5, 5e-6]
        [[axis]]
        levels.same = {}
        levels."내것" = { data.1.path = "mine.json", "tokenization.rete" = false, seed = 4 }
        """,
    )
    assert list(cells) == [
        "learning_rate=3e-05,same",
        "learning_rate=3e-05,내것",
        "learning_rate=5e-06,same",
        "learning_rate=5e-06,내것",
    ]
    same, mine = (cell.recipe for cell in list(cells.values())[2:])
    assert (mine.training.learning_rate, mine.training.epochs) == (5e-6, 3)
    assert mine.training.batch_size == 8
    assert (mine.data[1].path, mine.data[1].weight) == (Path("mine.json"), 0.25)
    assert (mine.seed, mine.tokenization.rete) == (4, False)
    assert (same.seed, same.tokenization.rete, same.data[1].path.name) == (9, True, "kquad.json")


def test_an_oracle_cell_is_always_named_so(tmp_path):
    cells = cells_of(tmp_path, "[[axis]]\nlevels = { honest = {}, best = { oracle = true } }")
    assert {name: cell.oracle for name, cell in cells.items()} == {
        "honest": False,
        "best,oracle": True,
    }


def test_a_value_never_makes_a_path_of_a_cells_name(tmp_path):
    cells = cells_of(tmp_path, '[[axis]]\nkey = "base"\nvalues = ["klue/bert-base", "../a b"]')
    assert list(cells) == ["base=klue-bert-base", "base=..-a-b"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "axis: Field required"),
        ('[[axis]]\nkey = "seed"', "either a key with its values, or levels"),
        ('[[axis]]\nkey = "seed"\nvalues = [1]\nlevels.a = {}', "either a key"),
        ('[[axis]]\nkey = "sede"\nvalues = [1]', "Cell sede=1: unknown key 'sede'"),
        ('[[axis]]\nkey = "seed"\nvalues = [1, 0.5]', "Cell seed=0.5: seed"),
        ('[[axis]]\nkey = "seed"\nvalues = [1, 1]', "Two cells are named seed=1"),
        ('[[axis]]\nkey = "data.7.path"\nvalues = ["x"]', "no place for the key"),
        ('[[axis]]\nkey = "output"\nvalues = ["x"]', "no output of its own"),
        ('[[axis]]\nkey = "oracle"\nvalues = ["no"]', "true or false"),
        ('[[axis]]\nlevels."../a" = {}', "should match pattern"),
        ("[[axis]]\nlevels.a.seed = 1\n[[axis]]\nlevels.b.seed = 2", "two axes set seed"),
        ('reference = "b"\n[[axis]]\nlevels.a = {}', "reference 'b' is no cell"),
        (f'[[axis]]\nkey = "base"\nvalues = ["{"가" * 70}"]', "too long"),
        (f'[[axis]]\nkey = "seed"\nvalues = {list(range(1025))}', "the limit is 1,024"),
        ("format_version = 2", "Upgrade"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_grid_is_refused_by_its_cause(tmp_path, text, words):
    with pytest.raises(MrcError, match=words):
        cells_of(tmp_path, text)


def test_cells_are_chosen_by_name_or_pattern():
    cells = list(shipped("study-tokens").values())
    chosen = choose(cells, ["*-oracle", "default"])
    assert [cell.name for cell in chosen] == ["default", "mecab-rete-oracle", "rete-oracle"]
    with pytest.raises(MrcError, match="No cell is named 'defualt'"):
        choose(cells, ["default", "defualt"])


def test_the_studies_share_their_runs_where_only_scoring_differs():
    tokens, pretraining = shipped("study-tokens"), shipped("study-pretraining")
    assert tokens["default-snapped"].training == tokens["default"].training
    assert tokens["rete-oracle"].training == tokens["rete"].training
    assert pretraining["none"].training == tokens["mecab-rete"].training
    assert len({str(cell.training) for cell in tokens.values()}) == 6
