"""The rows that a long command has finished, so that its next run need not repeat them."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any


class Journal:
    """A file beside the output, with a JSON line for each result, until the output is written."""

    def __init__(self, output: Path) -> None:
        is_stream = output.exists() and not output.is_file()
        self._path = None if is_stream else Path(f"{output.resolve()}.partial")
        self.results: dict[str, Any] = {}
        if self._path and self._path.exists():
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # A kill may have cut it.
                    self.results.update(json.loads(line))

    def add(self, key: str, result: Any) -> None:
        self.results[key] = result
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="ascii") as file:
                file.write("\n" + json.dumps({key: result}))  # Never on a line that was cut.

    def remove(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
