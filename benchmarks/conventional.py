"""The peer: the four core exercises as a usual nbgrader notebook, with asserts in its cells."""

from pathlib import Path

import nbformat

from benchmarks.timing import timed
from grader.author.stubs import solution
from grader.nbgrader.released import ANSWER

_SET_UP = """\
import numpy as np
import torch
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeRegressor

def gradient(p):
    x, y = p
    return np.array([-2 * (1 - x) - 400 * x * (y - x * x), 200 * (y - x * x)])

def path(step, eta, steps, **options):
    p, state, points = np.array([-1.2, 1.0]), None, []
    for t in range(1, steps + 1):
        p, state = step(gradient(p), p.copy(), eta, state, t, **options)
        points.append(np.array(p))
    return np.array(points)

def arrival(points):
    return np.argmax(np.linalg.norm(points - 1, axis=1) < 1e-3) + 1

def torch_path(kind, **options):
    p = torch.tensor([-1.2, 1.0], dtype=torch.float64, requires_grad=True)
    optimizer, points = kind([p], **options), []
    for _ in range(1000):
        optimizer.zero_grad()
        ((1 - p[0]) ** 2 + 100 * (p[1] - p[0] ** 2) ** 2).backward()
        optimizer.step()
        points.append(p.detach().numpy().copy())
    return np.array(points)

rng = np.random.default_rng(0)
accesses = rng.poisson(rng.gamma(0.6, 4, 5000))
idle = rng.exponential(30 / (1 + accesses)).round(1)
periodic, to_peak = rng.binomial(1, 0.25, 5000), rng.integers(0, 12, 5000)
signal = 0.9 * np.log1p(accesses) - 0.05 * idle + 3 * periodic * (to_peak < 3) - 1.5
labels = (signal + rng.normal(0, 0.8, 5000) > 0).astype(float)
X, X_test, y, y_test = train_test_split(
    np.column_stack([accesses, idle, periodic, to_peak]), labels,
    test_size=0.3, random_state=0, stratify=labels)
"""
_TESTS = {
    "momentum": """\
expected = torch_path(torch.optim.SGD, lr=0.001, momentum=0.9)
np.testing.assert_allclose(path(momentum, 0.001, 1000), expected, atol=1e-11)
for beta, steps in [(0.9, 1580), (0.5, 8524), (0.99, 455)]:
    assert arrival(path(momentum, 0.001, steps + 10, beta=beta)) == steps
""",
    "adam": """\
expected = torch_path(torch.optim.Adam, lr=0.01)
np.testing.assert_allclose(path(adam, 0.01, 1000), expected, atol=1e-11)
assert arrival(path(adam, 0.01, 4420)) == 4409
""",
    "inverse_time": """\
assert np.isclose(inverse_time(250, 0.3, 1000), 0.24)
A = np.column_stack([np.log1p(X[:, 0]), X[:, 1], X[:, 2], X[:, 2] * (X[:, 3] < 3)])
A = np.column_stack([np.ones(len(A)), (A - A.mean(0)) / A.std(0)])
w, t, rng = np.zeros(5), 0, np.random.default_rng(0)
for _ in range(200):
    order = rng.permutation(len(A))
    for start in range(0, len(A), 32):
        rows, t = order[start : start + 32], t + 1
        error = 1 / (1 + np.exp(-A[rows] @ w)) - y[rows]
        w -= inverse_time(t, 0.3, 1000) * A[rows].T @ error / len(rows)
assert np.mean(np.logaddexp(0, A @ w) - y * (A @ w)) < 0.2693
""",
    "newton_leaves": """\
start = np.log(y.mean() / (1 - y.mean()))
score, test_score = np.full(len(y), start), np.full(len(y_test), start)
for _ in range(20):
    p = 1 / (1 + np.exp(-score))
    tree = DecisionTreeRegressor(max_depth=3, random_state=0).fit(X, y - p)
    values = newton_leaves(tree.apply(X), y, p)
    score += 0.1 * np.array([values[k] for k in tree.apply(X)])
    test_score += 0.1 * np.array([values[k] for k in tree.apply(X_test)])
assert f1_score(y_test, test_score > 0) > 0.6
""",
}


def _cell(source: str, grade_id: str, **roles: object) -> object:
    plain = {"grade": False, "solution": False, "locked": True, "task": False}
    metadata = {"nbgrader": {"schema_version": 3, "grade_id": grade_id} | plain | roles}
    return nbformat.v4.new_code_cell(source, metadata=metadata)


def make_course(root: Path, name: str) -> None:
    cells = [_cell(_SET_UP, "set-up")]
    for exercise, test in _TESTS.items():
        cells.append(_cell(solution(exercise), exercise + ANSWER, solution=True, locked=False))
        cells.append(_cell(test, exercise, grade=True, points=10))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    (root / "source" / name).mkdir(parents=True)
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, root / "source" / name / f"{name}.ipynb")
    timed("nbgrader", "generate_assignment", name, cwd=root)
