"""Posts that were written without sight of the casebook, and then labelled with its entries."""

import json
from dataclasses import dataclass
from typing import Literal

from mrc_core.files import read_text
from mrc_core.paths import resource


@dataclass(frozen=True, slots=True)
class Ask:
    """One thing that a post asks. Any of `entries` answers it, the first best."""

    quote: str  # The post's own words.
    entries: tuple[str, ...]
    foreign: bool = False  # Another country's law decides it.
    unclear: bool = False  # Too vague to answer: its entries are only choices.


@dataclass(frozen=True, slots=True)
class Post:
    text: str
    asks: tuple[Ask, ...]

    def wording(self, ask: Ask) -> str:
        """The post without its other questions."""
        text = self.text
        for other in self.asks:
            text = text if other.quote in ask.quote else text.replace(other.quote, "")
        return " ".join(text.split())


def load_posts(split: Literal["train", "dev"]) -> list[Post]:
    """No writer is in both splits. The `dev` posts are in no index and no model's training."""
    files = sorted(resource("assets", "casebook", "posts").glob(f"{split}-*.jsonl"))
    rows = [json.loads(line) for path in files for line in read_text(path).splitlines()]
    return [
        Post(row["text"], tuple(Ask(**a | {"entries": tuple(a["entries"])}) for a in row["asks"]))
        for row in rows
    ]
