"""The fill-mask page's examples, its one model for all visitors, and its HTML."""

import threading
from functools import cache

from mrc_core.errors import MrcError
from mrc_core.files import read_json
from mrc_core.paths import resource
from mrc_core.reader.fill_mask import MASK, Candidate, Filling, MaskFiller, split_at_masks
from mrc_core.ui.hosting import SENTENCE_CHARS
from mrc_core.ui.markup import block, tag, text
from mrc_core.ui.wording import Wording

# Each with the syllable that belongs in its blank.
EXAMPLES = {
    "특허청장은 거절[MASK]유를 통지하여야 한다.": "이",
    "이 발명은 선행발명에 의하여 [MASK]보성이 부정된다.": "진",
    "두 상표는 외관과 [MASK]칭이 서로 유사하다.": "호",
    "심결에 대한 소는 특허[MASK]원에 제기한다.": "법",
}

_ALIGNED = 'style="display:inline-block;width:3.4em;text-align:right"'
_LOADING = threading.Lock()


def before_and_after(sentence: str) -> tuple[Filling, Filling]:
    if len(sentence) > SENTENCE_CHARS:
        raise MrcError(f"The sentence is over the limit of {SENTENCE_CHARS} characters.")
    split_at_masks(sentence)  # Before the model is loaded.
    with _LOADING:
        filler = _filler()
    return filler.fill(sentence, adapter=False), filler.fill(sentence)


def recorded_accuracies() -> tuple[float, float]:
    scores = read_json(resource("assets", "patent-bert", "scores.json"))
    return scores["before"]["masked_word_accuracy"], scores["validation"]["masked_word_accuracy"]


def card(filling: Filling, title: str, caption: str, t: Wording) -> str:
    words = [*(tag("mark", "", text(blank[0].text)) for blank in filling.blanks), ""]
    filled = (text(part) + word for part, word in zip(filling.parts, words, strict=True))
    lists = (
        tag("div", "blank", _number(filling, number), *map(_candidate, candidates))
        for number, candidates in enumerate(filling.blanks, 1)
    )
    head = tag("div", "", tag("b", "", text(title)), tag("div", "quiet", text(caption)))
    sentence = tag("div", "passage typed", *filled)
    return block(tag("div", "card", head, sentence, _verdict(filling, t), *lists))


def _verdict(filling: Filling, t: Wording) -> str:
    """Only of an example do we know what is right."""
    if not (word := EXAMPLES.get(MASK.join(filling.parts))):
        return ""
    if filling.blanks[0][0].text == word:
        return tag("div", "", tag("span", "yes", "✓ "), text(t("fill_mask.right")))
    return tag("div", "", tag("span", "no", "✗ "), text(t("fill_mask.wrong", word=word)))


def _number(filling: Filling, number: int) -> str:
    return tag("div", "quiet", f"[MASK] {number}") if len(filling.blanks) > 1 else ""


def _candidate(candidate: Candidate) -> str:
    meter = tag("span", "meter", f'<i style="width:{candidate.probability:.0%}"></i>')
    percent = tag("span", "", f"{candidate.probability:.1%}", attributes=_ALIGNED)
    token = tag("span", "typed", text(candidate.token))
    return tag("div", "top", token, tag("span", "sure", meter, percent))


@cache
def _filler() -> MaskFiller:
    return MaskFiller.load()
