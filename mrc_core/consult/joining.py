"""The replies to a post's questions, as one consultation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mrc_core.consult.consultation import Consultation, interleaved
from mrc_core.consult.post import Part
from mrc_core.reader.answer import Answer
from mrc_core.search.index import Hit

OFFERED = 5  # Choices, and related questions.


@dataclass(frozen=True, slots=True)
class Reply:
    """To one question of a post."""

    answers: list[Answer]
    choices: list[str]
    hits: list[Hit]
    foreign_law: bool


def distinct_answers(post: str, parts: Sequence[Part], replies: Sequence[Reply]) -> list[Answer]:
    """Each under the first question that it answers."""
    answers: list[Answer] = []
    for part, reply in zip(parts, replies, strict=True):
        asked = post[slice(*part.span)] if parts[1:] else ""
        shown = {(answer.passage, answer.sentence) for answer in answers}
        fresh = [a for a in reply.answers if (a.passage, a.sentence) not in shown]
        answers += [replace(answer, part=asked) for answer in fresh]
    return answers


def joined(
    post: str,
    parts: Sequence[Part],
    replies: Sequence[Reply],
    answers: list[Answer],
    named: Consultation,
) -> Consultation:
    """`named` is the look-up of the articles that the post names."""
    offered = interleaved(reply.choices for reply in replies if not reply.answers)
    foreign = "foreign_law" if any(reply.foreign_law for reply in replies) else ""
    hits = replies[0].hits
    if answers := answers + named.answers:
        pairs = zip(parts, replies, strict=True)
        left = tuple(post[slice(*p.span)] for p, reply in pairs if parts[1:] and not reply.answers)
        return Consultation(post, _offering(answers, offered), hits, (), left, foreign)
    choices = tuple(dict.fromkeys([*offered, *named.choices]))[:OFFERED]
    articles = () if foreign else named.articles
    return Consultation(post, [], hits, choices, reason=foreign or named.reason, articles=articles)


def _offering(answers: list[Answer], choices: Sequence[str]) -> list[Answer]:
    """An unanswered question's choices go among the related questions, and no shown one does."""
    related = tuple(dict.fromkeys([*choices[:2], *answers[-1].related]))[:OFFERED]
    shown = {answer.matched_question for answer in answers}
    return [
        replace(answer, related=tuple(q for q in answer.related if q not in shown))
        for answer in (*answers[:-1], replace(answers[-1], related=related))
    ]
