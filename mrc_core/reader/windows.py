"""A question and a stretch of passage, as the model takes them. Training uses these too."""

from dataclasses import dataclass

from mrc_core.errors import MrcError
from mrc_core.reader.settings import WindowSettings
from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.text.tokenizer import Tokens
from mrc_core.text.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Window:
    """The passage's tokens `covers` stand in `ids` from position `offset` on."""

    ids: tuple[int, ...]
    type_ids: tuple[int, ...]
    offset: int
    covers: range

    def position(self, token: int) -> int:
        return self.offset + token - self.covers.start


class Windower:
    def __init__(self, vocabulary: Vocabulary, settings: WindowSettings, model: Checkpoint) -> None:
        pair = vocabulary.backend.encode("a", "a")
        sides = pair.sequence_ids
        if 0 not in sides or 1 not in sides or sides[0] is not None:
            raise MrcError("The model's tokenizer cannot lay out a question with a passage.")
        question, passage = sides.index(0), sides.index(1)
        self._before = tuple(pair.ids[:question])
        self._between = tuple(pair.ids[question + sides.count(0) : passage])
        self._after = tuple(pair.ids[passage + sides.count(1) :])
        # A BERT may have XLM-R's tokenizer, and a RoBERTa BERT's: both must know a second type.
        self._passage_type = pair.type_ids[passage] if model.segment_types > 1 else 0
        self._overlap = settings.overlap
        self._question = settings.question
        self.length = min(settings.length, model.positions)

    def room(self, question: Tokens, length: int | None = None) -> int:
        """How many of the passage's tokens fit beside the question."""
        return (
            min(length or self.length, self.length) - len(self._lead(question)) - len(self._after)
        )

    def window(self, question: Tokens, passage: Tokens, covers: range) -> Window:
        lead = self._lead(question)
        rest = passage.ids[covers.start : covers.stop] + self._after
        types = (0,) * len(lead) + (self._passage_type,) * len(rest)
        return Window(lead + rest, types, len(lead), covers)

    def slide(self, question: Tokens, passage: Tokens) -> list[Window]:
        """The fewest overlapping windows that cover the passage, all of about one length."""
        room = self.room(question)
        overlap = min(self._overlap, room // 2)
        count = max(1, -(-(len(passage) - overlap) // (room - overlap)))
        edges = [(len(passage) - overlap) * i // count for i in range(count + 1)]
        covers = [range(edges[i], edges[i + 1] + overlap) for i in range(count)]
        return [self.window(question, passage, stretch) for stretch in covers if stretch]

    def _lead(self, question: Tokens) -> tuple[int, ...]:
        # A long question loses its middle: the subject comes first, and Korean asks at the end.
        most = min(self._question, self.length // 2)
        ids = question.ids
        if len(ids) > most:
            ids = ids[: most // 3] + ids[most // 3 - most :]
        return self._before + ids + self._between
