"""Whether a new copy of a law may take the place of the installed one."""

from collections.abc import Sequence

from mrc_core.law.outline import item_depth
from mrc_core.law.passage import today
from mrc_core.law.statutes import Statute

_LEAST_KEPT = 0.8  # Of the installed copy's characters.
_SUB_ITEM = 2  # The depth of a 목: `가.`, `나.`.


def doubt(new: Statute, installed: Sequence[Statute]) -> str:
    """Why the new copy looks worse than none or than the installed ones, or else ""."""
    lines = _lines(new)
    expected = any("다음 각 목" in line for line in lines) or any(map(_has_sub_items, installed))
    if expected and not _has_sub_items(new):
        return "its sub-items (목) are missing"
    for old in installed:
        if (kept := sum(map(len, lines)) / sum(map(len, _lines(old)))) < _LEAST_KEPT:
            return f"it has only {kept:.0%} of the installed copy's text"
        if new.effective_date < old.effective_date <= today():
            return f"it is older than the installed copy, of {old.effective_date}"
    return ""


def _has_sub_items(statute: Statute) -> bool:
    return _SUB_ITEM in map(item_depth, _lines(statute))


def _lines(statute: Statute) -> list[str]:
    return [line for article in statute.articles for line in article.lines]
