"""A model's sub-word vocabulary, applied to one piece of a word at a time."""

from functools import lru_cache
from itertools import accumulate

import tokenizers
from tokenizers.models import Unigram, WordPiece

from mrc_core.errors import MrcError

Piece = tuple[int, int, int]  # A token's ID, and its span in the piece of text.

_WORD_MARK = "▁"


class Vocabulary:
    """Wraps a Hugging Face tokenizer, which knows nothing of morphemes.

    Unlike BERT's WordPiece, an unknown character costs one token here and not its whole word.
    """

    def __init__(self, backend: tokenizers.Tokenizer) -> None:
        backend.no_truncation()
        backend.no_padding()
        backend.encode_special_tokens = True  # A typed "[SEP]" is text.
        self.backend = backend
        self._model = backend.model
        self._normalizer = backend.normalizer
        self._special = {i for i, t in backend.get_added_tokens_decoder().items() if t.special}
        unknown = getattr(self._model, "unk_token", None) or "<unk>"
        self.unknown_id: int = backend.token_to_id(unknown) or 0
        self.split = lru_cache(maxsize=200_000)(self._split)

    def token(self, token_id: int) -> str:
        return str(self.backend.id_to_token(token_id))

    def _split(self, text: str, continues: bool) -> tuple[Piece, ...]:
        """Tokens for `text`, which has no spaces and `continues` a word or begins one."""
        # The model's normalizer may lower-case, decompose or drop a character.
        forms = [self._normalizer.normalize_str(c) if self._normalizer else c for c in text]
        forms = ["".join(form.replace(_WORD_MARK, " ").split()) for form in forms]
        sources = [i for i, form in enumerate(forms) for _ in form]
        if not sources:
            return ((self.unknown_id, 0, len(text)),)
        form = "".join(forms)
        if isinstance(self._model, WordPiece):
            found = self._word_pieces(form, continues)
        elif isinstance(self._model, Unigram):
            found = self._sentence_pieces(form, continues)
        else:
            found = self._byte_pieces(form, continues)
        # A token stretches over the characters that the normalizer dropped beside it.
        left = [0, *sources[1:], len(text)]
        return tuple(
            (token, left[start], max(left[end], sources[end - 1] + 1) if end > start else left[end])
            for token, start, end in found
        )

    def _word_pieces(self, form: str, continues: bool) -> list[Piece]:
        mark = self._model.continuing_subword_prefix
        pieces: list[Piece] = []
        start = 0
        while start < len(form):
            # The other spelling serves for a character that has only one, such as 똠 or ##똠.
            usual, other = (mark, "") if continues or start else ("", mark)
            tries = [(usual, end) for end in range(min(len(form), start + 40), start, -1)]
            for prefix, end in [*tries, (other, start + 1)]:
                token = self._model.token_to_id(prefix + form[start:end])
                if token is not None and token not in self._special:
                    break
            else:
                token = self.unknown_id
            pieces.append((token, start, end))
            start = end
        return pieces

    def _sentence_pieces(self, form: str, continues: bool) -> list[Piece]:
        mark = "" if continues else _WORD_MARK
        # The model counts bytes. A token's text will not do: a byte fallback's is `<0xEB>`.
        ends = accumulate((len(c.encode()) for c in form), initial=len(mark.encode()))
        place = {0: 0} | {byte: character for character, byte in enumerate(ends)}
        return [
            (self.unknown_id if token in self._special else token, place[start], place[end])
            for token, start, end in self._unigrams(mark + form)
        ]

    def _unigrams(self, form: str) -> list[tuple[int, int, int]]:
        """IDs with their spans in bytes."""
        return [(token.id, *token.offsets) for token in self._model.tokenize(form)]

    def _byte_pieces(self, form: str, continues: bool) -> list[Piece]:
        """For byte-level BPE, as in the English RoBERTa, where a space is part of a token."""
        lead = 0 if continues else 1
        encoding = self.backend.encode(" " * lead + form, add_special_tokens=False)
        if not encoding.ids:
            raise MrcError(f"The model's vocabulary gives no token for {form!r}.")
        return [
            (token, max(start - lead, 0), max(end - lead, 0))
            for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True)
        ]

    @property
    def cuts_at_punctuation(self) -> bool:
        """BERT starts a new word after punctuation and Hanja; SentencePiece only after a space."""
        return isinstance(self._model, WordPiece)
