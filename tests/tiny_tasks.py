"""Made-up files in each task's own format, which a model from `tiny` learns in a second."""

import itertools
import random

import tiny

_PLACES, _PEOPLE = tiny.FACTS[1][2], tiny.FACTS[2][2]
_FILLERS = sorted({word.strip(".") for sentence in tiny.FILLERS for word in sentence.split()})
_INFERENCES = ("entailment", "neutral", "contradiction")

HEADERS = {
    "nsmc": ["id\tdocument\tlabel"],
    "naver-ner": [],
    "paws": ["id\tsentence1\tsentence2\tlabel"],
    "kornli": ["sentence1\tsentence2\tgold_label"],
    "korsts": ["genre\tfilename\tyear\tid\tscore\tsentence1\tsentence2"],
    "question-pair": ["question1\tquestion2\tis_duplicate"],
}


def write_task(path, task, count=240):
    """The last text names a place, which alone decides the label. No sentence is used twice."""
    chooser = random.Random(0)
    sentences = iter(chooser.sample(list(itertools.permutations(_FILLERS, 4)), 2 * count))
    lines = list(HEADERS[task])
    for number in range(count):
        n = number % (3 if task in ("kornli", "korsts") else 2)
        first, second = " ".join(next(sentences)), f"{_PLACES[n]}에 {' '.join(next(sentences))}"
        person = f"{chooser.choice(_PEOPLE)}가"
        cells = {
            "nsmc": [number, second, n],
            "naver-ner": [f"{second} {person}", "ORG-B O O O O PER-B"],
            "paws": [number, first, second, n],
            "kornli": [first, second, _INFERENCES[n]],
            "korsts": ["news", "x", "2012", number, 2.5 * n, first, second],
            "question-pair": [first, second, n],
        }[task]
        lines.append("\t".join(map(str, cells)))
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def recipe_values(folder, tasks=("nsmc",), architecture="bert", **changes):
    if not (folder / "base").exists():
        tiny.make_base(folder / "base", architecture)
    return {
        "base": str(folder / "base"),
        "output": str(folder / "out"),
        "training": {"learning_rate": 4e-3, "epochs": 4, "dropout": 0.0, "precision": "fp32"},
        "tasks": {t: {"split": str(write_task(folder / f"{t}.tsv", t))} for t in tasks},
    } | changes
