"""The recipe of `mrc pretrain`."""

from pathlib import Path
from typing import Self

from pydantic import Field, PositiveInt, model_validator

from mrc_core.schema import Strict
from mrc_core.training.corpus.settings import CorpusSettings, VocabularySettings
from mrc_core.training.recipe import FilePath, Optimization, RunRecipe


class NewModel(Strict):
    """A BERT from scratch: BERT base, changed by the `config` file and then by these sizes."""

    config: FilePath | None = None
    vocabulary: FilePath | None = None  # A cased vocab.txt, in place of training one.
    layers: PositiveInt | None = None
    hidden: PositiveInt | None = None
    heads: PositiveInt | None = None
    positions: int | None = Field(default=None, ge=16)

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.config, self.vocabulary) if path]


class Objective(Strict):
    length: int = Field(default=128, ge=16)
    mask_rate: float = Field(default=0.15, gt=0, lt=1)
    most_masks: PositiveInt | None = None  # In a row.
    next_sentence: float = Field(default=1.0, ge=0)  # Its weight in the loss; 0 leaves it out.
    analyzer: str = "none"  # Tokens are cut at its morphemes.


class Budget(Optimization):
    """A run lasts for `tokens`, or else `max_steps`, or else `epochs`."""

    tokens: PositiveInt | None = None


class Validation(Strict):
    tokens: PositiveInt = 25_000  # Of the held-out part.


class PretrainRecipe(RunRecipe):
    base: str = ""
    model: NewModel | None = None
    corpus: CorpusSettings
    vocabulary: VocabularySettings | None = None
    objective: Objective = Objective()
    training: Budget = Budget()
    validation: Validation = Validation()
    card: str = ""  # Markdown for the model card: credits and terms.

    @property
    def vocabulary_settings(self) -> VocabularySettings:
        return self.vocabulary or VocabularySettings()

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if bool(self.base) == bool(self.model):
            raise ValueError("give either `base`, to continue a model, or [model], for a new one")
        if self.model and self.lora:
            raise ValueError("[lora] adapts a trained `base`, and a new [model] is trained in full")
        if self.vocabulary and (self.model is None or self.model.vocabulary):
            raise ValueError("[vocabulary] is for a new [model] that is given none")
        return self
