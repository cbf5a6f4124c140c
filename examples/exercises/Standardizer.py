"""# Standardising features

Learn each column's mean and standard deviation on the training set, and apply them to any data.
"""

import numpy as np

from grader.author import exercise


def ordinary(rng):
    """Ordinary columns"""
    yield {"train": rng.normal(3, 2, (5, 3)).round(1), "test": rng.normal(size=(2, 3)).round(1)}


def constant(rng):
    """A constant column"""
    train = np.c_[rng.normal(size=4).round(2), np.full(4, 2.0)]
    yield {"train": train, "test": rng.normal(size=(3, 2)).round(1)}


def fit_twice_then_apply(Standardizer, train, test):
    model = Standardizer().fit(test).fit(train)
    scaled = model.transform(test)
    restored = model.inverse_transform(scaled.copy())
    return scaled, restored, train, test


@exercise(points=10, checks=[ordinary, constant], use=fit_twice_then_apply)
class Standardizer:
    """Scales the columns of 2-D float arrays. No method changes its argument."""

    def fit(self, X):
        """Learn each column's mean and standard deviation (divide by n), forgetting any earlier
        fit. A deviation of 0 is replaced by 1. Return self."""
        self.mean = X.mean(axis=0)
        std = X.std(axis=0)
        self.scale = np.where(std == 0, 1.0, std)
        return self

    def transform(self, X):
        """Return the array (X - mean) / deviation, with the fitted values."""
        return (X - self.mean) / self.scale

    def inverse_transform(self, Z):
        """Undo transform."""
        return Z * self.scale + self.mean
