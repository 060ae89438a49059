"""Personalized PageRank and other graph jobs on your own tables and arrays. See `Graph`."""

from typing import TYPE_CHECKING

from graphbsp.plots import plot_precision, plot_ranking, plot_ranks, plot_scores, plot_supersteps
from graphbsp.result import Result

if TYPE_CHECKING:
    from graphbsp.graph import Graph

__all__ = [
    "Graph",
    "Result",
    "plot_precision",
    "plot_ranking",
    "plot_ranks",
    "plot_scores",
    "plot_supersteps",
]


def __getattr__(name: str) -> object:
    # Only Graph needs the compiled module, so results can be read where that is not built.
    if name != "Graph":
        raise AttributeError(f"module 'graphbsp' has no attribute '{name}'")
    from graphbsp.graph import Graph

    return Graph
