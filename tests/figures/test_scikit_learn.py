"""Keys are built without scikit-learn, which is slow to import. They agree with it all the same."""

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import brier_score_loss
from sklearn.preprocessing import StandardScaler

from tests.gate.judging import PUBLIC, verdict


def standardize(train, test):
    scaler = StandardScaler().fit(train)
    return scaler.transform(train), scaler.transform(test)


def initial_score(y):
    X = np.zeros((len(y), 1))
    model = GradientBoostingClassifier(n_estimators=1, learning_rate=0).fit(X, y)
    return model.decision_function(X[:1])[0]


def brier(y, p):
    return brier_score_loss(y, p, pos_label=1)


@pytest.mark.parametrize("answer", [standardize, initial_score, brier])
def test_scikit_learns_answer_passes(answer):
    assert verdict(answer.__name__, answer, PUBLIC[answer.__name__]).status == "passed"
