import os
import subprocess
import sys

import numpy as np
import pytest
import torch
import typer

from mrc_core.cli.main import run


def command_that(fails, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["mrc"])
    commands = typer.Typer(pretty_exceptions_enable=False)
    commands.command("fail")(lambda: fails())
    run(commands, "mrc")


@pytest.mark.parametrize("allocate", [bytearray, np.empty, torch.empty])
def test_running_out_of_memory_gets_one_line(allocate, monkeypatch):
    with pytest.raises(SystemExit, match=r"^mrc: Out of memory[^\n]*$"):
        command_that(lambda: allocate(2**55), monkeypatch)


def test_a_bug_keeps_its_traceback(monkeypatch):
    with pytest.raises(RuntimeError, match="negative"):
        command_that(lambda: torch.empty(-1), monkeypatch)


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
@pytest.mark.parametrize("module", ["typer", "mrc_core.cli.serving", "numpy", "mrc_core.law"])
def test_ctrl_c_during_start_up_gets_one_line(module):
    script = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Finder:
    def find_spec(self, name, *_):
        if name == {module!r}:
            signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Finder())
from mrc_core.__main__ import main
main()
"""
    command = [sys.executable, "-c", script, "search", "기한은?"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.strip()) == (130, "mrc: Interrupted.")
