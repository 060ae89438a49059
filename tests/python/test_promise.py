"""A quick slice of the grid on which ppr's promise is checked against SciPy."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

GRID = Path(__file__).parents[2] / "bench" / "precision.py"


@pytest.mark.parametrize(
    "graph",
    [
        "social:12+weighted",
        "kronecker:12+undirected",
        "bipartite:12+bipartite",
        "grid:14",
        "chain:12",
        "star:12+undirected",
    ],
)
def test_the_promise_holds(graph: str) -> None:
    options = ["--solves", "2", "--cases", "3", "--rows", "36", "--program", os.environ["GRAPHBSP"]]
    run = subprocess.run(
        [sys.executable, "-B", GRID, graph, *options], capture_output=True, text=True, check=False
    )
    assert run.stdout.endswith("6 passed, 0 failed\n"), run.stdout + run.stderr
