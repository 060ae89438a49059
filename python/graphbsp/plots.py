"""Plots of a result's values, and of where its run's time went."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from graphbsp.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

Values = npt.NDArray[np.float64]

_BLUE, _LIGHT_BLUE, _ORANGE, _GREY = "#0072b2", "#9ccbe6", "#e69f00", "#555555"
_COLOURS = {"compute": _BLUE, "exchange": _ORANGE, "wait": "#b0b0b0"}
_MIB = 1 << 20
_BINS = 50
_MOST_SCORES = 1 << 22  # of larger rankings, evenly spaced rows stand for all
_LONGEST_LABEL = 40


def plot_ranking(
    result: Result, source: int | str | None = None, top: int = 20, side: int | None = None
) -> Figure:
    """The best vertices of one source or seed set, or of a result with a value for each vertex.

    `source` may be left out where the result has only one. `side` is the source's, or where there
    is none, that of the vertices.
    """
    _require_result(result)
    if not isinstance(top, int | np.integer) or top < 1:
        raise ValueError(f"top must be a whole number from 1, not {top!r}")
    if "source" in result.file:
        if _count_rows(result) > 1 and source is None:
            raise ValueError("the result has several sources: name one of them")
        source = result.sources[0] if source is None else source
        # A source that is listed twice has the same row twice.
        table = result.lookup(source, side).drop_duplicates()
        value, subject = "score", f"from {_short(source)}"
    else:
        if source is not None:
            raise ValueError(f"a result of {result.attrs['job']} has no sources")
        value, subject = _value_dataset(result, None), "the highest values"
        table = result.to_frame()
        table = table[np.isfinite(table[value]) & (table[value] >= 0)]
        if side is not None:
            if "side" not in table:
                raise ValueError("the graph is not bipartite")
            table = table[table.side == side]
    table = table.nlargest(top, value)
    labels = [_short(vertex) for vertex in table.vertex]
    sides = set(table.get("side", ()))
    if len(sides) > 1:
        labels = [f"{label} (side {s})" for label, s in zip(labels, table.side, strict=True)]
    elif sides:
        subject += f", on side {sides.pop()}"

    title = f"{result.attrs['job']}: {subject}"
    figure, (panel,) = _figure(title, figsize=(7, 1.3 + 0.24 * max(len(table), 2)))
    places = np.arange(len(table))
    values = table[value].to_numpy(np.float64)
    lengths = values.copy()
    notes = [f"{number:,.0f}" if number >= 1000 else f"{number:.3g}" for number in values]
    # A source's own score is often a hundred times the next, whose bars would then vanish.
    if len(values) > 2 and values[0] > 5 * values[1] > 0:
        lengths[0] = 1.25 * values[1]
        notes[0] += " (cut)"
    colours = np.where(lengths < values, _LIGHT_BLUE, _BLUE)
    panel.bar_label(panel.barh(places, lengths, color=colours), notes, padding=3)
    panel.set_yticks(places, labels, parse_math=False)
    panel.set(xlabel=value, ylim=(max(len(table), 1) - 0.4, -0.6))
    panel.margins(x=0.18)
    if table.empty:
        panel.set(xlim=(0, 1))
        panel.text(0.5, 0, "the row is empty", ha="center", color=_GREY)
    return figure


def plot_scores(result: Result, dataset: str | None = None) -> Figure:
    """The distribution of the scores, or of another dataset with a value for each vertex.

    For rankings it also shows how the scores fall along a row, which helps to choose `top`.
    """
    _require_result(result)
    job = result.attrs["job"]
    if "source" not in result.file:
        dataset = _value_dataset(result, dataset)
        values = result[dataset]
        figure, (panel,) = _figure(f"{job}: {_counted(len(values), 'vertex', 'vertices')}")
        _histogram(panel, values, dataset, "vertices")
        return figure

    if dataset not in (None, "score"):
        raise ValueError("rankings have only scores; for their precision, see plot_precision")
    rows, top = _count_rows(result), result.file["score"].shape[1]
    step = -(-rows * top // _MOST_SCORES)
    used = result.file["vertex"][::step] >= 0
    scores = np.where(used, result.file["score"][::step], np.nan)[:, used.any(axis=0)]
    title = f"{job}: {_counted(rows, 'row', 'rows')}"
    title += f", of which {len(scores):,} are shown" if step > 1 else ""
    figure, (spread, fall) = _figure(title, ncols=2, figsize=(10, 4))
    _histogram(spread, scores[~np.isnan(scores)], "score", "entries")
    fall.set(xlabel="place in the row", ylabel="score")
    if scores.size > 0:
        # Long rows get a logarithmic axis, on which a few hundred places suffice.
        places = np.unique(np.geomspace(1, scores.shape[1], 500).round().astype(int))
        low, median, high = np.nanpercentile(scores[:, places - 1], [10, 50, 90], axis=0)
        fall.plot(places, median, color=_BLUE, marker="." if top <= 50 else "", label="median")
        fall.fill_between(places, low, high, color=_BLUE, alpha=0.2, lw=0, label="80% of the rows")
        fall.set(yscale="log", xscale="log" if top > 100 else "linear")
        if top <= 100:
            _whole_ticks(fall.xaxis)
        if rows > 1:
            fall.legend(frameon=False)
    return figure


def plot_precision(result: Result) -> Figure:
    """Each row's estimate of its share of right entries, beside what was asked for."""
    _require_result(result)
    if "precision" not in result.file:
        raise ValueError("only rankings that are estimates have a precision; exact ones need none")
    rows = _count_rows(result)
    shares = result["precision"].astype(np.float64)
    marks = [(shares.mean(), "mean", _GREY, "-")]
    if "precision" in result.attrs:
        marks.append((result.attrs["precision"], "asked for", _ORANGE, "--"))
    if "verified_share" in result.attrs:
        marks.append((result.attrs["verified_share"], "verified on a sample", "#009e73", ":"))
    lowest = min(shares.min(), *(mark[0] for mark in marks), 0.99)

    figure, (panel,) = _figure(f"{result.attrs['job']}: {_counted(rows, 'row', 'rows')}")
    _bars(panel, shares, np.linspace(lowest - 0.05 * (1 - lowest), 1, _BINS + 1), _LIGHT_BLUE)
    for share, label, colour, style in marks:
        panel.axvline(share, color=colour, linestyle=style, label=f"{label}: {share:.4g}")
    panel.set(xlabel="estimated share of right entries", ylabel="rows")
    _legend(panel)
    return figure


def plot_supersteps(result: Result) -> Figure:
    """Time, traffic and imbalance of each superstep; in long runs, means over spans of them.

    A lone rank has neither traffic nor imbalance, so only its time is shown.
    """
    _require_result(result)
    title = _run_title(result)
    counts = result.attrs["step_count"]
    ends = result.attrs["supersteps"] - counts.sum() + np.concatenate([[0], counts.cumsum()]) + 0.5
    parts = {part: 1e3 * result.attrs[f"step_{part}"] / counts for part in _COLOURS}
    if result.attrs["ranks"] == 1:
        figure, (times,) = _figure(title)
        times.stairs(sum(parts.values()), ends, fill=True, color=_BLUE)
        times.set(xlabel="superstep", ylabel="ms")
        _whole_ticks(times.xaxis)
        return figure

    figure, (times, traffic, imbalance) = _panels(title, "superstep")
    _stack(times, ends, parts)
    times.set_ylabel("ms, mean of the ranks")
    traffic.stairs(result.attrs["step_bytes_sent"] / counts / _MIB, ends, fill=True, color=_GREY)
    traffic.set(ylabel="MiB sent", ylim=(0, None))
    imbalance.stairs(result.attrs["step_imbalance"], ends, baseline=None, color=_GREY)
    imbalance.set(ylabel="slowest / mean", ylim=(0.98, None))
    return figure


def plot_ranks(result: Result) -> Figure:
    """Each rank's time, share of the graph and peak memory. For a lone rank, its phases."""
    _require_result(result)
    title = _run_title(result)
    if result.attrs["ranks"] == 1:
        peak = result.attrs["rank_peak_bytes"][0] / _MIB
        figure, (times,) = _figure(f"{title}, {peak:,.0f} MiB at the peak")
        phases = ("load", "prepare", "compute", "write")
        seconds = [result.attrs[f"seconds_{phase}"] for phase in phases]
        times.bar_label(times.bar(phases, seconds, color=_BLUE), fmt="%.3g", padding=3)
        times.set_ylabel("seconds")
        return figure

    figure, (times, shares, memory) = _panels(title, "rank")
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
    memory.bar(ranks, result.attrs["rank_peak_bytes"] / _MIB, color=_GREY)
    memory.set_ylabel("peak MiB")
    return figure


def _require_result(result: object) -> None:
    if not isinstance(result, Result):
        raise TypeError(f"a plot needs a graphbsp.Result, not a {type(result).__name__}")


def _figure(title: str, **layout: Any) -> tuple[Figure, list[Axes]]:
    # Imported here, as it takes longer than most look-ups.
    from matplotlib import pyplot

    layout.setdefault("figsize", (7, 4))
    figure, grid = pyplot.subplots(layout="constrained", squeeze=False, **layout)
    figure.suptitle(title, parse_math=False)
    for panel in grid.flat:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, list(grid.flat)


def _run_title(result: Result) -> str:
    facts = result.attrs
    if "step_count" not in facts:
        raise ValueError("a merged result has no statistics: open one of its parts")
    edges = _counted(facts["edges"], "edge", "edges")
    return f"{facts['job']}: {edges} on {_counted(facts['ranks'], 'rank', 'ranks')}"


def _panels(title: str, axis: str) -> tuple[Figure, list[Axes]]:
    figure, panels = _figure(title, nrows=3, sharex=True, figsize=(8, 6), height_ratios=(2, 1, 1))
    panels[-1].set_xlabel(axis)
    _whole_ticks(panels[-1].xaxis)
    return figure, panels


def _count_rows(result: Result) -> int:
    if len(result.file["source"]) == 0:
        raise ValueError("the result has no rows")
    return len(result.file["source"])


def _value_dataset(result: Result, name: str | None) -> str:
    """The dataset that is named, or else the first, among those with a number for each vertex."""
    usable = [
        dataset
        for dataset in result.attrs.get("value_datasets", ())
        if dataset not in result.attrs["id_datasets"] and result.file[dataset].ndim == 1
    ]
    if not usable:
        raise ValueError(f"a result of {result.attrs['job']} has no scores")
    if name is not None and name not in usable:
        raise ValueError(f"there is no dataset {name!r} to plot, only {', '.join(usable)}")
    return name or str(usable[0])


def _histogram(panel: Axes, values: npt.NDArray[Any], name: str, unit: str) -> None:
    """On a logarithmic axis where the values span more than two orders of magnitude."""
    shown = values[np.isfinite(values) & (values >= 0)]
    notes = [f"{len(values) - len(shown):,} not reached"] if len(shown) < len(values) else []
    positive = shown[shown > 0]
    whole = values.dtype.kind in "iu"
    if len(positive) > 0 and positive.max() > 100 * float(positive.min()):
        if len(positive) < len(shown):
            notes.append(f"{len(shown) - len(positive):,} at 0")
        shown = positive
        edges = np.geomspace(float(shown.min()), float(shown.max()) + whole, _BINS + 1)
        edges = np.unique(edges.round()) - 0.5 if whole else edges
        panel.set_xscale("log")
    elif whole and len(shown) > 0 and np.ptp(shown) <= 2 * _BINS:
        edges = np.arange(int(shown.min()), int(shown.max()) + 2) - 0.5
        _whole_ticks(panel.xaxis)
    else:
        edges = np.histogram_bin_edges(shown.astype(np.float64), _BINS)
    _bars(panel, shown, edges)
    panel.set(xlabel=f"{name} (not shown: {', '.join(notes)})" if notes else name, ylabel=unit)


def _bars(panel: Axes, values: npt.NDArray[Any], edges: Values, colour: str = _BLUE) -> None:
    counts, _ = np.histogram(values.astype(np.float64), edges)
    panel.stairs(counts, edges, fill=True, color=colour)
    # The rare values are often the ones of interest, and would vanish beside the peak.
    if counts.max() > 100:
        panel.set(yscale="log", ylim=(0.7, None))
    else:
        _whole_ticks(panel.yaxis)


def _whole_ticks(axis: Axis) -> None:
    from matplotlib import ticker

    axis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1, steps=(1, 2, 5, 10)))


def _short(name: object) -> str:
    text = str(name)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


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
