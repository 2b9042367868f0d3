import pytest
import typer
from checks import assert_refused

from mrc_core.cli import main
from mrc_core.paths import resource
from tools import fitting, recording
from tools.remake import STEPS, ship

APPS = {"tools fit": fitting.app, "tools record": recording.app, "mrc_core": main.app}


@pytest.mark.parametrize("line", [line for lines in STEPS.values() for line in lines])
def test_each_command_exists_and_takes_its_arguments(line):
    if line.startswith("ship"):
        assert resource("train", f"{line.split('/')[1]}.toml").is_file()
        return
    prefix = next(prefix for prefix in APPS if line.startswith(prefix))
    name, *arguments = line.removeprefix(prefix).split()
    given = typer.main.get_command(APPS[prefix]).commands[name].make_context(name, arguments).params
    assert "recipe" not in given or resource("train", f"{given['recipe']}.toml").is_file()


def test_steps_run_in_their_own_order_however_they_are_named(tools):
    done = tools("remake", "rankers", "vectors", "--dry-run")
    steps = [line.partition(":")[0] for line in done.stderr.splitlines()]
    assert steps == ["vectors", "rankers", "rankers"]
    assert_refused(tools("remake", "everything"), "no step 'everything'")


def test_a_shipped_adapter_keeps_its_card_and_loses_its_old_vectors(tmp_path):
    for folder, names in ("new", ["weights"]), ("old", ["weights", "entry-vectors.safetensors"]):
        (tmp_path / folder).mkdir()
        for name in [*names, "README.md"]:
            (tmp_path / folder / name).write_text(folder)
    ship(tmp_path / "new", tmp_path / "old")
    kept = {path.name: path.read_text() for path in (tmp_path / "old").iterdir()}
    assert kept == {"weights": "new", "README.md": "old"}
