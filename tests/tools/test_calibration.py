from random import Random
from statistics import fmean

import numpy as np
import pytest

from mrc_core.consult.ranking import Candidate
from mrc_core.training.calibration import fit_logistic, is_right
from tools.rankers import Case, fit_ranker
from tools.softmax_fit import fit_softmax


@pytest.mark.parametrize(
    ("text", "gold", "right"),
    [
        ("3개월 이내", "3개월", True),
        ("2개월", "3개월", False),
        ("4만6천원", "5만6천원", False),
        ("특허심판원장", "특허심판원", True),
        ("법원", "특허심판원", False),
    ],
)
def test_a_neighbouring_figure_is_not_right(text, gold, right):
    assert is_right(text, [gold]) == right


def test_a_fitted_ranker_picks_by_the_telling_feature_and_knows_when_none_is_right():
    random = Random(0)

    def candidates(answered):
        signals = [random.gauss(3 * (answered and i == 2), 1) for i in range(4)]
        return [
            Candidate(i, str(i), {"signal": signal, "noise": random.random()})
            for i, signal in enumerate(signals)
        ]

    ranker = fit_ranker([Case(candidates(n % 2), [2] * (n % 2)) for n in range(300)])
    answered, unanswered = ([ranker.rank(candidates(a))[0] for _ in range(100)] for a in (1, 0))
    assert sum(best.item == 2 for best in answered) > 85
    assert (
        fmean(b.confidence for b in answered) > 0.7 > 0.3 > fmean(b.confidence for b in unanswered)
    )


@pytest.mark.parametrize("cutoff", [0, -99])
def test_logistic_regression_is_a_softmax_against_a_row_of_zeros(cutoff):
    random = Random(0)
    rows = [(random.gauss(0, 5), random.random(), 1.0) for _ in range(200)]
    labels = [x + 4 * y + random.gauss(0, 3) > cutoff for x, y, _ in rows]
    choices = [
        (np.array([row, (0, 0, 0)], np.float32), np.array([label, not label]))
        for row, label in zip(rows, labels, strict=True)
    ]
    assert fit_logistic(rows, labels) == pytest.approx(fit_softmax(choices), abs=0.01)
