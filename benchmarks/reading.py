"""Our reader beside its peers: the same weights, questions, windows and threads, in turns."""

import json
import os
import statistics
import subprocess
import sys
import time
import venv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.contenders import Pairs
from mrc_core.data.metrics import exact_match, f1
from mrc_core.data.records import Record
from mrc_core.progress import track
from mrc_core.runtime.checkpoint import ADAPTER_WEIGHTS, FAST, find_checkpoint
from mrc_core.runtime.machine import thread_count

ENVIRONMENTS = Path(__file__).with_name(".envs")
PEERS = {"haystack": ["transformers-haystack"], "pipeline": ["transformers<5"]}
# A label, and the contender behind it.
ROWS = {
    "patent-mrc": "ours",
    "Haystack": "haystack",
    "transformers 4 pipeline": "pipeline",
    "bare fp32 loop": "bare",
}

# Beside the fast reader, the peers also run this. Its head is untrained, so it has no score.
BASE = "FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"
ON_BASE = ", on XLM-R base"

_TURN = 10  # Questions.
_STARTS = 3


class Contender:
    def __init__(self, name: str, model: str | None, weights: Path | str = "") -> None:
        """`weights` takes the place of the shipped reader `model`."""
        weights = weights or ((model or "default") if name == "ours" else merged_model(model))
        python = peer_python(name) if name in PEERS else sys.executable
        threads = str(thread_count())
        self._process = subprocess.Popen(
            [python, Path(__file__).with_name("contenders.py"), name, weights],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env=os.environ | {"OMP_NUM_THREADS": threads, "HAYSTACK_TELEMETRY_ENABLED": "False"},
        )

    def ask(self, records: Sequence[Record]) -> dict[str, Any]:
        pairs: Pairs = [(record.question, record.passage) for record in records]
        print(json.dumps(pairs), file=self._process.stdin, flush=True)
        assert self._process.stdout
        reply = self._process.stdout.readline()
        if not reply:
            raise RuntimeError(f"It stopped; run it to see why: {self._process.args}")
        return dict(json.loads(reply))

    def close(self) -> None:
        self._process.communicate()


def peer_python(name: str) -> Path:
    folder = ENVIRONMENTS / name
    python = folder / "bin" / "python"
    if not (folder / ".ready").exists():
        venv.create(folder, with_pip=True, clear=True)
        for packages in ["torch==2.13.0"], PEERS[name]:
            subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        (folder / ".ready").touch()
    return python


def merged_model(model: str | None) -> Path:
    """A shipped reader as a plain checkpoint, with the base's own tokenizer files."""
    shipped = find_checkpoint(model)
    folder = ENVIRONMENTS / f"model-{model or 'default'}"
    weights = folder / "model.safetensors"
    if (
        not weights.exists()
        or weights.stat().st_mtime < (shipped.folder / ADAPTER_WEIGHTS).stat().st_mtime
    ):
        from mrc_core.reader.torch_backend import TorchBackend

        TorchBackend.load(shipped).model.save_pretrained(folder)
        for path in shipped.base.glob("tokenizer*.json"):
            (folder / path.name).write_bytes(path.read_bytes())
    return folder


def compare_readers(
    records: Sequence[Record], warm_up: Record, model: str | None
) -> dict[str, Any]:
    contenders = {label: Contender(name, model) for label, name in ROWS.items()}
    if model == FAST:
        base = find_checkpoint(BASE[0], revision=BASE[1]).base
        peers = {label: name for label, name in ROWS.items() if name in PEERS}
        contenders |= {
            label + ON_BASE: Contender(name, None, base) for label, name in peers.items()
        }
    replies: dict[str, list[dict[str, Any]]] = {label: [] for label in contenders}
    for contender in contenders.values():
        contender.ask([warm_up])
    for first in track(range(0, len(records), _TURN), "Reading in turns"):
        turn = records[first : first + _TURN]
        for label, contender in contenders.items():
            replies[label] += (contender.ask([record]) for record in turn)
    for contender in contenders.values():
        contender.close()
    return {label: _figures(label, replies[label], records) for label in contenders}


def first_answer_seconds(record: Record, model: str | None) -> dict[str, float]:
    """From starting a process to its first answer, with every file in the system's cache."""
    seconds: dict[str, list[float]] = {name: [] for name in ("ours", *PEERS)}
    for _ in range(_STARTS):
        for name, times in seconds.items():
            began = time.perf_counter()
            contender = Contender(name, model)
            contender.ask([record])
            times.append(time.perf_counter() - began)
            contender.close()
    labels = {name: label for label, name in ROWS.items()}
    return {labels[name]: round(statistics.median(times), 2) for name, times in seconds.items()}


def _figures(
    label: str, replies: list[dict[str, Any]], records: Sequence[Record]
) -> dict[str, float]:
    seconds = [reply["seconds"] for reply in replies]
    figures = {
        "questions": len(records),
        "questions_per_second": len(records) / sum(seconds),
        "peak_mb": replies[-1]["megabytes"],
    }
    figures["median_ms"], figures["p95_ms"] = 1000 * np.percentile(seconds, [50, 95])
    answers = [answer for reply in replies for answer in reply["answers"]]
    golds = [[gold.text for gold in record.answers or ()] for record in records]
    for metric in (exact_match, f1) if ROWS.get(label) in ("ours", *PEERS) else ():
        figures[metric.__name__] = 100 * statistics.fmean(map(metric, answers, golds))
    return {name: round(float(value), 2) for name, value in figures.items()}
