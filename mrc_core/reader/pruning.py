"""A multilingual vocabulary without the scripts that Korean and English never use.

It loads in a third of the time and memory. The tokens are the same, because a word in another
script is split by a small model of just those pieces that occur in it, which are looked up on disk.
"""

import json
import sqlite3
import threading
import weakref
from contextlib import closing
from pathlib import Path

import regex
import tokenizers
from tokenizers.models import Unigram

from mrc_core.text.vocabulary import Vocabulary

_PRUNED_FILE = "tokenizer-pruned.json"
_PIECES_FILE = "pieces.sqlite"

_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Hangul}\p{Han}A-Za-z]")
_DROPPED = " "  # No piece of a word has a space. It holds the place, so every ID stays as it is.


def save_pruned(tokenizer: tokenizers.Tokenizer, folder: Path) -> None:
    """Only SentencePiece's vocabulary is slow enough to need it; for another, nothing is saved."""
    described = json.loads(tokenizer.to_str())
    model = described["model"]
    if model["type"] != "Unigram" or model.get("byte_fallback"):
        return
    with closing(sqlite3.connect(folder / _PIECES_FILE)) as table, table:
        table.execute("CREATE TABLE pieces (id INTEGER PRIMARY KEY, piece TEXT, score REAL)")
        rows = ((number, *entry) for number, entry in enumerate(model["vocab"]))
        table.executemany("INSERT INTO pieces VALUES (?, ?, ?)", rows)
        table.execute("CREATE INDEX by_piece ON pieces (piece)")
        table.execute(
            "CREATE TABLE bounds AS SELECT max(length(piece)) longest, min(score) least FROM pieces"
        )
    model["vocab"] = [
        [_DROPPED if _OTHER_SCRIPT.search(piece) else piece, score]
        for piece, score in model["vocab"]
    ]
    (folder / _PRUNED_FILE).write_text(json.dumps(described, ensure_ascii=False), "utf-8")


def is_pruned(folder: Path) -> bool:
    return (folder / _PRUNED_FILE).exists()


class PrunedVocabulary(Vocabulary):
    def __init__(self, folder: Path) -> None:
        super().__init__(tokenizers.Tokenizer.from_file(str(folder / _PRUNED_FILE)))
        address = f"{(folder / _PIECES_FILE).resolve().as_uri()}?immutable=1"
        self._table = sqlite3.connect(address, uri=True, check_same_thread=False)
        self._table_lock = threading.Lock()
        weakref.finalize(self, self._table.close)
        self._longest, self._least = self._table.execute("SELECT * FROM bounds").fetchone()

    def token(self, token_id: int) -> str:
        with self._table_lock:
            rows = self._table.execute("SELECT piece FROM pieces WHERE id = ?", [token_id])
            return str(rows.fetchone()[0])

    def _unigrams(self, form: str) -> list[tuple[int, int, int]]:
        if not _OTHER_SCRIPT.search(form):
            return super()._unigrams(form)
        parts = {form[i : i + n + 1] for i in range(len(form)) for n in range(self._longest)}
        query = "SELECT id, piece, score FROM pieces WHERE piece = ?"
        with self._table_lock:
            rows = [row for part in parts for row in self._table.execute(query, [part])]
        # The unknown token comes first. The model prices it by the least score that it has.
        ids, pieces, scores = zip((self.unknown_id, _DROPPED, self._least), *rows, strict=True)
        small = Unigram(list(zip(pieces, scores, strict=True)), 0, False)
        return [(ids[token.id], *token.offsets) for token in small.tokenize(form)]
