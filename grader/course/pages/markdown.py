"""Written answers and comments as HTML: Markdown and mathematics, but no tag, link or image."""

import html
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

from markupsafe import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_LONGEST, _LONGEST_FORMULA = 20_000, 2_000
_MACRO = re.compile(r"\\(def|Declare|(re)?new(command|environment))")
_ELEMENT = re.compile(r"math|m(row|i|n|o|text|space|frac|sqrt|root|sub|sup|subsup|table|tr|td)"
                      r"|m(under|over|underover|style|phantom)")  # fmt: skip
_ATTRIBUTES = {"display", "displaystyle", "mathvariant", "accent", "columnalign", "linethickness"}
_ATTRIBUTES |= {"stretchy", "fence", "form", "movablelimits", "width"}
_PRODUCT = re.compile(r"(?<=[\w)\]])\*{1,2}(?=[\w(\[])")


@lru_cache(maxsize=1024)
def rendered(text: str, breaks: bool = True) -> Markup:
    """With `breaks`, a line ends where its writer ended it."""
    if len(text) > _LONGEST:  # Parsing may take more than linear time.
        return Markup("<pre>{}</pre>").format(text)
    return Markup(_parser(breaks).render(text))


@cache
def _parser(breaks: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False, "breaks": breaks}).enable("table")
    parser.disable(["link", "image", "autolink", "reference"])
    parser.inline.ruler.before("emphasis", "product", _product)
    return parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,
        double_inline=True,
        renderer=_formula,
    )


def _product(state: "StateInline", silent: bool) -> bool:
    """In `beta*v + eta*g`, the stars are not emphasis, and a marker must see them."""
    if stars := _PRODUCT.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else stars[0]
        state.pos = stars.end()
    return bool(stars)


def _formula(latex: str, options: dict[str, bool]) -> str:
    """MathML, or the formula as it was typed if that cannot be made."""
    from latex2mathml.converter import convert_to_element

    typed = f"<code>{html.escape(latex)}</code>"
    if len(latex) > _LONGEST_FORMULA or _MACRO.search(latex):  # A macro can grow without end.
        return typed
    try:
        display = "block" if options["display_mode"] else "inline"
        return _mathml(convert_to_element(latex.replace("{,}", r"\text{,}"), display=display))
    except Exception:  # latex2mathml's errors have no common class.
        return typed


def _mathml(element: Element) -> str:
    """latex2mathml's own writer lets tags through in \\text, and addresses in \\href."""
    tag = element.tag if _ELEMENT.fullmatch(element.tag) else "mrow"
    kept = (
        f' {key}="{html.escape(value)}"' for key, value in element.items() if key in _ATTRIBUTES
    )
    text = html.escape(html.unescape(element.text or ""))
    return f"<{tag}{''.join(kept)}>{text}{''.join(map(_mathml, element))}</{tag}>"
