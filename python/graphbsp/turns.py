"""Calls into the library, among threads, forks and the interpreter's exit."""

from __future__ import annotations

import atexit
import os
import threading
import weakref
from types import TracebackType

from graphbsp import _native
from graphbsp.options import in_keywords

_all: weakref.WeakSet[Turns] = weakref.WeakSet()
_changing = threading.RLock()
_paused: list[Turns] = []


class Turns:
    """Lets one thread at a time into a `with` block, and puts its errors in keywords' spelling."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._busy = False
        with _changing:
            _all.add(self)

    def __enter__(self) -> None:
        self.lock.acquire()
        if self._busy:
            self.lock.release()
            raise RuntimeError("a signal handler cannot use the graph whose job it has interrupted")
        self._busy = True

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._busy = False
        self.lock.release()
        if error is not None and kind in (ValueError, RuntimeError):
            error.args = (in_keywords(str(error)),)


def _pause() -> None:
    """Waits for the calls under way, and lets no more begin."""
    _changing.acquire()
    for turns in list(_all):
        turns.lock.acquire()
        _paused.append(turns)


def _resume() -> None:
    while _paused:
        _paused.pop().lock.release()
    _changing.release()


@atexit.register
def _end_other_threads_calls() -> None:
    # A daemon thread that came back from the library after this point would abort the process.
    _native.end_other_calls()
    _pause()


# A child has only the thread that forked, so another's call would stay half done in it.
os.register_at_fork(before=_pause, after_in_parent=_resume, after_in_child=_resume)
