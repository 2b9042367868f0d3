"""How well vocabularies fit a text: a row for each vocabulary."""

from collections.abc import Mapping, Sequence

import pandas as pd

from mrc_core.analysis.token_errors import count_token_errors
from mrc_core.data.records import Record
from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.tokenizer import Tokenizer
from mrc_core.text.vocabulary import Vocabulary


def on_texts(vocabularies: Mapping[str, Vocabulary], texts: Sequence[str]) -> pd.DataFrame:
    """A word is what stands between spaces. `_mecab` is with tokens cut at Mecab's morphemes too,
    as the reader cuts them; the rest is the vocabulary's own tokenization.
    """
    mecab = get_analyzer("mecab")
    words = sum(len(text.split()) for text in texts)
    analyzed = [(text, mecab.analyze(text)) for text in texts]
    rows = {}
    for name, vocabulary in vocabularies.items():
        own, cut = Tokenizer(vocabulary, None), Tokenizer(vocabulary, mecab)
        ids = [token for text in texts for token in own.tokenize(text).ids]
        pieces = sum(len(cut.tokenize(text, morphemes=found)) for text, found in analyzed)
        rows[name] = {
            "entries": vocabulary.backend.get_vocab_size(),
            "unknown_percent": round(100 * ids.count(vocabulary.unknown_id) / max(len(ids), 1), 2),
            "per_word": round(len(ids) / words, 2),
            "per_word_mecab": round(pieces / words, 2),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def on_questions(vocabularies: Mapping[str, Vocabulary], records: Sequence[Record]) -> pd.DataFrame:
    """`on_texts` of the passages, and the gold answers that are not a run of tokens."""
    errors = {
        column: [
            count_token_errors(records, get_analyzer(analyzer), vocabulary).subword
            for vocabulary in vocabularies.values()
        ]
        for column, analyzer in (("errors", "basic"), ("errors_mecab", "mecab"))
    }
    return on_texts(vocabularies, sorted({record.passage for record in records})).assign(**errors)
