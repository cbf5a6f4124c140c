"""Students' answers to a course's own exercises, in a real worker and under a secret key."""

from pathlib import Path
from textwrap import dedent

import pytest

from grader.author import own, stubs
from grader.author.keys import write_keys
from grader.content import catalog
from grader.content.scheme import Scheme
from grader.handin.reading import from_cells
from grader.i18n import speaking
from grader.judge.engine import Engine
from grader.judge.key import Keys
from grader.worker.runner import Runner

ROOT = Path(__file__).parent
NAMES = list(own.declared(ROOT / "exercises"))

ENTROPY = """
import numpy as np

def cross_entropy(logits, labels):
    n = len(labels)
    shifted = logits - logits.max(1)[:, None]
    log_p = shifted - np.log(np.exp(shifted).sum(1))[:, None]
    loss = -sum(log_p[i, labels[i]] for i in range(n)) / n
    grad = np.exp(log_p)
    grad[range(n), labels] -= 1
    return loss, grad / n
"""
RIDGE = """
import numpy as np

class Ridge:
    def __init__(self, lam=1.0):
        self.lam = lam

    def fit(self, X, y):
        self.weights = np.linalg.inv(X.T @ X + self.lam * np.eye(X.shape[1])) @ X.T @ y
        return self

    def predict(self, X):
        return list(X.dot(self.weights))
"""
COMMONEST = """
def commonest(text, k):
    if k < 0:
        raise ValueError(k)
    words = text.lower().split()
    if not words:
        return None
    ranked = sorted(sorted(set(words)), key=words.count, reverse=True)
    return tuple(ranked[:k])
"""
NEWTON = """
def newton(f, slope, x, steps):
    for step in range(steps):
        x -= f(x) / slope(x)
    return {"converged": abs(f(x)) < 0.01, "root": x}
"""
SHUFFLED = """
def shuffled(items, rng):
    for i in reversed(range(1, len(items))):
        j = rng.integers(0, i + 1)
        items[j], items[i] = items[i], items[j]
    return items
"""
LONG_WORDS = """
WORDS = open("words.txt").read().split()

def long_words(least):
    return set(word for word in WORDS if len(word) >= least)
"""
NORMALISED = """
import torch

def normalised(x):
    return torch.nn.functional.layer_norm(x, x.shape[1:], eps=0)
"""
BY_SHOP = """
def by_shop(table):
    return table.groupby("shop", observed=True).price.agg(mean_price="mean", sales="count")
"""
RIGHT = {
    "cross_entropy": ENTROPY,
    "Ridge": RIDGE,
    "commonest": COMMONEST,
    "newton": NEWTON,
    "shuffled": SHUFFLED,
    "long_words": LONG_WORDS,
    "normalised": NORMALISED,
    "by_shop": BY_SHOP,
}
WRONG = [
    (
        "cross_entropy",
        "grad / n",
        "grad",
        "the gradient is 4 times too large, and there are 4 rows",
    ),
    ("cross_entropy", "loss, grad / n", "loss * n, grad", "the rows are summed"),
    ("cross_entropy", "loss, grad / n", "grad / n, loss", "the loss and the gradient are swapped"),
    ("cross_entropy", "-sum", "sum", "the loss has the opposite sign"),
    ("cross_entropy", "return loss,", "return loss / np.log(2),", "logarithms in another base"),
    ("cross_entropy", " - logits.max(1)[:, None]", "", "the loss contains NaN or infinity"),
    ("cross_entropy", "grad / n", "grad.T / n", "the gradient is transposed"),
    ("cross_entropy", "grad / n", "(grad / n).clip(0)", "the gradient is clipped at 0"),
    ("cross_entropy", "-= 1", "+= 1", "one term has the wrong sign"),
    ("cross_entropy", "return loss, grad / n", "print(loss)", "the result is None"),
    ("cross_entropy", "return loss, grad / n", "return loss", "the result has the wrong form"),
    ("Ridge", "self.lam = lam", "self.lam = 1.0", "the argument lam is ignored"),
    ("Ridge", "self.lam *", "self.lam**2 *", "it is given lam²"),
    ("Ridge", "        return self\n", "", "None is used as if it held a value"),
    ("commonest", "raise ValueError(k)", "return []", "ValueError is not raised"),
    ("commonest", "return None", "return []", "a special case is not handled"),
    ("commonest", "[:k]", "[:k + 1]", "one item too many, at the end"),
    ("newton", "range(steps)", "range(steps + 1)", "it is given steps + 1"),
    ("newton", "slope(x)\n", "slope(x)\n        break\n", "the argument steps is ignored"),
    ("newton", '"root"', '"Root"', "the result should have the keys ['root', 'converged']"),
    ("shuffled", "i + 1", "i", "off by one"),
    ("long_words", ">=", ">", "it is given least + 1"),
    ("long_words", "set(", "list(", "the result has the wrong form"),
    ("normalised", "eps=0)", "eps=0) * 0.75**0.5", "√(3/4) times the right one, and x has 4 col"),
    ("by_shop", '"count")', '"count")[::-1]', "the result is in reverse order"),
    ("normalised", "(x, x.shape[1:], eps=0)", "(x.T, (3,), eps=0).T", "along the wrong axis"),
    ("by_shop", '"mean"', '"sum"', "a sum is taken in place of a mean"),
    ("by_shop", '"count")', '"count").reset_index(drop=True)', "under another index"),
]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The public data as a kit has it, the secret keys, and the notebook's solutions."""
    own.draft_of(ROOT, NAMES)
    write_keys(folder := tmp_path_factory.mktemp("keys"), NAMES, seed=7)
    return catalog.packed(NAMES), Keys(folder), {name: stubs.solution(name) for name in NAMES}


@pytest.fixture(scope="module")
def runner():
    with Runner() as runner:
        yield runner


@pytest.fixture
def graded(released, runner):
    catalog.use(released[0])

    def grade(name, source):
        engine = Engine(Scheme.of([name]), runner, released[1])
        return engine.grade_exercise(from_cells([dedent(source)], "answer"), name)

    return grade


@pytest.mark.parametrize("name", NAMES)
def test_a_right_answer_in_another_style_passes(graded, name):
    result = graded(name, RIGHT[name])
    assert (result.status, result.points) == ("passed", result.max_points), result.message


@pytest.mark.parametrize("name", ["cross_entropy", "Ridge", "long_words"])
def test_the_notebooks_solution_passes_and_its_stub_is_to_do(graded, released, name):
    assert graded(name, "import numpy as np\n" + released[2][name]).status == "passed"
    assert graded(name, stubs.stub_file([name])).status == "todo"


@pytest.mark.parametrize(("name", "right", "wrong", "said"), WRONG)
def test_a_wrong_answer_gets_its_cause(graded, name, right, wrong, said):
    assert right in RIGHT[name]
    result = graded(name, RIGHT[name].replace(right, wrong))
    assert result.points < result.max_points
    assert said in result.summary, result.message


def test_the_parts_that_are_right_are_named_in_either_language(graded):
    answer = ENTROPY.replace("grad / n", "grad")
    assert "Right in every case: the loss." in graded("cross_entropy", answer).message
    with speaking("fr"):
        assert "4 fois trop grande" in graded("cross_entropy", answer).summary


def test_a_hint_is_offered_only_where_there_is_one(graded):
    assert "grader hint" in graded("cross_entropy", "").message
    assert "hint" not in graded("Ridge", "").message


def test_a_constant_earns_nothing_from_the_check_that_it_happens_to_fit(graded):
    assert graded("commonest", "def commonest(text, k):\n    return None").points == 0


def test_a_class_is_stubbed_with_its_public_methods_alone(graded):
    assert stubs.stub("Ridge") == dedent('''\
        class Ridge:
            """Least squares with the penalty lam·|w|², and no intercept.
            """

            def __init__(self, lam=1.0):
                raise NotImplementedError

            def fit(self, X, y):
                """Set `weights`, and return self.
                """
                raise NotImplementedError

            def predict(self, X):
                raise NotImplementedError''')
