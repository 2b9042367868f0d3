"""`mrc app`, `mrc demo`, `mrc mcp` and `mrc space`."""

import os
import socket
from pathlib import Path
from typing import Annotated

import typer

from mrc_core.cli import options
from mrc_core.errors import MrcError
from mrc_core.paths import resource
from mrc_core.progress import note
from mrc_core.ui.hosting import is_public

Host = Annotated[str, typer.Option(help="Any address but this machine's own makes it public.")]
Port = Annotated[int, typer.Option(min=1, max=65_535)]
Public = Annotated[
    bool | None,
    typer.Option(
        "--public/--private", help="Limit what visitors can do, or trust them.", show_default=False
    ),
]


def app(
    host: Host = "localhost",
    port: Port = 8501,
    model: options.Model = None,
    index: options.IndexFolder = None,
    public: Public = None,
) -> None:
    """Serve the Streamlit app: questions, the tokenizer explorer, analysis and labelling."""
    _prepare(host, port, model, index, public)
    from streamlit.web import cli

    flags = {
        "server.address": host,
        "server.port": port,
        # Bound to every address, Streamlit's welcome asks another host for this one's IP.
        "logger.hideWelcomeMessage": "true",
    }
    cli.main(["run", str(resource("app.py")), *(f"--{k}={v}" for k, v in flags.items())])


def demo(
    host: Host = "localhost",
    port: Port = 7860,
    model: options.Model = None,
    index: options.IndexFolder = None,
    public: Public = None,
) -> None:
    """Serve the Gradio demo and its API: questions and the tokenizer comparison."""
    _prepare(host, port, model, index, public)
    from mrc_core.ui.demo import serve

    serve(host, port)


def mcp(model: options.Model = None, index: options.IndexFolder = None) -> None:
    """Serve an assistant over MCP, on standard input and output. It sees every question."""
    from mrc_core.ui import service
    from mrc_core.ui.mcp_server import build

    _choose(model, index)
    service.warm_up()
    build().run()


def space(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder, or an earlier one.")],
    sdk: Annotated[
        str, typer.Option(help="gradio for the demo, docker for the Streamlit app.")
    ] = "gradio",
    index: options.IndexFolder = None,
) -> None:
    """Write a folder that is ready to push as a Hugging Face Space."""
    from mrc_core.ui.space import write_space

    write_space(folder, sdk=sdk, index=index)
    print(f"Wrote a {sdk} Space to {folder}. Its README.md says how to push it.")


def _prepare(
    host: str, port: int, model: str | None, index: Path | None, public: bool | None
) -> None:
    """Hand the options to the pages, and refuse a bad one here and not in a visitor's browser."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, TypeError) as error:
        raise MrcError(
            f"Cannot listen on {host}:{port}; try another --port or --host ({error})."
        ) from error
    if public is not None:
        os.environ["MRC_PUBLIC"] = str(int(public))
    _choose(model, index)
    mode = "public: visitors are limited" if is_public(host) else "private: visitors are trusted"
    note(
        f"Starting on http://{f'[{host}]' if ':' in host else host}:{port} ({mode}). Ctrl+C stops."
    )


def _choose(model: str | None, index: Path | None) -> None:
    from mrc_core.ui import service

    if index:
        os.environ["MRC_INDEX"] = str(index.resolve())
        service.index()
    if model:
        os.environ["MRC_MODEL"] = model
        service.reader()
