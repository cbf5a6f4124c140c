"""What students and markers wrote stays text, and charts say what they cannot draw."""

import re
from base64 import b64decode
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.pages.markdown import rendered
from grader.i18n import speaking
from grader.result import Curve, Excerpt
from grader.student.chart import headline
from grader.student.rendering import highlighted, prose

PIECES = [
    *(
        "$",
        "$$",
        "\n",
        "\n\n",
        "`",
        "```",
        "*",
        "{",
        "}",
        "^",
        "|",
        "#",
        '"',
        "'",
        '"""',
        "\\",
        " ",
    ),
    *("<img src=x>", "</math><script>", "&lt;a href=x&gt;", "![a](x)", "[a](x)", "<http://x>"),
    *(r"\text{", r"\href{x}{y}", r"\style{color:red}{y}", r"\class{a}{y}", r"\frac", r"\hspace{"),
    *(r"\unicode{x3c}", r"\def\a{\a\a}\a", r"\begin{matrix}", r"\includegraphics{x}", "x", "0.5"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(str(html))
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _value in attributes}

    def handle_data(self, data):
        self.text += data


@settings(max_examples=300)
@given(texts, st.sampled_from(["", "$", "$$"]))
def test_no_answer_becomes_a_tag_a_link_or_a_request(text, around):
    page = Page(rendered(around + text + around))
    harmless = r"m(ath|[a-z]{1,9})|p|br|hr|em|strong|code|pre|span|div|h\d|ul|li"
    assert all(re.fullmatch(harmless, tag) for tag in page.tags)
    assert not page.attributes & {"src", "href", "style", "id"}


@given(texts)
def test_code_and_messages_keep_every_character(text):
    code = Page(highlighted(Excerpt("a.py", 1, text)))
    assert (code.tags, code.text) == ({"span"}, text.rstrip() + "\n")
    message = Page(prose(text))
    assert message.tags <= {"code"}
    assert message.text.replace("`", "") == text.replace("`", "")


def test_markdown_and_mathematics_are_shown_and_a_product_keeps_its_stars():
    page = Page(rendered("**No**: $a<b^2$, v = beta*v + eta*g**2, $\\frac{$ for $5 or $6."))
    assert page.tags >= {"strong", "math", "msup"}
    assert "a<b2, v = beta*v + eta*g**2, \\frac{ for $5 or $6." in page.text


def test_french_has_decimal_commas_except_in_python():
    with speaking("fr"):
        shown = prose("p[0]=-1.5e-06, [0.1, 0.2] et `0.5` : 0.25, puis 9.0e-10. NumPy 2.1.3.")
        assert prose("x + 0.5", verbatim=True) == "x + 0.5"
    assert shown == (
        "<code>p[0]=-1.5e-06</code>, <code>[0.1, 0.2]</code> et <code>0.5</code> : 0,25, "
        "puis 9,0e-10. NumPy 2.1.3."
    )


@pytest.mark.parametrize(
    ("obtained", "words"),
    [
        ((4, 2, 1), ""),
        ((4, 1e9, None), "leaves the chart at 2, where it is worth 1e+09"),
        ((4, 2, -1), "leaves the chart at 3"),
        ((4, None, None), "breaks off by 2"),
        ((None, None, None), "no finite number"),
    ],
)
def test_a_lost_curve_is_accounted_for(obtained, words):
    said = headline(Curve("step", "loss", (1, 2, 3), (4, 2, 1), obtained, log_y=True), "en")[1]
    assert words in said and bool(said) == bool(words)


rounded = st.floats(-1e99, 1e99).map(lambda value: float(f"{value:.4g}"))
series = st.tuples(*[st.none() | st.floats(2.1, 2.2).map(lambda v: round(v, 3)) | rounded] * 3)


@settings(max_examples=300)
@given(series, series, st.booleans())
def test_any_curve_is_drawn_on_an_axis_whose_labels_differ(expected, obtained, log_y):
    curve = Curve("step", "loss", (1, 2, 3), expected, obtained, 2, log_y)
    image = b64decode(headline(curve, "en")[0].partition(",")[2]).decode()
    labels = re.findall(r'class="y".*>(.*)</text>', image)
    assert len(set(labels)) == len(labels)
    assert not re.search(r"nan|inf", image)
