"""Draws docs/speed.svg from the first table of docs/performance.md."""

from __future__ import annotations

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[1] / "docs"
GOAL = 2


def speed_ups() -> dict[str, float]:
    """By work and peer. The table's last column is the peer's time over ours."""
    table = re.findall(r"(?:^\|.*\n)+", (DOCS / "performance.md").read_text(), re.MULTILINE)[0]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    return {
        f"{row[0].replace('`', '')}  ({row[-2].split()[0]})": float(row[-1])
        for row in rows
        if row[-1]
    }


def main() -> None:
    ratios = speed_ups()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "graphbsp"})
    figure, axes = plt.subplots(figsize=(7.5, 0.3 * len(ratios) + 0.9), layout="constrained")
    axes.bar_label(axes.barh(list(ratios), list(ratios.values())), fmt="%.1f", padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.axvline(GOAL, color="grey", linewidth=0.8, linestyle="--", zorder=0)
    axes.set_xlabel("The fastest peer's compute time over graphbsp's, on two cores")
    axes.spines[["top", "right"]].set_visible(False)
    axes.invert_yaxis()
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
