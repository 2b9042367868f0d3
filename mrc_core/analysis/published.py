"""Figures published by Min, Park, Jo and Lee (2020), on their own data set. We measured none."""

import pandas as pd

from mrc_core.analysis.scores import LENGTH_BINS

KORQUAD_DEV_QUESTIONS = 5_774

# Table 2, in percent of all questions, under the names that our data set gives the categories.
CATEGORIES = {
    "권리제도/특허·실용신안": 22.69,
    "권리제도/상표": 17.00,
    "권리제도/디자인": 11.46,
    "등록절차/상표": 3.18,
    "등록절차/특허·실용신안": 7.89,
    "등록절차/공통": 32.21,
    "수수료/납부": 1.70,
    "수수료/반환·정정": 1.55,
    "중간절차/공통": 1.05,
    "심사/특허·실용신안": 0.37,
    "심사/상표": 0.30,
    "심판/당사자계": 0.28,
    "심판/결정계": 0.33,
}
ANSWER_LENGTHS = dict(zip(LENGTH_BINS, (4_452, 1_135, 283, 141), strict=True))


def splits() -> pd.DataFrame:
    rows = [("train", 51, 197, 5_401), ("dev", 15, 24, 610)]
    return pd.DataFrame(rows, columns=["split", "titles", "passages", "questions"])


def scores_by_type() -> pd.DataFrame:
    """Fig. 1."""
    rows = [("A", 66.81, 82.67), ("B", 69.13, 83.74), ("C", 56.52, 77.34)]
    return pd.DataFrame(rows, columns=["type", "exact_match", "f1"])


def experiments() -> pd.DataFrame:
    """The systems whose scores on both dev sets we have from the paper."""
    systems = {
        "baseline": (66.73, 86.99, 31.28, 58.00),
        "tuned": (67.21, 87.48, 34.43, 63.91),
        "wikipedia": (67.68, 87.59, 36.63, 64.21),
        "wikipedia_tuned": (69.41, 89.03, 31.60, 59.04),
        "rete": (85.38, 93.42, 64.30, 81.68),
    }
    rows = [
        (data, system, *figures[place : place + 2])
        for data, place in (("korquad", 0), ("patent", 2))
        for system, figures in systems.items()
    ]
    return pd.DataFrame(rows, columns=["data", "system", "exact_match", "f1"])


def scores() -> pd.DataFrame:
    """The baseline and the best system. ReTE may have been run on the dev answers too."""
    data = {"korquad": "KorQuAD dev", "patent": "patent dev"}
    table = experiments().query("system in ('baseline', 'rete')").reset_index(drop=True)
    return table.replace(data | {"rete": "ReTE"}).rename(columns={"system": "reader"})


def token_errors() -> pd.DataFrame:
    """The dev columns of Table 9, which are of the whole of KorQuAD 1.0 dev."""
    rows = [
        ("basic", 3_448, 3_677),
        ("okt", 205, 312),
        ("khaiii", 192, 170),
        ("khaiii+mecab", 45, 86),
        ("mecab", 51, 86),
    ]
    table = pd.DataFrame(rows, columns=["analyzer", "word", "subword"])
    return table.assign(questions=KORQUAD_DEV_QUESTIONS)


def appended(ours: pd.DataFrame, theirs: pd.DataFrame, column: str, label: str) -> pd.DataFrame:
    """Our rows and then the published ones, which have `label` before their value of `column`."""
    theirs = theirs.assign(**{column: f"{label}: " + theirs[column]})
    return pd.concat([ours, theirs], ignore_index=True)
