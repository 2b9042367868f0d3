"""A task's texts as the model takes them."""

from dataclasses import dataclass
from itertools import accumulate

from mrc_core.errors import MrcError
from mrc_core.reader.settings import Tokenization
from mrc_core.reader.windows import Window
from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.text.cleaning import clean
from mrc_core.text.tokenizer import Tokenizer
from mrc_core.training.tasks.recipe import TextSettings


@dataclass(frozen=True, slots=True)
class Encoded:
    """For tagging, `words` pairs each word's number with the position of its first token."""

    window: Window
    words: tuple[tuple[int, int], ...] = ()


class TextEncoder:
    def __init__(self, model: Checkpoint, settings: TextSettings) -> None:
        vocabulary = model.load_vocabulary()
        analyzer = Tokenization(analyzer=settings.analyzer).make_analyzer()
        self._tokenizer = Tokenizer(vocabulary, analyzer)
        self._cleaning = settings.cleaning
        self._length = min(settings.length, model.positions)
        self._has_types = model.segment_types > 1
        # The special tokens around one text and around two, as the model's tokenizer sets them.
        self._layouts = {1: vocabulary.backend.encode("a"), 2: vocabulary.backend.encode("a", "a")}
        if any(layout.sequence_ids[0] is not None for layout in self._layouts.values()):
            raise MrcError(f"The tokenizer of {model.name} puts no [CLS] token before a text.")

    def sentences(self, texts: tuple[str, ...]) -> Encoded:
        """What does not fit comes off the end of the longer text."""
        sides = [list(self._tokenizer.tokenize(clean(t, self._cleaning)).ids) for t in texts]
        for _ in range(sum(map(len, sides)) - self._room(len(sides))):
            max(sides, key=len).pop()
        return Encoded(self._window(sides))

    def words(self, sentence: str) -> list[Encoded]:
        """A long sentence takes several windows, so that every word gets a tag."""
        room, lead = self._room(1), self._layouts[1].sequence_ids.index(0)
        # Word by word, or cleaning would move the words from under their tags.
        words = [clean(word, self._cleaning) for word in sentence.split()]
        tokens = self._tokenizer.tokenize(" ".join(words))
        pieces: list[list[int]] = [[] for _ in words]
        ends, word = list(accumulate(len(word) + 1 for word in words)), 0
        for token, start in zip(tokens.ids, tokens.starts, strict=True):
            while start >= ends[word]:
                word += 1
            pieces[word].append(token)

        windows: list[tuple[list[int], list[tuple[int, int]]]] = [([], [])]
        for number, own in enumerate(pieces):
            own = own[:room] or [self._tokenizer.vocabulary.unknown_id]
            if len(windows[-1][0]) + len(own) > room:
                windows.append(([], []))
            ids, firsts = windows[-1]
            firsts.append((number, lead + len(ids)))
            ids += own
        return [Encoded(self._window([ids]), tuple(firsts)) for ids, firsts in windows]

    def _room(self, texts: int) -> int:
        return self._length - int(self._layouts[texts].sequence_ids.count(None))

    def _window(self, sides: list[list[int]]) -> Window:
        layout, waiting = self._layouts[len(sides)], dict(enumerate(sides))
        ids: list[int] = []
        types: list[int] = []
        for token, kind, side in zip(layout.ids, layout.type_ids, layout.sequence_ids, strict=True):
            placed = [token] if side is None else waiting.pop(side, [])
            ids += placed
            types += [kind * self._has_types] * len(placed)
        return Window(tuple(ids), tuple(types), 0, range(0))
