"""From raw text to all that training reads: a base, and the corpus as its tokens.

They are made in a hidden folder of the run, kept for a resume, and removed at the end.
"""

import shutil
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from mrc_core.errors import MrcError
from mrc_core.files import read_bytes, write_text
from mrc_core.progress import track
from mrc_core.reader.settings import Tokenization
from mrc_core.runtime.checkpoint import Checkpoint, find_checkpoint
from mrc_core.text.special_tokens import SpecialTokens
from mrc_core.text.tokenizer import Tokenizer
from mrc_core.training.corpus.build import build_corpus
from mrc_core.training.corpus.store import Corpus, Part
from mrc_core.training.corpus.vocabulary import train_vocabulary
from mrc_core.training.pretraining.new_model import make_config, save_new_model
from mrc_core.training.pretraining.recipe import PretrainRecipe
from mrc_core.training.pretraining.tokens import TokenFile, write_tokens

_WORK = ".prepared"
_PARTS: tuple[Part, ...] = ("train", "held_out")


@dataclass(frozen=True)
class Prepared:
    base: Checkpoint
    special: SpecialTokens
    train: TokenFile
    held_out: TokenFile
    counts: dict[str, int]

    @classmethod
    def open(cls, recipe: PretrainRecipe) -> "Prepared":
        work, base = recipe.output / _WORK, _base(recipe)
        return cls(
            base,
            SpecialTokens.of(base.load_vocabulary().backend, base.name),
            TokenFile.open(work / "made" / "train"),
            TokenFile.open(work / "made" / "held_out"),
            Corpus.load(work / "corpus").counts,
        )


def prepare(recipe: PretrainRecipe) -> None:
    """For one process to call. What an earlier try made from the same inputs is kept."""
    # What is quick to check comes before the corpus, which may take hours.
    config = make_config(recipe.model) if recipe.model else None
    positions = config.max_position_embeddings if config else _base(recipe).positions
    if recipe.objective.length > positions:
        raise MrcError(f"objective.length must be at most the model's {positions} positions.")
    analyzer = Tokenization(analyzer=recipe.objective.analyzer).make_analyzer()

    corpus = build_corpus(recipe.corpus, recipe.output / _WORK / "corpus")
    made, stamp = recipe.output / _WORK / "made", _stamp(recipe, corpus)
    if (made / stamp).exists():
        return
    shutil.rmtree(made, ignore_errors=True)
    if config and recipe.model:
        if not recipe.model.vocabulary:
            train_vocabulary(corpus, recipe.vocabulary_settings, made / "base")
        source = recipe.model.vocabulary or made / "base" / "vocab.txt"
        save_new_model(config, source, made / "base", seed=recipe.seed)
    base = _base(recipe)
    tokenizer = Tokenizer(base.load_vocabulary(), analyzer)
    separator = SpecialTokens.of(tokenizer.vocabulary.backend, base.name).separator
    for part in _PARTS:
        documents = track(corpus.documents(part), "Tokenizing", total=corpus.counts[part])
        write_tokens((d.sentences for d in documents), tokenizer, separator, made / part)
    write_text(made / stamp, "")


def remove_prepared(output: Path) -> None:
    shutil.rmtree(output / _WORK, ignore_errors=True)


def _base(recipe: PretrainRecipe) -> Checkpoint:
    if recipe.model:
        return Checkpoint("the new model", recipe.output / _WORK / "made" / "base")
    return find_checkpoint(recipe.base, revision=recipe.revision)


def _stamp(recipe: PretrainRecipe, corpus: Corpus) -> str:
    settings = recipe.model_dump_json(include={"model", "vocabulary", "seed"})
    digest = sha256(f"{corpus.digest} {settings} {recipe.objective.analyzer}".encode())
    if recipe.model:
        digest.update(b"".join(map(read_bytes, recipe.model.files)))
    else:
        digest.update(_base(recipe).load_tokenizer().to_str().encode())
    return f"done-{digest.hexdigest()[:16]}"
