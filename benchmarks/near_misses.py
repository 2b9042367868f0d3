"""Whether the reader minds whose figure it is: `python -m benchmarks.near_misses`.

At the default threshold, a near miss must get "not found", and any other question its answer.
"""

import argparse
from collections import Counter
from pathlib import Path

from mrc_core import Reader
from mrc_core.data.dataset import read_dataset
from mrc_core.training.calibration import is_right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data/qa/near-miss-dev.jsonl"))
    parser.add_argument("--model")
    given = parser.parse_args()
    records = read_dataset(given.data)
    replies = Reader.load(given.model).ask_many((r.question, r.passage) for r in records)
    asked, right = Counter[str](), Counter[str]()
    for record, answers in zip(records, replies, strict=True):
        kind = record.extra.get("kind", record.type)
        asked[kind] += 1
        right[kind] += (
            is_right(answers[0].span, record.gold_texts) if answers else not record.answers
        )
    for kind, count in asked.items():
        print(f"{kind}: {right[kind]} of {count}")


if __name__ == "__main__":
    main()
