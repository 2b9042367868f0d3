"""`mrc pretrain` and `mrc fill-mask`."""

import os
from dataclasses import asdict
from typing import Annotated

import typer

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


def fill_mask(
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="With [MASK] for each token to fill.")
    ],
    model: Annotated[
        str | None,
        typer.Option(help="A folder, an adapter or a hub name.", show_default="Patent-BERT"),
    ] = None,
    top_k: Annotated[int, typer.Option(min=1, help="Candidates for each blank.")] = 5,
    as_json: options.AsJson = False,
) -> None:
    """Fill in blanks. With an adapter, its base's choices are shown too."""
    from mrc_core.reader.fill_mask import MaskFiller, split_at_masks

    split_at_masks(text)  # Before the model is loaded.
    filler = MaskFiller.load(model)
    sides = {"before": False, "after": True} if filler.has_adapter else {"after": True}
    found = {side: filler.fill(text, top_k=top_k, adapter=on) for side, on in sides.items()}
    if as_json:
        options.print_json(
            {"text": text}
            | {side: {"text": f.text, "blanks": asdict(f)["blanks"]} for side, f in found.items()}
        )
        return
    for side, filling in found.items():
        print(_printable(f"{side}: {filling.text}" if filler.has_adapter else filling.text))
        for number, candidates in enumerate(filling.blanks, 1):
            listed = "  ".join(f"{c.token} {c.probability:.1%}" for c in candidates)
            print(_printable(f"  {number}. {listed}"))


def _printable(line: str) -> str:
    """A model's tokens must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
