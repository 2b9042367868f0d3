"""A document's questions and answers, as entries."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from mrc_core.documents.lines import TextLine

_MARK = r"(?:[\[(<【](?:{0})[ .-]?\d{{0,3}}[\])>】]|(?:{0})(?: ?\d{{0,3}} ?[.:)：]|\d{{1,3}}\s))\s*"
QUESTION_MARK = re.compile(_MARK.format("Q|Ｑ|질문|질의|문") + r"|Q\s(?=[가-힣])")
ANSWER_MARK = re.compile(_MARK.format("A|Ａ|답변|회신|답") + r"|A\s(?=[가-힣])")
_NUMBER = re.compile(r"(?:\d{1,3}[.)]|[-•○□■▶])\s+")
_ASKS = re.compile(r"(?:[?？]|(?:나요|까요|[인한은는]가요|[합습됩입]니까)\.?)$")
_LONGEST_QUESTION = 200
_LONGEST_ANSWER = 2_000  # A longer text under a question is a chapter, which has many answers.


def is_question(text: str) -> bool:
    return len(text) <= _LONGEST_QUESTION and bool(_ASKS.search(text))


def with_entries(
    lines: Sequence[TextLine], is_heading: Callable[[TextLine], bool]
) -> Sequence[TextLine]:
    """Each question with the lines under it as one line, if the document is a list of them.

    Questions marked `Q.` make it one. Unmarked ones must be three, and half of its text.
    """
    marked = [i for i, line in enumerate(lines) if QUESTION_MARK.match(line.text)]
    asking = marked or [i for i, line in enumerate(lines) if is_question(line.text)]
    entries = {}
    for start, following in pairwise([*asking, len(lines)]):
        asked, end = lines[start], start + 1
        while end < following and (
            ANSWER_MARK.match(lines[end].text)
            or not (
                is_heading(lines[end]) or lines[end].question or lines[end].place != asked.place
            )
        ):
            end += 1
        if entry := _entry(lines[start:end]):
            entries[start] = end, entry
    share = sum(len(entry.text) + len(entry.question) for _, entry in entries.values())
    if not marked and (len(entries) < 3 or 2 * share < sum(len(line.text) for line in lines)):
        return lines
    taken = {i for start, (end, _) in entries.items() for i in range(start + 1, end)}
    return [entries[i][1] if i in entries else x for i, x in enumerate(lines) if i not in taken]


def _entry(lines: Sequence[TextLine]) -> TextLine | None:
    """A question may take several lines, where a mark shows the start of its answer."""
    texts = [line.text for line in lines]
    at = next((i for i, text in enumerate(texts) if i and ANSWER_MARK.match(text)), 0)
    question, answer = " ".join(texts[: at or 1]), "\n".join(texts[at or 1 :])
    if mark := QUESTION_MARK.match(question) or _NUMBER.match(question):
        question = question[mark.end() :]
    if mark := ANSWER_MARK.match(answer):
        answer = answer[mark.end() :]
    is_entry = len(answer) <= _LONGEST_ANSWER and (at or is_question(question))
    if lines[0].question or not (question and answer and is_entry):
        return None
    return replace(lines[0], text=answer, question=question, heading=False, row=False)
