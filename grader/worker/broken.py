"""What a statement that is not valid Python was meant to define."""

import re
import unicodedata

MISSPELT_DEF = re.compile(
    r"(?!(?:if|elif|else|for|while|with|except|match|case)\b)"
    r"(?:\w++[ \t]++)?(\w++)[ \t]*\((?s:.*?)\)[^\n():]*+:[ \t]*+(?:#.*)?$",
    re.MULTILINE,
)
"""As in `deff adam(p):`, `Def adam(p):` or `adam(p):`."""
_QUOTES = ('"""', "'''")
_DEFINITION = re.compile(r"^[ \t]*(?:async[ \t]+)?(?:def|class)[ \t]+(\w+)", re.MULTILINE)
_ASSIGNMENT = re.compile(r"^([\w, \t]++)(?::[^=\n]*+)?=(?!=)|\bimport\b(.*)", re.MULTILINE)


def defined_in_broken(source: str) -> list[str]:
    """Its functions and classes."""
    if source.lstrip().startswith(_QUOTES):
        return []
    if (header := MISSPELT_DEF.match(source)) and re.search(r"\breturn\b", source):
        return [header[1]]
    defined = _DEFINITION.findall(unicodedata.normalize("NFKC", source))
    return defined[:1] if _is_definition(source) else defined


def names_in_broken(source: str) -> list[str]:
    """The same, with the names that it was meant to assign or import."""
    if _is_definition(source) or source.lstrip().startswith(_QUOTES):
        return defined_in_broken(source)
    targets = _ASSIGNMENT.findall(unicodedata.normalize("NFKC", source))
    return defined_in_broken(source) + re.findall(r"\w+", " ".join(map("".join, targets)))


def _is_definition(source: str) -> bool:
    return source.startswith("@") or bool(_DEFINITION.match(source) or MISSPELT_DEF.match(source))
