"""A cache of windows' logits, for a job that asks the same questions more than once."""

from collections.abc import Sequence

from mrc_core.reader.decode import Backend, Logits
from mrc_core.reader.windows import Window


class WindowCache:
    """A back end that reads each distinct window once. It evicts none: make one for each job."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._logits: dict[tuple[tuple[int, ...], int], Logits] = {}

    def __call__(self, windows: Sequence[Window]) -> list[Logits]:
        keys = [(window.ids, window.offset) for window in windows]
        new = {key: w for key, w in zip(keys, windows, strict=True) if key not in self._logits}
        if new:
            self._logits.update(zip(new, self._backend(list(new.values())), strict=True))
        return [self._logits[key] for key in keys]
