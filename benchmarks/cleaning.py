"""What ten times the text costs a corpus, and what KcBERT's 12 GB would cost.

    python -m benchmarks.cleaning data/tasks/nsmc/train.tsv

Each measurement is a process of its own, so that its peak memory is its own. Times are CPU time.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.contenders import peak_megabytes
from mrc_core.training.corpus import selection
from mrc_core.training.corpus.build import build_corpus
from mrc_core.training.corpus.settings import CorpusSettings, Source, VocabularySettings
from mrc_core.training.corpus.sources import read_source
from mrc_core.training.corpus.store import PART_FILES, Corpus, Document
from mrc_core.training.corpus.vocabulary import MOST_WORDS, train_vocabulary

LINES = 40_000
KCBERT_LINES, KCBERT_BYTES = 90_000_000, 12e9


def measure(reviews: Path) -> dict[str, Any]:
    def apart(*arguments: object) -> Any:
        command = [sys.executable, "-m", "benchmarks.cleaning", *map(str, arguments)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    source = Source(path=reviews, text_field="document")
    words = [word for review in read_source(source) for word in review.text.split()]
    chance = random.Random(0)
    figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        for times in 1, 10:
            text = Path(scratch, f"{times}.txt")
            with text.open("w", encoding="utf-8") as file:
                for _ in range(times * LINES):  # About as long as KcBERT's comments.
                    print(*chance.choices(words, k=chance.randint(3, 22)), file=file)
            figures[f"{times}x"] = {"mb": round(text.stat().st_size / 1e6, 1)} | apart(
                "build", text
            )
        write_distinct_words(words, Path(scratch), chance)
        figures["vocabulary at its limit"] = apart("vocabulary", scratch)
    figures["choosing among 90 million"] = apart("choose", KCBERT_LINES)
    hours = figures["10x"]["seconds"] * KCBERT_BYTES / 1e6 / figures["10x"]["mb"] / 3600
    return figures | {"hours for 12 GB, extrapolated": round(hours, 1)}


def write_distinct_words(words: list[str], folder: Path, chance: random.Random) -> None:
    """As many as are ever counted at once, each two words run together."""
    distinct = sorted(set(words))
    with (folder / PART_FILES["train"]).open("w", encoding="utf-8") as file:
        for _ in range(3 * MOST_WORDS // 100):
            pairs = zip(*(chance.choices(distinct, k=100) for _ in range(2)), strict=True)
            file.write(Document((" ".join(map("".join, pairs)),)).to_line())


def build(text: str) -> None:
    sources = (Source(path=Path(text), format="lines"),)
    build_corpus(CorpusSettings(sources=sources, profile="kcbert"), Path(text).with_suffix(""))


def choose(count: str) -> None:
    """The only step whose memory grows with the text, on made-up hashes."""
    hashes = np.random.default_rng(0).integers(2**64, size=int(count), dtype=np.uint64)
    lengths = np.full(len(hashes), 50, np.uint32)
    settings = CorpusSettings(sources=(Source(path=Path("comments.txt")),))
    selection.choose(hashes, lengths, [0, len(hashes)], settings)


def vocabulary(folder: str) -> None:
    corpus = Corpus(Path(folder), {"train": 3 * MOST_WORDS // 100}, "")
    train_vocabulary(corpus, VocabularySettings(), Path(folder, "vocabulary"))


if __name__ == "__main__":
    jobs: dict[str, Callable[[str], None]] = {f.__name__: f for f in (build, choose, vocabulary)}
    if len(sys.argv) == 2:
        print(json.dumps(measure(Path(sys.argv[1])), indent=1))
    elif len(sys.argv) == 3:
        began = time.process_time()
        jobs[sys.argv[1]](sys.argv[2])
        seconds = round(time.process_time() - began, 1)
        print(json.dumps({"seconds": seconds, "peak_mb": round(peak_megabytes())}))
    else:
        sys.exit(__doc__)
