"""Cleaning raw text for pre-training, as the patent paper and as KcBERT describe it."""

import html
import re
from collections.abc import Callable
from typing import Literal, get_args

import regex

from mrc_core.errors import MrcError
from mrc_core.text.normalize import normalize

Profile = Literal["paper", "kcbert", "none"]
PROFILES: tuple[Profile, ...] = get_args(Profile)

_URL = re.compile(r"(?:https?://|www\.)[!#-&*-;=?-Z_a-z~]+", re.IGNORECASE)

_EMOJI = r"\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}"
_NOT_KCBERT = regex.compile(rf"[^\n -~ㄱ-ㅣ가-힣·∼{_EMOJI}]+")
_REPEATED = re.compile(r"([^\d\s])\1{2,}")

_ENTITY = re.compile(r"&#?[0-9A-Za-z]{1,30};")  # Without the `;`, `&reg` may be part of a name.
_MARKUP = re.compile(r"</?[A-Za-z][ -;=?-~가-힣]{0,500}>|!\[[^\[\]\n]{0,200}\]\([^()\n]{0,500}\)")
_TABLE_ROW = re.compile(r"[─-╋]|^\s*\||\s\|\s")
_ONE_SPELLING = str.maketrans(
    dict.fromkeys("“”„‟″〝〞", '"')
    | dict.fromkeys("‘’‚‛′`´", "'")
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("∼〜", "~")
    | dict.fromkeys("『｢", "「")
    | dict.fromkeys("』｣", "」")
)
_SPECIAL = regex.compile(r"""[^\n \p{L}\p{M}\p{Nd}\p{Nl}.,?!'"()\[\]「」·:;%~/&+=$₩°℃㎀-㏟-]+""")
# `1.`, `3의2.`, `가.`, `(1)`, `[1]` or a dash, but not the `7.` of `7. 22.`.
_LIST_MARKS = re.compile(
    r"^(?: *(?:(?:\d{1,2}(?:의\d{1,2})?|[가나다라마바사아자차카타파하])[.)](?= (?!\d+\.))"
    r"|[(\[]\d{1,2}[)\]]|[-·](?= )))+"
)


def clean(text: str, profile: Profile) -> str:
    """The text under a profile, with single spaces and no empty lines. `none` changes nothing."""
    if profile not in PROFILES:
        raise MrcError(f"Unknown cleaning profile {profile!r}; choose from {', '.join(PROFILES)}.")
    if profile == "none":
        return text
    lines = _CLEANERS[profile](text).split("\n")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def _paper(text: str) -> str:
    """No markup, images, tables, addresses, list marks or special characters."""
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = _URL.sub(" ", _MARKUP.sub("", normalize(text).text))
    prose = "\n".join(line for line in text.split("\n") if not _TABLE_ROW.search(line))
    plain = _SPECIAL.sub(" ", prose.translate(_ONE_SPELLING))
    return "\n".join(_LIST_MARKS.sub("", line) for line in plain.split("\n"))


def _kcbert(text: str) -> str:
    """Hangul, ASCII and emoji. Unlike KcBERT we leave digits alone, or 10000 would become 100."""
    kept = _NOT_KCBERT.sub(" ", _URL.sub(" ", normalize(text).text))
    return _REPEATED.sub(r"\1\1", kept)


_CLEANERS: dict[Profile, Callable[[str], str]] = {"paper": _paper, "kcbert": _kcbert}
