"""# Ridge regression"""

import numpy as np

from grader.author import exercise

DEFAULT = 1.0


def tall(rng):
    yield {"X": rng.normal(size=(6, 2)), "y": rng.normal(size=6), "lam": rng.uniform(0.5, 3)}


def fit_then_predict(Ridge, X, y, lam):
    model = Ridge(lam).fit(X, y)
    predictions = model.predict(X)
    return model.weights, predictions


def private_gram(X):
    return X.T @ X


@exercise(points=6, checks=[tall], use=fit_then_predict)
class Ridge:
    """Least squares with the penalty lam·|w|², and no intercept."""

    def __init__(self, lam=DEFAULT):
        self.lam = lam

    def fit(self, X: np.ndarray, y: np.ndarray):
        """Set `weights`, and return self."""
        self.weights = np.linalg.solve(private_gram(X) + self._penalty(X), X.T @ y)
        return self

    def _penalty(self, X):
        return self.lam * np.eye(X.shape[1])

    def predict(self, X):
        return X @ self.weights
