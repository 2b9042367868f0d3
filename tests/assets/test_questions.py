import json
from collections import Counter

import laws
import pytest

from mrc_core.data.dataset import inspect_dataset, read_dataset
from mrc_core.paths import resource
from mrc_core.search.knowledge import load_hints

FOLDER = resource("assets", "qa")


@pytest.fixture(scope="module")
def sides():
    return {
        side: [
            r
            for path in FOLDER.glob(f"*-{side}.json*")
            for r in read_dataset(path, need=("answers",))
        ]
        for side in ("train", "dev")
    }


def test_the_data_set_has_the_papers_size_and_a_hard_mix(sides):
    records = sides["train"] + sides["dev"]
    answerable = [record for record in records if record.answers]
    types = Counter(record.type for record in answerable)
    assert len(answerable) >= 6_011
    assert len(records) - len(answerable) >= 600
    assert types["A"] <= 0.25 * len(answerable)
    assert types["C"] >= 0.35 * len(answerable)
    assert all(record.category for record in answerable)
    assert len({r.title for r in answerable if "context_hash" in r.extra}) >= 600
    asked = Counter(r.extra["passage_id"] for r in answerable if "passage_id" in r.extra)
    assert len(asked) == 280
    assert min(asked.values()) >= 10


def test_held_out_questions_share_no_passage_with_training_and_are_in_no_hint(sides):
    train, dev = ({record.title for record in sides[side]} - {""} for side in ("train", "dev"))
    assert not train & dev
    assert not {record.question for record in sides["dev"]} & {hint.text for hint in load_hints()}


def test_every_row_fits_the_real_statutes(shared):
    for path in [*FOLDER.glob("*-train.json*"), *FOLDER.glob("*-dev.json*")]:
        assert inspect_dataset(path, statutes=[shared / "statutes", shared / "notices"])[1] == []


def test_a_reference_that_no_longer_fits_is_reported_and_gets_no_passage(tmp_path):
    rows = (FOLDER / "statutes-train.jsonl").read_text("utf-8").splitlines()
    row = next(r for r in map(json.loads, rows) if (r["law"], r["article"]) == ("특허법", "제42조"))
    (tmp_path / "one.jsonl").write_text(json.dumps(row))
    records, problems = inspect_dataset(
        tmp_path / "one.jsonl", statutes=[laws.write_laws(tmp_path / "laws")]
    )
    assert [(p.id, "has changed" in p.message) for p in problems] == [(row["id"], True)]
    assert records[0].passage == ""
