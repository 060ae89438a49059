"""Draws docs/speed.svg from the first table of docs/performance.md."""

from __future__ import annotations

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[1] / "docs"
GOAL = 2


def read_table() -> list[list[str]]:
    """The heading, then the rows that have a peer. Their last two cells are ratios."""
    table = re.findall(r"(?:^\|.*\n)+", (DOCS / "performance.md").read_text(), re.MULTILINE)[0]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]
    return [rows[0], *(row for row in rows[2:] if row[-3])]


def main() -> None:
    heading, *rows = read_table()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "graphbsp"})
    figure, axes = plt.subplots(figsize=(7.5, 0.4 * len(rows) + 0.9), layout="constrained")
    for column, shift in ((-2, -0.2), (-1, 0.2)):
        known = {i + shift: float(row[column]) for i, row in enumerate(rows) if row[column]}
        bars = axes.barh(list(known), list(known.values()), 0.4, label=heading[column])
        axes.bar_label(bars, fmt="%.1f", padding=3, fontsize="small")
    labels = [f"{row[0].replace('`', '')}  ({row[-3].split()[0]})" for row in rows]
    axes.set_yticks(range(len(rows)), labels)
    axes.legend(loc="lower right")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.axvline(GOAL, color="grey", linewidth=0.8, linestyle="--", zorder=0)
    axes.set_xlabel("The fastest peer's compute time over graphbsp's, on two cores")
    axes.spines[["top", "right"]].set_visible(False)
    axes.invert_yaxis()
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
