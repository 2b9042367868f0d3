"""The index: passages, and the search over them."""

import contextlib
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mrc_core.errors import MrcError
from mrc_core.law.applications import Applications
from mrc_core.law.handbook import load_handbook, outdated
from mrc_core.law.passage import Citation, Passage, law_key, today
from mrc_core.law.statutes import words_digest
from mrc_core.paths import cache_dir, home_dir
from mrc_core.search.chunks import Chunk
from mrc_core.search.knowledge import knowledge_digest
from mrc_core.search.mentions import named_articles
from mrc_core.search.rights import Right
from mrc_core.search.scoring import SHARED_TERMS, Query, Scorer, Scores
from mrc_core.search.store import INDEX_FILE, Stored, read_index, write_index
from mrc_core.search.tables import Tables, build_tables

_CANDIDATES = 400
_NAMED_BONUS = 100.0


@dataclass(frozen=True, slots=True)
class Hit:
    """A passage by its best chunk. `score` is the log-probability of that among all chunks."""

    chunk: Chunk
    score: float
    match: float  # BM25 of the chunk's own words, which does not depend on the other chunks.
    similarity: float
    rights: Right
    applied: Right

    @property
    def passage(self) -> Passage:
        return self.chunk.passage


class Index:
    """Finds passages for a question. It is read-only, and threads may share it."""

    def __init__(self, stored: Stored) -> None:
        self._stored = stored
        self.passages = _all_passages(stored.passages, stored.with_handbook)
        self.scorer = Scorer(self.passages, stored.tables)
        self._spans = stored.tables["spans"]
        self._passage_of = stored.tables["passage_of"]
        self._dated = [row for row, p in enumerate(self.passages) if p.ahead or p.until]
        self._by_article: dict[str, list[int]] = defaultdict(list)
        for row, passage in enumerate(self.passages):
            self._by_article[passage.article].append(row)
        self._laws = {law_key(passage.law) for passage in self.passages if passage.law}

    @classmethod
    def build(cls, passages: Iterable[Passage] = (), *, with_handbook: bool = False) -> "Index":
        own = _latest_versions([passage for passage in passages if passage.text.strip()])
        if not own and not with_handbook:
            raise MrcError("There is no text to index.")
        applications = Applications(own)
        own = [
            replace(p, applied_by=applications.of(p.law, p.article, p.paragraph))
            if p.is_statute
            else p
            for p in own
        ]
        tables = build_tables(_all_passages(own, with_handbook))
        return cls(Stored(own, with_handbook, knowledge_digest(), tables))

    @classmethod
    def load(cls, folder: Path | str | None = None) -> "Index":
        """A saved index. By default, the handbook and what `mrc statutes` has added."""
        if folder is None and not (default_index_dir() / INDEX_FILE).exists():
            return cls.handbook()
        stored = read_index(Path(folder) if folder else default_index_dir())
        return cls(stored if stored.knowledge == knowledge_digest() else _refreshed(stored))

    @classmethod
    def handbook(cls) -> "Index":
        return cls(_refreshed(Stored((), True, "", {})))

    def save(self, folder: Path | str) -> None:
        write_index(Path(folder), self._stored)

    def search(self, question: str, *, top_k: int = 5) -> list[Hit]:
        """The best passages, one for each article."""
        if top_k < 1:
            raise MrcError("The number of passages must be at least 1.")
        return list(islice(one_per_article(self.rank(Query.parse(question), top_k * 10)), top_k))

    def rank(self, query: Query, at_least: int = 0) -> list[Hit]:
        """The best chunks that are law today, fit the question's right and share a term with it."""
        scores, features = self.scorer.scores(query)
        shared = sum(features[name] for name in SHARED_TERMS)
        named = self._named(query)
        allowed = ((self.scorer.fits(query.rights) & (shared > 0)) | named) & self._in_force()
        rows = np.flatnonzero(allowed)
        if not len(rows):
            return []
        scores = scores[rows] + _NAMED_BONUS * named[rows]
        scores = scores - scores.max()
        scores -= np.log(np.exp(scores).sum())
        most = min(max(_CANDIDATES, at_least), len(rows))
        best = np.argpartition(-scores, most - 1)[:most]
        best = best[np.lexsort((best, -scores[best]))]
        return [self._hit(int(rows[i]), float(scores[i]), features) for i in best]

    def chunk(self, number: int) -> Chunk:
        first, last = np.searchsorted(self._span_chunks, [number, number + 1])
        spans = tuple((start, end) for _, start, end in self._spans[first:last].tolist())
        return Chunk(self.passages[self._passage_of[number]], spans)

    def chunks(self) -> Iterator[Chunk]:
        return map(self.chunk, range(len(self._passage_of)))

    @cached_property
    def outdated(self) -> dict[str, list[Citation]]:
        """By ID, the handbook's passages whose articles read otherwise in this index's statutes."""
        summaries = [passage for passage in self.passages if passage.is_summary]
        cited = {citation.article for passage in summaries for citation in passage.basis}
        texts: dict[tuple[str, str], str] = {}
        for passage in self.passages if summaries else ():
            if passage.is_statute and passage.article in cited and passage.in_force(today()):
                key = law_key(passage.law), passage.article
                body = passage.text.partition("\n")[2]  # Each paragraph repeats the heading.
                texts[key] = f"{texts[key]}\n{body}" if key in texts else passage.text
        return outdated(summaries, {key: words_digest(text) for key, text in texts.items()})

    @cached_property
    def _span_chunks(self) -> NDArray[np.int64]:
        return self._spans[:, 0].astype(np.int64)

    def _hit(self, number: int, score: float, features: dict[str, Scores]) -> Hit:
        return Hit(
            self.chunk(number),
            score,
            match=float(features["text.words"][number] + features["text.bigrams"][number]),
            similarity=float(features["dense.text"][number]),
            rights=Right(int(self.scorer.rights[number])),
            applied=Right(int(self.scorer.applied[number])),
        )

    def _in_force(self) -> NDArray[np.bool_]:
        day = today()
        return ~np.isin(
            self._passage_of, [r for r in self._dated if not self.passages[r].in_force(day)]
        )

    def _named(self, query: Query) -> NDArray[np.bool_]:
        rows = []
        for law, article, paragraph in named_articles(query.text, self._laws):
            found = [(row, self.passages[row]) for row in self._by_article.get(article, ())]
            found = [(row, p) for row, p in found if law in ("", law_key(p.law))]
            found = [(row, p) for row, p in found if p.is_statute] or found
            rows += [row for row, p in found if p.paragraph == paragraph != ""] or [
                row for row, _ in found
            ]
        return np.isin(self._passage_of, rows)


def default_index_dir() -> Path:
    return home_dir() / "index"


def one_per_article(hits: Iterable[Hit]) -> Iterator[Hit]:
    seen = set()
    for hit in hits:
        passage = hit.passage
        key = (passage.law, passage.article) if passage.is_statute else passage
        if key not in seen:
            seen.add(key)
            yield hit


def _all_passages(own: Sequence[Passage], with_handbook: bool) -> tuple[Passage, ...]:
    return (*own, *(load_handbook() if with_handbook else ()))


def _latest_versions(passages: list[Passage]) -> list[Passage]:
    """Where two files hold one law, each gives way to the next on the day that it takes effect."""
    starts: dict[str, dict[str, str]] = defaultdict(dict)  # By law and file.
    for p in passages:
        if p.is_statute:
            files = starts[law_key(p.law)]
            files[p.source] = min(p.effective_date, files.get(p.source, p.effective_date))

    def dated(passage: Passage) -> Passage:
        files = starts[law_key(passage.law)]
        start = files[passage.source]
        later = [day for day in (*files.values(), passage.until) if day > start]
        ahead = passage.ahead or (start > min(files.values()) and start == passage.effective_date)
        return replace(passage, until=min(later, default=""), ahead=ahead)

    return [dated(p) if p.is_statute and len(starts[law_key(p.law)]) > 1 else p for p in passages]


def _refreshed(stored: Stored) -> Stored:
    """With tables from today's hints and handbook, which are cached. The user's file is kept."""
    digest = hashlib.sha256(ascii((stored.passages, stored.with_handbook)).encode()).hexdigest()[
        :16
    ]
    folder = cache_dir() / "indexes" / digest
    with contextlib.suppress(MrcError):
        if (cached := read_index(folder)).knowledge == knowledge_digest():
            return replace(stored, knowledge=cached.knowledge, tables=cached.tables)
    tables: Tables = build_tables(_all_passages(stored.passages, stored.with_handbook))
    fresh = replace(stored, knowledge=knowledge_digest(), tables=tables)
    with contextlib.suppress(MrcError):  # A cache that cannot be written costs only time.
        write_index(folder, replace(fresh, passages=()))
    return fresh
