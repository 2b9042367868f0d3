import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from mrc_core import Consultant, telemetry
from mrc_core.paths import resource

# Its own processes too, so that none outlives it.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]
WAYS = {
    "command": ["10년"],
    "api": ["10년"],
    "app": ["10년", "<mark", "piece breaks"],
    "demo": ["10년", "'subwords'"],
}


@pytest.fixture(scope="module")
def runs(reader, tmp_path_factory):
    """All at once, since they mostly wait."""
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"], check=False).returncode:
        pytest.skip("needs `unshare`, and the right to make a network namespace")
    from offline import QUESTION

    Consultant(reader=reader).ask(QUESTION)  # The first question downloads the models.
    # Nothing but the product's own doing may keep a library quiet.
    quieting = ("CI", "DO_NOT_TRACK", "HF_HUB_OFFLINE", *telemetry._OPT_OUTS)
    env = {k: v for k, v in os.environ.items() if k not in quieting and "PROXY" not in k.upper()}
    options = {
        "env": env | {"PYTHONPATH": str(resource())},
        "cwd": tmp_path_factory.mktemp("offline"),
        "capture_output": True,
        "encoding": "utf-8",
        "timeout": 900,
    }
    command = [*UNSHARE, sys.executable, "-P", resource("tests", "offline.py")]
    with ThreadPoolExecutor(len(WAYS)) as pool:
        return {way: pool.submit(subprocess.run, [*command, way], **options) for way in WAYS}


@pytest.mark.parametrize("way", WAYS)
def test_a_consultation_makes_no_attempt_to_reach_another_host(runs, way):
    done = runs[way].result()
    assert done.returncode == 0, done.stderr
    for words in WAYS[way]:
        assert words in done.stdout
    assert done.stdout.endswith("\n0 attempts\n")
