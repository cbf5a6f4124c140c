"""Reads one file of a course's exercises/ folder."""

import ast
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, chdir
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from grader.author.blame import Slip, blamed, require
from grader.author.marking import Mistake
from grader.author.source import Definition, Source, free_names, is_public, unmarked
from grader.author.trials import unheard
from grader.worker.messages import Arguments, Function

Cases = Callable[[np.random.Generator], Iterable[Arguments]]
_ALWAYS_ALLOWED = {"numpy", "scipy", *sys.stdlib_module_names}
_MAX_DATA_MB = 5
_declared: list["Authored"] = []


def exercise(
    *misplaced: object,
    points: float | None = None,
    checks: Sequence[Cases] | Mapping[Cases, float] = (),
    hints: Sequence[str] = (),
    use: Function | None = None,
    imports: Sequence[str] = (),
    rtol: float | None = None,
    atol: float | None = None,
    oracle: Function | None = None,
    data: Sequence[str] = (),
    questions: Mapping[str, str] | None = None,
) -> Callable[[Any], Any]:
    """Makes an exercise of the function or class below it, which is its solution.

    Args:
        points: What it is worth. Required.
        checks: Functions of a random generator, which yield arguments as dicts. Required. They
            share the points equally or, given as a dict, by weight.
        hints: Given one at a time, on request.
        use: Gets the student's function or class, then the arguments. Its result is compared.
        imports: The libraries that answers may use besides NumPy and SciPy.
        rtol, atol: The relative and the absolute error allowed. By default, rounding errors.
        oracle: An independent answer, with which the solution must agree.
        data: Files beside this one, which answers may open.
        questions: Written questions in Markdown, by name.

    Returns:
        A decorator. It returns the solution, with `.mistake(title, why)` to declare wrong ones.
    """
    require(not misplaced, "Write @exercise(points=10, checks=[...]), with these names.")
    require(points and _is_amount(points), "points= takes a positive number.")
    require(
        isinstance(checks, list | tuple | dict) and checks and all(map(inspect.isfunction, checks)),
        "checks= takes a list of functions, without calling them: checks=[ordinary, huge].",
    )
    weights = dict(checks) if isinstance(checks, Mapping) else dict.fromkeys(checks, 1.0)
    require(all(_is_amount(w) and w for w in weights.values()), "A weight must be positive.")
    names = {check.__name__ for check in checks if check.__name__.isidentifier()}
    require(len(names) == len(checks), "Each check must be a def with a name of its own.")
    for name, texts in {"hints": hints, "imports": imports, "data": data}.items():
        is_list = isinstance(texts, list | tuple) and all(isinstance(t, str) for t in texts)
        require(is_list, f'{name}= takes a list of strings: {name}=["..."].')
    for name, value in {"rtol": rtol, "atol": atol}.items():
        require(value is None or _is_amount(value), f"{name}= takes a number.")
    require(
        use is None or (inspect.isfunction(use) and inspect.signature(use).parameters),
        "use= takes a function, whose first parameter is the student's function or class.",
    )
    require(oracle is None or callable(oracle), "oracle= takes a function or a class.")
    questions = {} if questions is None else questions
    require(
        isinstance(questions, dict)
        and all(_is_name(name) and isinstance(text, str) for name, text in questions.items()),
        'questions= takes a dict of names and texts: questions={"why_max": "Why ...?"}.',
    )
    for text in [*hints, *questions.values()]:
        is_escaped = set(text) & set("\a\b\f\v\r\t")
        require(not is_escaped, f'Python reads a backslash in {text!r} as an escape. Write r"...".')
    libraries = [name.replace("scikit-learn", "sklearn").partition(".")[0] for name in imports]
    for name in libraries:
        is_ours = name in ("grader", "assignments", "reference")
        is_there = name.isidentifier() and not is_ours and find_spec(name)
        require(is_there, f"imports= names {name!r}, which is not an installed library.")
    libraries = sorted(set(libraries) - _ALWAYS_ALLOWED)

    def declare(solution: Any) -> Any:
        is_class, inner = inspect.isclass(solution), inspect.unwrap(solution)
        is_plain = inspect.isfunction(inner) and not inspect.iscoroutinefunction(inner)
        require(is_class or is_plain, "Put @exercise above a plain def or a class.")
        require(_is_name(solution.__name__), "Name an exercise with ASCII letters, digits and _.")
        require(use or not is_class, "A class needs use=, a function that says how it is tried.")
        assert points
        found = Authored(
            solution, float(points), weights, list(hints), use, libraries, rtol, atol, oracle
        )
        found.files, found.questions = dict(map(_data_file, data)), dict(questions)
        _declared.append(found)
        solution.mistake = found.mistake
        return solution

    return declare


def _is_amount(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value < 10**6


def _is_name(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and name.isascii()


def _data_file(name: str) -> tuple[str, bytes]:
    path = Path(name)
    is_inside = not path.is_absolute() and ".." not in path.parts
    require(is_inside and path.is_file(), f"data= names {name}, which is not in exercises/.")
    require(path.suffix != ".py", f"data= goes to students, so it cannot hold code: {name}.")
    require(path.stat().st_size <= _MAX_DATA_MB << 20, f"{name} is over {_MAX_DATA_MB} MB.")
    return path.as_posix(), path.read_bytes()


@dataclass
class Authored:
    """An exercise as its author wrote it. It holds the solution, so it never reaches students."""

    solution: Any
    points: float
    checks: dict[Cases, float]
    hints: list[str]
    use: Function | None
    imports: list[str]
    rtol: float | None
    atol: float | None
    oracle: Function | None
    files: dict[str, bytes] = field(default_factory=dict)
    questions: dict[str, str] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)
    sent: dict[str, Function] = field(default_factory=dict)
    """The file's functions that go to students, by name and line."""
    path: Path = field(init=False)
    source: Source = field(init=False)

    @property
    def id(self) -> str:
        return str(self.solution.__name__)

    @property
    def definition(self) -> Definition:
        return self.source.definitions[self.id]

    def mistake(self, title: str = "", why: str = "", convention: bool = False) -> Function:
        """Declares the function or class below as a wrong answer, and what its writers are told."""
        require(
            isinstance(title, str) and title and isinstance(why, str),
            f'Write @{self.id}.mistake("what is wrong", "why it matters").',
        )

        def declare(wrong: Any) -> Any:
            name = wrong.__name__
            taken = [self.id, *(mistake.id for mistake in self.mistakes)]
            require(name not in taken, f"Give this mistake a name of its own: {name} is taken.")
            told = name, title.rstrip("."), why, bool(convention)
            self.mistakes.append(Mistake(*told, wrap=lambda _: wrong))
            return wrong

        return declare

    @cached_property
    def signature(self) -> inspect.Signature:
        """What a case must fit."""
        return inspect.signature(partial(self.use, None) if self.use else self.solution)

    @property
    def defaults(self) -> dict[str, Any]:
        """Of the cases' arguments. One that `use` passes on may have its default in the class."""
        called = self.signature.parameters
        passed_on = inspect.signature(self.solution).parameters.values()
        parameters = [*(p for p in passed_on if p.name in called), *called.values()]
        plain = int | float | str | None
        return {p.name: p.default for p in parameters if isinstance(p.default, plain)}

    @cached_property
    def private(self) -> list[Any]:
        """Whatever is, or helps, a solution, an oracle or a mistake."""
        roots = [getattr(self.oracle, "__name__", ""), *self.source.marked]
        reached = (name for root in roots for name in self.source.needs(root))
        return [self.oracle, *map(self.source.namespace.get, reached)]

    def blamed(self, context: str = "", line: int = 0) -> AbstractContextManager[None]:
        return blamed(self.path, context, line or self.definition.lineno)

    def require_allowed(self, module: str, line: int = 0) -> None:
        library = module.partition(".")[0]
        if library not in _ALWAYS_ALLOWED and library not in self.imports:
            advice = f'Add imports=["{library}"] to @exercise'
            raise Slip(f"This needs {library}, which answers may not import. {advice}.", line)


def read(path: Path, name: str) -> Authored:
    """Runs the file, and returns the exercise of that name."""
    module = ModuleType(f"exercise_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # `dataclass` looks its class's module up.
    _declared.clear()
    with blamed(path), chdir(path.parent), unheard():
        text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
        for number, line in enumerate(text.split("\n"), 1):
            is_garbled = re.search("[\udc80-\udcff]", line)
            require(not is_garbled, "The file is not in UTF-8. Save it in that encoding.", number)
        exec(compile(text, str(path), "exec", dont_inherit=True), vars(module))
        found = [each for each in _declared if each.id == name]
        require(found, f"Nothing here is the exercise {name}: put @exercise(...) above its def.")
        authored = found[0]
        authored.path, authored.source = path, Source(text, vars(module))
        _require_apart(authored)
    return authored


def _require_apart(authored: Authored) -> None:
    """The solution must be able to stand in a notebook, as an answer."""
    name, source = authored.id, authored.source
    require(name in source.definitions, f"Define {name} at the top level of the file.")
    node, is_kept = authored.definition, source.namespace.get(name) is authored.solution
    require(is_kept, f"The name {name} is given to something else.", node.lineno)
    if isinstance(node, ast.ClassDef):
        methods = [each.name for each in node.body if isinstance(each, ast.FunctionDef)]
        require(any(map(is_public, methods)), f"{name} has no public method.", node.lineno)
    for statement in source.statements(name):
        cause = 'Answers have no such folder. List the file in data=, and open("its name").'
        require("__file__" not in free_names(unmarked(statement)), cause, statement.lineno)
        for each in ast.walk(statement):
            if isinstance(each, ast.ImportFrom):
                authored.require_allowed(str(each.module), each.lineno)
            for alias in each.names if isinstance(each, ast.Import) else ():
                authored.require_allowed(alias.name, alias.lineno)
