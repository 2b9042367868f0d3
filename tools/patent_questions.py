"""Our own data set, the indexes that it is asked against, and the training files made from it."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from mrc_core.data.dataset import read_dataset
from mrc_core.data.records import Gold, Record
from mrc_core.law.passage import Passage
from mrc_core.law.rights import Right
from mrc_core.law.statute_markdown import read_statutes
from mrc_core.limits import MAX_QUESTION_CHARS
from mrc_core.paths import resource
from mrc_core.progress import track
from mrc_core.search.chunks import Chunk
from mrc_core.search.index import Hit, Index
from mrc_core.search.query import Query
from tools.search_weights import holds_answer, is_source

_CONFUSABLE = 6  # A negative is drawn from this many of the search's best wrong chunks.


class PatentQuestions:
    def __init__(self, statutes: Sequence[Path]) -> None:
        self._statutes = statutes

    def read(self, name: str) -> list[Record]:
        """A file of `assets/qa` by its stem, such as `statutes-dev`."""
        path = next(resource("assets", "qa").glob(f"{name}.json*"))
        return read_dataset(path, statutes=self._statutes)

    def facts(self, split: str) -> list[Record]:
        """Questions in a legal one's words, which ask for a statistic, an address or the like."""
        return [r for r in self.read(f"out-of-scope-{split}") if r.extra.get("asks") == "fact"]

    @cached_property
    def statute_index(self) -> Index:
        return Index.build(self._passages)

    @cached_property
    def handbook_index(self) -> Index:
        """Of the data set's own passages, which summarise the law."""
        records = [*self.read("handbook-train"), *self.read("handbook-dev")]
        passages = [Passage(r.passage, title=r.title, id=r.extra["passage_id"]) for r in records]
        return Index.build(list(dict.fromkeys(passages)))

    @cached_property
    def _passages(self) -> list[Passage]:
        return [p for statute in read_statutes(*self._statutes) for p in statute.passages()]

    def training_files(self) -> dict[str, list[Record]]:
        """Each question with its whole source, with the chunk that a consultation would read, and
        with a chunk that search confuses with that. No held-out passage is among them.
        """
        statutes, handbook = self.read("statutes-train"), self.read("handbook-train")
        held_out = [*self.read("statutes-dev"), *self.read("handbook-dev")]
        short_held_out = [*self.read("statutes-short-dev"), *self.read("handbook-short-dev")]
        titles = {record.title for record in held_out}
        short_statutes, short_handbook = (
            self.read(f"{name}-short-train") for name in ("statutes", "handbook")
        )
        short = [(self.statute_index, short_statutes), (self.handbook_index, short_handbook)]
        kept_out = titles | {record.title for record in short_held_out}
        outside = [r for r in self.read("out-of-scope-train") if "asks" not in r.extra]
        asked = [
            (self.statute_index, statutes + outside[::2]),
            (self.handbook_index, handbook + outside[1::2]),
        ]
        return {
            "articles": [record for record in statutes if record.answers],
            "chunks": list(self._in_chunks(statutes)),
            "handbook": [record for record in handbook if record.answers],
            "unanswerable": [record for record in statutes + handbook if not record.answers],
            "confusable": [
                r for index, records in asked for r in _confusable(index, records, titles)
            ],
            "dev": held_out,
            "short-chunks": list(self._in_chunks(short_statutes)),
            "short-handbook": [record for record in short_handbook if record.answers],
            "short-unanswerable": [r for r in short_statutes + short_handbook if not r.answers],
            "other-right": [
                r for index, records in short for r in _of_another_right(index, records, kept_out)
            ],
            "short-dev": short_held_out,
        }

    def _in_chunks(self, records: Sequence[Record]) -> Iterator[Record]:
        chunks: dict[tuple[str, str], list[Chunk]] = defaultdict(list)
        for chunk in self.statute_index.chunks():
            chunks[chunk.passage.law, chunk.passage.article].append(chunk)
        for record in records:
            for chunk in (
                chunks[record.extra["law"], record.extra["article"]] if record.answers else ()
            ):
                gold = (record.answers or ())[0]
                # A paragraph is the article's heading line, and then a slice of the article.
                heading, _, body = chunk.passage.text.partition("\n")
                shift = (
                    len(heading) + 1 - record.passage.find(body)
                    if gold.span[0] > len(heading)
                    else 0
                )
                span = chunk.from_passage(gold.span[0] + shift, gold.span[1] + shift)
                if span and chunk.text[slice(*span)] == gold.text:
                    yield replace(record, passage=chunk.text, answers=(Gold(gold.text, span[0]),))
                    break


def _confusable(index: Index, records: Sequence[Record], held_out: set[str]) -> Iterator[Record]:
    chooser = random.Random(0)
    for record in track(records, "Finding negatives"):
        if record.extra["kind"] in ("not_in_passage", "foreign_law"):
            continue  # Another article may answer the one, and a rule stops the other.
        hits = index.rank(Query.parse(record.question))[: 3 * _CONFUSABLE]
        wrong = [
            hit
            for hit in hits
            if not _may_answer(hit, record, hits) and _title(hit) not in held_out
        ]
        if wrong:
            near = wrong[:_CONFUSABLE]
            hit = chooser.choices(near, [1 / (rank + 1) for rank in range(len(near))])[0]
            yield replace(record, passage=hit.chunk.text, answers=(), title=_title(hit))


def _of_another_right(
    index: Index, records: Sequence[Record], held_out: set[str]
) -> Iterator[Record]:
    """A question on one right with the like passage on another, which has another answer."""
    for record in track(records, "Finding other rights' passages"):
        query = Query.parse(record.question)
        if not (record.answers and query.rights):
            continue
        gold = "".join(record.answers[0].text.split())
        for hit in index.rank(replace(query, rights=Right.NONE))[:_CONFUSABLE]:
            about = (
                hit.rights | hit.applied | Query.parse(hit.chunk.text[:MAX_QUESTION_CHARS]).rights
            )
            other = hit.rights and not about & query.rights
            if other and gold not in "".join(hit.chunk.text.split()):
                if _title(hit) not in held_out:
                    yield replace(record, passage=hit.chunk.text, answers=(), title=_title(hit))
                break


def _may_answer(hit: Hit, record: Record, hits: Sequence[Hit]) -> bool:
    """It has the answer's words, or is the same matter under another right."""
    if not record.answers:
        return False
    gold = "".join(record.answers[0].text.split())
    if gold in "".join(hit.chunk.text.split()) or holds_answer(hit.chunk, record):
        return True
    own = next((other for other in hits if is_source(other.passage, record)), None)
    if own is None or (record.extra["kind"] == "list" and hit.passage == own.passage):
        return True
    return bool(hit.rights and own.rights and not hit.rights & own.rights)


def _title(hit: Hit) -> str:
    passage = hit.passage
    return passage.title if passage.is_summary else f"{passage.law} {passage.article}".strip()
