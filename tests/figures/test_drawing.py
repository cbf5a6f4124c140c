"""What the experiments' plots say of right, wrong and diverging answers."""

import re

import numpy as np
import pytest

from grader.author import drawing, wording
from grader.content import catalog
from grader.handin.reading import from_cells
from grader.i18n import speaking
from grader.student.chart import svg
from grader.student.experiments import plots

EXPECTED = np.linspace(2.2, 2.1, 50)


def drawn(obtained, scale="linear"):
    """What is said of a curve, and its chart."""
    x, y = drawing.Axis("step"), drawing.Axis("loss", log=scale == "log")
    chart = drawing.Chart(x, y, title="w = 0.25")
    chart.compare(EXPECTED, obtained, "η = 0.5")
    return drawing.finish([chart]), chart


@pytest.mark.parametrize(
    ("obtained", "said"),
    [
        (EXPECTED + 0.05, "differ from the expected ones"),
        (EXPECTED * np.nan, "(η = 0.5) is NaN or infinite from the start"),
        (np.r_[EXPECTED[:20], [np.inf] * 30], "becomes NaN or infinite by step = 21"),
        (np.r_[EXPECTED[:9], [1e200] * 41], "leaves the plot by step = 10, and ends at 1e+200"),
        (-EXPECTED, "lies wholly outside the plot"),
    ],
)
@pytest.mark.parametrize("scale", ["linear", "log"])
def test_a_lost_curve_is_told_of_and_the_expected_one_stays_legible(obtained, said, scale):
    (sentence,), chart = drawn(obtained, scale)
    low, high = np.power(10, chart.ends("y")) if scale == "log" else chart.ends("y")
    assert said in sentence
    assert 1.8 < low < 2.1 and 2.2 < high < 2.5


def test_nothing_is_said_of_a_right_curve_and_no_tick_repeats():
    said, chart = drawn(EXPECTED)
    ticks = re.findall(r'class="y".*>(.*)</text>', svg(chart))
    assert said == []
    assert len(set(ticks)) == len(ticks) > 3


def test_a_french_plot_has_decimal_commas():
    with speaking("fr"):
        texts = " ".join(re.findall(r">([^<]*)</text>", svg(drawn(EXPECTED)[1])))
    assert all(number in texts for number in ("η = 0,5", "w = 0,25", "2,14"))
    assert not re.search(r"\d\.\d", texts)


def test_a_headline_curve_keeps_the_few_values_of_a_run_that_blows_up():
    curve = wording.curve("step", "distance", np.ones(5000), np.array([1, 10, 1e9, np.inf]))
    assert (curve.x[:4], curve.obtained[:4]) == ((1, 2, 3, 4), (1, 10, 1e9, None))


@pytest.mark.parametrize(
    ("name", "source", "said"),
    [
        ("adam", "def adam(g, p, eta, state, t):\n    return p + eta * g, None", "by step = 7"),
        (
            "newton_leaves",
            "def newton_leaves(leaf, y, p):\n    return dict.fromkeys(leaf, float('nan'))",
            "from the start",
        ),
    ],
)
def test_the_caption_of_a_diverging_run_gives_its_fate_then_what_to_expect(name, source, said):
    (plot,) = plots(catalog.experiments([name]), from_cells([source], "answer"))
    fate, expected = plot.caption.splitlines()
    assert plot.images and "NaN or infinite" in fate and said in fate
    assert expected.startswith("What to expect: ")


def test_a_run_that_raises_late_says_where():
    source = "def cosine(t, eta0, total):\n    return eta0 / (5000 - t)"
    (plot,) = plots(catalog.experiments(["cosine"]), from_cells([source], "answer"))
    assert not plot.images
    assert "line 2" in plot.caption and "ZeroDivisionError" in plot.caption
