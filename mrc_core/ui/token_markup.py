"""The tokenizer comparison and ReTE's steps as HTML."""

from collections.abc import Iterator, Sequence

from mrc_core.analysis.breakdown import Breakdown, Piece, ReteSteps, rebuild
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
    lines = [
        t("explorer.broken", names=", ".join(names), got=got, gold=gold)
        for got, names in breakers.items()
    ]
    return block(
        note("\n".join(lines), "warning") if lines else note(t("explorer.whole", gold=gold))
    )


def grid(sentence: str, breakdowns: Sequence[Breakdown], span: Span | None, t: Wording) -> str:
    """A column for each character, so that the analyzers' pieces line up under the sentence."""

    def cells() -> Iterator[str]:
        yield tag("div", "name")
        for i, character in enumerate(sentence):
            yield tag(
                "div", "char inside" if span and span[0] <= i < span[1] else "char", text(character)
            )
        row = 1
        for level in "morphemes", "subwords":
            row += 1
            yield tag(
                "div", "section", text(t(f"explorer.{level}")), attributes=f'style="grid-row:{row}"'
            )
            for found in breakdowns:
                row += 1
                pieces = getattr(found, level)
                fits = span and rebuild(sentence, pieces, span) == sentence[slice(*span)]
                sign = (
                    (tag("span", "yes", "✓ ") if fits else tag("span", "no", "✗ ")) if span else ""
                )
                yield tag(
                    "div", "name", sign, text(found.analyzer), attributes=f'style="grid-row:{row}"'
                )
                for piece in pieces:
                    place = f'style="grid-area:{row}/{piece.start + 2}/auto/{piece.end + 2}"'
                    yield _piece(piece, span, place)

    widths = " ".join(".5em" if c.isspace() else "minmax(1.7em,auto)" for c in sentence)
    table = tag("div", "grid", *cells(), attributes=f'style="grid-template-columns:auto {widths}"')
    keys = {"inside": "answer", "breaks": "breaks", "particle": "particle", "unknown": "unknown"}
    legend = [
        tag("span", f"piece {c}", text(t(f"explorer.legend_{key}"))) for c, key in keys.items()
    ]
    return block(
        tag("div", "scroll", table, attributes='tabindex="0"'),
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
