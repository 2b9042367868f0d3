"""Recipes: TOML files that fully describe a training run."""

import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, Field, PositiveInt, ValidationError

from mrc_core.errors import MrcError
from mrc_core.files import check_format, read_text
from mrc_core.paths import resource
from mrc_core.reader.settings import Tokenization, WindowSettings
from mrc_core.schema import Strict, describe

FORMAT_VERSION = 1
R = TypeVar("R", bound=BaseModel)


def local_folder(model: str | Path) -> Path:
    return Path(os.path.expanduser(model))  # noqa: PTH111 (Path's raises for an unknown user.)


def _usable(path: Path) -> Path:
    if any(character < " " for character in str(path)):  # TOML reads "data\train" with a tab.
        raise ValueError("the path has a control character; write / in place of a backslash")
    return local_folder(path)


FilePath = Annotated[Path, AfterValidator(_usable)]


class Optimization(Strict):
    """A step is `batch_size * accumulation` examples on each process."""

    learning_rate: float = Field(default=3e-5, gt=0)
    batch_size: PositiveInt = 16
    accumulation: PositiveInt = 1
    epochs: float = Field(default=1.0, gt=0)
    max_steps: PositiveInt | None = None
    warmup: float = Field(default=0.06, ge=0, lt=1)
    weight_decay: float = Field(default=0.01, ge=0)
    dropout: float | None = Field(default=None, ge=0, lt=1)  # None keeps the base's.
    whiten: bool = False  # The inputs of a LoRA adapter.
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    validate_every: PositiveInt = 500
    save_every: PositiveInt = 100


class Lora(Strict):
    rank: PositiveInt = 24
    alpha: PositiveInt = 48
    frozen_layers: int = Field(default=0, ge=0)  # The lowest get no adapter and no backward pass.
    start_from: str | None = None  # An adapter's or a LoRA run's folder, or "shipped".
    int8: bool = False  # Faster steps on a CPU, and no change on a GPU.


class RunRecipe(Strict):
    """What every kind of run has."""

    format_version: int = FORMAT_VERSION
    base: str = Field(min_length=1)
    revision: str | None = None
    output: FilePath
    seed: int = Field(default=0, ge=0, lt=2**32)
    lora: Lora | None = None
    training: Optimization = Optimization()

    @property
    def local_weights(self) -> list[Path]:
        """The weights that the run starts from, where they are not on the hub."""
        starts = filter(None, [self.base, self.lora.start_from if self.lora else None])
        return [path for s in starts for path in sorted(local_folder(s).glob("*.safetensors"))]


class DataFile(Strict):
    path: FilePath
    weight: float = Field(default=1.0, ge=0, le=100)  # How often an epoch shows each question.
    hold_out: float = Field(default=0.0, ge=0, lt=1)  # This share validates and is not trained on.
    after: float = Field(default=0.0, ge=0, lt=1)  # The share of the run before its first question.
    crop: tuple[PositiveInt, ...] | None = None  # In place of `examples.crop`.
    trim_particles: bool = False
    longest_answer: PositiveInt | None = None  # In characters; longer ones are left out.


class TrainingTokenization(Tokenization):
    rete: bool = True
    terms_file: FilePath | None = None


class Examples(Strict):
    """With `crop`, a question gives one window of one of those lengths around its answer."""

    crop: tuple[PositiveInt, ...] = ()
    negatives: float = Field(default=1.0, ge=0)  # Windows without the answer, for each question.


class Validation(Strict):
    files: tuple[FilePath, ...] = ()
    limit: PositiveInt = 500  # Questions from each file.


class ReaderRecipe(RunRecipe):
    data: tuple[DataFile, ...] = Field(min_length=1)
    tokenization: TrainingTokenization = TrainingTokenization()
    windows: WindowSettings = WindowSettings()
    examples: Examples = Examples()
    validation: Validation = Validation()
    teacher: str | None = None  # A reader to distil, or "shipped" for the default one.
    card: str = ""  # Markdown for the model card: credits and terms.

    @property
    def local_weights(self) -> list[Path]:
        taught = sorted(local_folder(self.teacher).glob("*.safetensors")) if self.teacher else []
        return [*super().local_weights, *taught]

    @property
    def inputs(self) -> list[Path]:
        paths = [*(file.path for file in self.data), *self.validation.files]
        return [*paths, *filter(None, [self.tokenization.terms_file])]


def load_recipe(path: Path | str, kind: type[R], *, overrides: Sequence[str] = ()) -> R:
    """Read a recipe file, or a shipped one by name. An override is like `training.epochs=2`."""
    path = Path(path)
    shipped = resource("train", f"{path.stem}.toml")
    by_name = str(path.parent) in (".", "train") and path.suffix in ("", ".toml")
    if by_name and not path.is_file() and shipped.is_file():
        path = shipped
    try:
        values = tomllib.loads(read_text(path).replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        raise MrcError(f"{path}: broken TOML: {error}.") from error
    check_format(values.get("format_version", 1), FORMAT_VERSION, str(path))
    for override in overrides:
        key, equals, value = override.partition("=")
        if not equals:
            raise MrcError(f"Write the setting {override!r} as KEY=VALUE.")
        set_value(values, key.strip(), _toml_value(value))
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise MrcError(f"{path}: {describe(error)}") from error


def set_value(values: dict[str, Any], key: str, value: Any) -> None:
    """Set a dotted key, in which a number picks from a list: `data.0.path`."""
    *parents, last = key.split(".")
    node: Any = values
    try:
        for part in parents:
            node = node[int(part)] if isinstance(node, list) else node.setdefault(part, {})
        node[int(last) if isinstance(node, list) else last] = value
    except (ValueError, IndexError, TypeError, AttributeError) as error:
        raise MrcError(f"The recipe has no place for the key {key!r}.") from error


def dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested tables as the dotted keys that `set_value` takes."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _toml_value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text
