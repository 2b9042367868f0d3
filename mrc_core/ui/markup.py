"""Passages and notes as HTML, for the app and the demo. Users' text is shown as typed."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import pairwise
from pathlib import Path

from mrc_core.text.spans import Span

STYLE = Path(__file__).with_name("style.css").read_text("utf-8")


_REACH = 1_500  # Characters of a long passage to show on each side of what is marked.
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


def highlighted(words: str, span: Span | None) -> str:
    if not span or span[0] >= span[1]:
        return text(words)
    start, end = span
    return text(words[:start]) + tag("mark", "", text(words[start:end])) + text(words[end:])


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


def link(label: str, url: str) -> str:
    """An uploaded law may name any address, so only the government's own is a link."""
    if not url.startswith(("https://www.law.go.kr/", "https://law.go.kr/")):
        return text(label)
    return f'<a href="{text(url)}" target="_blank" rel="noopener noreferrer">{text(label)}</a>'


def script(name: str) -> str:
    return Path(__file__).with_name(f"{name}.js").read_text("utf-8")
