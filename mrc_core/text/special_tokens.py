"""The tokens that a masked language model needs beside its text."""

from dataclasses import dataclass

import tokenizers

from mrc_core.errors import MrcError


@dataclass(frozen=True, slots=True)
class SpecialTokens:
    start: int
    separator: int
    mask: int
    all: frozenset[int]
    size: int  # Of the whole vocabulary.

    @classmethod
    def of(cls, tokenizer: tokenizers.Tokenizer, name: str) -> "SpecialTokens":
        frame = tokenizer.encode("").ids
        masks = [i for i in map(tokenizer.token_to_id, ("[MASK]", "<mask>")) if i is not None]
        if len(frame) != 2 or not masks:
            raise MrcError(f"The tokenizer of {name} lacks a start, a separator or a mask token.")
        marked = [i for i, token in tokenizer.get_added_tokens_decoder().items() if token.special]
        special = frozenset([*frame, masks[0], *marked])
        return cls(frame[0], frame[1], masks[0], special, tokenizer.get_vocab_size())
