"""Answers and passages as HTML, for the app and the demo. Users' text is shown as typed."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import pairwise
from pathlib import Path

from mrc_core.consult.consultation import Consultation
from mrc_core.law.passage import Annex
from mrc_core.reader.answer import Answer
from mrc_core.text.spans import Span
from mrc_core.ui.notices import NOTICES, RIGHTS, remarks, worked_out
from mrc_core.ui.wording import Wording

STYLE = Path(__file__).with_name("style.css").read_text("utf-8")


_REACH = 1_500  # Characters of a long passage to show on each side of what is marked.
_CLOSEST = 3
# Streamlit dedents HTML, and Gradio's is a template. A lone surrogate cannot be sent at all.
_KEPT = {ord(c): f"&#{ord(c)};" for c in "\n\r${`"} | dict.fromkeys(range(0xD800, 0xE000), "\ufffd")


def text(words: object) -> str:
    return escape(str(words)).translate(_KEPT)


def tag(name: str, classes: str, *inner: str, attributes: str = "") -> str:
    """An element around what is HTML already."""
    return f'<{name} class="{classes}" {attributes}>{"".join(inner)}</{name}>'


def block(*inner: str) -> str:
    return tag("div", "mrc", *inner)


def note(message: str, kind: str = "") -> str:
    """`kind` is nothing, `warning` or `error`."""
    role = 'role="alert"' if kind == "error" else ""
    return tag("div", f"note typed {kind}", text(message), attributes=role)


def marked(passage: str, spans: Mapping[str, Span | None]) -> str:
    """The passage with a `<mark>` of each class on its span. The spans may overlap."""
    found = {name: span for name, span in spans.items() if span}
    edges = [edge for span in found.values() for edge in span]
    first = max(min(edges, default=0) - _REACH, 0)
    last = min(max(edges, default=_REACH) + _REACH, len(passage))
    parts = []
    for start, end in pairwise(sorted({first, last, *edges})):
        classes = " ".join(name for name, (a, b) in found.items() if a <= start and end <= b)
        piece = text(passage[start:end])
        parts.append(tag("mark", classes, piece) if classes else piece)
    return tag("div", "passage typed", "…" * (first > 0), *parts, "…" * (last < len(passage)))


def consultation(
    result: Consultation, others: Sequence[Answer], t: Wording, *, own_text: bool
) -> str:
    if not result.answers:
        return block(_not_found(result, t, own_text))
    parts = [tag("div", "heading", text(t("ask.differs")))] if result.answers[0].right else []
    parts += [_answer(answer, t) for answer in result.answers]
    if others:
        parts.append(tag("div", "heading", text(t("ask.others"))))
        parts += [_candidate(answer, t) for answer in others]
    if any(answer.law or answer.entry for answer in result.answers):
        parts.append(tag("div", "quiet", text(NOTICES["not_advice"][t.language])))
    return block(*parts)


def example(question: str, passage: str, lines: Sequence[tuple[str, str, str]]) -> str:
    """A question over its `marked` passage, and a line for each `(class, name, answer)`."""
    rows = [
        tag(
            "div",
            "typed",
            tag("span", "quiet", text(name), ": "),
            tag("mark", classes, text(words)) if classes else text(words),
        )
        for classes, name, words in lines
    ]
    return block(
        tag("div", "card", tag("div", "typed", tag("b", "", text(question))), *rows, passage)
    )


def steps(working: Sequence[str]) -> str:
    return tag("ol", "steps", *(tag("li", "typed", text(step)) for step in working))


def second_hand(annex: Annex, t: Wording) -> str:
    words = NOTICES["second_hand"][t.language].format(annexes="")
    return tag("div", "note warning", text(words), _link(f"{annex.name} {annex.title}", annex.url))


def _answer(answer: Answer, t: Wording) -> str:
    rights = "·".join(RIGHTS[name][t.language] for name in answer.rights)
    right = tag("span", "badge", rights) if answer.right else ""
    size = "answer typed long" if len(answer.text) > 40 else "answer typed"
    top = tag("div", "top", right, tag("span", size, text(answer.text)), _confidence(answer, t))
    asked = tag("div", "quiet typed", text(answer.matched_question))
    if answer.working:
        top += tag("div", "answer long", text(worked_out(answer, t.language))) + steps(
            answer.working
        )
    return tag("div", "card best", asked * bool(answer.matched_question), top, _evidence(answer, t))


def _candidate(answer: Answer, t: Wording) -> str:
    head = tag("summary", "typed", _confidence(answer, t), text(answer.text))
    return tag("details", "card", head, _evidence(answer, t))


def _evidence(answer: Answer, t: Wording) -> str:
    whole = marked(answer.passage, {"gold": answer.marked})
    parts = [whole]
    if (span := _in_sentence(answer)) and answer.sentence.strip() != answer.passage.strip():
        more = tag("details", "", tag("summary", "quiet", text(t("ask.whole"))), whole)
        parts = [marked(answer.sentence, {"gold": span}), more]
    date = t("ask.in_force", date=answer.effective_date) if answer.effective_date else ""
    cited = [_link(answer.label, answer.url), text(answer.title if answer.law else ""), text(date)]
    if any(cited):
        parts.append(tag("div", "citation", " · ".join(filter(None, cited))))
    names = (*(["applied"] if answer.applied_by else []), *answer.notices)
    for name, remark in zip(names, remarks(answer, t.language), strict=True):
        routine = name in ("summary", "applied")
        parts.append(tag("div", "quiet", text(remark)) if routine else note(remark, "warning"))
    return "".join(parts)


def _in_sentence(answer: Answer) -> Span | None:
    """Where the sentence has the answer's words twice, the place with the same neighbours."""
    sentence, passage = answer.sentence, answer.passage
    starts = [i for i in range(len(sentence)) if sentence.startswith(answer.text, i)]
    for reach in 0, 5, 20, 80, 320:
        before = passage[max(answer.start - reach, 0) : answer.start]
        after = passage[answer.start : answer.end + reach]
        fitting = [
            i
            for i in starts
            if before.endswith(sentence[max(i - reach, 0) : i])
            and after.startswith(sentence[i : i + len(after)])
        ]
        if len(fitting) == 1:
            return fitting[0], fitting[0] + len(answer.text)
    return None


def _confidence(answer: Answer, t: Wording) -> str:
    if not answer.calibrated:
        return ""
    meter = tag("span", "meter", f'<i style="width:{answer.confidence:.0%}"></i>')
    return tag("span", "sure", meter, text(t("ask.confidence", value=answer.confidence)))


def _link(label: str, url: str) -> str:
    """An uploaded law may name any address, so only the government's own is a link."""
    if not url.startswith("https://www.law.go.kr/"):
        return text(label)
    return f'<a href="{text(url)}" target="_blank" rel="noopener noreferrer">{text(label)}</a>'


def _not_found(result: Consultation, t: Wording, own_text: bool) -> str:
    tip = t("ask.tip_own") if own_text else t("ask.tip_index")
    why = result.advice_in(t.language) or f"{t('ask.not_found_why')} {tip}"
    parts = [
        tag(
            "div",
            "card",
            tag("div", "answer long", text(t("ask.not_found"))),
            tag("div", "", text(why)),
        )
    ]
    if result.closest:
        parts.append(tag("div", "heading", text(t("ask.closest"))))
        for hit in result.closest[:_CLOSEST]:
            found = hit.passage
            head = " · ".join(filter(None, (found.title if found.law else "", found.label)))
            date = t("ask.in_force", date=found.effective_date) if found.effective_date else ""
            basis = ", ".join(map(str, found.basis))
            summary = NOTICES["summary"][t.language].format(basis=basis) if basis else ""
            about = " · ".join(
                filter(None, (_link(found.label, found.url), text(date), text(summary)))
            )
            body = marked(hit.chunk.text, {}) + tag("div", "quiet", about)
            parts.append(tag("details", "card", tag("summary", "", text(head)), body))
    return "".join(parts)
