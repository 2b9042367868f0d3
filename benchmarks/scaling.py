"""A question over all the statutes, and what ten times the statutes or the passage costs.

Each measurement is a process of its own, so that its peak memory is its own.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.contenders import peak_megabytes
from mrc_core import Consultant, Index, Reader
from mrc_core.data.dataset import read_dataset
from mrc_core.law.casebook import load_casebook
from mrc_core.law.statute_markdown import read_statutes
from mrc_core.paths import resource

_QUESTIONS = 40
_PASSAGE_CHARS = 3_000


def measure_scaling(statutes: Path, model: str | None) -> dict[str, Any]:
    def apart(*arguments: object) -> Any:
        command = [sys.executable, "-m", "benchmarks.scaling", *map(str, arguments)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    with tempfile.TemporaryDirectory() as scratch:
        return {
            f"{times}x": {
                "index": apart("index", times, statutes, Path(scratch, str(times))),
                "question": apart("question", Path(scratch, str(times)), model or ""),
                "passage": apart("passage", times, model or ""),
            }
            for times in (1, 10)
        }


def build_index(times: str, statutes: str, folder: str) -> dict[str, float]:
    """Copies under other titles, with every line made different so that no cache helps."""
    began = time.perf_counter()
    passages = [
        replace(p, law=f"{p.law} {copy}", text=p.text.replace("\n", f" {copy}\n") + f" {copy}")
        if copy
        else p
        for copy in range(int(times))
        for statute in read_statutes(Path(statutes))
        for p in statute.passages()
    ]
    Index.build(passages).save(folder)
    return {"passages": len(passages), "seconds": time.perf_counter() - began}


def ask_index(folder: str, model: str) -> dict[str, float]:
    consultant = Consultant(Index.load(folder), Reader.load(model or None))
    records = read_dataset(resource("assets", "qa", "statutes-dev.jsonl"), need=())
    seconds = []
    for record in records[:: len(records) // _QUESTIONS]:
        began = time.perf_counter()
        consultant.ask(record.question)
        seconds.append(time.perf_counter() - began)
    return {"median_ms": 1000 * statistics.median(seconds[1:])}


def read_passage(times: str, model: str) -> dict[str, float]:
    """The median of three."""
    reader = Reader.load(model or None)
    text = "\n".join(entry.passage.text for entry in load_casebook())
    reader.ask("심사청구는 언제까지 하나요?", text[-500:])
    seconds, size = [], _PASSAGE_CHARS * int(times)
    for start in range(0, 30 * _PASSAGE_CHARS, 10 * _PASSAGE_CHARS):
        began = time.perf_counter()
        reader.ask("심사청구는 언제까지 하나요?", text[start : start + size])
        seconds.append(time.perf_counter() - began)
    return {"characters": size, "seconds": statistics.median(seconds)}


if __name__ == "__main__":
    jobs: dict[str, Any] = {"index": build_index, "question": ask_index, "passage": read_passage}
    figures = jobs[sys.argv[1]](*sys.argv[2:]) | {"peak_mb": peak_megabytes()}
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))
