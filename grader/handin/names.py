"""Which module-level names a piece of code binds, reads and changes, by Python's scope rules."""

import ast
import re
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field

Import = ast.Import | ast.ImportFrom
FunctionDef = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Function = FunctionDef | ast.Lambda
_Token = ast.expr_context | ast.operator

_CHANGE_ARGUMENT = ("setattr", "copyto", "fill_diagonal")
LOOK_UP = ("globals", "eval", "exec")
_READ_FILE = {
    dot + function
    for function in ("open", "load", "loadtxt", "genfromtxt", "fromfile", "loadmat", "read_text")
    for dot in ("", ".")
}
_IN_MEMORY = ("StringIO", ".StringIO", "BytesIO", ".BytesIO")
_WORD = re.compile(r"\b[^\W\d]\w*")
_DATACLASS_MARKERS = ("ClassVar", "InitVar", "KW_ONLY")
"""The only annotations that must be bound: `dataclass` looks them up."""


@dataclass
class Names:
    binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    """When the code runs."""
    reads_later: set[str] = field(default_factory=set)
    """When the functions that it defines are called."""
    changes: set[str] = field(default_factory=set)
    """By `x[i] = ...`, `x.a = ...` or `x += ...`."""
    methods: set[tuple[str, str]] = field(default_factory=set)
    """`(x, m)` for each `x.m(...)` whose result is thrown away: it may change `x`."""
    changes_later: set[str] = field(default_factory=set)
    methods_later: set[tuple[str, str]] = field(default_factory=set)
    changes_arguments: bool = False
    calls: bool = False
    """Whether running it calls anything."""
    called: set[str] = field(default_factory=set)
    """`f` for each `f(...)` and `.m` for each `x.m(...)`, at any depth."""
    attributes: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    """The literals, docstrings apart."""
    looks_up: bool = False
    """Whether it may reach a name through a string, as `eval` does."""
    imports: list[Import] = field(default_factory=list)
    """At any depth."""
    idle_imports: list[Import] = field(default_factory=list)
    """Those inside a function that never uses them."""
    declared_global: set[str] = field(default_factory=set)

    @property
    def reads_file(self) -> bool:
        if self.called.isdisjoint(_READ_FILE):
            return False
        return self.called.isdisjoint(_IN_MEMORY) and self.strings.isdisjoint(("w", "wb", "a"))

    def add_mentions(self, other: "Names") -> None:
        """Take over what does not depend on the scope."""
        self.called |= other.called
        self.attributes |= other.attributes
        self.strings |= other.strings


def names_of(nodes: Iterable[ast.AST]) -> Names:
    """Analyse the nodes as one scope. Annotations are left out: they are never evaluated."""
    names = Names()
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name):
            (names.binds if isinstance(node.ctx, ast.Store) else names.reads).add(node.id)
        elif isinstance(node, _Function):
            pending += _function(node, names)
        elif isinstance(node, ast.ClassDef):
            pending += _class(node, names)
        elif isinstance(node, Comprehension):
            pending += _comprehension(node, names)
        elif isinstance(node, ast.AnnAssign):
            pending += [node.target, node.value] if node.value else []
            marker = getattr(node.annotation, "value", node.annotation)
            if isinstance(marker, ast.AST) and last_name(marker) in _DATACLASS_MARKERS:
                pending.append(marker)
        elif isinstance(node, ast.Constant):
            if isinstance(node.value, str):
                names.strings.add(node.value)
        elif not isinstance(node, _Token) and not _is_docstring(node):
            _record(node, names)
            pending += ast.iter_child_nodes(node)
    if names.strings:
        _add_quoted(names)
    return names


def words_in(strings: Iterable[str]) -> set[str]:
    """Those that could be names."""
    return set(_WORD.findall(" ".join(strings)))


def bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def with_aliases(node: Import, aliases: list[ast.alias]) -> Import:
    narrowed = copy(node)
    narrowed.names = aliases
    return narrowed


def root_name(node: ast.AST) -> str:
    """`a`, in `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST) -> str:
    """`c`, in `a.b.c`."""
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _add_quoted(names: Names) -> None:
    """Beside `eval`, `globals()` or `getattr`, any word in a string may be a name."""
    if names.called.isdisjoint((*LOOK_UP, "getattr")):
        return
    words = words_in(names.strings)
    names.attributes |= words
    if names.looks_up:
        names.reads |= words - (names.binds & names.declared_global)
    elif "globals" in names.called:  # In a function, whose own names hide nothing from it.
        names.reads_later |= words


def _record(node: ast.AST, names: Names) -> None:
    match node:
        case ast.BinOp():
            pass  # The commonest by far: spare it the other cases.
        case ast.Subscript(ast.Call(ast.Name("globals")), ast.Constant(str(name)), ast.Store()):
            names.binds.add(name)
            names.declared_global.add(name)
        case ast.Subscript(ast.Attribute(attr="modules"), ast.Name("__name__")):
            names.called.add("globals")  # Which is what this module is.
            names.looks_up = True
        case ast.Attribute() | ast.Subscript():
            names.attributes.add(last_name(node))
            if not isinstance(node.ctx, ast.Load):
                names.changes.add(root_name(node))
        case ast.Call():
            names.calls = True
            called = "." * isinstance(node.func, ast.Attribute) + last_name(node.func)
            names.called.add(called)
            names.looks_up |= called in LOOK_UP
        case ast.Expr(ast.Call(function, [target, *_])) if last_name(function) in _CHANGE_ARGUMENT:
            names.changes.add(root_name(target))
        case ast.Expr(ast.Call(ast.Attribute() as method)):
            names.methods.add((root_name(method), method.attr))
        case ast.AugAssign(ast.Name(name)):
            names.reads.add(name)
            names.changes.add(name)
        case ast.Import() | ast.ImportFrom():
            names.binds.update(map(bound_name, node.names))
            names.imports.append(node)
        case ast.Global(declared):
            names.declared_global.update(declared)
        case (
            ast.ExceptHandler(name=str(name))
            | ast.MatchAs(name=str(name))
            | ast.MatchStar(name=str(name))
            | ast.MatchMapping(rest=str(name))
        ):
            names.binds.add(name)


def _function(node: _Function, names: Names) -> list[ast.expr]:
    """Like `_class` and `_comprehension`, return the parts that run in the enclosing scope."""
    signature = node.args
    every = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs]
    parameters = {item.arg for item in [*every, signature.vararg, signature.kwarg] if item}
    inner = names_of([node.body] if isinstance(node, ast.Lambda) else node.body)
    local = (parameters | inner.binds) - inner.declared_global
    used = inner.reads | inner.reads_later
    changed = inner.changes | inner.changes_later | (inner.binds & inner.declared_global)
    methods = inner.methods | inner.methods_later
    names.reads_later |= used - local
    names.changes_later |= changed - local
    names.methods_later |= {pair for pair in methods if pair[0] not in local}
    names.changes_arguments |= bool(parameters & (changed | {name for name, _ in methods}))
    _inherit(names, inner)
    outside = [*signature.defaults, *filter(None, signature.kw_defaults)]
    if isinstance(node, ast.Lambda):
        return outside
    if inner.imports:
        # Under `try`, an import may be there to find out whether it fails.
        tried = {s for part in ast.walk(node) if isinstance(part, ast.Try) for s in part.body}
        unused = local - used
        idle = [s for s in inner.imports if unused.issuperset(map(bound_name, s.names))]
        names.idle_imports += [statement for statement in idle if statement not in tried]
    names.binds.add(node.name)
    names.calls |= bool(node.decorator_list)
    names.methods |= {
        (root_name(decorator), "register")
        for decorator in node.decorator_list
        if last_name(getattr(decorator, "func", decorator)) == "register"
    }
    return outside + node.decorator_list


def _class(node: ast.ClassDef, names: Names) -> list[ast.expr]:
    bound: set[str] = set()
    for statement in node.body:
        inner = names_of([statement])
        _run_now(names, inner, bound)
        names.reads_later |= inner.reads_later  # Methods do not see the class's own names.
        bound |= inner.binds
    names.binds.add(node.name)
    names.calls |= bool(node.decorator_list)
    return [*node.bases, *node.decorator_list, *(keyword.value for keyword in node.keywords)]


def _comprehension(node: Comprehension, names: Names) -> list[ast.expr]:
    inner = names_of(ast.iter_child_nodes(node))
    local = names_of(generator.target for generator in node.generators).binds
    _run_now(names, inner, local)
    names.reads_later |= inner.reads_later - local
    names.binds |= inner.binds - local  # By `:=`.
    first = node.generators[0].iter
    return [part for part in ast.walk(first) if isinstance(part, ast.Name) and part.id in local]


def _run_now(names: Names, inner: Names, local: set[str]) -> None:
    names.reads |= inner.reads - local
    names.changes |= inner.changes - local
    names.changes_later |= inner.changes_later
    names.methods_later |= inner.methods_later
    names.calls |= inner.calls
    _inherit(names, inner)


def _inherit(names: Names, inner: Names) -> None:
    names.add_mentions(inner)
    names.imports += inner.imports
    names.idle_imports += inner.idle_imports
