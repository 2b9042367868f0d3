"""`python -m tools`."""

import typer

from mrc_core.cli.main import run
from tools import fitting, recording, remake

app = typer.Typer(
    help="Remake what ships in assets/.", no_args_is_help=True, pretty_exceptions_enable=False
)
app.command()(remake.remake)
app.add_typer(fitting.app, name="fit")
app.add_typer(recording.app, name="record")

run(app, "python -m tools")
