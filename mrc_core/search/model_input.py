"""Text as the sentence encoder and the judge take it, in training and in use."""

from tokenizers import Tokenizer

from mrc_core.text.normalize import normalize

_QUESTION_TOKENS = 128
_CANDIDATE_TOKENS = 160


def single_ids(tokenizer: Tokenizer, text: str) -> list[int]:
    start, end = tokenizer.encode("").ids
    return [start, *_question_ids(tokenizer, text), end]


def pair_ids(tokenizer: Tokenizer, question: str, candidate: str) -> list[int]:
    """XLM-R's layout of a pair. A long candidate loses its end."""
    first = single_ids(tokenizer, question)
    return [*first, first[-1], *_ids(tokenizer, candidate)[:_CANDIDATE_TOKENS], first[-1]]


def _question_ids(tokenizer: Tokenizer, text: str) -> list[int]:
    """A long post loses its middle: the subject comes first, and the question last."""
    ids, head = _ids(tokenizer, text), _QUESTION_TOKENS // 3
    return ids if len(ids) <= _QUESTION_TOKENS else ids[:head] + ids[head - _QUESTION_TOKENS :]


def _ids(tokenizer: Tokenizer, text: str) -> list[int]:
    words = " ".join(normalize(text).text.split())
    ids: list[int] = tokenizer.encode(words, add_special_tokens=False).ids
    return ids
