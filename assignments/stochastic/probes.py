"""How the student's functions are called. This runs in the worker."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from grader.author import N_, Array, Function, returned

_BATCHES = N_("a list or a generator of batches, each a 1-D array of integer indices")


def scaled_pair(standardize: Function, train: Array, test: Array) -> Array:
    """The rows of the scaled train, then those of the scaled test."""
    expected = N_("the pair (scaled train, scaled test), with the shapes of train and test")
    shapes = train.shape, test.shape
    pair = returned.as_tuple(standardize(train, test), 2, expected)
    return np.vstack(
        [returned.as_array(x, expected, shape) for x, shape in zip(pair, shapes, strict=True)]
    )


def loss_and_gradient(logistic_loss: Function, w: Array, A: Array, y: Array) -> tuple[float, Array]:
    loss, gradient = returned.as_tuple(logistic_loss(w, A, y), 2, N_("the pair (loss, gradient)"))
    return (
        returned.as_number(loss, N_("the loss first, as one number")),
        returned.as_array(
            gradient, N_("the gradient second, as an array of the same shape as w"), w.shape
        ),
    )


def loss_or_gradient(logistic_loss: Function, part: str, w: Array, A: Array, y: Array) -> Array:
    loss, gradient = loss_and_gradient(logistic_loss, w, A, y)
    return gradient if part == "gradient" else np.array(loss)


def most_batches(n: int, batch_size: int) -> int:
    """Where an endless generator is cut off. Merely miscounted batches stay under it."""
    return n // batch_size + batch_size + 12


def epoch(minibatches: Function, n: int, batch_size: int, rng: np.random.Generator) -> list[Array]:
    result = minibatches(n, batch_size, rng)
    if not isinstance(result, Iterable):
        raise returned.WrongForm(_BATCHES, result)
    batches = list(islice(result, most_batches(n, batch_size)))
    for batch in batches:
        indices = returned.as_array(batch, _BATCHES)
        if indices.ndim != 1:
            raise returned.WrongForm(_BATCHES, result)
        if indices.size and np.asarray(batch).dtype.kind not in "iu":
            raise returned.WrongForm(N_("batches of integers, which can index an array"), indices)
    return [np.asarray(batch, dtype=float) for batch in batches]


def epochs(minibatches: Function, aspect: str, n: int, batch_size: int, seed: int) -> Array:
    """For each call in turn: the number of batches, their sizes, then their indices.

    The aspect "rng" takes four calls: two with one generator, one with a new generator that has
    the same seed, and one with another seed.
    """
    generators = [np.random.default_rng(seed)]
    if aspect == "rng":
        generators += [generators[0], np.random.default_rng(seed), np.random.default_rng(seed + 1)]
    calls = [epoch(minibatches, n, batch_size, rng) for rng in generators]
    return np.hstack([np.hstack([len(call), list(map(len, call)), *call]) for call in calls])


def rate(schedule: Function, t: int, eta_min: float | None = None, **required: float) -> Array:
    """`required` comes in the order of the schedule's signature."""
    options = {} if eta_min is None else {"eta_min": eta_min}
    return np.array(returned.as_number(schedule(t, *required.values(), **options)))


def rates(schedule: Function, steps: Iterable[int], **required: float) -> Array:
    """The rate at each of these steps, in float32."""
    found = [returned.as_number(schedule(t, *required.values())) for t in steps]
    return np.array(found, np.float32).astype(float)
