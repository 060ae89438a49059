"""Reads graphbsp's results as pandas tables and SciPy matrices, and plots its statistics."""

from graphbsp.plots import plot_ranks, plot_supersteps
from graphbsp.result import Result

__all__ = ["Result", "plot_ranks", "plot_supersteps"]
