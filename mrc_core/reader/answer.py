"""An answer, as callers get it."""

from dataclasses import asdict, dataclass
from typing import Any

from mrc_core.law.excerpts import words_around
from mrc_core.law.passage import Annex, Citation, Passage
from mrc_core.reader.kinds import wants_figure, wants_list


@dataclass(frozen=True, slots=True)
class Answer:
    """`passage[start:end] == text`, and `sentence` is the words to show around it."""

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
    basis: tuple[Citation, ...] = ()  # The articles that a handbook passage rests on.
    changed: tuple[Citation, ...] = ()  # Those of them that have been amended since.
    notices: tuple[str, ...] = ()  # Of: summary, second_hand, outdated, not_in_force, annex.

    @property
    def label(self) -> str:
        """The citation in a line."""
        cited = self.source, self.title, self.page, self.law, self.article, self.paragraph
        return Passage(self.passage, *cited).label

    def to_json(self) -> dict[str, Any]:
        """The fields that are known."""
        return {name: value for name, value in asdict(self).items() if value not in (None, "", ())}


def make_answer(question: str, passage: str, start: int, end: int, confidence: float) -> Answer:
    text = passage[start:end]
    # A list is shown whole, and so are a fee's cases (online, on paper), which are sub-items.
    siblings_from = (
        1 if wants_list(question) or "\n" in text else 2 if wants_figure(question) else None
    )
    sentence = words_around(passage, start, end, siblings_from=siblings_from)
    return Answer(text, start, end, confidence, passage, sentence)
