"""Reads one file of a course's exercises/ folder, and reports a slip with its line and cause."""

import ast
import ctypes
import inspect
import io
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from grader.author.marking import Mistake
from grader.author.source import Definition, Source, free_names, is_public, unmarked
from grader.errors import UserError
from grader.worker.messages import Arguments, Function
from grader.worker.plain import encode

Cases = Callable[[np.random.Generator], Iterable[Arguments]]
PATIENCE = 60
_ALWAYS_ALLOWED = {"numpy", "scipy", *sys.stdlib_module_names}
_MAX_DATA_MB = 5
_declared: list["Authored"] = []


class Slip(Exception):
    """A fault of an exercise file that Python itself does not see."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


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
    _require(not misplaced, "Write @exercise(points=10, checks=[...]), with these names.")
    _require(_is_number(points) and 0 < points < 10**6, "points= takes a positive number.")  # type: ignore[operator]
    _require(
        isinstance(checks, list | tuple | dict) and checks and all(map(inspect.isfunction, checks)),
        "checks= takes a list of functions, without calling them: checks=[ordinary, huge].",
    )
    weights = dict(checks) if isinstance(checks, Mapping) else dict.fromkeys(checks, 1.0)
    _require(all(_is_number(w) and w > 0 for w in weights.values()), "A weight must be positive.")
    names = {check.__name__ for check in checks if check.__name__.isidentifier()}
    _require(len(names) == len(checks), "Each check must be a def with a name of its own.")
    for name, texts in {"hints": hints, "imports": imports, "data": data}.items():
        is_list = isinstance(texts, list | tuple) and all(isinstance(t, str) for t in texts)
        _require(is_list, f'{name}= takes a list of strings: {name}=["..."].')
    for name, value in {"rtol": rtol, "atol": atol}.items():
        _require(value is None or (_is_number(value) and value >= 0), f"{name}= takes a number.")
    _require(use is None or inspect.isfunction(use), "use= takes a function.")
    _require(oracle is None or callable(oracle), "oracle= takes a function or a class.")
    questions = {} if questions is None else questions
    _require(
        isinstance(questions, dict)
        and all(_is_name(name) and isinstance(text, str) for name, text in questions.items()),
        'questions= takes a dict of names and texts: questions={"why_max": "Why ...?"}.',
    )
    libraries = [name.replace("scikit-learn", "sklearn").partition(".")[0] for name in imports]
    for name in libraries:
        is_ours = name in ("grader", "assignments", "reference")
        is_there = name.isidentifier() and not is_ours and find_spec(name)
        _require(is_there, f"imports= names {name!r}, which is not an installed library.")
    libraries = sorted(set(libraries) - _ALWAYS_ALLOWED)

    def declare(solution: Any) -> Any:
        is_class = inspect.isclass(solution)
        _require(
            is_class or inspect.isfunction(inspect.unwrap(solution)),
            "Put @exercise above a def or a class.",
        )
        _require(_is_name(solution.__name__), "Name an exercise with ASCII letters, digits and _.")
        _require(use or not is_class, "A class needs use=, a function that says how it is tried.")
        assert points
        found = Authored(
            solution, float(points), weights, list(hints), use, libraries, rtol, atol, oracle
        )
        found.files, found.questions = dict(map(_data_file, data)), dict(questions)
        _declared.append(found)
        solution.mistake = found.mistake
        return solution

    return declare


def _require(condition: object, cause: str) -> None:
    if not condition:
        raise Slip(cause)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and np.isfinite(value)


def _is_name(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and name.isascii()


def _data_file(name: str) -> tuple[str, bytes]:
    path = Path(name)
    is_inside = not path.is_absolute() and ".." not in path.parts
    _require(is_inside and path.is_file(), f"data= names {name}, which is not in exercises/.")
    _require(path.suffix != ".py", f"data= goes to students, so it cannot hold code: {name}.")
    _require(path.stat().st_size <= _MAX_DATA_MB << 20, f"{name} is over {_MAX_DATA_MB} MB.")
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
    namespace: dict[str, Any] = field(init=False)

    @property
    def id(self) -> str:
        return str(self.solution.__name__)

    @property
    def definition(self) -> Definition:
        return self.source.definitions[self.id]

    def mistake(self, title: str = "", why: str = "", convention: bool = False) -> Function:
        """Declares the function or class below as a wrong answer, and what its writers are told."""
        _require(
            isinstance(title, str) and title and isinstance(why, str),
            f'Write @{self.id}.mistake("what is wrong", "why it matters").',
        )

        def declare(wrong: Any) -> Any:
            name = wrong.__name__
            taken = [self.id, *(mistake.id for mistake in self.mistakes)]
            _require(name not in taken, f"Give this mistake a name of its own: {name} is taken.")
            made = Mistake(
                name, title.rstrip("."), why, convention, rare=True, wrap=lambda _: wrong
            )
            self.mistakes.append(made)
            return wrong

        return declare

    @contextmanager
    def blamed(self, context: str = "", line: int = 0) -> Iterator[None]:
        with _blamed(self.path, context, line or self.definition.lineno):
            yield

    @cached_property
    def private(self) -> list[Any]:
        """Whatever is, or helps, a solution, an oracle or a mistake."""
        roots = [getattr(self.oracle, "__name__", ""), *self.source.marked]
        reached = (name for root in roots for name in self.source.needs(root))
        return [self.oracle, *map(self.namespace.get, reached)]

    def shipped(self, value: Any, within: tuple[Any, ...] = ()) -> Any:
        """Encodes `use`, or an input that is not plain. It travels to students, as source."""
        if isinstance(value, Path):
            name = self.path.parent.joinpath(value).relative_to(self.path.parent).as_posix()
            _require(name in self.files, f"To pass the path {name}, list it in data=.")
            return ["path", name]
        if isinstance(value, partial):
            parts = (value.func, value.args, value.keywords)
            return ["partial", encode(parts, lambda each: self.shipped(each, within))]
        if isinstance(value, range):
            return ["range", ["tuple", value.start, value.stop, value.step]]
        if hasattr(value, "toarray"):
            return ["sparse", ["tuple", type(value).__name__, value.toarray()]]
        if getattr(value, "__module__", None) != self.namespace["__name__"]:
            return ["import", self._importable(value)]
        _require(
            inspect.isfunction(value) or inspect.isclass(value),
            f"An object of the class {type(value).__name__} cannot be an input: build it in use=.",
        )
        name, node = self.source.node_of(value)
        if any(value is each for each in self.private):
            raise Slip(
                f"{name} would go to students with the checks, and it is part of a solution, an "
                "oracle or a mistake. Give the checks and use= a function of their own.",
                node.lineno,
            )
        _require(value not in within, f"{name} and a function that it calls refer to each other.")
        self.sent[f"{name} (line {node.lineno})"] = value
        known = self.namespace
        if inspect.isfunction(value):
            cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
            known = known | {free: cell.cell_contents for free, cell in cells}
        code, free, defaults = self.source.standalone(name, node, value)
        scope = {each: known[each] for each in free if each in known and each != name} | defaults

        def further(each: Any) -> Any:
            return self.shipped(each, (*within, value))

        return ["code", name, code, {key: encode(each, further) for key, each in scope.items()}]

    def _importable(self, value: Any) -> str:
        """A library's module, function or class, by name."""
        if isinstance(value, ModuleType):
            module, found = value.__name__, value.__name__
        else:
            module, name = (
                str(getattr(value, "__module__", "numpy")),
                getattr(value, "__name__", ""),
            )
            homes = (module, module.partition(".")[0], "numpy", "scipy.special")
            module = next((h for h in homes if getattr(sys.modules.get(h), name, 0) is value), "")
            kind = type(value).__name__
            _require(module, f"An object of the class {kind} cannot be an input: build it in use=.")
            found = f"{module}:{name}"
        self.require_allowed(module)
        return found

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
    with _blamed(path), chdir(path.parent), redirect_stdout(io.StringIO()):
        text = path.read_text(encoding="utf-8-sig")
        exec(compile(text, str(path), "exec", dont_inherit=True), vars(module))
        source = Source(text)
        found = [each for each in _declared if each.id == name]
        _require(found, f"Nothing here is the exercise {name}: put @exercise(...) above its def.")
        authored = found[0]
        authored.path, authored.source, authored.namespace = path, source, vars(module)
        _require(name in source.definitions, f"Define {name} at the top level of the file.")
        if vars(module).get(name) is not authored.solution:
            raise Slip(f"The name {name} is given to something else.", authored.definition.lineno)
        if isinstance(authored.definition, ast.ClassDef):
            methods = [s.name for s in authored.definition.body if isinstance(s, ast.FunctionDef)]
            _require(any(map(is_public, methods)), f"{name} has no public method for its stub.")
        for statement in source.statements(name):
            if "__file__" in free_names(unmarked(statement)):
                cause = 'Answers have no such folder. List the file in data=, and open("its name").'
                raise Slip(cause, statement.lineno)
        for node in source.imports_of(name):
            modules = [node.module] if isinstance(node, ast.ImportFrom) else node.names
            for each in modules:
                authored.require_allowed(str(getattr(each, "name", each)), node.lineno)
    return authored


class _Endless(BaseException):
    """Raised into an author's code, whose own `except Exception` must not catch it."""


@contextmanager
def _blamed(path: Path, context: str = "", line: int = 0) -> Iterator[None]:
    """Whatever is raised inside is a slip in that file, on the innermost line that it reached."""
    target = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(_Endless)
    timer = threading.Timer(PATIENCE, ctypes.pythonapi.PyThreadState_SetAsyncExc, target)
    try:
        timer.start()
        yield
    except UserError:
        raise
    except (Exception, SystemExit, _Endless) as error:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line, *(n for frame, n in frames if frame.f_code.co_filename == str(path))]
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
        if isinstance(error, Slip):
            cause, lines = str(error), [*lines, error.line]
        elif isinstance(error, _Endless):
            cause = f"This still runs after {PATIENCE} s. Look for a loop that never ends."
        elif isinstance(error, SyntaxError) and error.filename == str(path):
            cause, lines = f"{type(error).__name__}: {error.msg}", [error.lineno or 0]
        elif isinstance(error, UnicodeDecodeError) and not any(lines):
            cause = "The file is not in UTF-8. Save it again in that encoding."
            lines = [error.object.count(b"\n", 0, error.start) + 1]
        line = next(filter(None, reversed(lines)), 1)
        text = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
        place = (
            f"{path.parent.name}/{path.name}, line {line}: {''.join(text[line - 1 : line]).strip()}"
        )
        raise UserError("\n".join(filter(None, [place, context, cause]))) from None
    finally:
        timer.cancel()
