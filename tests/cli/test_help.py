import re

import typer
from typer.testing import CliRunner

from mrc_core.cli.main import app


def test_help_lists_every_command_once_under_those_who_use_it():
    shown = CliRunner().invoke(app, ["--help"]).output
    listed = re.findall(r"(?m)^  ([a-z][a-z-]*)  ", shown)
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)
    assert re.search(r"To get answers:\n  ask ", shown)
    assert not {"fit", "record"} & set(listed)
