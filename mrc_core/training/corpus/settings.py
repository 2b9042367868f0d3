"""The `[corpus]` and `[vocabulary]` tables of a recipe."""

from typing import Literal, Self

from pydantic import BaseModel, Field, PositiveInt, field_validator, model_validator

from mrc_core.schema import Strict
from mrc_core.text.analyzers import ANALYZER_NAMES
from mrc_core.text.cleaning import Profile
from mrc_core.training.recipe import FilePath

Format = Literal["documents", "lines", "paragraphs", "jsonl", "csv", "tsv", "questions"]


class Source(Strict):
    """A file or a folder. Sources without a `share` fill what the others' shares leave."""

    path: FilePath
    format: Format | None = None  # By default the extension's; a text file has to say.
    text_field: str = "text"  # A key in JSON Lines, or a table's column.
    date_field: str | None = None  # By default `date`, where there is one; "" for none.
    where: dict[str, str] = Field(default_factory=dict)  # Only rows with these values.
    encoding: Literal["utf-8", "utf-16", "cp949"] = "utf-8"  # Stored, and ignored: we detect it.
    share: float | None = Field(default=None, gt=0, le=1)  # Of the corpus's characters.


class CorpusSettings(Strict):
    """Lengths are in characters, after cleaning."""

    sources: tuple[Source, ...] = Field(min_length=1)
    profile: Profile = "paper"
    shortest_sentence: PositiveInt | None = None  # By default 10 for `paper`, else 1.
    shortest_text: PositiveInt = 10
    hold_out: float = Field(default=0.05, ge=0, lt=1)  # The share of documents that is drawn.
    seed: int = Field(default=0, ge=0, lt=2**32)

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        shares = [source.share for source in self.sources if source.share]
        if len(shares) == len(self.sources) and abs(sum(shares) - 1) > 0.011:
            raise ValueError("where every source has a share, the shares must add up to 1")
        if len(shares) < len(self.sources) and sum(shares) > 0.999:
            raise ValueError("the shares leave nothing for the sources that have none")
        return self


class CorpusTable(BaseModel):
    """A recipe, of which only the corpus is read."""

    corpus: CorpusSettings


class VocabularySettings(Strict):
    size: int = Field(default=30_000, ge=100, le=1_000_000)
    analyzer: str = "none"  # With one, no entry spans two morphemes.
    sample: float = Field(default=1.0, gt=0, le=1)  # Of the documents of each date.

    @field_validator("analyzer")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in ("none", *ANALYZER_NAMES):
            raise ValueError(f"choose from none, {', '.join(ANALYZER_NAMES)}")
        return name
