"""Questions with the texts that answer them: on the statutes, the casebook and users' own files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from mrc_core.consult.post import Part, split_post
from mrc_core.law.casebook import Entry, load_casebook, wordings_of
from mrc_core.law.posts import Ask, Post, load_posts
from mrc_core.progress import track
from mrc_core.search.chunks import Chunk
from mrc_core.search.entries import casebook_search
from mrc_core.search.knowledge import key_of, load_hints
from mrc_core.search.query import Query
from mrc_core.search.tables import searched_text
from tools.office_sets import load_collections, load_sheets
from tools.patent_questions import PatentQuestions

_RIVALS = 8
_POST_REPEATS = 2  # Posts are fewer than wordings, and more like what callers write.
_UNSPACED = 0.06  # This share of the questions lose half their spaces.


@dataclass(frozen=True, slots=True)
class Example:
    """Any of `answers` is right, and none of `rivals`, which a search confuses with them."""

    question: str
    answers: tuple[str, ...]
    rivals: tuple[str, ...]


def statute_examples(folders: Sequence[Path], count: int, random: Random) -> list[Example]:
    if not count:
        return []
    questions = PatentQuestions(folders)
    index = questions.statute_index
    chunks: dict[object, list[Chunk]] = defaultdict(list)
    for chunk in index.chunks():
        chunks[key_of(chunk.passage)].append(chunk)
    asked: list[tuple[str, object]] = [(h.text, h.key) for h in load_hints() if h.key in chunks]
    asked += [(record.question, None) for record in questions.read("out-of-scope-train")]
    examples = []
    for text, key in track(random.sample(asked, min(count, len(asked))), "Finding rivals"):
        hits = index.rank(Query.parse(text))[:40]
        # A hint names a paragraph; of a long one, it means the chunk that the search likes best.
        own = next((hit for hit in hits if key_of(hit.passage) == key), None)
        if key and not own:
            continue
        rivals = [
            searched_text(hit.chunk)
            for hit in hits
            # Another right's twin may well answer a question that names no right.
            if key_of(hit.passage) != key
            and not (own and own.rights and hit.rights and not own.rights & hit.rights)
        ]
        answers = (searched_text(own.chunk),) if own else ()
        examples.append(Example(text, answers, tuple(rivals[:_RIVALS])))
    return examples


def casebook_examples(count: int, random: Random) -> list[Example]:
    """The training posts' questions, those on mere facts, and `count` of the entries' wordings."""
    if not count:
        return []
    search = casebook_search()
    answering: dict[str, list[Entry]] = defaultdict(list)
    for entry in load_casebook():
        for text in (entry.question, *wordings_of(entry)):
            answering[text].append(entry)
    posts = load_posts("train")
    for post in posts:  # These come below, split as a consultation splits them.
        for ask in post.asks:
            answering.pop(post.wording(ask), None)
    asked = random.sample(list(answering.items()), min(count, len(answering)))
    asked += _POST_REPEATS * [
        (part.query.text, [search.by_id[name] for ask in asks for name in ask.entries])
        for post in posts
        for part, asks in labelled_parts(post)
        if not any(ask.unclear or ask.foreign for ask in asks)
    ]
    asked += _POST_REPEATS * [(r.question, []) for r in PatentQuestions([]).facts("train")]
    examples = []
    for text, entries in track(asked, "Finding rivals"):
        query = Query.parse(text)
        features = search.term_features(query)
        scores = features["wordings.words"] + features["wordings.bigrams"] / 2
        near = [search.entries[row] for row in np.argsort(-scores)[: 2 * _RIVALS]]
        # Another right's twin is a rival only where the question names a right.
        twins = [twin for entry in entries for twin in search.twins(entry)]
        wrong = [twin for twin in twins if query.rights and not twin.rights & query.rights]
        rivals = [e for e in (*wrong[:1], *(e for e in near if e not in twins)) if e not in entries]
        examples.append(
            Example(
                _unspaced(text, random) if random.random() < _UNSPACED else text,
                tuple(entry.summary for entry in entries),
                tuple(entry.summary for entry in rivals[:_RIVALS]),
            )
        )
    return examples


def office_examples(count: int, random: Random) -> list[Example]:
    """Look-alike documents and FAQ sheets, on other subjects than ours."""
    examples = []
    for index, questions in load_collections("train") if count else ():
        for question in questions:
            hits = index.rank(Query.parse(question.text))
            right = [searched_text(hit.chunk) for hit in hits if question.is_in(hit.chunk)]
            wrong = [searched_text(hit.chunk) for hit in hits if not question.is_in(hit.chunk)]
            examples.append(Example(question.text, tuple(right[:1]), tuple(wrong[:_RIVALS])))
    for search, asked in load_sheets("train") if count else ():
        for text, entry in asked:
            scores = search.term_features(Query.parse(text))["wordings.bigrams"]
            near = [search.entries[row] for row in np.argsort(-scores)[:_RIVALS]]
            rivals = tuple(other.summary for other in near if other != entry)
            examples.append(Example(text, (entry.summary,) if entry else (), rivals))
    return random.sample(examples, min(count, len(examples)))


def labelled_parts(post: Post) -> Iterator[tuple[Part, list[Ask]]]:
    """Each part that a consultation finds in the post, with the asks that it stands for."""
    parts = split_post(post.text)
    for part in parts:
        start, end = part.span
        asks = [
            ask
            for ask in post.asks
            if start - len(ask.quote) < post.text.index(ask.quote) < end
            or 1 in (len(parts), len(post.asks))
        ]
        if asks:
            yield part, asks


def _unspaced(text: str, random: Random) -> str:
    return "".join(letter for letter in text if letter != " " or random.random() < 0.5)
