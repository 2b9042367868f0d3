"""Scoring every entry for a question, by its own words and by the wordings written for it."""

import hashlib
from collections.abc import Collection, Sequence
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from mrc_core.law.casebook import Entry, load_casebook, wordings_of
from mrc_core.progress import track
from mrc_core.search.bm25 import Bm25, Scores, Tables, bm25_tables
from mrc_core.search.entry_vectors import VIEWS, entry_vectors, key
from mrc_core.search.query import Query
from mrc_core.search.sentence_encoder import load_sentence_encoder
from mrc_core.search.store import cached_tables
from mrc_core.search.term_encoder import load_term_encoder
from mrc_core.search.terms import terms_of

_FIELDS = ("question", "text", "wordings")


class EntrySearch:
    """The casebook, or the user's own list of questions, which has no wordings."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.by_id = {entry.id: entry for entry in entries}
        self.rights = np.array([entry.rights.value for entry in entries])
        # An entry that more posts have asked about has more wordings.
        self.asked = np.log1p([len(wordings_of(entry)) for entry in entries], dtype=np.float32)
        self._matters: dict[str, list[Entry]] = {}
        for entry in sorted(
            entries, key=lambda entry: min((r.value for r in entry.rights), default=0)
        ):
            if entry.matter:
                self._matters.setdefault(entry.matter, []).append(entry)
        self.is_casebook = entries[0].passage.is_summary
        self._by_question = {_letters(entry.question): entry for entry in reversed(entries)}

    def asked_exactly(self, question: str) -> Entry | None:
        """The entry whose own question this is, as when a related question is clicked."""
        return self._by_question.get(_letters(question))

    def twins(self, entry: Entry) -> list[Entry]:
        """The entry and those that answer its question for other rights, patents first."""
        return self._matters.get(entry.matter, [entry])

    def related(self, entry: Entry) -> list[Entry]:
        return [self.by_id[name] for name in entry.related]

    def unknown_share(self, terms: Collection[str]) -> float:
        """How many of the terms no entry and no wording has."""
        return sum(term not in self._bm25 for term in terms) / max(len(terms), 1)

    def features(self, query: Query) -> dict[str, Scores]:
        """Each has one value for each entry."""
        vector = load_sentence_encoder().encode_one(query.text)
        # Not `@`: its BLAS threads would go on spinning on the cores that the models need next.
        cosines = np.einsum("vij,j->vi", self._vectors, vector)
        dense = {f"dense.{view}": row for view, row in zip(VIEWS, cosines, strict=True)}
        return self.term_features(query) | dense

    def term_features(self, query: Query) -> dict[str, Scores]:
        """Those that need no transformer."""
        tables, count = self._tables, len(self.entries)
        # A long question would otherwise be surer of its entry than it has reason to be.
        damping = np.float32(max(len(set(query.terms.words)), 4) ** -0.5)
        groups = {"words": query.terms.words + query.lay, "bigrams": query.terms.bigrams}
        features = {
            f"{field}.{group}": self._bm25.scores(field, terms, count) * damping
            for field in _FIELDS
            for group, terms in groups.items()
        }
        each = self._bm25.scores("each", query.terms.all, int(tables["starts"][-1]))
        features["nearest"] = np.maximum.reduceat(each, tables["starts"][:-1]) * damping
        return features | {"terms": np.einsum("ij,j", tables["vectors"], query.vector)}

    @cached_property
    def _vectors(self) -> NDArray[np.float32]:
        return entry_vectors(self.entries)

    @cached_property
    def _bm25(self) -> Bm25:
        return Bm25(self._tables)

    @cached_property
    def _tables(self) -> Tables:
        contents = repr([(key(entry), entry.own_text) for entry in self.entries])
        name = hashlib.sha256(contents.encode(errors="replace")).hexdigest()[:16]
        return cached_tables(name, lambda: _build_tables(self.entries))


@cache
def casebook_search() -> EntrySearch:
    return EntrySearch(load_casebook())


def _build_tables(entries: Sequence[Entry]) -> Tables:
    asked = [
        [terms_of(text).all for text in (entry.question, *wordings_of(entry))]
        for entry in track(entries, "Indexing questions")
    ]
    fields: dict[str, list[Sequence[str]]] = {
        "question": [group[0] for group in asked],
        "text": [terms_of(entry.own_text).all for entry in entries],
        "wordings": [[term for terms in group for term in terms] for group in asked],
        "each": [terms for group in asked for terms in group],
    }
    encode = load_term_encoder().encode
    return bm25_tables(fields) | {
        "starts": np.cumsum([0, *map(len, asked)]),  # Of each entry's rows in the field "each".
        "vectors": np.array([encode(terms) for terms in fields["wordings"]]),
    }


def _letters(question: str) -> str:
    return "".join(filter(str.isalnum, question.lower()))
