"""Questions on statutes, stored by reference and resolved against the user's own copy."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from mrc_core.data.records import Row
from mrc_core.errors import MrcError
from mrc_core.law.passage import law_key
from mrc_core.law.statute_markdown import current_articles, read_statutes
from mrc_core.law.statutes import Article
from mrc_core.paths import statutes_dir


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def is_reference(row: Row) -> bool:
    return isinstance(row, Mapping) and "context_hash" in row and not row.get("context")


class Resolver:
    """Gives a reference its article's text, if that is still the text it was labelled on."""

    def __init__(self, *folders: Path) -> None:
        self._folders = folders

    @cached_property
    def articles(self) -> dict[tuple[str, str], Article]:
        if not self._folders and not statutes_dir().is_dir():
            raise MrcError(
                "This data set refers to statutes: run `mrc statutes`, or pass --statutes DIR."
            )
        return current_articles(read_statutes(*(self._folders or [statutes_dir()])))

    def misfit(self, row: Row) -> str:
        """Why the reference does not fit, or nothing."""
        name = f"{row.get('law')} {row.get('article')}".strip()
        article = self._article(row)
        if article is None:
            return f"{name} is not in your statutes."
        if text_hash(article.text) != row["context_hash"]:
            return (
                f"{name} has changed: the question is on the version of {row.get('version')}, "
                f"and yours is of {article.effective_date}."
            )
        return ""

    def resolve(self, row: Row) -> Row:
        article = self._article(row)
        assert article, "Check `misfit` first."
        return {**row, "context": article.text}

    def _article(self, row: Row) -> Article | None:
        return self.articles.get((law_key(str(row.get("law"))), str(row.get("article"))))
