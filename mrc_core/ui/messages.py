"""Error messages in the page's language.

The library raises them in English, some in another process and many inside one another. So they
are translated where they are shown, phrase by phrase, from `messages.toml`.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

_LONGEST = 600  # A message may quote a visitor's input of any length.


def translate(message: object, language: str) -> str:
    words = str(message)
    if len(words) > _LONGEST:
        words = f"{words[: _LONGEST // 2]}…{words[-_LONGEST // 2 :]}"
    for pattern, korean in _phrases() if language == "ko" else ():
        words = pattern.sub(korean, words)
    return words


@cache
def _phrases() -> list[tuple[re.Pattern[str], str]]:
    """The longest first, since one may hold another."""
    phrases = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [
        (
            re.compile("(.*?)".join(map(re.escape, english.split("{}")))),
            re.sub(r"{(\d)}", r"\\g<\1>", phrases[english]),
        )
        for english in sorted(phrases, key=len, reverse=True)
    ]
