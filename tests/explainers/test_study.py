from types import SimpleNamespace

import numpy as np
import pytest

from whybox import BlackBox, InputError
from whybox.explainers.study import Estimate, Examiner, Study, Trial, greedy_cover


def trial(covered, anchor_right, confidence, lime_right):
    covered, anchor_right, lime_right = (np.array(each, bool) for each in (covered, anchor_right, lime_right))
    return Trial(SimpleNamespace(precision=0.97), covered, anchor_right, np.array(confidence), lime_right)


STUDY = Study(
    [
        trial([1, 1, 0, 0], [1, 1, 0, 0], [0.9, 0.8, 0.6, 0.5], [1, 1, 0, 1]),
        trial([0, 0, 1, 0], [0, 0, 1, 1], [0.5, 0.5, 0.7, 0.5], [0, 0, 1, 0]),
        trial([0, 0, 0, 0], [0, 0, 0, 0], [0.5, 0.5, 0.5, 0.5], [1, 0, 0, 0]),
    ]
)


def test_scores_worked_by_hand():
    anchor, naive, threshold = map(STUDY.score, ("anchor", "naive", "threshold"))
    assert (anchor.precision.mean, anchor.coverage.mean, anchor.silent) == (1, 0.25, 1)
    assert (naive.precision.mean, naive.coverage.mean) == (pytest.approx(5 / 12), 1)
    assert (STUDY.cutoff, threshold.precision.mean, threshold.coverage.mean) == (0.7, 1, 0.25)


def test_growth_follows_the_surest_explanation():
    assert STUDY.growth("anchor", 9, greedy=True)[1].tolist() == [[0.5, 0.75, 0.75]]
    assert STUDY.growth("naive", 2, greedy=True)[0].tolist() == [[0.75, 1]]
    assert (STUDY.growth("anchor", 3, greedy=False)[1][:, -1] == 0.75).all()


def test_greedy_picks_what_is_new_over_what_is_large():
    covers = np.array([[1, 1, 1, 0, 0], [1, 1, 0, 0, 0], [0, 0, 0, 1, 0]], bool)
    assert greedy_cover(covers, 2).tolist() == [0, 2]


def test_an_interval_is_students():
    assert Estimate.of(np.array([1, 2, 3, np.nan])).margin == pytest.approx(2.4841, abs=1e-4)


def test_on_a_conjunction_the_anchor_is_perfect():
    rows = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (25, 1))
    examiner = Examiner(BlackBox(lambda z: (z[:, 0] & z[:, 1]) == 1, rows), rows)
    result = examiner.trial([1, 1])
    assert (result.covered.mean(), result.anchor_right[result.covered].mean()) == (0.25, 1)


def test_a_regression_is_refused():
    with pytest.raises(InputError, match="predicts a number"):
        Examiner(BlackBox(lambda rows: rows[:, 0], np.eye(2)), np.eye(2))
