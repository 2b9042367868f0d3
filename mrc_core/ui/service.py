"""One copy of the reader, the index and the analyzers for all visitors, and asking them."""

import copy
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

from mrc_core.analysis.breakdown import Breakdown, break_down
from mrc_core.consult.consultant import Consultant, Consultation
from mrc_core.consult.documents import ask_document, needs_search
from mrc_core.errors import MrcError, TooLittleMemoryError
from mrc_core.law.passage import Passage
from mrc_core.limits import check_passage, check_question
from mrc_core.paths import resource
from mrc_core.reader.answer import Answer
from mrc_core.reader.reader import Reader
from mrc_core.reader.window_cache import WindowCache
from mrc_core.runtime.checkpoint import FAST, PAPER_VOCABULARY, load_vocabulary
from mrc_core.search.index import Index, default_index_dir
from mrc_core.text.analyzers import ANALYZER_NAMES, get_analyzer, make_analyzer
from mrc_core.text.morphemes import Analyzer
from mrc_core.text.vocabulary import Vocabulary
from mrc_core.ui.hosting import SENTENCE_CHARS, Access
from mrc_core.ui.wording import Wording

VOCABULARIES = {
    "multilingual BERT": PAPER_VOCABULARY,
    "XLM-R": "FacebookAI/xlm-roberta-large",
}

_LOADING: dict[str, threading.Lock] = {}
_READING = threading.BoundedSemaphore(2)  # More at once would take memory and gain no time.
_LONG_JOB = threading.Lock()
_PLAUSIBLE = 0.05  # A runner-up under this confidence is mostly a fragment, such as `이다`.


@dataclass(frozen=True, slots=True)
class Reply:
    """`answers` is what `mrc ask` gives, and `others` the runners-up of a span."""

    consultation: Consultation
    others: list[Answer]

    @property
    def answers(self) -> list[Answer]:
        return self.consultation.answers


@dataclass(frozen=True, slots=True)
class Holdings:
    """What the server's index has. `questions` are by category, or else by file."""

    entries: int
    articles: int
    other: int
    questions: dict[str, list[str]]

    def name(self, t: Wording) -> str:
        kinds = [kind for kind in ("entries", "articles", "other") if getattr(self, kind)]
        return " · ".join(t(f"holdings.{kind}") for kind in kinds)


class Shelf:
    """A visitor's documents. Long ones are indexed once, and not for each question."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.characters = sum(len(passage.text) for passage in passages)

    @cached_property
    def index(self) -> Index | None:
        return Index.build(self.passages) if needs_search(self.passages) else None


def ask(
    question: str,
    source: str | Shelf | None,
    access: Access,
    *,
    model: str | None = None,
    candidates: int = 3,
    top_k: int = 1,
    threshold: float | None = None,
) -> Reply:
    """Answer from a pasted passage, a shelf of documents or, with neither, the server's index."""
    check_question(question)
    if isinstance(source, str):
        access.check("characters in a passage", len(source))
        check_passage(source)
    elif source:
        access.check("characters in the documents", source.characters)
    once = copy.copy(reader(None if access.public else model))
    once.backend = WindowCache(once.backend)  # The runners-up cost no second pass.

    def consult(top_k: int, always: bool) -> Consultation:
        if isinstance(source, str):
            answers = once.ask(
                question, source, top_k=top_k, always_answer=always, threshold=threshold
            )
            return Consultation(question, answers, [])
        if source and source.index is None:
            return ask_document(
                once,
                question,
                source.passages,
                top_k=top_k,
                always_answer=always,
                threshold=threshold,
            )
        consultant = Consultant(source.index if source else index(), once)
        return consultant.consult(question, top_k=top_k, always_answer=always, threshold=threshold)

    with _READING:
        best = consult(top_k, False)
        shown = {answer.text for answer in best.answers}
        shown |= {rival.text for answer in best.answers for rival in answer.rivals}
        # An entry has related questions instead, and would have to be judged again.
        spans = all(a.calibrated and not a.matched_question for a in best.answers)
        wanted = shown and spans and candidates
        more = consult(len(shown) + candidates, True).answers if wanted else []
    others = [a for a in more if a.text not in shown and a.confidence >= _PLAUSIBLE]
    return Reply(best, others[:candidates])


def compare(sentence: str, pieces: Vocabulary) -> list[Breakdown]:
    """The sentence through every analyzer that is installed, or has it recorded."""
    if not any(character.isalnum() for character in sentence[: SENTENCE_CHARS + 1]):
        raise MrcError("The sentence is empty: it has no words.")
    if len(sentence) > SENTENCE_CHARS:
        raise MrcError(f"The sentence is over the limit of {SENTENCE_CHARS} characters.")
    installed, missing = analyzers()
    found = [break_down(sentence, analyzer, pieces) for analyzer in installed.values()]
    for name in ("khaiii", "khaiii+mecab") if "khaiii" in missing else ():
        with suppress(MrcError):  # The recording has the examples, and no other sentence.
            found.append(replace(break_down(sentence, _recorded(name), pieces), recorded=True))
    return found


def reader(model: str | None = None) -> Reader:
    """By default the server's own: MRC_MODEL, or the default. A retrained folder loads anew."""
    model = model or os.environ.get("MRC_MODEL") or None
    with _loading(f"reader {model}"):
        return _reader(model, _changed(model))


def index() -> Index:
    folder = os.environ.get("MRC_INDEX") or None
    with _loading("index"):
        return _index(folder, _changed(folder or default_index_dir()))


def holdings() -> Holdings:
    return _holdings(index())


def vocabulary(source: str) -> Vocabulary:
    with _loading(f"vocabulary {source}"):
        return _vocabulary(VOCABULARIES.get(source, source), _changed(source))


def analyzers() -> tuple[dict[str, Analyzer], dict[str, str]]:
    """Those that are installed, and for each of the others what it needs."""
    with _loading("analyzers"):
        return _analyzers()


@cache
def warm_up() -> None:
    """Load the index and the reader while the first visitor is still typing."""

    def load() -> None:
        with suppress(MrcError):  # The first question meets the same error, and shows it.
            index()
            reader()

    threading.Thread(target=load, daemon=True).start()


@contextmanager
def long_job(access: Access) -> Iterator[None]:
    """A public server works through one visitor's files at a time, and queues nobody."""
    if access.public and not _LONG_JOB.acquire(timeout=5):
        raise MrcError("The server is busy with another visitor's files. Try again in a minute.")
    try:
        yield
    finally:
        if access.public:
            _LONG_JOB.release()


def _loading(what: str) -> threading.Lock:
    """A slow download holds up only those who wait for the same thing."""
    return _LOADING.setdefault(what, threading.Lock())


@lru_cache(maxsize=2)
def _reader(model: str | None, _changed_at: int) -> Reader:
    try:
        return Reader.load(model)
    except TooLittleMemoryError:
        if model or "SPACE_ID" not in os.environ:
            raise
        return Reader.load(FAST)  # A Space's visitors cannot choose.


@lru_cache(maxsize=1)
def _index(folder: str | None, _changed_at: int) -> Index:
    return Index.load(folder)


@lru_cache(maxsize=1)
def _holdings(searched: Index) -> Holdings:
    passages = searched.passages
    questions: dict[str, list[str]] = {}
    for passage in sorted(passages, key=lambda p: p.category or p.source):
        if passage.question:
            questions.setdefault(passage.category or passage.source, []).append(passage.question)
    return Holdings(
        sum(p.is_summary for p in passages),
        len({(p.law, p.article) for p in passages if p.is_statute}),
        sum(not p.law and not p.is_summary for p in passages),
        questions,
    )


@lru_cache(maxsize=3)
def _vocabulary(source: str, _changed_at: int) -> Vocabulary:
    return load_vocabulary(source)


@cache
def _analyzers() -> tuple[dict[str, Analyzer], dict[str, str]]:
    installed, missing = {}, {}
    for name in ANALYZER_NAMES:
        try:
            installed[name] = get_analyzer(name)
        except MrcError as error:
            missing[name] = str(error)
    return installed, missing


@cache
def _recorded(name: str) -> Analyzer:
    return make_analyzer(name, khaiii_recording=resource("assets", "khaiii-examples.jsonl.gz"))


def _changed(folder: str | Path | None) -> int:
    """When a file in the folder was last written; 0 for a hub name."""
    with suppress(OSError, ValueError, RuntimeError):
        if folder:
            return max(path.stat().st_mtime_ns for path in Path(folder).expanduser().iterdir())
    return 0
