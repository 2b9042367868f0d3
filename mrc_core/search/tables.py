"""The arrays that an index searches, computed from its passages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from mrc_core.law.passage import Passage, law_key
from mrc_core.law.rights import right_of_law, rights_of
from mrc_core.law.statutes import annex_names
from mrc_core.search.bm25 import Tables, bm25_of_counts
from mrc_core.search.chunks import Chunk, split_passage
from mrc_core.search.knowledge import Hint, key_of, load_hints
from mrc_core.search.term_encoder import load_term_encoder

# Each BM25 field, and what its rows are.
FIELDS = {
    "text": "chunk",
    "title": "article",
    "article": "article",
    "hints": "passage",
    "article_hints": "article",
}


def build_tables(passages: Sequence[Passage], earlier: Tables | None = None) -> Tables:
    """`earlier` are the tables of much the same passages, and only save time."""
    from mrc_core.search.term_counts import term_counts  # It imports SciPy.

    if not passages:
        return {}
    chunks = [
        (row, Chunk(passage, spans))
        for row, passage in enumerate(passages)
        for spans in split_passage(passage)
    ]
    grouped: dict[object, list[int]] = defaultdict(list)
    for row, passage in enumerate(passages):
        grouped[(passage.law, passage.article) if passage.is_statute else row].append(row)
    articles = [[passages[row] for row in rows] for rows in grouped.values()]
    article_of = np.zeros(len(passages), np.int32)
    for number, rows in enumerate(grouped.values()):
        article_of[rows] = number

    by_key: dict[object, list[Hint]] = defaultdict(list)
    for hint in load_hints() if any(passage.law for passage in passages) else ():
        by_key[hint.key].append(hint)
        by_key[hint.article].append(hint)
    own = [by_key[key_of(passage)] if passage.law else [] for passage in passages]
    wider = [
        by_key[law_key(first.law), first.article] if first.law else [] for first, *_ in articles
    ]

    texts = {
        "text": [searched_text(chunk) for _, chunk in chunks],
        "title": [
            f"{first.heading}\n{first.law if first.is_statute else first.file_name}"
            for first, *_ in articles
        ],
        "article": ["\n".join(passage.text for passage in article) for article in articles],
        "hints": ["\n".join(hint.text for hint in hints) for hints in own],
        "article_hints": ["\n".join(hint.text for hint in hints) for hints in wider],
    }
    counts, terms, lines = term_counts(texts, earlier or {})
    encode = load_term_encoder().encode_counts
    spans = [(number, *span) for number, (_, chunk) in enumerate(chunks) for span in chunk.spans]
    return {
        **bm25_of_counts(counts, terms),
        **lines,
        "spans": np.array(spans, np.int32),  # (spans, 3): chunk, start, end.
        "passage_of": np.array([row for row, _ in chunks], np.int32),
        "article_of": article_of,
        "vectors": encode(counts["text"], terms).astype(np.float16),
        "hint_vectors": encode(counts["hints"], terms).astype(np.float16),
        "rights": np.array([rights_of(passage).value for passage in passages], np.int8),
        "applied": np.array([_applying_rights(passage) for passage in passages], np.int8),
        # Hints were written in proportion to how often an article is asked about.
        "asked": np.array([_count_written(hints) for hints in wider], np.float32),
    }


def searched_text(chunk: Chunk) -> str:
    """The chunk under its title, and with the titles of the annexes that it points to."""
    passage, named = chunk.passage, annex_names(chunk.text)
    annexes = [annex.title.partition("(")[0] for annex in passage.annexes if annex.name in named]
    return "\n".join([passage.law if passage.is_statute else passage.heading, chunk.text, *annexes])


def _applying_rights(passage: Passage) -> int:
    return sum({right_of_law(citation.law).value for citation in passage.applied_by})


def _count_written(hints: Iterable[Hint]) -> int:
    return sum(not hint.labelled for hint in hints)
