"""What a model records about how it reads (`mrc.json`)."""

from pathlib import Path

from pydantic import Field

from mrc_core.errors import MrcError
from mrc_core.files import write_json
from mrc_core.schema import Strict, read_versioned
from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.mecab import Mecab
from mrc_core.text.morphemes import Analyzer

SETTINGS_FILE = "mrc.json"
FORMAT_VERSION = 1


class Tokenization(Strict):
    analyzer: str = "mecab"  # "none" keeps the model's own tokenization.
    keep_endings: bool = False
    line_ends: bool = False
    terms: tuple[str, ...] = ()
    snap: bool = False  # Move the edges of a predicted span to Mecab's morphemes.

    def make_analyzer(self) -> Analyzer | None:
        if self.analyzer.startswith("custom:"):
            raise MrcError(
                f"This reader was trained with the analyzer {self.analyzer!r}; "
                "pass it to `Reader.load(..., analyzer=...)`."
            )
        if self.terms and self.analyzer != "mecab":
            raise MrcError("A dictionary of terms works with the mecab analyzer only.")
        if self.terms:
            return Mecab(self.terms)
        return None if self.analyzer == "none" else get_analyzer(self.analyzer)


class WindowSettings(Strict):
    """Lengths in tokens. The model's own positions cap `length`."""

    length: int = Field(default=384, ge=16)
    overlap: int = Field(default=96, ge=0)
    question: int = Field(default=64, ge=1)
    answer: int = Field(default=64, ge=1)


class Calibration(Strict):
    """The weights of `confidence.evidence` in the log-odds that an answer is right."""

    slope: float = 1.0
    overlap: float = 0.0
    intercept: float = 0.0
    threshold: float = Field(default=0.1, ge=0, le=1)
    fitted: bool = False  # To this very model. Otherwise its score is not called a confidence.
    early_exit: float | None = Field(default=None, exclude=True)  # In older files, and ignored.


class ReaderSettings(Strict):
    format_version: int = FORMAT_VERSION
    tokenization: Tokenization = Tokenization()
    windows: WindowSettings = WindowSettings()
    calibration: Calibration = Calibration()

    @classmethod
    def load(cls, folder: Path) -> "ReaderSettings":
        """A model from elsewhere has no settings: it keeps its tokenization, and we snap."""
        path = folder / SETTINGS_FILE
        if not path.exists():
            return cls(tokenization=Tokenization(analyzer="none", snap=True))
        return read_versioned(path, cls, FORMAT_VERSION, f"The reader in {folder}")

    def calibrated(self, **values: float) -> "ReaderSettings":
        return self.model_copy(update={"calibration": self.calibration.model_copy(update=values)})

    def save(self, folder: Path) -> None:
        write_json(folder / SETTINGS_FILE, self.model_dump(mode="json"))
