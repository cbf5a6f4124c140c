"""What follows from the text of a solution: its stub, its notebook cell, the names of its parts."""

import ast
import copy
import inspect
import re
import symtable
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

CODE_STUB = "raise NotImplementedError"
"""With this as nbgrader's `ClearSolutions.code_stub`, a cleared solution is exactly the stub."""
NUMPY = "import numpy as np"
_BEGIN, _END = "### BEGIN SOLUTION", "### END SOLUTION"
# These shape a method's interface. Any other decorator is part of the solution.
_PUBLIC_DECORATOR = re.compile(r"property|staticmethod|classmethod|\w+\.setter")

Definition = ast.FunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom
Statement = TypeVar("Statement", bound=ast.stmt)


class Source:
    """A module's text, and the top-level statements that bind each of its names."""

    def __init__(self, text: str) -> None:
        self.text, self.tree = text, ast.parse(text)
        self._lines = text.split("\n")
        self.definitions = {s.name: s for s in self.tree.body if isinstance(s, Definition)}
        self.marked = [name for name, node in self.definitions.items() if _marks(node)]
        """The solutions and the mistakes."""
        self._binding: dict[str, list[ast.stmt]] = {}
        for statement in self.tree.body:
            for name in _bound(statement):
                self._binding.setdefault(name, []).append(statement)

    def needs(self, name: str) -> list[str]:
        """The top-level names that this one reaches, itself first."""
        found = [name]
        for each in found:
            for statement in self._binding.get(each, []):
                used = free_names(unmarked(statement))
                found += [new for new in used if new in self._binding and new not in found]
        return found

    def statements(self, name: str) -> list[ast.stmt]:
        """Those that the name needs, its own too, in the file's order."""
        needed = [s for each in self.needs(name) for s in self._binding.get(each, [])]
        return [s for s in self.tree.body if s in needed or _is_star_import(s)]

    def imports_of(self, name: str) -> Iterator[Import]:
        nodes = (node for statement in self.statements(name) for node in ast.walk(statement))
        return (node for node in nodes if isinstance(node, Import))

    def written(self, statement: ast.stmt, namespace: dict[str, Any]) -> str:
        """With its comments, and without `@exercise` or a function's annotations."""
        bare = unmarked(statement)
        if not isinstance(bare, Definition):
            return textwrap.dedent(ast.get_source_segment(self.text, statement, padded=True) or "")
        decorators = "".join(f"@{ast.unparse(each)}\n" for each in bare.decorator_list)
        if isinstance(bare, ast.ClassDef):
            lines = self._lines[bare.lineno - 1 : bare.end_lineno]
            return decorators + "\n".join(lines)
        return f"{decorators}{_header(bare, namespace)}\n{_indented(self.body(bare))}"

    def docstring(self, node: Definition | ast.Module) -> str | None:
        """As it was typed if it holds LaTeX, whose \\frac and \\nabla Python takes for escapes."""
        text = ast.get_docstring(node)
        literal = text and ast.get_source_segment(self.text, node.body[0])
        if literal and literal[:3] in ('"""', "'''") and re.search(r"(?<!\\)\\[a-zA-Z]", literal):
            return inspect.cleandoc(literal[3:-3])
        return text

    def raises_at(self, line: int) -> bool:
        raising = (node for node in ast.walk(self.tree) if isinstance(node, ast.Raise))
        return any(node.lineno <= line <= (node.end_lineno or 0) for node in raising)

    def body(self, node: ast.FunctionDef) -> str:
        """Without the docstring, and with no indentation."""
        code = node.body[1:] if ast.get_docstring(node) is not None else node.body
        texts = (
            n
            for each in code
            for n in ast.walk(each)
            if isinstance(n, ast.Constant | ast.JoinedStr)
        )
        margin = self._lines[code[0].lineno - 1][: code[0].col_offset] if code else "none"
        # Moving the lines would change a string that spans several.
        if margin.strip() or any(text.lineno != text.end_lineno for text in texts):
            return "\n".join(map(ast.unparse, code)) or "pass"
        start = min(each.lineno for each in [code[0], *getattr(code[0], "decorator_list", [])]) - 1
        while self._lines[start - 1].strip().startswith("#"):
            start -= 1
        return "\n".join(line.removeprefix(margin) for line in self._lines[start : node.end_lineno])

    def node_of(self, value: Any) -> tuple[str, Definition | ast.Lambda]:
        """The code of a function or class of this module, and a name for it."""
        if isinstance(value, type):
            return value.__name__, self.definitions[value.__name__]
        code, found = value.__code__, []
        # A line may hold several lambdas, so the places of the instructions decide.
        places = [(a, c) for a, b, c, d in code.co_positions() if (a, c) != (b, d)]
        for node in ast.walk(self.tree):
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                if code.co_firstlineno in (node.lineno, *(d.lineno for d in node.decorator_list)):
                    return node.name, node
            elif isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
                start = (node.body.lineno, node.body.col_offset)
                end = (node.end_lineno, node.end_col_offset)
                found += [node] if all(start <= place <= end for place in places) else []
        return "function", found[-1]

    def standalone(
        self, name: str, node: Definition | ast.Lambda, value: Any
    ) -> tuple[str, list[str], dict[str, Any]]:
        """Code that binds `name`, the names that it reads, and the defaults that it refers to."""
        node = copy.deepcopy(node if isinstance(node, ast.Lambda) else unmarked(node))
        defaults: dict[str, Any] = {}
        if not isinstance(node, ast.ClassDef):
            slots: list[tuple[Any, int, Any]] = [
                *((node.args.defaults, n, v) for n, v in enumerate(value.__defaults__ or ())),
                *(
                    (node.args.kw_defaults, n, value.__kwdefaults__[argument.arg])
                    for n, argument in enumerate(node.args.kwonlyargs)
                    if node.args.kw_defaults[n]
                ),
            ]
            for nodes, n, default in slots:
                if not isinstance(nodes[n], ast.Constant):
                    nodes[n] = ast.Name(alias := f"default_{len(defaults)}")
                    defaults[alias] = default
        code = (
            f"{name} = {ast.unparse(node)}" if isinstance(node, ast.Lambda) else ast.unparse(node)
        )
        return code, free_names(ast.parse(code)), defaults

    def returned_names(self, node: ast.AST) -> list[str]:
        """For `return loss, gradient`, these names. An item that has none gets its number."""
        returns = (n.value for n in ast.walk(node) if isinstance(n, ast.Return))
        tuples = [value.elts for value in returns if isinstance(value, ast.Tuple)]
        named = [[_item_name(item) or f"#{n}" for n, item in enumerate(t, 1)] for t in tuples]
        names = min(named, key=lambda each: sum(n[0] == "#" for n in each), default=[])
        return [name if names.count(name) == 1 else f"#{n}" for n, name in enumerate(names, 1)]

    def stub(
        self,
        name: str,
        namespace: dict[str, Any],
        libraries: Sequence[str] = (),
        solved: bool = False,
        translate: Callable[[str], str] = str,
    ) -> str:
        """What students start from. If `solved`, with the solution between nbgrader's marks."""
        node = self.definitions[name]

        def written(statement: ast.stmt) -> str:
            return self.written(statement, namespace)

        def documented(each: Definition) -> str:
            if (text := self.docstring(each)) is None:
                return ""
            escaped = translate(text).replace("\\", "\\\\").replace('"""', r"\"\"\"")
            return f'"""{escaped}\n"""\n'

        def function(method: ast.FunctionDef, before: Sequence[ast.stmt] = ()) -> str:
            body = "\n\n".join([*map(written, before), self.body(method)])
            code = f"{_BEGIN}\n{body}\n{_END}" if solved else CODE_STUB
            decorators = map(ast.unparse, method.decorator_list)
            lines = [f"@{each}" for each in decorators if _PUBLIC_DECORATOR.fullmatch(each)]
            lines += [_header(method, namespace), _indented(documented(method) + code)]
            return "\n".join(lines)

        # What has no place in the stub's own lines goes at the end of the last solution.
        needed = [s for s in self.statements(name) if s is not node and written(s) != NUMPY]
        if isinstance(node, ast.FunctionDef):
            # Inside the function, a helper cannot clash with another exercise's.
            last = list(filter(_is_star_import, needed))
            text = function(node, [each for each in needed if each not in last])
            hidden = list(map(written, last))
            is_again = node.decorator_list != _marks(node)
        else:
            public = [s for s in node.body if isinstance(s, ast.FunctionDef) and is_public(s.name)]
            rest = [s for s in node.body[self.docstring(node) is not None :] if s not in public]
            bases = [ast.unparse(base) for base in node.bases if self._is_imported(base)]
            body = "\n\n".join(filter(None, [documented(node).rstrip(), *map(function, public)]))
            header = f"class {name}({', '.join(bases)}):" if bases else f"class {name}:"
            text = f"{header}\n{_indented(body)}"
            hidden = [*(_indented(written(each)) for each in rest), *map(written, needed)]
            is_eager = any(free_names(s) for s in rest if not isinstance(s, ast.FunctionDef))
            is_again = (
                is_eager or node.decorator_list != _marks(node) or len(bases) < len(node.bases)
            )
        if is_again:  # Its decorators, bases or attributes count too, so define it again, whole.
            hidden = list(map(written, [*needed, node]))
        imports = self._stub_imports(self.stub(name, namespace) if solved else text, libraries)
        if solved and hidden:
            text = "\n\n".join([text.rpartition("\n")[0], *hidden]) + f"\n{_END}"
        return "\n\n\n".join(filter(None, ["\n".join(imports), text]))

    def _is_imported(self, node: ast.expr) -> bool:
        statements = (s for name in free_names(node) for s in self._binding.get(name, []))
        return all(isinstance(statement, Import) for statement in statements)

    def _stub_imports(self, stub: str, libraries: Sequence[str]) -> list[str]:
        """Those that the stub's own lines need, and each library itself. Others would be hints."""
        used, lines = free_names(ast.parse(stub).body[-1]), []
        for node in self.tree.body:
            for alias in node.names if isinstance(node, Import) else ():
                assert isinstance(node, Import)
                is_library = isinstance(node, ast.Import) and alias.name in libraries
                if is_library or (alias.asname or alias.name.partition(".")[0]) in used:
                    alone = copy.copy(node)
                    alone.names = [alias]
                    lines.append(ast.unparse(alone))
        return [line for line in dict.fromkeys(lines) if line != NUMPY]


def free_names(node: ast.AST) -> list[str]:
    """The names that this code takes from its module, in the order in which it shows them."""
    tables, found = [symtable.symtable(ast.unparse(node), "", "exec")], set()
    for table in tables:
        tables += table.get_children()
        found |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    names = (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
    return [name for name in dict.fromkeys(names) if name in found]


def _marks(node: Definition) -> list[ast.expr]:
    """`@exercise(...)` and `@name.mistake(...)`."""
    calls = (each for each in node.decorator_list if isinstance(each, ast.Call))
    return [c for c in calls if re.search(r"(^|\.)(exercise|mistake)$", ast.unparse(c.func))]


def unmarked(statement: Statement) -> Statement:
    """Without those, and without a function's annotations."""
    if not isinstance(statement, Definition):
        return statement
    bare = copy.copy(statement)
    bare.decorator_list = [each for each in bare.decorator_list if each not in _marks(statement)]
    if isinstance(bare, ast.FunctionDef):
        bare.args, bare.returns = copy.deepcopy(bare.args), None
        for argument in (each for each in ast.walk(bare.args) if isinstance(each, ast.arg)):
            argument.annotation = None
    return bare


def _bound(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name.partition(".")[0] for alias in aliases]
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
            return []
    targets = (n for n in ast.walk(statement) if isinstance(getattr(n, "ctx", 0), ast.Store))
    # `TABLE[1] = 2` is part of what TABLE is.
    return [re.split(r"\W", ast.unparse(target))[0] for target in targets]


def _is_star_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*"


def is_public(name: str) -> bool:
    return not name.startswith("_") or name.endswith("__")


def _item_name(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value, "T" | "data" | "values"):
            return _item_name(value)
        case ast.Attribute(value, "grad" | "shape" as name):
            return f"{_item_name(value)}.{name}".lstrip(".")
        case ast.Attribute(attr=name):
            return name
        case ast.Call(ast.Attribute(value, "item" | "detach" | "numpy" | "tolist" | "copy"), []):
            return _item_name(value)
        case ast.Call(func, [value]) if ast.unparse(func) in ("float", "int", "list", "np.array"):
            return _item_name(value)
    return ""


def _indented(text: str) -> str:
    return textwrap.indent(text, "    ")


def _header(node: ast.FunctionDef, namespace: dict[str, Any]) -> str:
    """Without annotations, which beginners need neither read nor import."""
    arguments = unmarked(node).args
    for defaults in (arguments.defaults, arguments.kw_defaults):
        for n, default in enumerate(defaults):
            value: Any = namespace.get(getattr(default, "id", ""), ...)
            if value is None or type(value) in (bool, int, float, str, tuple):
                defaults[n] = ast.Constant(value)
    text = re.sub(r"(?<=\de-)0", "", ast.unparse(arguments))  # 1e-8, where repr writes 1e-08
    return f"def {node.name}({text}):"
