"""The oracle: ReTE on evaluation data. It sees the gold answer, so no user can get its scores."""

from mrc_core.data.records import Record
from mrc_core.reader.answer import Answer
from mrc_core.reader.reader import Reader
from mrc_core.text.rete import retokenize
from mrc_core.text.tokenizer import Tokens


class OracleReader(Reader):
    """Tokenizes a passage as ReTE does in training: cut at the edges of its first gold answer."""

    _told: Record | None = None

    def ask_knowing(self, record: Record) -> list[Answer]:
        self._told = record
        try:
            return self.ask(record.question, record.passage, always_answer=True)
        finally:
            self._told = None

    def _tokens(self, text: str) -> Tokens:
        tokens = super()._tokens(text)
        if self._told and self._told.answers and text == self._told.passage:
            return retokenize(self.tokenizer, text, tokens, *self._told.answers[0].span)
        return tokens
