"""Runs a program's statements one by one, and finds its functions."""

import __future__

import builtins
import dis
import linecache
import posixpath
import re
import sys
import time
import traceback
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple

from grader.worker import stand_ins
from grader.worker.broken import defined_in_broken, names_in_broken
from grader.worker.imports import WELL_KNOWN, is_allowed
from grader.worker.messages import Fragment, Function, Program
from grader.worker.scratch_timer import OutOfTime, Progress, ScratchTimer
from grader.worker.stand_ins import Unavailable

_PREFIX = "handin"
"""Student modules go by this name in `sys.modules`, so that they shadow none of ours."""
_ANY_NAME = "*"
_PASSES = 3

_lines: dict[str, list[str]] = {}
_failures: dict[str, dict[str, BaseException]] = {}
"""By module, the names that a failed statement would have bound."""


class Location(NamedTuple):
    file: str
    line: int
    source: str


class Absent(Exception):
    """The program left no function of that name."""


def is_student_file(filename: str) -> bool:
    """Whether a frame with this `co_filename` runs the student's code."""
    return filename in _lines


def locate(error: BaseException) -> Location | None:
    """The innermost line of the student's own code that `error` went through."""
    places = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 0))
    for file, line in reversed(places):
        if is_student_file(file):
            return Location(file, line, "".join(_lines[file][line - 1 : line]).strip())
    return None


def root_cause(error: BaseException) -> BaseException:
    """For a missing name, the failure of the statement that should have bound it."""
    if not isinstance(error, NameError) or not error.name:
        return error
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    own = _failures.get(frames[-1].f_globals.get("__name__", ""), {}) if frames else {}
    # A star import passes on a missing name without failing itself.
    causes = (failed[error.name] for failed in (own, *_failures.values()) if error.name in failed)
    star = own.get(_ANY_NAME)
    # Without a plotting library's names, a typo is the likelier cause.
    is_likely = star and not WELL_KNOWN.fullmatch(getattr(star, "name", None) or "")
    return next(causes, star if star and is_likely else error)


def module_name(path: str) -> str:
    """The dotted name of a file of the hand-in, which need not be one that Python could import."""
    stem = re.sub(r"(?i)( ?\(\d+\)|\.(py|ipynb|txt|json))+$", "", path).removesuffix("/__init__")
    return ".".join(re.sub(r"\W|^(?=\d)|^$", "_", part) for part in stem.split("/"))


class Loaded:
    """A program that has run. It serves the student's files to the student's own imports."""

    def __init__(self, program: Program, root: Path, progress: Progress) -> None:
        _failures.clear()
        _remember_lines(program)
        self._program, self._root = program, root
        self._paths = {module_name(path): path for path in program.modules}
        self._packages = {
            ".".join(parts[:size])
            for parts in (name.split(".") for name in self._paths)
            for size in range(1, len(parts) + 1)
        }
        self._modules: dict[str, ModuleType] = {}
        self._builtins = vars(builtins) | stand_ins.BUILTINS | {"__import__": self._import}
        seconds = program.scratch_seconds
        self._timer = None if seconds is None else ScratchTimer(seconds, progress)
        self._held: dict[str, tuple[Function, int]] = {}
        """The last callable that each name of the main file held, and the statement that did it."""
        self._statement = -1
        self.skipped: dict[int, str] = {}
        self._main = self._new_module(_PREFIX if seconds is None else "__main__", program.path)

    def run(self) -> None:
        sleep = time.sleep
        time.sleep = lambda seconds: None if self._statement >= 0 else sleep(seconds)
        try:
            self._run(self._main, self._program.main)
        finally:
            self._statement, time.sleep = -1, sleep

    def function(self, name: str) -> tuple[Function, int | None]:
        """With the index of the statement that gave it. Raises what kept it from being defined."""
        value: Any = vars(self._main).get(name)
        held, statement = self._held.get(name, (None, None))
        if _is_function(value) and value is not held:  # As by `exec`, or `global`.
            return value, None
        if held:
            return held, statement
        if isinstance(value, Unavailable):
            value.fail()
        failed = _failures[self._main.__name__]
        raise failed.get(name) or failed.get(_ANY_NAME) or Absent(name)

    def _new_module(self, name: str, path: str) -> ModuleType:
        module = sys.modules[name] = ModuleType(name)
        failed = _failures[name] = {}

        def missing(attribute: str) -> object:
            raise failed.get(attribute) or AttributeError(
                f"module {name.removeprefix(_PREFIX + '.')!r} has no attribute {attribute!r}"
            )

        folder = posixpath.dirname(path)
        vars(module).update(
            __builtins__=self._builtins,
            __package__=folder and module_name(folder),
            __file__=str(self._root / path),
            __getattr__=missing,
        )
        return module

    def _run(self, module: ModuleType, fragments: Sequence[Fragment]) -> None:
        """A statement that lacks a name is tried again at the end, for cells out of order."""
        bound_at: dict[str, int] = {}
        pending, exited = list(enumerate(fragments)), None
        for _pass in range(_PASSES):
            turn, pending = pending, []
            for index, fragment in turn:
                if module is self._main:
                    self._statement = index
                if self._timer and self._timer.is_spent and not (fragment.plain or fragment.needed):
                    continue
                try:
                    code = _compile(fragment)
                except SyntaxError as error:
                    self._give_up(module, fragment, error)
                    continue
                stored = _stored(code)
                if any(bound_at.get(name, index) > index for name in stored):
                    continue
                # After an exit, the rest of that file or cell may add names, but change nothing.
                if fragment.file == exited and vars(module).keys() >= set(stored):
                    continue
                failure = self._execute(code, module)
                exited = fragment.file if isinstance(failure, SystemExit) else exited
                self._note(module, failure)
                if failure:
                    cause = root_cause(failure)
                    _failures[module.__name__] |= dict.fromkeys(stored, cause)
                    pending += [(index, fragment)] * isinstance(failure, NameError)
                else:
                    bound_at |= dict.fromkeys(stored, index)
                if module is self._main:
                    self._hold(stored)

    def _execute(self, code: CodeType, module: ModuleType) -> BaseException | None:
        timer = self._timer if self._statement >= 0 else None
        outer = timer.switch(self._statement) if timer else None
        try:
            exec(code, vars(module))
        except BaseException as error:
            return error
        finally:
            if timer:
                timer.switch(outer)
        return None

    def _give_up(self, module: ModuleType, fragment: Fragment, error: SyntaxError) -> None:
        """A definition that Python cannot read is still the last one."""
        for name in defined_in_broken(fragment.source):
            vars(module).pop(name, None)
            if module is self._main:
                self._held.pop(name, None)
        _failures[module.__name__] |= dict.fromkeys(names_in_broken(fragment.source), error)
        self._note(module, error)

    def _note(self, module: ModuleType, error: BaseException | None) -> None:
        if module is self._main:
            self.skipped.pop(self._statement, None)
            if error:
                text = "" if isinstance(error, OutOfTime) else describe(error)
                self.skipped[self._statement] = text

    def _hold(self, names: list[str]) -> None:
        for name in names:
            value: Any = vars(self._main).get(name)
            if _is_function(value) and value is not self._held.get(name, (None,))[0]:
                self._held[name] = value, self._statement

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> object:
        if name in stand_ins.MODULES and not level:
            return stand_ins.MODULES[name if fromlist else name.partition(".")[0]]
        is_run, name = name.endswith(stand_ins.RUN_MARK), name.removesuffix(stand_ins.RUN_MARK)
        first = name.partition(".")[0]
        base = self._base(first, globals or {}, level)
        if base is None:
            return self._library(name, fromlist or (), sys._getframe(1))
        key = _joined(base, name)
        if key not in self._packages and name:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        module = self._module(key)
        for item in fromlist or ():
            if (child := _joined(key, item)) in self._packages:
                vars(module).setdefault(item, self._module(child))
        if is_run:
            vars(module)["__all__"] = [each for each in vars(module) if not each.startswith("__")]
        return module if fromlist else self._module(_joined(base, first))

    def _base(self, first: str, importer: Mapping[str, Any], level: int) -> str | None:
        """The student's package that holds the module `first`: the nearest, or else any."""
        parts = [*filter(None, (importer.get("__package__") or "").split("."))]
        if level:
            return ".".join(parts[: max(0, len(parts) - level + 1)])
        for base in (".".join(parts[:size]) for size in range(len(parts), -1, -1)):
            key = _joined(base, first)
            is_itself = key in self._modules and vars(self._modules[key]) is importer
            if key in self._paths and not (is_itself and is_allowed(first)):
                return base
            if key in self._packages and not is_allowed(first, self._program.libraries):
                return base
        others = [key for key in self._packages if key.endswith(f".{first}")]
        if others and not is_allowed(first, self._program.libraries):
            return min(others, key=lambda key: (len(key), key)).rpartition(".")[0]
        return None

    def _library(self, name: str, fromlist: Sequence[str], importer: FrameType) -> object:
        load = partial(builtins.__import__, name, None, None, fromlist, 0)
        try:
            return self._timer.excusing(load) if self._timer else load()
        except ModuleNotFoundError as error:
            is_whole_package = error.name == name.partition(".")[0]
            if not is_whole_package or "*" in fromlist or _is_prepared(importer):
                raise
            return Unavailable(error, lambda: self._statement >= 0)

    def _module(self, key: str) -> ModuleType:
        parent_key, _, child = key.rpartition(".")
        parent = self._module(parent_key) if parent_key else None
        if key not in self._modules:
            path = self._paths.get(key, f"{key.replace('.', '/')}/__init__.py")
            module = self._modules[key] = self._new_module(f"{_PREFIX}.{key}", path)
            self._run(module, self._program.modules.get(path, ()))
            if parent:
                setattr(parent, child, module)
        return self._modules[key]

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        """With the next two, lets `importlib` find the student's files."""
        base = None if path else self._base(name, vars(self._main), 0)
        if base is not None:
            return ModuleSpec(name, self, loader_state=base)  # type: ignore[arg-type]
        written = Path(f"{name}.py")  # By the program itself.
        return spec_from_file_location(name, written) if written.is_file() else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return self._module(_joined(spec.loader_state, spec.name))

    def exec_module(self, module: ModuleType) -> None:
        """It has run already."""


def describe(error: BaseException) -> str:
    return ": ".join(filter(None, [type(error).__name__, message_of(error)]))


def message_of(error: BaseException) -> str:
    try:
        return str(error.msg if isinstance(error, SyntaxError) else error)
    except Exception:  # The student's own exception class may be broken too.
        return ""


def _is_function(value: object) -> bool:
    return callable(value) and not isinstance(value, Unavailable)


def _joined(*names: str) -> str:
    return ".".join(filter(None, names))


def _is_prepared(frame: FrameType | None) -> bool:
    """Whether the student's code is inside a `try`, and so means to see an import fail."""
    while frame and is_student_file(frame.f_code.co_filename):
        guarded = dis.Bytecode(frame.f_code).exception_entries  # type: ignore[attr-defined]
        if any(part.start <= frame.f_lasti < part.end for part in guarded):
            return True
        frame = frame.f_back
    return False


def _remember_lines(program: Program) -> None:
    """For our messages, and for `inspect` and `doctest`."""
    _lines.clear()
    for fragment in (each for file in (program.main, *program.modules.values()) for each in file):
        lines, own = _lines.setdefault(fragment.file, []), fragment.source.split("\n")
        lines += ["\n"] * (fragment.line - len(lines))
        lines[fragment.line - 1 : fragment.line - 1 + len(own)] = [f"{line}\n" for line in own]
        linecache.cache[fragment.file] = (0, None, lines, fragment.file)


def _compile(fragment: Fragment) -> CodeType:
    flags = __future__.annotations.compiler_flag
    try:
        code = compile(fragment.source + "\n", fragment.file, "exec", flags, dont_inherit=True)
        return _moved(code, fragment.line - 1)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        # Python gives no line for a null byte or for nesting that is too deep.
        null = fragment.source.count("\n", 0, max(0, fragment.source.find("\0")))
        line = fragment.line + (getattr(error, "lineno", None) or null + 1) - 1
        text = re.sub(
            r"(?<=line )\d+", lambda n: str(int(n[0]) + fragment.line - 1), message_of(error)
        )
        kind = type(error) if isinstance(error, SyntaxError) else SyntaxError
        raise kind(text or "too deeply nested", (fragment.file, line, 1, "")) from None


def _moved(code: CodeType, lines: int) -> CodeType:
    inner = tuple(_moved(c, lines) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_firstlineno=code.co_firstlineno + lines, co_consts=inner)


def _stored(code: CodeType) -> list[str]:
    """The names that it binds. A star import may bind any."""
    stores = ("STORE_NAME", "STORE_GLOBAL")
    names = [step.argval for step in dis.get_instructions(code) if step.opname in stores]
    return names + [_ANY_NAME] * (("*",) in code.co_consts)
