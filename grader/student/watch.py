"""Checks again on every save."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path

from rich.console import Console
from watchfiles import watch

from grader.errors import UserError
from grader.i18n import _

_QUIET_MS = 15
_IDLE_MS = 50


def on_every_save(path: Path, check: Callable[[], object], stderr: bool) -> None:
    """Call `check` now and after each save, until Ctrl-C. `stderr` is where we speak."""
    console = Console(stderr=stderr, highlight=False, markup=False)
    # The folder, since editors save by renaming and a file may import its neighbours.
    events = watch(
        path if path.is_dir() else path.parent,
        watch_filter=lambda _change, file: (
            Path(file).suffix in {".py", ".ipynb", path.suffix or ".py"}
        ),
        step=_QUIET_MS,
        rust_timeout=_IDLE_MS,
        yield_on_timeout=True,
        recursive=path.is_dir(),
        ignore_permission_denied=True,
    )
    # Watching starts with the first request, which must come before the first check.
    for _save in chain([next(events)], filter(None, events)):
        console.clear()
        try:
            check()
        except UserError as error:  # A notebook that is half saved, say.
            console.print(str(error))
        console.print("\n" + _("Watching for changes. Press Ctrl-C to stop."), style="dim")
