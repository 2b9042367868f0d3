"""Mecab, with an optional dictionary of the user's own terms."""

import csv
import hashlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from mrc_core.errors import MrcError
from mrc_core.files import read_text, replacing
from mrc_core.paths import cache_dir
from mrc_core.text import mecab_binding
from mrc_core.text.morphemes import Analyzer, Tagged, locate
from mrc_core.text.normalize import has_final_consonant, normalize

_TERM_COST = -3_000  # Below the dictionary's own nouns, so that a term beats its parts.
_SURFACE_AND_TAG = re.compile(r"^([^\t\n]+)\t([^,\n]*)", re.MULTILINE)


class Mecab(Analyzer):
    """`terms` are nouns to keep whole, such as 청구범위유예."""

    name = "mecab"

    def __init__(self, terms: Iterable[str] = ()) -> None:
        if isinstance(terms, str):
            terms = [terms]
        self.terms = tuple(
            sorted({word for term in terms for word in normalize(term).text.split()})
        )
        dictionary = _compile(self.terms) if self.terms else None
        self._parse = mecab_binding.load_parser(dictionary)

    @classmethod
    def from_file(cls, path: Path) -> "Mecab":
        """A Mecab that knows the terms of a text file, one a line."""
        return cls(read_text(path).splitlines())

    def tag(self, text: str) -> Iterable[Tagged]:
        try:
            return locate(text, _SURFACE_AND_TAG.findall(self._parse(text)))
        except RuntimeError as error:
            raise MrcError(f"Mecab failed: {error}") from error


def _compile(terms: tuple[str, ...]) -> Path:
    digest = hashlib.sha256("\n".join(terms).encode()).hexdigest()[:16]
    path = cache_dir() / "mecab" / f"{digest}.dic"
    if path.exists():
        return path
    with tempfile.TemporaryDirectory() as folder, replacing(path) as compiled:
        source = Path(folder, "terms.csv")
        with source.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(
                [term, "", "", _TERM_COST, "NNG", "*", _final_consonant(term), *"*****"]
                for term in terms
            )
        # In its own process, because the compiler exits on an error.
        command = [sys.executable, "-P", mecab_binding.__file__, str(source), str(compiled)]
        done = subprocess.run(command, capture_output=True, cwd=folder, check=False)
        if done.returncode:
            reason = " ".join(done.stderr.decode(errors="replace").split())[-200:]
            raise MrcError(f"Mecab could not compile the terms: {reason}")
    return path


def _final_consonant(term: str) -> str:
    """Mecab needs it to choose between 은 and 는 after the term."""
    if not "가" <= term[-1] <= "힣":
        return "*"
    return "T" if has_final_consonant(term) else "F"
