"""Our questions on the public sets' Wikipedia passages, which are stored without the passages."""

import json
from collections.abc import Sequence
from pathlib import Path

from mrc_core.data.dataset import read_dataset
from mrc_core.data.records import Gold, Record
from mrc_core.data.references import text_hash
from mrc_core.errors import MrcError
from mrc_core.files import read_text
from mrc_core.paths import resource
from mrc_core.progress import note

QUESTIONS = resource("assets", "wikipedia", "questions.jsonl")


def with_passages(sets: Sequence[Path], questions: Path = QUESTIONS) -> list[Record]:
    """The questions whose passage stands, unchanged, in one of these data sets."""
    sources = {
        text_hash(record.passage): record
        for path in sets
        for record in read_dataset(path, need=("passage",))
    }
    rows = [json.loads(line) for line in read_text(questions).splitlines()]
    records = []
    for number, row in enumerate(rows, 1):
        if source := sources.get(row["context_hash"]):
            gold = Gold(source.passage[row["start"] : row["end"]], row["start"])
            records.append(
                Record(f"wiki-{number}", row["question"], source.passage, (gold,), source.title)
            )
    if not records:
        raise MrcError("None of the passages is in these files; name KLUE-MRC, K-QuAD or TyDi QA.")
    if len(records) < len(rows):
        note(f"Left out {len(rows) - len(records):,} questions whose passage is in no file.")
    return records
