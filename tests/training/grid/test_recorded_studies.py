import re
from statistics import fmean

import pytest

from mrc_core.analysis.studies import compare_cells, recorded_study
from mrc_core.cli.grid import markdown
from mrc_core.paths import resource
from mrc_core.training.grid.recipe import GridRecipe
from mrc_core.training.grid.running import Grid
from mrc_core.training.recipe import load_recipe


@pytest.mark.parametrize("name", ["tokens", "pretraining"])
def test_recorded_cells_are_of_todays_recipe_at_its_full_budget(name):
    folder = resource("assets", "results", f"study-{name}")
    recipe = load_recipe(f"study-{name}", GridRecipe, overrides=[f"output='{folder}'"])
    study = recorded_study(name)
    assert Grid(recipe).study() == study
    assert not study.missing
    assert min(cell.training.tokens for cell in study.cells) >= 500_000
    assert all(cell.questions == study.cells[0].questions for cell in study.cells)


def test_the_default_cell_reads_well_enough_for_a_comparison():
    default = next(cell for cell in recorded_study("tokens").cells if cell.name == "default")
    assert fmean(default.scores["korquad"].f1) >= 60


@pytest.mark.parametrize("name", ["tokens", "pretraining"])
def test_the_manual_has_the_recorded_table(name):
    manual = resource("docs", "experiments.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\|.*", markdown(compare_cells(recorded_study(name))))[2:]
    assert rows
    assert [row for row in rows if " ".join(row.split()) not in manual] == []
