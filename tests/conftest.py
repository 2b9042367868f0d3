import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

CHECKOUT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("MRC_TEST_DATA") or CHECKOUT.parent / "shared" / "data")

# Kept between runs, so that the shipped models are exported once.
os.environ.setdefault("MRC_CACHE", str(CHECKOUT / ".pytest_cache" / "mrc"))
# On busy cores, threads that spin make a tiny model train a hundred times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
if "PYTEST_XDIST_WORKER" in os.environ:  # The workers share the cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    """No test sees or changes the user's statutes, index or labels."""
    os.environ["MRC_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def shared():
    """The folder of statutes, evaluation sets and sample files, which is not in the repository."""
    if not SHARED.is_dir():
        pytest.skip("needs the reference data: set MRC_TEST_DATA to its folder")
    return SHARED


@pytest.fixture(scope="session")
def reader():
    from mrc_core import Reader

    return Reader.load()


@pytest.fixture(scope="session")
def mrc():
    """Runs the command in a process of its own: `mrc("ask", "…", env={...})`."""
    return partial(_run, "mrc_core")


@pytest.fixture(scope="session")
def tools():
    """As `mrc`, for `python -m tools`."""
    return partial(_run, "tools")


def _run(module, *arguments, env=None, cwd=None):
    return subprocess.run(
        [sys.executable, "-m", module, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONPATH": str(CHECKOUT)} | (env or {}),
        cwd=cwd,
        check=False,
    )
