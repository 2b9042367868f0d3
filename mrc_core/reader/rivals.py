"""A second value that a passage gives for the same question, such as two different fees."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from mrc_core.data.metrics import normalize_answer
from mrc_core.reader.answer import Answer, Rival
from mrc_core.text.figures import figures, figures_agree

RUNNERS_UP = 3  # How many are looked at.
SURE = 0.8  # The confidence that a rival needs, where it was read apart from the answer.


def with_rivals(
    answer: Answer, others: Iterable[Answer], contests: Callable[[Answer], bool]
) -> Answer:
    """`others` are from the same passage. One is kept if its value is new and it `contests`."""
    kept = [answer]
    for other in others:
        if all(_differ(other.span, known.span) for known in kept) and contests(other):
            kept.append(other)
    rivals = tuple(Rival(other.span, *other.marked, other.sentence) for other in kept[1:])
    return replace(answer, rivals=rivals, notices=answer.notices + ("rivals",) * bool(rivals))


def _differ(one: str, other: str) -> bool:
    if figures(one) and figures(other):
        return not figures_agree(one, other)
    one, other = (normalize_answer(text).replace(" ", "") for text in (one, other))
    return one not in other and other not in one
