"""The benchmark's results as the figures of docs/speed.md."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.reading import ON_BASE

PAGE = Path(__file__).parents[1] / "docs" / "speed.md"

_BEGIN, _END = "<!-- figures: written by benchmarks/run.py -->", "<!-- end of figures -->"
_OURS, _PEERS = "patent-mrc", ("Haystack", "transformers 4 pipeline")
_HEADINGS = {
    "default": "The default reader",
    "fast": "`--model fast`",
    "machine": "Training, and the processor",
}


def write_figures(results: dict[str, Any]) -> None:
    before, rest = PAGE.read_text("utf-8").split(_BEGIN)
    blocks: list[str] = []
    for group, heading in _HEADINGS.items():
        if parts := results.get(group):
            blocks.append(f"### {heading}")
            blocks += [b for name in _PARTS if name in parts for b in _PARTS[name](parts[name])]
    page = "\n\n".join([before + _BEGIN, *blocks, _END + rest.split(_END)[1]])
    PAGE.write_text(page, "utf-8")


def _reading(readers: dict[str, dict[str, float]]) -> Iterator[str]:
    ours = readers[_OURS]
    lines = [f"On {ours['questions']:.0f} KorQuAD questions, patent-mrc is:", ""]
    for suffix, weights in {"": "the same weights", ON_BASE: "XLM-R base"}.items():
        if peers := [readers[peer + suffix] for peer in _PEERS if peer + suffix in readers]:
            speed = ours["questions_per_second"] / max(p["questions_per_second"] for p in peers)
            memory = ours["peak_mb"] / min(p["peak_mb"] for p in peers)
            lines.append(
                f"- {speed:.1f} times as fast as the faster peer on {weights}, "
                f"in {memory:.0%} of the leaner peer's memory."
            )
    yield "\n".join(lines)
    yield _table(
        ["Reader", "Questions a second", "Median", "95th percentile", "Peak memory", "EM / F1"],
        [
            [
                label,
                f"{row['questions_per_second']:.2f}",
                f"{row['median_ms']:,.0f} ms",
                f"{row['p95_ms']:,.0f} ms",
                f"{row['peak_mb']:,.0f} MB",
                f"{row['exact_match']:.1f} / {row['f1']:.1f}" if "f1" in row else "",
            ]
            for label, row in readers.items()
        ],
    )


def _start(seconds: dict[str, float]) -> Iterator[str]:
    rows = [[label, f"{value:.1f} s"] for label, value in seconds.items()]
    yield _table(["Reader", "From a new process to its first answer"], rows)


def _precision(sets: dict[str, Any]) -> Iterator[str]:
    scores = "{exact_match[KIND]:.1f} / {f1[KIND]:.1f}"
    change = "{difference:+.1f} [{low:+.1f}, {high:+.1f}]"
    yield _table(
        ["Questions", "fp32 EM / F1", "int8 EM / F1", "Change in EM", "Change in F1"],
        [
            [
                f"{name}, {row['questions']:,}",
                *(scores.replace("KIND", kind).format(**row) for kind in ("fp32", "int8")),
                *(change.format(**row[metric]) for metric in ("exact_match", "f1")),
            ]
            for name, row in sets.items()
        ],
    )


def _scaling(sizes: dict[str, Any]) -> Iterator[str]:
    cells = {
        "Indexing": "{index[passages]:,} passages in {index[seconds]:.0f} s",
        "Memory to index": "{index[peak_mb]:,.0f} MB",
        "A question over that index": "{question[median_ms]:,.0f} ms",
        "Reading one passage": "{passage[characters]:,} characters in {passage[seconds]:.1f} s",
    }
    rows = [[job, *(cell.format(**size) for size in sizes.values())] for job, cell in cells.items()]
    yield _table(["Job", "Usual size", "Ten times the size"], rows)


def _interfaces(jobs: dict[str, dict[str, float]]) -> Iterator[str]:
    rows = [
        ["" if number else job, size, f"{seconds:.1f} s"]
        for job, sizes in jobs.items()
        for number, (size, seconds) in enumerate(sizes.items())
    ]
    yield _table(["Way in", "Input", "Time"], rows)


def _training(tokens: dict[str, int]) -> Iterator[str]:
    yield _table(["Training", "Tokens a second"], [[k, f"{v:,}"] for k, v in tokens.items()])


def _limits(limits: dict[str, int]) -> Iterator[str]:
    rows = [[kind, f"{value:,}"] for kind, value in limits.items()]
    yield _table(
        ["The processor's limit for a matrix product", "Billion operations a second"], rows
    )


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


_PARTS: dict[str, Any] = {
    "reading": _reading,
    "start": _start,
    "precision": _precision,
    "scaling": _scaling,
    "interfaces": _interfaces,
    "training": _training,
    "limits": _limits,
}
