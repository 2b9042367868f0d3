"""What a masked language model puts in a text's blanks, with its adapter and without."""

import threading
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import regex

from mrc_core.errors import MrcError
from mrc_core.paths import resource
from mrc_core.runtime.checkpoint import Checkpoint, find_checkpoint
from mrc_core.text.normalize import normalize
from mrc_core.text.special_tokens import SpecialTokens
from mrc_core.text.tokenizer import Tokenizer

MASK = "[MASK]"
MAX_TEXT_CHARS = 10_000

_MASKS = regex.compile(r"\[MASK\]|<mask>", regex.IGNORECASE)
_REST_OF_BERT_WORD = regex.compile(r"[^\s\p{P}!-/:-@\[-`{-~\p{Han}]*")
_REST_OF_WORD = regex.compile(r"\S*")


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    token: str  # As the vocabulary spells it, such as `##원`.
    probability: float


@dataclass(frozen=True, slots=True)
class Filling:
    """`blanks[i]` holds the candidates, best first, for the blank after `parts[i]`."""

    parts: tuple[str, ...]
    blanks: tuple[tuple[Candidate, ...], ...]

    @property
    def text(self) -> str:
        best = [*(candidates[0].text for candidates in self.blanks), ""]
        return "".join(part + word for part, word in zip(self.parts, best, strict=True))


def split_at_masks(text: str) -> tuple[str, ...]:
    if len(text) > MAX_TEXT_CHARS:
        raise MrcError(f"The text is over the limit of {MAX_TEXT_CHARS:,} characters.")
    parts = tuple(_MASKS.split(text))
    if len(parts) == 1:
        raise MrcError(f"The text has no blank; write {MASK} where a token is to be filled in.")
    return parts


class MaskFiller:
    """One copy of the weights: an adapter stays apart from its base, and can be switched off.

    Each blank is one token, and is filled with the others still blank.
    """

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._tokenizer = Tokenizer(checkpoint.load_vocabulary(), None)
        self._special = SpecialTokens.of(self._tokenizer.vocabulary.backend, checkpoint.name)
        tokens = self._tokenizer.vocabulary.backend.get_vocab()
        self._continuing = [number for token, number in tokens.items() if token.startswith("##")]
        self._model = _load(checkpoint)
        self._lock = threading.Lock()

    @classmethod
    def load(cls, model: str | Path | None = None) -> "MaskFiller":
        """Patent-BERT, a folder or a hub name."""
        return cls(find_checkpoint(model or resource("assets", "patent-bert")))

    @property
    def has_adapter(self) -> bool:
        return self._checkpoint.adapter is not None

    def fill(self, text: str, *, top_k: int = 5, adapter: bool = True) -> Filling:
        """With `adapter` off, the base answers."""
        import torch

        from mrc_core.reader.masked_places import head_only_at

        if top_k < 1:
            raise MrcError("Ask for at least one candidate.")
        parts = split_at_masks(text)
        ids = torch.tensor([self._ids(parts)])
        if ids.shape[1] > self._checkpoint.positions:
            raise MrcError(
                f"The text has {ids.shape[1]:,} tokens, "
                f"and the model takes {self._checkpoint.positions}."
            )
        with (
            self._lock,
            self._model.disable_adapter() if self.has_adapter and not adapter else nullcontext(),
            head_only_at(self._model, ids == self._special.mask),
            torch.no_grad(),
        ):
            chances = self._model(input_ids=ids).logits[0].softmax(-1)  # (blanks, vocabulary)
        chances = chances[:, : self._special.size]  # A head may be padded beyond the vocabulary.
        chances[:, list(self._special.all)] = -1
        for blank, before in enumerate(parts[:-1]):
            if not before[-1:].isalnum() and (before or not blank):  # It begins a word.
                chances[blank, self._continuing] = -1
        best = chances.topk(min(top_k, int((chances >= 0).sum(-1).min())))
        blanks = map(self._candidates, best.indices.tolist(), best.values.tolist())
        return Filling(parts, tuple(blanks))

    def _ids(self, parts: tuple[str, ...]) -> list[int]:
        """What follows a blank with no space continues its word, as it did in training.

        The fill-mask pipeline of transformers starts a new word there.
        """
        vocabulary = self._tokenizer.vocabulary
        rest_of_word = _REST_OF_BERT_WORD if vocabulary.cuts_at_punctuation else _REST_OF_WORD
        ids = [self._special.start, *self._tokenizer.tokenize(parts[0].strip()).ids]
        for part in (normalize(part).text for part in parts[1:]):
            glued = "".join(rest_of_word.findall(part)[:1])
            ids.append(self._special.mask)
            ids += [token for token, _, _ in vocabulary.split(glued, True)] if glued else []
            ids += self._tokenizer.tokenize(part[len(glued) :].strip()).ids
        return [*ids, self._special.separator]

    def _candidates(self, ids: Iterable[int], chances: Iterable[float]) -> tuple[Candidate, ...]:
        vocabulary = self._tokenizer.vocabulary
        return tuple(
            Candidate(
                vocabulary.backend.decode([i]).strip().removeprefix("##"),
                vocabulary.token(i),
                chance,
            )
            for i, chance in zip(ids, chances, strict=True)
        )


def _load(checkpoint: Checkpoint) -> Any:
    from transformers import AutoModelForMaskedLM

    from mrc_core.runtime.torch_models import attach_adapter, load_pretrained

    model, missing = load_pretrained(AutoModelForMaskedLM, checkpoint)
    if missing:
        raise MrcError(f"{checkpoint.name} has no trained masked-word head; see `mrc pretrain`.")
    if checkpoint.adapter is None:
        return model.eval()
    adapted, _, misfits = attach_adapter(model, checkpoint)
    if misfits:
        raise MrcError(
            f"{checkpoint.name} is not an adapter for its base's masked words: see {min(misfits)}."
        )
    return adapted.eval()
