"""Count the seconds of a long wait where a person can see them, and then take the count away."""

import contextlib
import importlib
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

import anthropic

from noclib.translation import _

PATIENCE_SECONDS = 2.0
TICK_SECONDS = 1.0

Show = Callable[[str], object]  # is given "" once the wait is over
_SHOW: ContextVar[Show | None] = ContextVar("show", default=None)
_SCREEN = threading.Lock()  # of several requests at once, one is shown


@contextlib.contextmanager
def shown_by(show: Show) -> Iterator[None]:
    """For a widget or a progress bar, which has a place of its own for the count."""
    outer = _SHOW.set(show)
    try:
        yield
    finally:
        _SHOW.reset(outer)


def show_waits(
    request: anthropic.APIRequest, call_next: anthropic.CallNext
) -> anthropic.APIResponse[Any]:
    with waiting():
        return call_next(request)


@contextlib.contextmanager
def waiting() -> Iterator[None]:
    show = _SHOW.get() or _screen()
    if show is None or sys.platform == "emscripten" or not _SCREEN.acquire(blocking=False):
        yield
        return
    over = threading.Event()
    counter = threading.Thread(target=_count, args=(show, over), daemon=True)
    try:
        counter.start()
        yield
    finally:
        over.set()
        _SCREEN.release()
        counter.join()


def _count(show: Show, over: threading.Event) -> None:
    start = time.monotonic()
    if over.wait(PATIENCE_SECONDS):
        return
    while not over.is_set():
        show(_("Waiting for the model: {seconds} s").format(seconds=int(time.monotonic() - start)))
        over.wait(TICK_SECONDS)
    show("")


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return bool(ipython and getattr(ipython.get_ipython(), "kernel", None))


def _screen() -> Show | None:
    if in_notebook():
        return _InNotebook()
    return _InTerminal() if sys.stderr and sys.stderr.isatty() else None


class _InNotebook:
    handle: Any = None

    def __call__(self, text: str) -> None:
        # An output cannot be removed without the cell's others, but it can be left with no data.
        data = {"text/plain": text} if text else {}
        if self.handle:
            self.handle.update(data, raw=True)
        else:
            display = importlib.import_module("IPython.display").display
            self.handle = display(data, raw=True, display_id=True)


class _InTerminal:
    width = 0

    def __call__(self, text: str) -> None:
        # Backspaces leave the cursor, and whatever is before it on the line, as they were.
        self.width = max(self.width, len(text))
        print(text.ljust(self.width) + "\b" * self.width, end="", file=sys.stderr, flush=True)
