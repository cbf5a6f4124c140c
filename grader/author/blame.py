"""Reports whatever goes wrong in an exercise file with its line and cause, even an endless loop."""

import ctypes
import threading
import traceback
from _thread import start_new_thread
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.errors import UserError

PATIENCE = 60


class Slip(Exception):
    """A fault of an exercise file that Python itself does not see."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


class Endless(BaseException):
    """Raised into an author's code, whose own `except Exception` must not catch it."""


def require(condition: object, cause: str, line: int = 0) -> None:
    if not condition:
        raise Slip(cause, line)


@contextmanager
def at_most(seconds: float) -> Iterator[None]:
    """Then `Endless` is raised in the block. Windows has no alarm signal to do this."""
    target = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(Endless)
    ended, interrupt = threading.Event(), ctypes.pythonapi.PyThreadState_SetAsyncExc
    # `threading.Timer` waits for its thread to start, which takes longer than most blocks.
    start_new_thread(lambda: ended.wait(seconds) or interrupt(*target), ())
    try:
        yield
    finally:
        ended.set()


@contextmanager
def blamed(path: Path, context: str = "", line: int = 1) -> Iterator[None]:
    """Whatever is raised inside is a slip in that file, on the innermost line that it reached."""
    try:
        with at_most(PATIENCE):
            yield
    except (UserError, KeyboardInterrupt):
        raise
    except BaseException as error:
        for frame, number in traceback.walk_tb(error.__traceback__):
            line = number if frame.f_code.co_filename == str(path) else line
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
        if isinstance(error, Slip):
            cause, line = str(error), error.line or line
        elif isinstance(error, Endless):
            cause = f"This still runs after {PATIENCE} s. Look for a loop that never ends."
        elif isinstance(error, SyntaxError) and error.filename == str(path):
            cause, line = f"{type(error).__name__}: {error.msg}", error.lineno or 1
        lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
        text = "".join(lines[line - 1 : line]).strip()
        place = f"{path.parent.name}/{path.name}, line {line}: {text}"
        raise UserError("\n".join(filter(None, [place, context, cause]))) from None
