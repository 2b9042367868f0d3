"""`mrc pretrain` and `mrc fill-mask`."""

import os

from mrc_core.cli import options
from mrc_core.cli.training import Output, Overrides, Recipe, with_output


def pretrain(recipe: Recipe, output: Output = None, overrides: Overrides = None) -> None:
    """Pre-train a language model on raw text. Run the same command again to resume."""
    from mrc_core.training.pretraining.recipe import PretrainRecipe
    from mrc_core.training.recipe import load_recipe

    loaded = load_recipe(recipe, PretrainRecipe, overrides=with_output(overrides, output))
    from mrc_core.training.pretraining import pretrain as run

    scores = run.pretrain(loaded)
    if os.environ.get("RANK", "0") == "0":
        options.print_json({"output": str(loaded.output), **scores})
