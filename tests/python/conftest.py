"""What the tests of graphbsp.Graph share."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import graphbsp


@pytest.fixture
def table() -> pd.DataFrame:
    """A skewed graph with gaps among its ids, and with loops, repeats and dead ends."""
    random = np.random.default_rng(5)
    ends = 3 * (300 * random.random((2, 2500)) ** 2).astype(np.int64)
    weights = random.integers(1, 40, 2500) / 4
    return pd.DataFrame({"source": ends[0], "target": ends[1], "weight": weights})


@pytest.fixture
def command(tmp_path: Path) -> Callable[[str], graphbsp.Result]:
    """Runs the command line in tmp_path, and opens its result."""

    def run(arguments: str) -> graphbsp.Result:
        output = tmp_path / f"{len(list(tmp_path.iterdir()))}.h5"
        words = [os.environ["GRAPHBSP"], *arguments.split(), "--quiet", "--output", output]
        subprocess.run(words, cwd=tmp_path, check=True)
        return graphbsp.Result(output)

    return run


@pytest.fixture
def script(tmp_path: Path) -> Callable[..., str]:
    """Runs a script in an interpreter of its own, and returns all that it printed."""

    def run(text: str, launcher: tuple[str, ...] = ()) -> str:
        (tmp_path / "script.py").write_text(text)
        done = subprocess.run(
            [*launcher, sys.executable, "-B", "script.py"],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout.decode()
        return done.stdout.decode()

    return run
