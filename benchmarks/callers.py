"""How a consultation does on questions as callers ask them, which nothing is fitted on.

`python -m benchmarks.callers [casebook] [both]` writes benchmarks/callers.json.
"""

import argparse
import json
import re
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from mrc_core import Answer, Consultant, Index, Reader
from mrc_core.consult.consultation import Consultation
from mrc_core.documents.reading import read_documents
from mrc_core.files import read_json, read_text, write_json, write_text
from mrc_core.law.casebook import load_casebook
from mrc_core.law.passage import law_key
from mrc_core.progress import track

RESULTS = Path(__file__).with_name("callers.json")

Row = dict[str, Any]


def cites(answer: Answer, row: Row) -> bool:
    """By its own article, or one of the first four that it rests on."""
    cited = {(law_key(c.law), c.article) for c in (answer, *answer.basis[:4])}
    return any((law_key(law), article) in cited for law, article in row["articles"])


def holds(text: str, keys: Sequence[str]) -> bool:
    """Figures match whole: `1년` is in neither `11년` nor `1년 4개월`."""
    text = "".join(text.split())
    for key in ("".join(key.split()) for key in keys):
        before = r"(?<![\d만천])" if key[0].isdigit() else ""
        after = r"(?!\d+개월)" if key.endswith("년") else ""
        if re.search(before + re.escape(key) + after, text):
            return True
    return False


def on_the_matter(answers: Sequence[Answer], row: Row, *, quotes: bool = True) -> bool:
    """With `quotes`, a key phrase may stand in an entry's quote of the law."""
    own = {} if quotes else {entry.id: entry.own_text for entry in load_casebook()}
    return any(cites(a, row) and holds(own.get(a.entry, a.passage), row["keys"]) for a in answers)


def score_callers(consultant: Consultant, asked: list[tuple[Row, Consultation]]) -> Row:
    def offered(result: Consultation) -> list[Answer]:
        questions = [*result.choices, *result.related]
        return [answer for question in questions for answer in consultant.ask(question)]

    in_law = [(row, result) for row, result in asked if row["in_law"]]
    return {
        "questions": len(asked),
        "answered": sum(bool(result.answers) for _, result in asked),
        "in_law": len(in_law),
        "in_law_answered": sum(bool(result.answers) for _, result in in_law),
        "on_the_matter": sum(on_the_matter(result.answers, row) for row, result in in_law),
        "without_quotes": sum(on_the_matter(r.answers, row, quotes=False) for row, r in in_law),
        "with_choices_and_related": sum(
            on_the_matter(result.answers, row) or on_the_matter(offered(result), row)
            for row, result in in_law
        ),
    }


def is_right(result: Consultation, row: Row) -> bool:
    return any(
        cites(answer, row) and holds(f"{answer.text}|{answer.sentence}", row["keys"])
        for answer in result.answers
    )


def has_wrong_figure(result: Consultation, row: Row) -> bool:
    return any(
        holds(answer.text, row.get("traps", ())) and not holds(answer.text, row["keys"])
        for answer in result.answers[:1]
    )


def evaluate(consultant: Consultant, folder: Path, log: Path | None) -> Row:
    consultant.ask("특허 출원 방법")  # The models load.
    seconds: dict[str, list[float]] = {"entry": [], "statute": [], "none": []}
    asked: dict[str, list[tuple[Row, Consultation]]] = {}
    sets = {
        name: [json.loads(line) for line in read_text(folder / f"{name}-dev.jsonl").splitlines()]
        for name in ("callers", "common", "deadlines", "patent")
    }
    sets["unanswerable"] = [row for row in sets.pop("patent") if not row["answers"]["text"]]
    off_topic = read_text(folder / "off-topic.txt").splitlines()
    sets["unanswerable"] += [{"question": question} for question in off_topic if question]
    for name, rows in sets.items():
        for row in track(rows, name):
            began = time.perf_counter()
            result = consultant.consult(row["question"])
            source = (
                "none" if not result.answers else "entry" if result.answers[0].entry else "statute"
            )
            seconds[source].append(time.perf_counter() - began)
            asked.setdefault(name, []).append((row, result))
    if log:
        replies = (row | result.to_json() for group in asked.values() for row, result in group)
        write_text(log, "".join(json.dumps(reply, ensure_ascii=False) + "\n" for reply in replies))
    dates = [
        (row["date"], {a.to_json().get("due_date") for a in result.answers} - {None})
        for row, result in asked["deadlines"]
    ]
    return {
        "callers": score_callers(consultant, asked["callers"]),
        "common": {
            "questions": len(asked["common"]),
            "right": sum(is_right(result, row) for row, result in asked["common"]),
            "wrong_figure": sum(has_wrong_figure(result, row) for row, result in asked["common"]),
        },
        "deadlines": {
            "questions": len(dates),
            "right": sum(given == {date} for date, given in dates),
            "wrong": sum(bool(given - {date}) for date, given in dates),
        },
        "unanswerable": {
            "questions": len(asked["unanswerable"]),
            "not_found": sum(not result.answers for _, result in asked["unanswerable"]),
        },
        "median_seconds": {name: round(median(s), 2) for name, s in seconds.items() if s},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("indexes", nargs="*", help="casebook, both")
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--log", type=Path, help="a folder for the replies, to judge by reading")
    given = parser.parse_args()
    reader = Reader.load()
    for name in given.indexes or ("casebook", "both"):
        statutes = read_documents([given.data / "statutes"]).passages if name == "both" else []
        consultant = Consultant(Index.build(statutes, with_handbook=True), reader)
        figures = evaluate(consultant, given.data / "qa", given.log and given.log / f"{name}.jsonl")
        print(json.dumps({name: figures}), flush=True)
        write_json(RESULTS, (read_json(RESULTS) if RESULTS.exists() else {}) | {name: figures})


if __name__ == "__main__":
    main()
