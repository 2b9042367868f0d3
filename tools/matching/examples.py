"""Questions with the texts that answer them, from the statutes and from the casebook."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from mrc_core.progress import track
from mrc_core.search.chunks import Chunk
from mrc_core.search.knowledge import key_of, load_hints
from mrc_core.search.scoring import Query
from mrc_core.search.tables import searched_text
from tools.patent_questions import PatentQuestions

_RIVALS = 8


@dataclass(frozen=True, slots=True)
class Example:
    """Any of `answers` is right, and none of `rivals`, which a search confuses with them."""

    question: str
    answers: tuple[str, ...]
    rivals: tuple[str, ...]


def statute_examples(folders: Sequence[Path], count: int, random: Random) -> list[Example]:
    questions = PatentQuestions(folders)
    index = questions.statute_index
    chunks: dict[object, list[Chunk]] = defaultdict(list)
    for chunk in index.chunks():
        chunks[key_of(chunk.passage)].append(chunk)
    asked = [(hint.text, hint.key) for hint in load_hints() if hint.key in chunks]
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
