"""`python -m tools remake`: the commands that make what ships in `assets/`, in order."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from mrc_core.errors import MrcError
from mrc_core.paths import resource
from mrc_core.progress import note

_LAWS = "--statutes data/statutes --statutes data/notices"
_PUBLIC = "data/qa/klue-mrc-part.json data/qa/kquad.json data/qa/tydiqa-ko-train.json"

# A line is a module with its arguments, or `ship ADAPTER ASSET`. Each step uses the earlier ones.
STEPS = {
    "casebook": [f"tools fit casebook --stamp {_LAWS} --statutes data/more-notices"],
    "search": [f"tools fit {name} {_LAWS}" for name in ("terms", "search", "scope")],
    "examples": [
        f"tools fit examples -o runs/patent {_LAWS}",
        f"tools fit wikipedia {_PUBLIC} -o runs/patent/wikipedia.json",
        "tools fit contrasts -o runs/patent",
    ],
    "reader": [
        "mrc_core train reader-large",
        "mrc_core train reader-sparse",
        "ship runs/reader-sparse/adapter reader",
    ],
    "fast": [
        *(f"mrc_core train reader-small{stage}" for stage in ("", "-contrast", "-distilled")),
        "ship runs/reader-small-distilled/adapter reader-fast",
    ],
    "encoder": [
        "tools fit matcher encoder-statutes",
        "tools fit matcher encoder",
        "tools fit matcher encoder-posts",
        "ship runs/encoder-posts/adapter encoder",
    ],
    "vectors": ["tools fit vectors"],
    "judge": [
        "tools fit matcher judge-statutes",
        "tools fit matcher judge",
        "tools fit matcher judge-posts",
        "ship runs/judge-posts/adapter judge",
    ],
    "confidence": [f"tools fit confidence {_LAWS}", f"tools fit confidence --fast {_LAWS}"],
    "rankers": [f"tools fit rankers {_LAWS}", f"tools fit rankers documents --fast {_LAWS}"],
    "results": [
        "tools record predictions",
        "tools record token-errors assets/qa/handbook-dev.json",
    ],
}


def remake(
    steps: Annotated[
        list[str] | None, typer.Argument(help=", ".join(STEPS), show_default="all")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the commands.")] = False,
) -> None:
    """Remake the models, their weights and the held-out results. It needs the texts in data/."""
    if unknown := set(steps or ()) - STEPS.keys():
        raise MrcError(f"There is no step {min(unknown)!r}; choose from {', '.join(STEPS)}.")
    for name in (name for name in STEPS if not steps or name in steps):
        for line in STEPS[name]:
            program, *words = line.split()
            note(f"{name}: {line if program == 'ship' else f'python -m {line}'}")
            if dry_run:
                continue
            if program == "ship":
                ship(resource(words[0]), resource("assets", words[1]))
            elif subprocess.run([sys.executable, "-m", program, *words], cwd=resource()).returncode:
                raise MrcError(f"The step {name!r} failed, and the later ones were not run.")


def ship(adapter: Path, asset: Path) -> None:
    """The asset keeps its model card, and loses the vectors that its old weights gave."""
    shutil.copytree(adapter, asset, ignore=shutil.ignore_patterns("README.md"), dirs_exist_ok=True)
    (asset / "entry-vectors.safetensors").unlink(missing_ok=True)
