"""How well the statutes alone answer the evaluation questions, which nothing is fitted on.

`python -m benchmarks.consultation [INDEX...]` writes benchmarks/consultation.json.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from mrc_core import Consultant, Index, Reader
from mrc_core.analysis.scores import by_slice, score_rows
from mrc_core.data.dataset import read_dataset
from mrc_core.data.records import Record
from mrc_core.documents.reading import read_documents
from mrc_core.files import read_json, read_text, write_json
from mrc_core.progress import track
from mrc_core.reader.window_cache import WindowCache
from mrc_core.search.query import Query
from mrc_core.search.scoring import shipped_weights, weigh
from mrc_core.training.calibration import is_right

RESULTS = Path(__file__).with_name("consultation.json")


def evaluate(consultant: Consultant, records: Sequence[Record], log: Path | None) -> dict[str, Any]:
    forced, shown, found, lines = {}, {}, {}, []
    for record in track(records, "Consulting"):
        always = consultant.consult(record.question, always_answer=True)
        forced[record.id] = always.answers[0].span if always.answers else ""
        answers = consultant.ask(record.question)
        shown[record.id] = answers[0].span if answers else ""
        article = record.extra.get("law"), record.extra.get("article")
        found[record.id] = article in [(h.passage.law, h.passage.article) for h in always.hits[:5]]
        if answers:
            gold = [gold.text for gold in record.answers or ()]
            lines.append(
                [record.question, gold, answers[0].text, answers[0].label, answers[0].sentence]
            )
    if log:
        log.write_text(
            "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), "utf-8"
        )

    answerable = [record for record in records if record.answers]
    rows = score_rows(answerable, forced)
    types = by_slice(rows, "type").set_index("type")

    def figures(group: Sequence[Record], scores: Any) -> dict[str, float]:
        answered = [record for record in group if shown[record.id]]
        return {
            "questions": len(group),
            "article_in_first_5": round(100 * fmean(found[record.id] for record in group), 1),
            "exact_match": round(float(scores["exact_match"]), 1),
            "f1": round(float(scores["f1"]), 1),
            "answered": len(answered),
            "answered_and_right": sum(is_right(shown[r.id], r.gold_texts) for r in answered),
        }

    unanswerable = [record for record in records if not record.answers]
    return {
        "all": figures(answerable, rows[["exact_match", "f1"]].mean()),
        **{t: figures([r for r in answerable if r.type == t], types.loc[t]) for t in types.index},
        "unanswerable": len(unanswerable),
        "not_found": sum(not shown[record.id] for record in unanswerable),
    }


def search_without_hints(index: Index, records: Sequence[Record]) -> dict[str, float]:
    """How often the article is among the first five. The term encoder was tuned on the hints."""
    plain, chunks = shipped_weights()["plain"], list(index.chunks())
    variants = {
        "no_hints": plain,
        "no_hints_or_term_encoder": {k: w for k, w in plain.items() if k != "dense.text"},
    }
    found: dict[str, list[bool]] = {name: [] for name in variants}
    for record in (record for record in records if record.answers):
        query = Query.parse(record.question)
        features, fits = index.scorer.features(query, plain), index.scorer.fits(query.rights)
        for name, weights in variants.items():
            rows = [row for row in np.argsort(-weigh(features, weights))[:200] if fits[row]]
            articles = dict.fromkeys(
                (chunks[r].passage.law, chunks[r].passage.article) for r in rows
            )
            found[name].append((record.extra["law"], record.extra["article"]) in list(articles)[:5])
    return {name: round(100 * fmean(hits), 1) for name, hits in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("indexes", nargs="*", help="statutes, act-pdf, act-markdown")
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument(
        "--log", type=Path, help="a folder for the answers shown, to judge by reading"
    )
    parser.add_argument("--model")
    given = parser.parse_args()
    data = given.data
    records = read_dataset(data / "qa" / "patent-dev.jsonl")
    off_topic = read_text(data / "qa" / "off-topic.txt").splitlines()
    everything = records + [Record(f"off-{i}", q, answers=()) for i, q in enumerate(off_topic) if q]

    def passages(*paths: Path) -> Any:
        return read_documents(paths).passages

    printed = passages(*(data / "files").glob("특허법*.pdf"))
    on_the_act = [
        record
        for record in records
        if record.answers
        and record.extra["law"] == "특허법"
        and any(
            p.article == record.extra["article"] and record.answers[0].text in p.text
            for p in printed
        )
    ]
    runs: dict[str, tuple[Callable[[], Index], list[Record]]] = {
        "statutes": (lambda: Index.build(passages(data / "statutes")), everything),
        "act-pdf": (lambda: Index.build(printed), on_the_act),
        "act-markdown": (
            lambda: Index.build(passages(data / "statutes/특허법/법률.md")),
            on_the_act,
        ),
    }
    reader = Reader.load(given.model)
    reader.backend = WindowCache(reader.backend)  # Each question is asked more than once.
    for name in given.indexes or runs:
        build, asked = runs[name]
        log = given.log and given.log / f"{name}.jsonl"
        index = build()
        figures = evaluate(Consultant(index, reader), asked, log)
        if name == "statutes":
            figures["article_in_first_5_with"] = search_without_hints(index, asked)
        result = {f"{name}.{given.model}" if given.model else name: figures}
        print(json.dumps(result), flush=True)
        write_json(RESULTS, (read_json(RESULTS) if RESULTS.exists() else {}) | result)


if __name__ == "__main__":
    main()
