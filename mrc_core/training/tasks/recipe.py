"""A benchmark's recipe, and the run that it makes of each task."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from mrc_core.schema import Strict
from mrc_core.text.cleaning import Profile
from mrc_core.training.recipe import FilePath, Optimization, RunRecipe

Files = Annotated[
    tuple[FilePath, ...], BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v])
]


class TextSettings(Strict):
    cleaning: Profile = "none"
    analyzer: str = "none"
    length: int = Field(default=128, ge=16)  # In tokens. The model's positions cap it.


class TaskData(Strict):
    """Either `train` and `test`, or the files to `split` into the two."""

    train: Files = ()
    test: Files = ()
    split: Files = ()
    test_share: float = Field(default=0.2, gt=0, lt=1)
    validation: Files = ()
    hold_out: float = Field(default=0.0, ge=0, lt=1)  # This share of the training part validates.
    validation_limit: PositiveInt = 2_000

    @model_validator(mode="after")
    def _has_both_parts(self) -> Self:
        if (self.train or self.test) if self.split else not (self.train and self.test):
            raise ValueError("give either train and test, or split")
        return self


class SentenceTask(TaskData):
    """`text` and `training` change single keys of the recipe's own."""

    text: TextSettings = TextSettings()
    training: Optimization = Optimization()
    test_limit: PositiveInt | None = None
    note: str = ""

    @model_validator(mode="after")
    def _keeps_precision(self) -> Self:
        if "precision" in self.training.model_fields_set:
            raise ValueError("precision is the same for all tasks; set it in [training]")
        return self


class ReadingTask(Strict):
    """`recipe` is a reader's, which gets the benchmark's base, seed and precision."""

    recipe: FilePath
    test: FilePath
    train: FilePath | None = None  # KorQuAD's training file, in place of the reader recipe's data.
    overrides: tuple[str, ...] = ()
    output: FilePath | None = None
    test_limit: PositiveInt | None = None
    note: str = ""


class Tasks(Strict):
    nsmc: SentenceTask | None = None
    naver_ner: SentenceTask | None = Field(default=None, alias="naver-ner")
    paws: SentenceTask | None = None
    kornli: SentenceTask | None = None
    korsts: SentenceTask | None = None
    question_pair: SentenceTask | None = Field(default=None, alias="question-pair")
    korquad: ReadingTask | None = None

    def given(self) -> dict[str, SentenceTask | ReadingTask]:
        return {name.replace("_", "-"): task for name, task in self if task}

    @model_validator(mode="after")
    def _has_a_task(self) -> Self:
        if not self.given():
            raise ValueError("name at least one task, such as [tasks.nsmc]")
        return self


class TaskRun(RunRecipe):
    """All that decides what is learned on one task, as its folder stores it."""

    task: str
    data: TaskData
    text: TextSettings


class BenchmarkRecipe(RunRecipe):
    name: str = ""  # What the results call the encoder, in place of `base`.
    text: TextSettings = TextSettings()
    tasks: Tasks

    def run_of(self, name: str, task: SentenceTask) -> TaskRun:
        def merged(ours: Strict, its: Strict) -> dict[str, Any]:
            return ours.model_dump() | its.model_dump(exclude_unset=True)

        own = {
            "output": self.output / name,
            "task": name,
            "data": task.model_dump(include=set(TaskData.model_fields)),
            "text": merged(self.text, task.text),
            "training": merged(self.training, task.training),
        }
        return TaskRun.model_validate(self.model_dump(include=set(RunRecipe.model_fields)) | own)
