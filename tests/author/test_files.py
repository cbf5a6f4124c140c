"""Slips in an exercise file, what the gate tells its author, and values of every plain shape."""

import datetime
import random
import re
from pathlib import Path
from textwrap import dedent

import nbformat
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from nbgrader.nbgraderformat import MetadataValidator

from grader.author import blame, gate, own
from grader.author.mutations import Mutator
from grader.content import catalog
from grader.errors import UserError
from grader.judge.key import Keys, Sample
from grader.judge.parts import PartedAnswer
from grader.student.task import Task
from grader.worker import plain, wire
from tests.author.conftest import EXERCISES

FILE = '''\
"""# Spread"""
import numpy as np

from grader.author import exercise


def centred(x):
    return x - x.mean()


def values(rng):
    """Some values"""
    yield {"x": rng.normal(size=5), "floor": 0.1}


@exercise(points=2, checks=[values])
def spread(x, floor=0.0):
    """The variance of x, or floor if that is larger."""
    return max(np.mean(centred(x) ** 2), floor)


@spread.mistake("it is summed", "Take the mean.")
def summed(x, floor=0.0):
    return np.sum(centred(x) ** 2)
'''
SLIPS = [
    ("def values(rng):", "def values(rng)", 11, "SyntaxError"),
    ("import numpy as np", "import numpyy as np", 2, "No module named 'numpyy'"),
    ("x - x.mean()", "x - x.meen()", 8, "no attribute 'meen'"),
    ("rng.normal(size=5)", "rng.norml(size=5)", 13, "In the check values"),
    ('"x": rng', '"z": rng', 11, "does not fit spread(x, floor)"),
    ('yield {"x": rng.normal(size=5), "floor": 0.1}', "yield 1, 2", 11, "yields a dict"),
    ('yield {"x": rng.normal(size=5), "floor": 0.1}', "pass", 11, "gives no case"),
    ("def values(rng)", "def values()", 11, "takes a random generator"),
    ("points=2, ", "", 16, "points= takes a positive number"),
    ("points=2", "points=2, hint=[]", 16, "unexpected keyword argument 'hint'"),
    ("points=2", 'points=2, hints="Square."', 16, "hints= takes a list"),
    ("[values]", "[values(1)]", 16, "without calling them"),
    ("(points=2, checks=[values])", "", 16, "Write @exercise(points=10"),
    ("points=2", 'points=2, imports=["torhc"]', 16, "not an installed library"),
    ("points=2", 'points=2, data=["../course.toml"]', 16, "not in exercises/"),
    ("import numpy as np", "import pandas as np", 2, 'Add imports=["pandas"]'),
    ("points=2", "points=2, oracle=lambda x, floor: x.var(ddof=1)", 17, "oracle disagrees"),
    ("2), floor)", "2), floor) + np.random.default_rng().random()", 17, "called again"),
    ("return max(", "return object(), max(", 17, "cannot be compared"),
    ("return max(", "return open('x.csv'), max(", 17, "list it in data="),
    ("return max(", "raise NotImplementedError(", 19, "NotImplementedError"),
    ("return max(", "raise ValueError(", 17, "say so in its docstring"),
    ("points=2", "points=2, use=lambda f, x, floor: f(centred(x))", 7, "would go to students"),
    ("points=2", "points=2, use=lambda f, x, floor: f(x).real.no", 16, "no attribute 'no'"),
    ('"floor": 0.1', '"floor": centred', 7, "would go to students"),
    ('"floor": 0.1', '"floor": object()', 11, "build it in use="),
    ("x - x.mean()", "x - len(__file__)", 7, "List the file in data="),
    ("def spread", "async def spread", 16, "a plain def"),
    ("return max(", "return input(), max(", 19, "EOFError"),
    ("[values]", "{values: 1e308}", 16, "A weight must be"),
    ('"floor": 0.1', '"floor": np.zeros((0, 10**7))', 17, "In the check values"),
    ("def summed", "def spread", 22, "a name of its own"),
    ('"""# Spread"""', "raise SystemExit", 1, "SystemExit"),
]


@pytest.mark.parametrize(("right", "wrong", "line", "cause"), SLIPS)
def test_a_slip_gets_its_file_line_and_cause(drafted, right, wrong, line, cause):
    assert right in FILE
    with pytest.raises(UserError) as refusal:
        drafted("spread", FILE.replace(right, wrong, 1))
    assert str(refusal.value).startswith(f"exercises/spread.py, line {line}:")
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    "data",
    [FILE.replace("\n", "\r\n").encode("utf-8-sig"), FILE.replace("    ", "\t").encode()],
    ids=["from Windows", "with tabs"],
)
def test_a_file_saved_in_another_way_gives_the_same_exercise(drafted, data):
    drafted("spread", FILE)
    clean = catalog.packed(["spread"])
    drafted("spread", data)
    assert catalog.packed(["spread"]) == clean
    assert gate.review("spread").faults == []


@pytest.mark.parametrize(
    ("plain", "other"),
    [
        ("def spread(", "@np.errstate(all='ignore')\ndef spread("),
        ("    return max(", "    x = x + 0\n# x = x * 2\n    return max("),
        ("    return max(", '    x = x * (len("""a\n b""") - 3)\n    return max('),
        ("def centred(x):\n    return", "centred = lambda x:"),
        ("def centred(x):\n", "if np:\n  def centred(x):\n"),
        ("import numpy as np", "try:\n    import numpy as np\nfinally:\n    pass"),
        ("    return max(", "    match x.ndim:\n        case 0 | 2: return\n    return max("),
        ("max(np.mean(centred(x) ** 2), floor)", "{'$array': x.var(), '#1': x.astype('g')}"),
        (
            "def spread(x, floor=0.0)",
            "def spread(x: np.ndarray, *, floor: float = np.inf) -> float",
        ),
    ],
)
def test_a_solution_in_any_layout_runs_apart_from_its_file(drafted, plain, other):
    assert plain in FILE
    drafted("spread", FILE.replace(plain, other))
    assert gate.review("spread", seeds=[1]).faults == []


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 12), ("utf-16", 1)])
def test_another_encoding_is_named(drafted, encoding, line):
    with pytest.raises(UserError, match=rf"line {line}: .*\n.*not in UTF-8"):
        drafted("spread", FILE.replace("Some values", "Données").encode(encoding))


def test_latex_needs_no_raw_string(drafted):
    drafted("spread", FILE.replace("# Spread", "# Spread\n\n" + r"$\frac{1}{n} \nabla \beta$"))
    assert catalog.exercise("spread").text == r"$\frac{1}{n} \nabla \beta$"


@pytest.mark.parametrize(
    ("right", "wrong", "fault"),
    [
        ("rng.normal(size=5)", "np.arange(5.0)", "a table of results gets full marks"),
        ('"floor": 0.1', '"floor": 99.0', "always returns the same thing"),
        ("return np.sum(centred(x) ** 2)", "return spread(x, floor)", "summed passes every check"),
        ("return np.sum(", "return np.summ(", "summed only raises an error"),
    ],
)
def test_the_gate_refuses_what_would_misgrade(drafted, right, wrong, fault):
    drafted("spread", FILE.replace(right, wrong))
    assert fault in " ".join(gate.review("spread").faults)


def test_the_gate_says_what_the_checks_would_miss(drafted):
    drafted("spread", FILE.replace('"floor": 0.1', '"floor": 1e-9'))
    review = gate.review("spread")
    assert review.faults == []
    assert review.advice == [
        "No check notices these changes. Add a case for any that is wrong.\n"
        "  with the argument floor ignored\n"
        "  line 19: return np.mean(centred(x) ** 2)"
    ]


def test_the_gate_tries_a_function_that_students_get_as_an_answer(drafted):
    drafted(
        "doubled",
        """
        from grader.author import exercise

        def twice(x):
            return x + x

        def numbers(rng):
            yield {"x": rng.normal(size=3)}

        def both(doubled, x):
            return doubled(x), twice(x)

        @exercise(points=1, checks=[numbers], use=both)
        def doubled(x):
            return 2 * x
        """,
    )
    assert "Students get twice (line 3)" in gate.review("doubled").faults[0]


def test_a_mutant_that_loops_for_ever_is_stopped(drafted):
    drafted(
        "halvings",
        """
        from grader.author import exercise

        def numbers(rng):
            yield {"n": int(rng.integers(2, 10**6))}

        @exercise(points=1, checks=[numbers])
        def halvings(n):
            count = 0
            while n > 1:
                n //= 2
                count += 1
            return count
        """,
    )
    assert "boundary" in [known.id for known in Keys.public()["halvings"].mistakes]


def test_a_use_that_waits_for_a_right_result_does_not_hang_the_gate(drafted):
    use = "def use(f, x, floor):\n    while (y := f(x)) in (None, 0, 1): pass\n    return y\n"
    drafted("spread", FILE.replace("@exercise(", f"{use}@exercise(use=use, "))
    assert gate.review("spread", seeds=[1]).faults == []


def test_a_result_that_is_only_rounding_error_does_not_fail_a_right_answer(drafted):
    drafted("spread", FILE.replace("max(np.mean(centred(x) ** 2), floor)", "centred(x).sum(), x"))
    key = Keys.public()["spread"]
    assert gate.passes("spread", lambda x, floor: (0.0, x), key)
    assert not gate.passes("spread", lambda x, floor: (1e-6, x), key)


def test_a_broken_file_does_not_stop_the_test_of_another(grader, tmp_path):
    (tmp_path / "course.toml").touch()
    assert grader("exercise", "new", "mine", "--course", tmp_path).returncode == 0
    assert "already there" in grader("exercise", "new", "mine", "--course", tmp_path).stderr
    (tmp_path / "exercises" / "spread.py").write_text(FILE.replace("x.mean()", "x.mean("))
    done = grader("exercise", "test", "--course", tmp_path)
    assert done.returncode == 1
    assert "✓ mine" in done.stdout and "✗ spread\n  exercises/spread.py, line 8" in done.stdout


def test_an_author_can_read_what_an_answer_would_be_told(grader, drafted, tmp_path):
    drafted("spread", FILE)
    (tmp_path / "ada.py").write_text("def spread(x, floor=0.0):\n    return max(x.std(), floor)")
    done = grader("exercise", "test", "--answer", tmp_path / "ada.py", "--course", tmp_path)
    assert "✗ spread: 0/2" in done.stdout and "Yours is" in done.stdout


def test_one_assignments_task_leaves_the_others_exercises_served(course):
    own.draft_of(course, ["newton", "Ridge"])
    marking = {"exercises": ["Ridge"], "points": {"Ridge": 1}, "language": "en"}
    marking["convention_share"] = 0.5
    Task.described({"format": 1, "marking": marking, "exercises": catalog.packed(["Ridge"])})
    assert list(catalog.own()) == ["newton", "Ridge"]


def test_a_random_answer_is_graded_and_diagnosed_whatever_its_draws(drafted):
    drafted(
        "toss",
        """
        from grader.author import exercise

        def coins(rng):
            yield {"p": rng.uniform(0.1, 0.3), "rng": rng}

        def share(toss, p, rng):
            return sum(toss(p, rng) for _ in range(2000)) / 2000

        @exercise(points=1, checks=[coins], use=share, atol=0.08)
        def toss(p, rng):
            return rng.random() < p

        @toss.mistake("heads and tails are swapped", "p is the chance of True.")
        def tails(p, rng):
            return rng.random() > p
        """,
    )
    key = Keys.public()["toss"]
    assert gate.passes("toss", lambda p, rng: rng.binomial(1, p), key)
    assert gate.verdict("toss", lambda p, rng: rng.integers(99) > 99 * p, key).mistakes == ["tails"]


def test_no_cause_is_named_on_evidence_that_would_fit_another(drafted):
    drafted(
        "shrunk",
        """
        from grader.author import exercise

        def values(rng):
            for _ in range(12):
                yield {"x": rng.normal(), "k": 0.5}

        @exercise(points=1, checks=[values])
        def shrunk(x, k):
            rest = x - k
            is_left = rest > 0
            return rest, is_left
        """,
    )
    key = Keys.public()["shrunk"]
    # With k always 0.5 this is k² as well as k/2, and a wrong boolean is always a complement.
    assert (
        "k_misused" not in gate.verdict("shrunk", lambda x, k: (x - k * k, x > k * k), key).mistakes
    )
    assert gate.verdict("shrunk", lambda x, k: (x - k, x < k - 0.9), key).mistakes == ["one_part"]


def test_a_factor_that_fits_a_size_in_two_cases_is_not_blamed_on_it(drafted):
    drafted(
        "doubled",
        """
        from grader.author import exercise

        def lengths(rng):
            yield from ({"x": rng.normal(size=n)} for n in (3, 4, 5, 6))

        @exercise(points=1, checks=[lengths])
        def doubled(x):
            return 2 * x
        """,
    )
    key = Keys.public()["doubled"]
    twice = gate.verdict("doubled", lambda x: 2 * x * (len(x) if len(x) < 5 else 1), key)
    assert "times_size" not in twice.mistakes
    assert "times_size" in gate.verdict("doubled", lambda x: 2 * x * len(x), key).mistakes


SPREAD = """
    import numpy as np
    from grader.author import exercise

    def ordinary(rng):
        yield {"angles": rng.uniform(0, 90, rng.integers(4, 9)), "k": 2.0}

    def missing(rng):
        yield {"angles": np.r_[rng.uniform(0, 90, 4), np.nan], "k": 3.0}

    @exercise(points=1, checks=[ordinary, missing])
    def spread(angles, k):
        heights = np.sin(np.radians(angles[~np.isnan(angles)]))
        squares = (heights - heights.mean()) ** 2
        return np.sqrt(squares.sum() / (len(heights) - 1)) + np.log(k + heights.max())
    """


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("np.radians", "", "it acts as if degrees and radians are confused"),
        (" - 1)", ")", "it acts as if a divisor is off by one"),
        (" - heights.mean()", "", "it acts as if a mean is not subtracted"),
        ("np.sqrt", "", "it acts as if a square root is missing"),
        ("np.log", "np.log10", "it acts as if a logarithm is in another base"),
        ("angles[~np.isnan(angles)]", "np.nan_to_num(angles)", "missing value in angles counts as"),
        ("[~np.isnan(angles)]", "", "in some cases, the result contains NaN"),
        # The slip is recognised although the answer also parts from the solution on an edge.
        ("np.radians(angles[~np.isnan(angles)])", "angles", "degrees and radians"),
        ("heights.mean()", "np.median(heights)", "it acts as if the mean and the median are"),
        ("heights.max()", "heights[0] * 0.3", "wrong values"),
    ],
)
def test_a_usual_slip_is_named_and_another_is_not(drafted, right, wrong, said):
    drafted("spread", SPREAD)
    source = dedent(SPREAD).replace(right, wrong).replace("@exercise", "# ")
    function = gate.function_in(source, "spread")
    assert said in gate.verdict("spread", function, Keys.public()["spread"]).summary


@pytest.mark.parametrize("place", ["def spread(angles, k):", "def wrong(angles, k):"])
def test_code_that_never_ends_is_a_slip_with_its_line(drafted, monkeypatch, place):
    monkeypatch.setattr(blame, "PATIENCE", 1)
    text = dedent(SPREAD) + '@spread.mistake("slow")\ndef wrong(angles, k):\n    return 0\n'
    with pytest.raises(UserError, match=r"(?s)line \d+: while k: k \+= 1.*never ends"):
        drafted("spread", text.replace(place, f"{place}\n    while k: k += 1"))


def test_a_release_tries_no_mutant_of_an_unchanged_exercise(drafted, monkeypatch):
    first = drafted("spread", SPREAD)
    first.save()
    monkeypatch.setattr(Mutator, "rows", lambda self: [])
    assert drafted("spread", SPREAD).public == first.public
    assert Keys.public()["spread"].mistakes
    drafted("spread", SPREAD.replace("- 1", "- 2"))
    assert not Keys.public()["spread"].mistakes


EDITED = {"spread": FILE, "Ridge": (EXERCISES / "ridge.py").read_text("utf-8")}
STRAY = ["", "None", "0", "[]", "\0", "é", "\n", "lambda: ", "-"]


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(list(EDITED)), st.sampled_from([r"\w+|\s+|.", r".*\n"]), st.integers(0))
def test_any_edit_gives_an_exercise_or_a_located_slip(drafted, name, unit, seed):
    chance, pieces = random.Random(seed), re.findall(unit, EDITED[name])
    for place in chance.sample(range(len(pieces)), chance.randint(1, 2)):
        alike = [each for each in pieces if each.isidentifier() == pieces[place].isidentifier()]
        pieces[place] = chance.choice(STRAY if chance.random() < 0.2 else alike)
    try:
        made = drafted(name, "".join(pieces))
    except UserError as error:
        assert re.match(rf"exercises/{name}\.py, line \d+:|The exercise {name} is", str(error))
    else:
        catalog.use(catalog.packed(made.digests))
        assert gate.review(name, seeds=[1]).facts


LEAVES = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=4)
    | st.dates()
    | st.frozensets(st.integers() | st.text(max_size=2), max_size=3)
    | arrays.arrays(
        st.sampled_from([float, np.float32, int, bool, complex, "U2"]),
        arrays.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=3),
    )
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.integers() | st.sampled_from(["a", "$array"]), inner, max_size=3)
    ),
    max_leaves=6,
)


def carried(value):
    return plain.decode(wire.unpack(wire.pack(plain.encode(value, repr))))


def answer(expected, obtained):
    one, other = (plain.call(lambda v=v: v, {}, [], None) for v in (expected, obtained))
    return PartedAnswer(Sample("check", 1e-6, {}, one, parted=True), other)


@settings(max_examples=200)
@given(VALUES, VALUES)
def test_any_plain_value_travels_and_any_two_can_be_compared(value, other):
    from grader.judge import difference, patterns

    with np.errstate(all="ignore"):
        assert all(piece.right for piece in answer(value, carried(value)).pieces)
        if not (compared := answer(value, other)).right:
            assert difference.describe([compared]) and np.isfinite(compared.trace)
            patterns.patterns([compared] * 3)


@settings(max_examples=200)
@given(
    st.recursive(
        st.sampled_from(
            ["list", "dict", "Series", "DataFrame", "code", "set", 1, None, np.ones(2)]
        ),
        st.lists,
        max_leaves=12,
    )
)
def test_a_forged_result_is_merely_wrong(tree):
    expected = plain.outcome_of(["tuple", 0.25, "word"])
    forged = PartedAnswer(Sample("check", 1e-6, {}, expected, parted=True), plain.outcome_of(tree))
    assert not forged.right and np.isfinite(forged.trace)


@pytest.mark.parametrize(
    ("expected", "obtained", "right"),
    [
        (np.array([1.0, 2.0]), (1, 2), True),
        ([["a"], ["b"]], np.array([["a"], ["b"]]), True),
        (np.zeros((0, 3)), [], True),
        ([1, 2, 3], iter([1, 2, 3]), True),
        ({"a": 0.3}, {"a": 0.1 + 0.2}, True),
        (10**9, 10**9 + 1, False),
        (10**30, 10**30 + 1, False),
        (1.5, np.array([1.5]), False),
        ([0.5, 2.0], np.array([0.5, 2], np.longdouble), True),
        (0.5, np.longdouble(0.5), True),
        (datetime.timedelta(days=1), np.timedelta64(1, "D"), True),
        (None, 0, False),
        ("1", 1, False),
        ([np.nan], [0.0], False),
        ([np.inf], [1e308], False),
        ((1e6, 1e-3), (1e6, 2e-3), False),
        (pd.Series([1.0, None], ["a", "b"]), pd.Series([1, None], ["a", "b"], "Int64"), True),
        (pd.Series([1.0, 2.0], ["a", "b"]), pd.Series([1.0, 2.0]), False),
    ],
)
def test_what_counts_as_the_same_result(expected, obtained, right):
    assert answer(expected, obtained).right == right


def test_a_column_that_has_moved_is_not_blamed_on_the_others():
    table = pd.DataFrame({"a": [1.5, 2.5, 4.5], "b": [7.0, 3.0, 5.0]})
    moved = answer(table, table.assign(a=[2.5, 4.5, 1.5]))
    assert [piece.where for piece in moved.aligned if not piece.right] == ["['a']"]


def test_tables_and_generators_arrive_as_they_left():
    days = pd.date_range("2024-01-01", periods=2, tz="Europe/Paris", name="day")
    columns = {"kind": pd.Categorical(["b", "a"], ["b", "a"], True), "n": [1, 2], "s": ["x", None]}
    table = pd.DataFrame(columns | {"on": [datetime.date(2024, 1, 1)] * 2}, index=days)
    for each in (table, table.set_index(["n", "on"]), table[:0], table.reset_index()):
        pd.testing.assert_frame_equal(carried(each), each, check_freq=False)
    for generator in (np.random.default_rng(1), np.random.RandomState(1), random.Random(1)):
        assert carried(generator).random() == generator.random()


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[2].glob("examples/exercises/*.py")))
def test_the_examples_pass_the_gate(drafted, path):
    drafted(path.stem, path.read_bytes())
    assert gate.review(path.stem, seeds=[1]).faults == []


def test_the_plain_nbgrader_notebook_passes_its_own_tests():
    path = Path(__file__).parents[2] / "examples" / "exercises" / "plain_nbgrader.ipynb"
    notebook = nbformat.read(path, 4)
    MetadataValidator().validate_nb(notebook)
    namespace = {}
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        exec(cell.source, namespace)
    assert {"Standardizer", "attention", "shop_summary"} <= namespace.keys()
