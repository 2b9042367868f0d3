"""The built-in handbook: model-written summaries, each resting on named articles."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from mrc_core.errors import MrcError
from mrc_core.files import read_json, write_json
from mrc_core.law.applications import Applications
from mrc_core.law.passage import HANDBOOK, Annex, Citation, Passage, law_key, law_url
from mrc_core.law.statute_markdown import current_articles
from mrc_core.law.statutes import ARTICLE, Article, Statute, annex_names
from mrc_core.paths import resource
from mrc_core.text.figures import figures
from mrc_core.text.sentences import split_sentences

_SOURCES_FILE = "sources.json"


@cache
def load_handbook() -> tuple[Passage, ...]:
    stamped = _stamped()
    passages = []
    for entry in _entries():
        basis = tuple(Citation(**stamped["articles"][source]) for source in entry["sources"])
        main, text = basis[0], entry["text"].strip()
        annexes = {
            annex["name"]: Annex(**annex)
            for cited in reversed(basis)
            for annex in stamped["annexes"].get(cited.law, ())
        }
        passages.append(
            Passage(
                text,
                source=HANDBOOK,
                title=entry["title"],
                law=main.law,
                article=main.article,
                effective_date=main.effective_date,
                url=law_url(main.law, main.article),
                annexes=tuple(
                    annexes[name] for name in annex_names(text, own=False) if name in annexes
                ),
                applied_by=tuple(Citation(**by) for by in stamped["applied_by"].get(str(main), ())),
                id=entry["id"],
                category=entry["category"],
                basis=basis,
                second_hand=entry.get("second_hand", False),
            )
        )
    return tuple(passages)


def article_at(passage: Passage, offset: int) -> Citation:
    """Of a summary's articles, the one that the sentence at `offset` retells."""
    before = sum(end <= offset for _, end in split_sentences(passage.text))
    retold = _stamped()["sentences"][passage.id]
    return passage.basis[retold[min(before, len(retold) - 1)]]


def outdated(
    passages: Iterable[Passage], digests: Mapping[tuple[str, str], str]
) -> dict[str, list[Citation]]:
    """By passage ID, the articles that have changed or gone since the passage was written.

    `digests` are the current ones, by `(law_key(law), article)`. A law that is not there is
    not judged.
    """
    laws = {law for law, _ in digests}
    changed = {
        passage.id: [
            cited
            for cited in passage.basis
            if law_key(cited.law) in laws
            and digests.get((law_key(cited.law), cited.article)) != cited.digest
        ]
        for passage in passages
    }
    return {passage_id: articles for passage_id, articles in changed.items() if articles}


def stamp_sources(statutes: list[Statute]) -> Path:
    """Record the version of every cited article, once the passages have been checked against it."""
    articles = current_articles(statutes)
    applications = Applications(passage for statute in statutes for passage in statute.passages())
    cited, applied_by = {}, {}
    for source in sorted({source for entry in _entries() for source in entry["sources"]}):
        law, number = split_source(source)
        if (law_key(law), number) not in articles:
            raise MrcError(f"The handbook cites {source}, which is not in these statutes.")
        cited[source] = asdict(articles[law_key(law), number].citation)
        if applying := applications.of(law, number):
            applied_by[source] = list(map(asdict, applying))
    laws = {citation["law"] for citation in cited.values()}
    annexes = {s.law: list(map(asdict, s.annexes)) for s in statutes if s.law in laws and s.annexes}
    sentences = {}
    for entry in _entries():
        named = map(split_source, entry["sources"])
        basis = [articles[law_key(law), number] for law, number in named]
        text = entry["text"].strip()
        sentences[entry["id"]] = [_retold(text[a:b], basis) for a, b in split_sentences(text)]
    path = resource("assets", "handbook", _SOURCES_FILE)
    write_json(
        path,
        {
            "format_version": 1,
            "articles": cited,
            "applied_by": applied_by,
            "annexes": annexes,
            "sentences": sentences,
        },
    )
    _stamped.cache_clear()
    load_handbook.cache_clear()
    return path


def split_source(source: str) -> tuple[str, str]:
    """`특허법 제59조` as law and article. A notice without articles is cited by its title alone."""
    law, _, number = source.rpartition(" ")
    return (law, number) if re.fullmatch(ARTICLE, number) else (source, "")


def _retold(sentence: str, basis: list[Article]) -> int:
    """The article with the paragraph that has most of the sentence's figures and letter pairs."""

    def pairs(text: str) -> set[tuple[str, str]]:
        return set(pairwise(re.sub(r"\W", "", text)))

    own, numbers = pairs(sentence), figures(sentence).keys()

    def likeness(text: str) -> float:
        other = pairs(text)
        words = len(own & other) / len(own) / (1 + len(other) / 2_000)
        return words + 0.3 * len(numbers & figures(text).keys()) / max(len(numbers), 1)

    scores = [
        max(likeness(passage.text) for passage in Statute(a.law, "", (a,)).passages())
        for a in basis
    ]
    scores[0] *= 1.15  # The main article, unless another is clearly closer.
    return scores.index(max(scores))


@cache
def _stamped() -> dict[str, Any]:
    stamped: dict[str, Any] = read_json(resource("assets", "handbook", _SOURCES_FILE))
    return stamped


def _entries() -> list[dict[str, Any]]:
    files = sorted(resource("assets", "handbook").glob("*.toml"))
    return [entry for path in files for entry in tomllib.loads(path.read_text("utf-8"))["passage"]]
