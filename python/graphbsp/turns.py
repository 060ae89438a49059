"""Calls into the library, among threads, forks and the interpreter's exit."""

from __future__ import annotations

import atexit
import os
import threading
import weakref
from collections.abc import Callable
from typing import TypeVar

from graphbsp import _native
from graphbsp.options import in_keywords

_Value = TypeVar("_Value")

_all: weakref.WeakSet[Turns] = weakref.WeakSet()
_changing = threading.RLock()
_paused: list[Turns] = []


class Turns:
    """Lets one thread at a time make a call, and puts its errors in keywords' spelling."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        with _changing:
            _all.add(self)

    # Not a context manager of its own, whose exit Ctrl-C could interrupt with the lock still held.
    def call(self, function: Callable[..., _Value], *arguments: object) -> _Value:
        with self.lock:
            try:
                return function(*arguments)
            except (ValueError, RuntimeError) as error:
                if type(error) in (ValueError, RuntimeError):
                    error.args = (in_keywords(str(error)),)
                raise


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
