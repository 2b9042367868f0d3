"""The words to show around an answer."""

from mrc_core.law.outline import ancestors, descendants, outline
from mrc_core.text.sentences import sentence_around

_REACH = 20_000
_LONGEST_LIST = 4_000


def words_around(text: str, start: int, end: int, *, siblings_from: int | None = None) -> str:
    """The answer's sentence and its proviso, with what it needs of a list.

    An item comes with the lines that introduce it, and a sentence with the items that it
    introduces. An item at depth `siblings_from` or deeper brings the other items of its list too.
    """
    offset = max(start - _REACH, 0)
    text, start, end = text[offset : end + _REACH], start - offset, end - offset
    lines = outline(text)
    held = [i for i, line in enumerate(lines) if line.start < end and start < line.end]
    if not held:
        return text[start:end]
    first, last = sentence_around(text, start, end)
    leads = ancestors(lines, held[0])
    whole_list = siblings_from is not None and lines[held[0]].depth >= siblings_from
    shown = {*leads, *held}
    if lines[held[0]].depth:
        first, last = min(first, lines[held[0]].start), max(last, lines[held[-1]].end)
    for lead in [held[-1], *(leads[-1:] if whole_list else ())]:
        items = descendants(lines, lead)
        if items and (whole_list or lines[items[-1]].end - lines[lead].end < _LONGEST_LIST):
            shown.update(items)
            last = max(last, lines[items[-1]].end)
    shown.update(i for i, line in enumerate(lines) if line.start < last and first < line.end)

    # Neighbouring lines stay one slice of the text, so that an answer across them is found in it.
    runs: list[list[int]] = []
    for i in sorted(shown):
        a, b = lines[i].start, lines[i].end
        if not lines[i].depth and i not in leads:
            a, b = max(a, first), min(b, last)
        if runs and i - 1 in shown:
            runs[-1][1] = b
        else:
            runs.append([a, b])
    return "\n".join(text[a:b] for a, b in runs)
