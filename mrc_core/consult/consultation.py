"""A reply: answers, a choice of questions, or "not found" with where to ask."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import Any

from mrc_core.law.passage import Citation, law_url
from mrc_core.limits import MAX_QUESTION_CHARS
from mrc_core.reader.answer import Answer
from mrc_core.search.index import Hit

CHOSEN = "\n→ "  # Between a post and the choice that its writer picked.
_RELATED = 8

ADVICE = {
    "not_found": {
        "ko": "특허·상표·디자인에 관한 일이라면 특허고객상담센터(1544-8080)나 "
        "공익변리사 특허상담센터에서 무료로 상담받을 수 있습니다.",
        "en": "On patents, trademarks and designs, the patent office's help desk (1544-8080) "
        "and the Public Patent Attorney Center advise free of charge.",
    },
    "foreign_law": {
        "ko": "다른 나라의 법은 다루지 않습니다. 기간과 비용이 한국과 다르니 "
        "그 나라 특허청이나 해외 출원을 다루는 변리사에게 확인하세요.",
        "en": "Other countries' law is not covered, and their periods and fees differ from "
        "Korea's. Ask that country's patent office, or an attorney who files abroad.",
    },
    "article": {
        "ko": "이 조문은 지금 가진 자료에 없습니다. 국가법령정보센터에서 읽을 수 있습니다:",
        "en": "This article is not in the index. The government's law site has it:",
    },
}


@dataclass(frozen=True, slots=True)
class Consultation:
    """No answers means "not found"; `hits` are the closest passages either way."""

    question: str
    answers: list[Answer]
    hits: list[Hit] = field(default_factory=list)
    choices: tuple[str, ...] = ()  # Entries' questions: "did you mean".
    unanswered: tuple[str, ...] = ()  # A post's other questions, where some have answers.
    reason: str = ""  # Which of `ADVICE` goes with it.
    articles: tuple[Citation, ...] = ()  # Those that it names and the index lacks.

    @property
    def foreign_law(self) -> bool:
        return self.reason == "foreign_law"

    @property
    def related(self) -> tuple[str, ...]:
        """The answers' related questions as one list."""
        related = interleaved(answer.related for answer in self.answers)
        return tuple(dict.fromkeys(related))[:_RELATED]

    def choosing(self, choice: str) -> str:
        """What to ask for a choice's answer: it keeps the post, which may have a date or count."""
        asked = f"{self.question.strip()}{CHOSEN}{choice}"
        return asked if len(asked) <= MAX_QUESTION_CHARS else choice

    @property
    def closest(self) -> list[Hit]:
        """The passages to show where there is nothing else, of the user's own documents."""
        return [] if self.answers or self.choices else [h for h in self.hits if not h.passage.law]

    @property
    def advice(self) -> str:
        return self.advice_in("ko")

    def advice_in(self, language: str) -> str:
        links = [f"{cited} {law_url(cited.law, cited.article)}" for cited in self.articles]
        return "\n".join([ADVICE[self.reason][language], *links]) if self.reason else ""

    def to_json(self) -> dict[str, Any]:
        answers = [answer.to_json() for answer in self.answers]
        more = {"choices": self.choices, "unanswered": self.unanswered, "advice": self.advice}
        return {"question": self.question, "answers": answers} | {
            name: value for name, value in more.items() if value
        }


def interleaved(lists: Iterable[Sequence[str]]) -> list[str]:
    """Each list's first question comes before any one's second."""
    return list(filter(None, chain(*zip_longest(*lists))))
