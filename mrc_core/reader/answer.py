"""An answer, as callers get it."""

from dataclasses import asdict, dataclass
from typing import Any

from mrc_core.law.excerpts import words_around
from mrc_core.law.passage import Annex, Citation, Passage
from mrc_core.text.answer_type import AnswerType
from mrc_core.text.sentences import sentence_around


@dataclass(frozen=True, slots=True)
class Rival:
    """Another value that the answer's passage gives: `passage[start:end] == text`."""

    text: str
    start: int
    end: int
    sentence: str


@dataclass(frozen=True, slots=True)
class Answer:
    """`passage[start:end] == text`, the headline. `sentence` is true alone, and always shown."""

    text: str
    start: int
    end: int
    confidence: float
    passage: str
    sentence: str
    # The citation, for an answer from an index.
    source: str = ""
    title: str = ""
    page: int | None = None
    law: str = ""
    article: str = ""
    paragraph: str = ""
    effective_date: str = ""
    url: str = ""
    right: str = ""  # Set where the rights differ: patent, utility_model, trademark or design.
    applied_by: Citation | None = None  # The article through which it applies (준용).
    annexes: tuple[Annex, ...] = ()  # Those that `sentence` points to.
    basis: tuple[Citation, ...] = ()  # The articles that an entry rests on.
    changed: tuple[Citation, ...] = ()  # Those of them that have been amended since.
    notices: tuple[str, ...] = ()  # docs/consulting.md lists them.
    span: str = ""  # The few words that the reader found, whatever the headline is.
    marked: tuple[int, int] = (0, 0)  # What to highlight in the passage.
    calibrated: bool = True  # Otherwise `confidence` only orders answers, and is not shown.
    part: str = ""  # In a post with several questions, the one that this answers.
    rights: tuple[str, ...] = ()  # All the rights that it holds for.
    related: tuple[str, ...] = ()  # Other entries' questions.
    rivals: tuple[Rival, ...] = ()
    # For an answer from an entry.
    entry: str = ""  # Its ID.
    matched_question: str = ""
    authorities: tuple[str, ...] = ()  # Judgments and guidelines.
    due_date: str = ""  # The last day of the entry's period, from the caller's date.
    total: int | None = None  # Won, before any reduction.
    working: tuple[str, ...] = ()  # The steps to either, or why there is none.

    @property
    def label(self) -> str:
        """The citation in a line."""
        cited = self.source, self.title, self.page, self.law, self.article, self.paragraph
        return Passage(self.passage, *cited).label

    @property
    def conditions(self) -> str:
        """What an entry says after its answer."""
        return self.passage[len(self.sentence) :].strip() if self.matched_question else ""

    def to_json(self) -> dict[str, Any]:
        """The fields that are known."""
        return {name: value for name, value in asdict(self).items() if value not in (None, "", ())}


def make_answer(
    asked: AnswerType,
    passage: str,
    start: int,
    end: int,
    confidence: float,
    *,
    whole_sentence: bool = False,
) -> Answer:
    """With `whole_sentence`, the headline is the span's sentence and its proviso."""
    span, marked = passage[start:end], (start, end)
    # A list is shown whole, and so are a fee's cases (online, on paper), which are sub-items.
    listed = asked is AnswerType.LIST or "\n" in span
    siblings_from = 1 if listed else 2 if asked is AnswerType.AMOUNT else None
    sentence = words_around(passage, start, end, siblings_from=siblings_from)
    if whole_sentence:
        # The words shown are one slice, unless they skip the items before the span's own.
        first = passage.find(sentence, max(end - len(sentence), 0), start + len(sentence))
        whole = first, first + len(sentence)
        start, end = whole if first >= 0 else sentence_around(passage, start, end)
    text = passage[start:end]
    return Answer(text, start, end, confidence, passage, sentence, span=span, marked=marked)
