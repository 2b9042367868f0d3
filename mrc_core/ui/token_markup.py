"""The tokenizer comparison and ReTE's steps as HTML."""

from collections.abc import Sequence

from mrc_core.analysis.breakdown import Breakdown, Piece, ReteSteps, rebuild
from mrc_core.data.metrics import exact_match
from mrc_core.text.spans import Span
from mrc_core.ui.markup import block, note, tag, text
from mrc_core.ui.wording import Wording


def verdict(sentence: str, breakdowns: Sequence[Breakdown], span: Span, t: Wording) -> str:
    """Who breaks the answer, in words."""
    gold = sentence[slice(*span)]
    breakers: dict[str, list[str]] = {}
    for found in breakdowns:
        if (got := rebuild(sentence, found.subwords, span)) != gold:
            breakers.setdefault(got, []).append(found.analyzer)
    lost = [got for got in breakers if not exact_match(got, [gold])]
    lines = [
        t(
            f"explorer.{'broken' if got in lost else 'forgiven'}",
            names=", ".join(names),
            got=got,
            gold=gold,
        )
        for got, names in breakers.items()
    ]
    return block(note("\n".join(lines) or t("explorer.whole", gold=gold), "warning" * bool(lost)))


def grid(sentence: str, breakdowns: Sequence[Breakdown], span: Span | None, t: Wording) -> str:
    """A column for each character, so that the analyzers' pieces line up under the sentence.

    The pieces scroll, and the analyzers' names beside them stay in view.
    """
    names = [tag("div", "name")]
    cells = [
        tag("div", "char inside" if span and span[0] <= i < span[1] else "char", text(character))
        for i, character in enumerate(sentence)
    ]
    for level in "morphemes", "subwords":
        names.append(tag("div", "name section", text(t(f"explorer.{level}"))))
        for found in breakdowns:
            pieces, sign = getattr(found, level), ""
            if span:
                fits = exact_match(rebuild(sentence, pieces, span), [sentence[slice(*span)]])
                sign = tag("span", "yes", "✓ ") if fits else tag("span", "no", "✗ ")
            recorded = tag("small", "", text(t("explorer.recorded"))) if found.recorded else ""
            names.append(tag("div", "name", sign, text(found.analyzer), recorded))
            for piece in pieces:
                place = f'style="grid-area:{len(names)}/{piece.start + 1}/auto/{piece.end + 1}"'
                cells.append(_piece(piece, span, place))

    widths = " ".join(".5em" if c.isspace() else "max-content" for c in sentence)
    layout = f'tabindex="0" style="grid-row:1/span {len(names)};grid-template-columns:{widths}"'
    keys = {"inside": "answer", "breaks": "breaks", "particle": "particle", "unknown": "unknown"}
    legend = [
        tag("span", f"piece {c}", text(t(f"explorer.legend_{key}"))) for c, key in keys.items()
    ]
    return block(
        tag("div", "grid", tag("div", "scroll", *cells, attributes=layout), *names),
        tag("div", "legend", *legend),
        tag("div", "quiet", text(t("explorer.basic"))),
    )


def rete(steps: ReteSteps, span: Span, t: Wording) -> str:
    def run(pieces: Sequence[Piece]) -> str:
        return tag("div", "run", *(_piece(piece, span) for piece in pieces))

    same = steps.rebuilt == steps.gold
    sign = tag("span", "yes", " = ") if same else tag("span", "no", " ≠ ")
    items = [
        text(t("rete.tokenize")) + run(steps.plain),
        text(t("rete.rebuild"))
        + tag(
            "div",
            "typed",
            tag("b", "", text(steps.rebuilt)),
            sign,
            tag("mark", "", text(steps.gold)),
        ),
    ]
    if same:
        items.append(text(t("rete.same")))
    else:
        sides = {"left": steps.left, "answer": steps.answer, "right": steps.right}
        parts = [
            tag("div", "", tag("span", "quiet", text(t(f"rete.{side}"))), run(pieces))
            for side, pieces in sides.items()
        ]
        items.append(text(t("rete.cut")) + tag("div", "parts", *parts))
        items.append(text(t("rete.join")) + run([*steps.left, *steps.answer, *steps.right]))
    return block(tag("ol", "steps", *(tag("li", "", item) for item in items)))


def _piece(piece: Piece, span: Span | None, attributes: str = "") -> str:
    states = {
        "particle": piece.tag.startswith("J"),
        "inside": span and span[0] <= piece.start and piece.end <= span[1],
        "breaks": span and piece.crosses(span),
        "unknown": piece.unknown,
    }
    classes = " ".join(["piece", *(name for name, holds in states.items() if holds)])
    mark = next((m for m in ("##", "▁") if piece.text.startswith(m)), "")
    shown = tag("span", "mark", mark) + text(piece.text.removeprefix(mark))
    # A fused morpheme's tags go one under the other, to keep the columns narrow.
    tags = tag("small", "", text(piece.tag).replace("+", "<br>+")) if piece.tag else ""
    return tag("span", classes, shown, tags, attributes=attributes)
