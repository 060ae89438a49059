"""What a call shows on standard error. The compiled module calls these methods."""

from __future__ import annotations

import sys
import warnings

from graphbsp.options import in_keywords

_SILENT_SECONDS = 1.0


def can_redraw() -> bool:
    """Whether a line can be written over, as in a notebook or a terminal but not in a log."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Display:
    """A call that is over in a second shows nothing but warnings, unless it is verbose."""

    def __init__(self, redraws: bool, verbose: bool = False) -> None:
        self.redraws = redraws
        self.silent_seconds = 0.0 if verbose else _SILENT_SECONDS
        self.notes: list[str] = []
        self._width = 0  # of the line of progress that is showing

    def note(self, line: str) -> None:
        self.progress("")
        print(in_keywords(line), file=sys.stderr, flush=True)

    def warn(self, line: str) -> None:
        level = 1  # of the user's own call
        while sys._getframe(level - 1).f_globals.get("__package__") == "graphbsp":
            level += 1
        warnings.warn(in_keywords(line), stacklevel=level)

    def progress(self, line: str) -> None:
        """An empty line erases the last one."""
        if not self.redraws and line:
            print(line, file=sys.stderr, flush=True)
        elif line or self._width:
            # Notebooks know the carriage return, but not the code that clears a line.
            text, self._width = f"\r{line:{self._width}}", len(line)
            print(text, end="" if line else "\r", file=sys.stderr, flush=True)
