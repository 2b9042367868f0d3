"""The built-in casebook: model-written entries, each answering one question from named articles."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mrc_core.files import read_json, read_text
from mrc_core.law.fees import Fee, Reduction
from mrc_core.law.passage import HANDBOOK, Annex, Citation, Passage
from mrc_core.law.periods import Period
from mrc_core.law.posts import load_posts
from mrc_core.law.rights import Right
from mrc_core.law.statutes import annex_names
from mrc_core.paths import resource

FOLDER = resource("assets", "casebook")
STAMPS = FOLDER / "sources.json"
_SUMMARY_CHARS = 100


@dataclass(frozen=True, slots=True)
class Quote:
    """The words of a cited article that decide an entry's question, with `…` for each cut."""

    source: str
    words: str

    @property
    def line(self) -> str:
        return f"\n{self.source}: “{self.words}”"


@dataclass(frozen=True, slots=True)
class Entry:
    """A question with its answer, from the casebook or from the user's own list of questions.

    `passage.text` is `answer`, which is true standing alone, the conditions and any `quote`.
    """

    passage: Passage
    answer: str
    figure: str = ""  # Words of `answer`, where one figure or name is the answer.
    rights: Right = Right.NONE
    matter: str = ""  # Shared by the entries that answer one question for different rights.
    related: tuple[str, ...] = ()  # IDs.
    authorities: tuple[str, ...] = ()  # Judgments and guidelines.
    general: bool = False  # General guidance, which no source of ours states.
    abroad: bool = False  # On protection outside Korea.
    periods: tuple[Period, ...] = ()  # One period, as it runs from each event that a caller knows.
    fee: Fee | None = None
    sums: tuple[str, ...] = ()  # IDs of the entries whose fees make up its total.
    reduction: Reduction | None = None
    quote: Quote | None = None

    @property
    def own_text(self) -> str:
        """The passage without the law's words. It is what is searched and read."""
        return self.passage.text.removesuffix(self.quote.line if self.quote else "")

    @property
    def id(self) -> str:
        return self.passage.id

    @property
    def question(self) -> str:
        return self.passage.question

    def holds_for(self, rights: Right) -> bool:
        """False only where it and the question each name rights, and share none."""
        return not rights or not self.rights or bool(rights & self.rights)

    @property
    def summary(self) -> str:
        """What the judge compares a question with."""
        return f"{self.question} {self.answer[:_SUMMARY_CHARS]}"


@cache
def load_casebook() -> tuple[Entry, ...]:
    stamps = read_json(STAMPS)
    return tuple(_entry(fields, stamps) for fields in entry_tables())


@cache
def load_wordings() -> dict[str, list[str]]:
    """How people ask, by an entry's ID, or by `*` and a matter where they name no right."""
    wordings: dict[str, list[str]] = {}
    for path in wording_files():
        for key, texts in tomllib.loads(read_text(path)).items():
            wordings.setdefault(key, []).extend(texts)
    for post in load_posts("train"):
        for ask in post.asks:
            if ask.entries and not ask.unclear:
                wordings.setdefault(ask.entries[0], []).append(post.wording(ask))
    return wordings


def wordings_of(entry: Entry) -> list[str]:
    wordings = load_wordings()
    return wordings.get(entry.id, []) + wordings.get(f"*{entry.matter}", [])


def wording_files() -> list[Path]:
    return sorted((FOLDER / "wordings").glob("*.toml"))


def entry_tables() -> list[dict[str, Any]]:
    """The entries as their files have them."""
    files = sorted((FOLDER / "entries").glob("*.toml"))
    return [fields for path in files for fields in tomllib.loads(read_text(path))["entry"]]


def _entry(fields: dict[str, Any], stamps: dict[str, Any]) -> Entry:
    basis = tuple(Citation(**stamps["articles"][source]) for source in fields.get("sources", ()))
    answer = fields["answer"].strip()
    text = f"{answer}\n{fields['text'].strip()}"
    annexes = {
        annex["name"]: Annex(**annex)
        for cited in reversed(basis)
        for annex in stamps["annexes"].get(cited.law, ())
    }
    quote = Quote(**fields["quote"]) if "quote" in fields else None
    passage = Passage(
        text + quote.line if quote else text,
        source=HANDBOOK,
        title=fields["question"],
        annexes=tuple(annexes[name] for name in annex_names(text, own=False) if name in annexes),
        question=fields["question"],
        id=fields["id"],
        category=fields["category"],
        basis=basis,
        second_hand=fields.get("second_hand", False),
    )
    periods = fields.get("period"), *fields.get("other_periods", ())
    return Entry(
        passage.citing(basis[0]) if basis else passage,
        answer,
        figure=fields.get("figure", ""),
        rights=Right.of(fields["rights"]),
        matter=fields.get("matter", ""),
        related=tuple(fields.get("related", ())),
        authorities=tuple(fields.get("authorities", ())),
        general=fields.get("general", False),
        abroad=fields.get("abroad", False),
        periods=tuple(map(Period.model_validate, filter(None, periods))),
        fee=Fee(**fields["fee"]) if "fee" in fields else None,
        sums=tuple(fields.get("sums", ())),
        reduction=Reduction(**fields["reduction"]) if "reduction" in fields else None,
        quote=quote,
    )
