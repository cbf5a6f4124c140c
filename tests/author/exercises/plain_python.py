"""# Words, roots and draws"""

import math
from collections import Counter
from pathlib import Path

from grader.author import exercise

WORDS = ["ant", "Bee", "cat", "Dog", "eel", "ANT"]


def texts(rng):
    yield {"text": " ".join(rng.choice(WORDS, 14)), "k": int(rng.integers(2, 4))}


def empty(rng):
    yield {"text": "", "k": 2}


def refused(rng):
    yield {"text": "ant", "k": -1}


@exercise(points=4, checks={texts: 2, empty: 1, refused: 1})
def commonest(text, k):
    """The k commonest words in lower case, ties by the alphabet. None if there is no word.

    Raise ValueError if k is negative.
    """
    if k < 0:
        raise ValueError("k is negative")
    counts = Counter(text.lower().split())
    if not counts:
        return None
    return sorted(counts, key=lambda word: (-counts[word], word))[:k]


def parabolas(rng):
    c = rng.uniform(2, 9)
    yield {"f": lambda x: x * x - c, "slope": lambda x: 2 * x, "x": 3.0, "steps": 2}
    yield {"f": math.sin, "slope": math.cos, "x": rng.uniform(2.3, 2.8), "steps": 1}


@exercise(points=4, checks=[parabolas])
def newton(f, slope, x, steps):
    """Take that many of Newton's steps. Return {"root": x, "converged": |f(x)| < 0.01}."""
    for _ in range(steps):
        x = x - f(x) / slope(x)
    return {"root": x, "converged": abs(f(x)) < 0.01}


def decks(rng):
    yield {"items": list(range(9)), "rng": rng}


@exercise(points=4, checks=[decks])
def shuffled(items, rng):
    """For i from the last index down to 1, swap item i with item rng.integers(i + 1)."""
    for i in range(len(items) - 1, 0, -1):
        j = rng.integers(i + 1)
        items[i], items[j] = items[j], items[i]
    return items


def lengths(rng):
    yield {"least": int(rng.integers(1, 12))}


@exercise(points=2, checks=[lengths], data=["words.txt"])
def long_words(least):
    """The set of the words of words.txt that have at least that many letters."""
    return {word for word in Path("words.txt").read_text().split() if len(word) >= least}
