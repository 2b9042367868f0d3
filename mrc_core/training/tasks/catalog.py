"""The six tasks on sentences. KorQuAD, the seventh, is a reader's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

OUTSIDE = "O"  # The tag of a word in no entity.
TOP_SCORE = 5.0

Label = int | float | tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Item:
    """One text or two, with a class's number, a score, or a tag for each word."""

    texts: tuple[str, ...]
    label: Label


@dataclass(frozen=True, slots=True)
class Task:
    """`classes` maps a label as its file spells it to what it means."""

    metric: Literal["accuracy", "spearman", "entity_f1"]
    text_columns: tuple[str, ...] = ()
    label_column: str = ""
    classes: Mapping[str, str] = field(default_factory=dict)
    no_text: tuple[str, ...] = ("",)


_PAIR = ("sentence1", "sentence2")
_INFERENCES = ("entailment", "neutral", "contradiction")

TASKS = {
    "nsmc": Task("accuracy", ("document",), "label", {"0": "negative", "1": "positive"}),
    "naver-ner": Task("entity_f1"),
    # PAWS-X has "NS" in place of a sentence that was not translated.
    "paws": Task("accuracy", _PAIR, "label", {"0": "different", "1": "paraphrase"}, ("", "NS")),
    "kornli": Task("accuracy", _PAIR, "gold_label", {name: name for name in _INFERENCES}),
    "korsts": Task("spearman", _PAIR, "score"),
    # In spite of the column's name, 0 is the duplicate.
    "question-pair": Task(
        "accuracy", ("question1", "question2"), "is_duplicate", {"0": "same", "1": "different"}
    ),
}
