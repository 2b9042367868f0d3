"""The benchmark: `make bench`, or `python -m benchmarks.run [PART...]`. It needs Linux.

Each part's figures go into benchmarks/results.json and docs/speed.md as the part ends.
"""

import argparse
import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks import precision, reading, report, scaling, training
from mrc_core.data.dataset import read_dataset
from mrc_core.files import read_json, write_json
from mrc_core.runtime.cpu import thread_count

RESULTS = Path(__file__).with_name("results.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help="reading, start, precision, scaling, training, limits"
    )
    parser.add_argument("--data", type=Path, default=Path("data"), help="holds qa/ and statutes/")
    parser.add_argument("--questions", type=int, default=80, help="of KorQuAD, for the peers")
    parser.add_argument(
        "--precision-questions", type=int, default=200, help="of each set, for fp32"
    )
    given = parser.parse_args()

    korquad = read_dataset(given.data / "qa" / "korquad-dev-part.json")
    random.Random(0).shuffle(korquad)
    patent = [r for r in read_dataset(given.data / "qa" / "patent-dev.jsonl") if r.answers]
    random.Random(0).shuffle(patent)
    parts: dict[str, Callable[[], Any]] = {
        "reading": lambda: reading.compare_readers(korquad[: given.questions], korquad[-1]),
        "start": lambda: reading.first_answer_seconds(korquad[-1]),
        "precision": lambda: precision.measure_precision(
            {
                "KorQuAD": korquad[: given.precision_questions],
                "patent": patent[: given.precision_questions],
            }
        ),
        "scaling": lambda: scaling.measure_scaling(given.data / "statutes"),
        "training": lambda: training.measure_training(given.data / "qa" / "kquad.json"),
        "limits": training.matrix_limits,
    }
    if unknown := set(given.parts) - set(parts):
        parser.error(f"unknown part: {min(unknown)}")
    for name in given.parts or parts:
        figures = parts[name]()
        print(json.dumps({name: figures}, indent=1))
        results = read_json(RESULTS) if RESULTS.exists() else {}
        results |= {"threads": thread_count(), name: figures}
        write_json(RESULTS, results)
        report.write_figures(results)


if __name__ == "__main__":
    main()
