r"""# Cross-entropy

The loss is $-\frac{1}{n} \sum_i \log p_{i, y_i}$.
"""

import numpy as np

from grader.author import exercise


def ordinary(rng):
    """Ordinary logits"""
    yield {"z": rng.normal(size=(4, 3)), "y": rng.integers(0, 3, 4)}


def huge(rng):
    """Logits that overflow exp"""
    yield {"z": rng.normal(size=(2, 5)) + 1000, "y": rng.integers(0, 5, 2)}


def private_softmax(z):
    private_powers = np.exp(z - z.max(axis=1, keepdims=True))
    return private_powers / private_powers.sum(axis=1, keepdims=True)


@exercise(
    points=10,
    checks=[ordinary, huge],
    hints=["Subtract each row's maximum."],
    questions={"why_max": "Why may you subtract the maximum?"},
)
def cross_entropy(z, y):
    """Return the mean loss and its gradient."""
    chances = private_softmax(z)
    loss = -np.log(chances[np.arange(len(y)), y]).mean()
    gradient = (chances - np.eye(z.shape[1])[y]) / len(y)
    return loss, gradient


@cross_entropy.mistake("the rows are summed", "Take the mean, or the step depends on the batch.")
def summed(z, y):
    mean_loss, mean_gradient = cross_entropy(z, y)
    return mean_loss * len(y), mean_gradient * len(y)
