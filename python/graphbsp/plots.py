"""Where a run's time went."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import numpy.typing as npt

from graphbsp.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Values = npt.NDArray[np.float64]

_COLOURS = {"compute": "#0072b2", "exchange": "#e69f00", "wait": "#b0b0b0"}
_MIB = 1 << 20


def plot_supersteps(result: Result) -> Figure:
    """Time, traffic and imbalance of each superstep; in long runs, means over spans of them."""
    figure, (times, traffic, imbalance) = _panels(result, "superstep")
    counts = result.attrs["step_count"]
    ends = result.attrs["supersteps"] - counts.sum() + np.concatenate([[0], counts.cumsum()]) + 0.5
    _stack(times, ends, {part: 1e3 * result.attrs[f"step_{part}"] / counts for part in _COLOURS})
    times.set_ylabel("ms, mean of the ranks")
    traffic.stairs(
        result.attrs["step_bytes_sent"] / counts / _MIB, ends, fill=True, color="#555555"
    )
    traffic.set(ylabel="MiB sent", ylim=(0, None))
    imbalance.stairs(result.attrs["step_imbalance"], ends, baseline=None, color="#555555")
    imbalance.set(ylabel="slowest / mean", ylim=(0.98, None))
    return figure


def plot_ranks(result: Result) -> Figure:
    """Each rank's time, share of the graph and peak memory."""
    figure, (times, shares, memory) = _panels(result, "rank")
    ranks = np.arange(result.attrs["ranks"])
    below = np.zeros(len(ranks))
    for part, colour in _COLOURS.items():
        times.bar(ranks, result.attrs[f"rank_{part}"], bottom=below, color=colour, label=part)
        below = below + result.attrs[f"rank_{part}"]
    times.set_ylabel("seconds")
    _legend(times)
    for name, shift, colour in (("vertices", -0.2, "#009e73"), ("edges", 0.2, "#cc79a7")):
        counts = result.attrs[f"rank_{name}"]
        shares.bar(ranks + shift, counts / (counts.mean() or 1), 0.4, color=colour, label=name)
    shares.set_ylabel("share / mean")
    _legend(shares)
    memory.bar(ranks, result.attrs["rank_peak_bytes"] / _MIB, color="#555555")
    memory.set_ylabel("peak MiB")
    return figure


def _panels(result: Result, axis: str) -> tuple[Figure, list[Axes]]:
    # Imported here, as it takes longer than most look-ups.
    from matplotlib import pyplot, ticker

    if "step_count" not in result.attrs:
        raise ValueError("a merged result has no statistics: open one of its parts")
    figure, panels = pyplot.subplots(
        3, sharex=True, figsize=(8, 6), height_ratios=(2, 1, 1), layout="constrained"
    )
    facts = result.attrs
    title = f"{facts['job']}: {facts['edges']:,} edges on {facts['ranks']} ranks"
    figure.suptitle(title, parse_math=False)
    panels[-1].set_xlabel(axis)
    panels[-1].xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, list(panels)


def _stack(panel: Axes, ends: Values, parts: dict[str, Values]) -> None:
    below = np.zeros(len(ends) - 1)
    for part, values in parts.items():
        baseline = below if len(below) else 0
        panel.stairs(
            below + values, ends, baseline=baseline, fill=True, color=_COLOURS[part], label=part
        )
        below = below + values
    _legend(panel)


def _legend(panel: Axes) -> None:
    panel.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
