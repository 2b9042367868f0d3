"""The index: passages, and the search over them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mrc_core.errors import MrcError
from mrc_core.law.applications import Applications
from mrc_core.law.casebook import Entry, load_casebook
from mrc_core.law.mentions import Mention, named_articles, only_names_articles
from mrc_core.law.passage import CAPTION_CHARS, Citation, Passage, as_passages, law_key, today
from mrc_core.law.rights import Right, right_of_law
from mrc_core.law.statutes import words_digest
from mrc_core.limits import check_count, check_type
from mrc_core.paths import home_dir
from mrc_core.search.bm25 import Scores, Tables
from mrc_core.search.chunks import Chunk
from mrc_core.search.entries import EntrySearch, casebook_search
from mrc_core.search.knowledge import knowledge_digest
from mrc_core.search.query import Query
from mrc_core.search.scoring import SHARED_TERMS, Scorer
from mrc_core.search.store import INDEX_FILE, Stored, cached_tables, read_index, write_index
from mrc_core.search.tables import build_tables

_CANDIDATES = 400
_NAMED_BONUS = 100.0
_MOST_LAWS = 4  # Of those that have an article of the number asked for.
_ENTRY_SCALE = 20.0  # From the cosines of entries to their logits, as the encoder was trained.


@dataclass(frozen=True, slots=True)
class Hit:
    """A passage by its best chunk. `score` is the log-probability of that among all chunks."""

    chunk: Chunk
    score: float
    match: float  # BM25 of the chunk's own words, which does not depend on the other chunks.
    similarity: float
    rights: Right
    applied: Right
    file_title: str = ""  # Its document's first line, which often names the subject of the rest.

    @property
    def passage(self) -> Passage:
        return self.chunk.passage


class Index:
    """Finds passages for a question. It is read-only, and threads may share it."""

    def __init__(self, stored: Stored) -> None:
        self._stored = stored
        self.with_casebook = stored.with_handbook
        self._texts = _texts(stored.passages)
        self._dated = [row for row, p in enumerate(self._texts) if p.ahead or p.until]
        self._by_article: dict[str, list[int]] = defaultdict(list)
        for row, passage in enumerate(self._texts):
            self._by_article[passage.article].append(row)

    @cached_property
    def passages(self) -> tuple[Passage, ...]:
        casebook = load_casebook() if self.with_casebook else ()
        return (*self._stored.passages, *(entry.passage for entry in casebook))

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self._texts, self._stored.tables)

    @cached_property
    def entry_searches(self) -> list[EntrySearch]:
        """The user's own lists of questions as one, and the casebook."""
        own = [Entry(p, p.text.partition("\n\n")[0]) for p in self._stored.passages if p.question]
        searches = [EntrySearch(own)] if own else []
        return [*searches, casebook_search()] if self.with_casebook else searches

    @cached_property
    def laws(self) -> dict[str, str]:
        """The title of each law that it holds or cites, by `law_key`."""
        titles = {law for p in self.passages for law in (p.law, *(c.law for c in p.basis))}
        return {law_key(title): title for title in sorted(titles) if title}

    @classmethod
    def build(
        cls, passages: Iterable[Passage | str] = (), *, with_handbook: bool = False
    ) -> "Index":
        """Each string is a document of its own."""
        return cls(build_stored(as_passages(passages), with_handbook=with_handbook))

    @classmethod
    def load(cls, folder: Path | str | None = None) -> "Index":
        """A saved index. By default, the casebook and what `mrc statutes` has added."""
        check_type(folder, str | PathLike | None, "The index's folder")
        if folder is None and not (default_index_dir() / INDEX_FILE).exists():
            return cls.handbook()
        stored = read_index(default_index_dir() if folder is None else Path(folder))
        return cls(stored if stored.knowledge == knowledge_digest() else _refreshed(stored))

    @classmethod
    def handbook(cls) -> "Index":
        return cls.build(with_handbook=True)

    def save(self, folder: Path | str) -> None:
        check_type(folder, str | PathLike, "The index's folder")
        write_index(Path(folder), self._stored)

    def search(self, question: str, *, top_k: int = 5) -> list[Hit]:
        """The best passages, one for each article."""
        check_count(top_k, "passages")
        query = Query.parse(question)
        hits = self.rank(query, top_k * 10)
        for search in self.entry_searches:
            hits += _entry_hits(search, query, top_k)
        return list(islice(one_per_article(sorted(hits, key=lambda hit: -hit.score)), top_k))

    def mentions(self, question: str) -> list[Mention]:
        """`제5조` of no named law may be of the caller's contract, unless it is all they ask."""
        bare = len(self._held_laws) == 1 or only_names_articles(question, self.laws)
        return [mention for mention in named_articles(question, self.laws) if mention.law or bare]

    def articles(self, mention: Mention, rights: Right) -> list[list[Passage]]:
        """The named paragraphs by law. If no law is named, the acts on these rights come first."""
        by_law: dict[str, list[Passage]] = defaultdict(list)
        for passage in self.article(mention):
            by_law[passage.law].append(passage)
        acts = sorted(
            (law for law in by_law if " " not in law and right_of_law(law) & (rights or ~rights)),
            key=lambda law: right_of_law(law).value,
        )
        return [by_law[law] for law in acts or by_law][:_MOST_LAWS]

    def entries_on(self, mentions: Sequence[Mention]) -> list[Entry]:
        """The casebook's entries that rest on these articles, those that do so mainly first."""
        named = {(mention.law, mention.article) for mention in mentions}
        resting = [
            (place, entry)
            for entry in (load_casebook() if self.with_casebook and named else ())
            for place, cited in enumerate(entry.passage.basis)
            if (law_key(cited.law), cited.article) in named
        ]
        return [entry for _, entry in sorted(resting, key=lambda pair: pair[0])]

    def article(self, mention: Mention) -> list[Passage]:
        """The paragraphs that are named and are law today, of every law if none is named."""
        return [
            self._texts[row] for row in self._rows(mention) if self._texts[row].in_force(today())
        ]

    def rank(self, query: Query, at_least: int = 0) -> list[Hit]:
        """The best chunks that are law today, fit the question's right and share a term with it."""
        if not self._texts:
            return []
        scores, features = self.scorer.scores(query)
        shared = sum(features[name] for name in SHARED_TERMS)
        named = np.isin(
            self._passage_of, [row for m in self.mentions(query.text) for row in self._rows(m)]
        )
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
        spans = tuple(
            (start, end) for _, start, end in self._stored.tables["spans"][first:last].tolist()
        )
        return Chunk(self._texts[self._passage_of[number]], spans)

    def chunks(self) -> Iterator[Chunk]:
        return map(self.chunk, range(len(self._passage_of)))

    def changed(self, cited: Iterable[Citation]) -> tuple[Citation, ...]:
        """Those that read otherwise here, or are gone. A law that is not here is not judged."""
        held = [citation for citation in cited if law_key(citation.law) in self._held_laws]
        return tuple(citation for citation in held if self._digest(citation) != citation.digest)

    def _digest(self, citation: Citation) -> str:
        texts = [p.text for p in self.article(Mention(law_key(citation.law), citation.article))]
        bodies = [text.partition("\n")[2] for text in texts[1:]]  # Each repeats the heading.
        return words_digest("\n".join(texts[:1] + bodies))

    @cached_property
    def _file_titles(self) -> dict[str, str]:
        def title(passage: Passage) -> str:
            line = passage.text.partition("\n")[0]
            is_row = passage.rows[:1] == ((0, len(line)),)
            return line if passage.source and len(line) <= CAPTION_CHARS and not is_row else ""

        firsts = {passage.source: passage for passage in reversed(self._texts)}
        return {source: title(passage) for source, passage in firsts.items()}

    @cached_property
    def _held_laws(self) -> set[str]:
        return {law_key(passage.law) for passage in self._texts if passage.law}

    @property
    def _passage_of(self) -> NDArray[np.int32]:
        return self._stored.tables["passage_of"]

    @cached_property
    def _span_chunks(self) -> NDArray[np.int64]:
        return self._stored.tables["spans"][:, 0].astype(np.int64)

    def _hit(self, number: int, score: float, features: dict[str, Scores]) -> Hit:
        return Hit(
            self.chunk(number),
            score,
            match=float(features["text.words"][number] + features["text.bigrams"][number]),
            similarity=float(features["dense.text"][number]),
            rights=Right(int(self.scorer.rights[number])),
            applied=Right(int(self.scorer.applied[number])),
            file_title=self._file_titles[self._texts[self._passage_of[number]].source],
        )

    def _in_force(self) -> NDArray[np.bool_]:
        day = today()
        return ~np.isin(
            self._passage_of, [r for r in self._dated if not self._texts[r].in_force(day)]
        )

    def _rows(self, mention: Mention) -> list[int]:
        rows = [
            row
            for row in self._by_article.get(mention.article, ())
            if self._texts[row].law and mention.law in ("", law_key(self._texts[row].law))
        ]
        return [r for r in rows if self._texts[r].paragraph == mention.paragraph != ""] or rows


def build_stored(
    passages: list[Passage], *, with_handbook: bool, earlier: Tables | None = None
) -> Stored:
    own = _latest_versions(passages)
    if not own and not with_handbook:
        raise MrcError("There is no text to index.")
    applications = Applications(own)
    own = [
        replace(p, applied_by=applications.of(p.law, p.article, p.paragraph)) if p.is_statute else p
        for p in own
    ]
    return Stored(own, with_handbook, knowledge_digest(), build_tables(_texts(own), earlier))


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


def _texts(passages: Sequence[Passage]) -> list[Passage]:
    """Those that are searched as text and read, and not matched as entries."""
    return [passage for passage in passages if not passage.question]


def _entry_hits(search: EntrySearch, query: Query, top_k: int) -> list[Hit]:
    features = search.features(query)
    logits = _ENTRY_SCALE * features["dense.wordings"]
    scores = logits - np.logaddexp.reduce(logits)
    match = features["wordings.words"] + features["text.words"]
    hits = []
    for row in np.argsort(-scores, kind="stable")[:top_k]:
        entry = search.entries[row]
        chunk = Chunk(entry.passage, ((0, len(entry.passage.text)),))
        values = float(scores[row]), float(match[row]), float(features["terms"][row])
        hits += [Hit(chunk, *values, entry.rights, Right.NONE)] if match[row] else []
    return hits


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
    """With tables from today's hints. The user's file is kept as it is."""
    name = hashlib.sha256(ascii(stored.passages).encode()).hexdigest()[:16]
    tables = cached_tables(name, lambda: build_tables(_texts(stored.passages)))
    return replace(stored, knowledge=knowledge_digest(), tables=tables)
