"""Draws docs/speed.svg from the two tables of docs/performance.md that end in a ratio."""

from __future__ import annotations

import re
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

DOCS = Path(__file__).resolve().parents[1] / "docs"
GOAL = 2


def read_tables() -> list[list[list[str]]]:
    tables = re.findall(r"(?:^\|.*\n)+", (DOCS / "performance.md").read_text(), re.MULTILINE)
    cells = [
        [[cell.strip(" *").replace("`", "") for cell in line.split("|")[1:-1]] for line in lines]
        for lines in map(str.splitlines, tables)
    ]
    return [rows[2:] for rows in cells if rows[0][-1] == "Ratio"]


def draw(axes: Axes, title: str, ratios: dict[str, float]) -> None:
    colours = ["#2a78b5" if ratio >= 1 else "#c8402f" for ratio in ratios.values()]
    # Bars start at 1, so a loss points the other way.
    axes.barh(list(ratios), [ratio - 1 for ratio in ratios.values()], 0.7, left=1, color=colours)
    for row, ratio in enumerate(ratios.values()):
        side, shift = ("left", 1.03) if ratio >= 1 else ("right", 0.97)
        axes.text(ratio * shift, row, f"{ratio:g}", ha=side, va="center", fontsize="small")
    axes.set_title(title, loc="left", fontsize="medium", fontweight="bold")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.axvline(GOAL, color="grey", linewidth=0.8, linestyle="--", zorder=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_ylim(len(ratios) - 0.4, -0.6)


def main() -> None:
    precision, answers = read_tables()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "graphbsp"})
    heights = [len(precision), len(answers)]
    figure, (upper, lower) = plt.subplots(
        2,
        sharex=True,
        height_ratios=heights,
        figsize=(7.5, 0.24 * sum(heights) + 1.3),
        layout="constrained",
    )
    draw(
        upper,
        "ppr at a given precision, against SpeedPPR",
        {f"{row[0]}, {row[1]}": float(row[-1]) for row in precision},
    )
    draw(
        lower,
        "Time to the answer, against the fastest peer",
        {f"{row[0]}  ({row[-2].split()[0]})": float(row[-1]) for row in answers},
    )
    ticks = [0.5, 1, 2, 4, 8, 16]
    lower.set_xscale("log")
    lower.set_xlim(0.3, 20)
    lower.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    lower.minorticks_off()
    lower.set_xlabel("The peer's time over graphbsp's. The dashed line is the aim.")
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
