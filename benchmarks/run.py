"""The benchmark: `make bench`, or `python -m benchmarks.run [PART...]`. It needs Linux.

Each part's figures go into benchmarks/results.json and docs/speed.md as the part ends.
"""

import argparse
import json
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import interfaces, precision, reading, report, scaling, training
from mrc_core.data.dataset import read_dataset
from mrc_core.files import read_json, write_json
from mrc_core.runtime.machine import thread_count

RESULTS = Path(__file__).with_name("results.json")

_READERS = "default", "fast"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help="reading, start, precision, scaling, interfaces, training, limits"
    )
    parser.add_argument("--data", type=Path, default=Path("data"), help="holds qa/ and statutes/")
    parser.add_argument("--questions", type=int, default=80, help="of KorQuAD, for the peers")
    parser.add_argument(
        "--precision-questions", type=int, default=1_000, help="of KorQuAD, for fp32"
    )
    parser.add_argument("--reader", action="append", choices=_READERS, help="both by default")
    given = parser.parse_args()

    korquad = read_dataset(given.data / "qa" / "korquad-dev-part.json")
    random.Random(0).shuffle(korquad)
    exact = {"KorQuAD": korquad[: given.precision_questions]}
    of_readers: dict[str, Callable[[str | None], Any]] = {
        "reading": partial(reading.compare_readers, korquad[: given.questions], korquad[-1]),
        "start": partial(reading.first_answer_seconds, korquad[-1]),
        "precision": partial(precision.measure_precision, exact),
        "scaling": partial(scaling.measure_scaling, given.data / "statutes"),
    }
    jobs: dict[tuple[str, str], Callable[[], Any]] = {
        (reader, name): partial(measure, None if reader == "default" else reader)
        for reader in given.reader or _READERS
        for name, measure in of_readers.items()
    }
    jobs["default", "interfaces"] = partial(interfaces.measure_interfaces, given.data)
    jobs["machine", "training"] = partial(training.measure_training, given.data / "qa/kquad.json")
    jobs["machine", "limits"] = training.matrix_limits
    if unknown := set(given.parts) - {name for _, name in jobs}:
        parser.error(f"unknown part: {min(unknown)}")
    for (group, name), job in jobs.items():
        if given.parts and name not in given.parts:
            continue
        figures = job()
        print(json.dumps({group: {name: figures}}, indent=1))
        results = read_json(RESULTS) if RESULTS.exists() else {}
        results |= {"threads": thread_count(), group: results.get(group, {}) | {name: figures}}
        write_json(RESULTS, results)
        report.write_figures(results)


if __name__ == "__main__":
    main()
