"""Checks the promise of `ppr` on a seeded grid of graphs and options, and times it.

Each graph, restart and kind of start is solved once with SciPy; --cases settings of the other
options are then drawn for it. Exits with 1 if the promise breaks anywhere.
"""

import argparse
import itertools
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from promise import Floats, Ids, Outcome, exact_scores, judge_row

RESTARTS = [0.01, 0.05, 0.15, 0.15, 0.5, 0.8, 0.99]
TOPS = [1, 3, 10, 20, 32, 100, 100, 500, 5000]
PRECISIONS = [0.9, 0.95, 0.95, 0.99, 0.999]
STARTS = ["single", "single", "hubs", "sets"]
SET_SIZES = [1, 2, 10, 100, 1000, 10000]


class Graph:
    """From SHAPE:SCALE or a file of numbers, then any of +undirected, +weighted, +bipartite."""

    def __init__(self, spec: str, program: str, folder: Path) -> None:
        self.spec = spec
        name, *self.traits = spec.split("+")
        self.options = [f"--{trait}" for trait in self.traits]
        weighted, self.bipartite = "weighted" in self.traits, "bipartite" in self.traits
        self.path = Path(name)
        if not self.path.exists():
            shape, scale = name.split(":")
            self.path = folder / "edges.txt"
            generate = [program, "generate", shape, "--scale", scale, "-o", str(self.path), "-q"]
            subprocess.run(generate + ["--weighted"] * weighted, check=True)
        table = pd.read_csv(self.path, sep=r"\s+", comment="#", header=None)
        sources, targets = table[0].to_numpy(), table[1].to_numpy()
        self.first_item = int(sources.max()) + 1 if self.bipartite else 0
        self.ids, ends = np.unique(np.r_[sources, targets + self.first_item], return_inverse=True)
        weights = table[2].to_numpy(float) if weighted else np.ones(len(table))
        edges = sparse.csr_matrix((weights, ends.reshape(2, -1)), shape=(len(self.ids),) * 2)
        if self.bipartite or "undirected" in self.traits:
            edges = edges + edges.T - sparse.diags(edges.diagonal())
        self.edges = edges.tocsr() if weighted else (edges != 0).astype(float).tocsr()
        self.in_weight = np.asarray(self.edges.sum(axis=0)).ravel()
        self.is_item = self.ids >= self.first_item
        self.users = np.flatnonzero(~self.is_item) if self.bipartite else np.arange(len(self.ids))
        self.prepared = folder / "graph.h5"
        partition = [program, "partition", "-g", str(self.path), "-o", str(self.prepared), "-q"]
        subprocess.run(partition + self.options, check=True)

    def vertices_of(self, result: h5py.File) -> Ids:
        found = result["vertex"][:]
        ids = found
        if self.bipartite:
            ids = (result["names"][:].astype(int) + result["side"][:] * np.int64(self.first_item))[
                found
            ]
        return np.where(found < 0, -1, np.searchsorted(self.ids, ids))


def draw_starts(graph: Graph, kind: str, rows: int, seed: int, file: Path) -> tuple[Floats, str]:
    """A column for each row, and the option that names them in `file`."""
    rng = np.random.default_rng(seed)
    rows = min(rows, len(graph.users))
    starts = np.zeros((len(graph.ids), rows))
    if kind == "sets":
        lines = []
        for row in range(rows):
            size = min(SET_SIZES[row % len(SET_SIZES)], len(graph.users))
            members = rng.choice(graph.users, size, replace=False)
            starts[members, row] = rng.integers(1, 5, size)
            lines += [f"s{row}\t{graph.ids[v]}\t{starts[v, row]}\n" for v in members]
        file.write_text("".join(lines))
        return starts / starts.sum(axis=0), "--seed-sets"
    if kind == "hubs":
        sources = graph.users[np.argsort(-np.diff(graph.edges.indptr)[graph.users])[:rows]]
    else:
        sources = rng.choice(graph.users, rows, replace=False)
    starts[sources, np.arange(rows)] = 1
    np.savetxt(file, graph.ids[sources], fmt="%d")
    return starts, "--sources"


@dataclass
class Setting:
    top: int
    precision: float
    exclude: str = "none"
    normalize: float = 0
    only: int = 0  # this many vertices, drawn at random

    @staticmethod
    def draw(rng: random.Random) -> "Setting":
        return Setting(
            top=rng.choice(TOPS),
            precision=rng.choice(PRECISIONS),
            exclude=rng.choice(["none", "none", "source", "neighbors", "source,neighbors"]),
            normalize=rng.choice([0, 0, 0, 0, 0.3, 0.5, 1, -0.5]),
            only=rng.choice([0, 0, 0, 0, 0, 20, 2000]),
        )


def check(
    graph: Graph, starts: Floats, exact: Floats, setting: Setting, command: list[str], folder: Path
) -> tuple[Outcome, float]:
    """Runs `command` with the setting. Returns how it did, and its milliseconds a source."""
    eligible = np.flatnonzero(graph.is_item)
    options = ["--top", str(setting.top), "--exclude", setting.exclude]
    options += [f"--normalize={setting.normalize}"] + ["--only-side", "1"] * graph.bipartite
    if not {"--walks", "--epsilon", "--tolerance"} & set(command):
        options += ["--precision", str(setting.precision)]
    if setting.only:
        eligible = np.random.default_rng(setting.top).permutation(eligible)[: setting.only]
        np.savetxt(folder / "only.txt", graph.ids[eligible] - graph.first_item, fmt="%d")
        options += ["--only", str(folder / "only.txt")]
    subprocess.run(command + options + ["-o", str(folder / "result.h5"), "-q"], check=True)
    with h5py.File(folder / "result.h5") as result:
        vertices, scores = graph.vertices_of(result), result["score"][:]
        estimate = float(np.mean(result["precision"])) if "precision" in result else 1.0
        seconds = result.attrs["seconds_compute"] * result.attrs["threads"] * result.attrs["ranks"]

    factors = np.zeros(len(graph.ids))
    factors[eligible] = (
        np.where(graph.in_weight > 0, graph.in_weight, 1)[eligible] ** -setting.normalize
    )
    rows = []
    for row, column in enumerate(exact.T):
        own, seeds = factors.copy(), np.flatnonzero(starts[:, row])
        if "source" in setting.exclude:
            own[seeds] = 0
        if "neighbors" in setting.exclude:
            own[graph.edges[seeds].indices] = 0
        rows.append(judge_row(column, own, vertices[row], scores[row], setting.precision))
    return Outcome(rows, estimate, setting.precision), 1e3 * seconds / len(rows)


def describe(outcome: Outcome, milliseconds: float) -> str:
    return (
        f"share {outcome.share:.4f} estimate {outcome.estimate:.4f} strict {outcome.strict:.3f} "
        f"bad {outcome.bad_rows} error {outcome.error:.4f} {milliseconds:8.3f} ms"
    )


def run_grid(arguments: argparse.Namespace, folder: Path) -> Iterator[tuple[str, Outcome]]:
    for spec in arguments.graphs:
        graph = Graph(spec, arguments.program, folder)
        rng = random.Random(f"{arguments.seed} {Path(spec).name}")
        solves = rng.sample(list(itertools.product(arguments.restarts, STARTS)), arguments.solves)
        for restart, kind in solves:
            file = folder / "starts.txt"
            starts, option = draw_starts(graph, kind, arguments.rows, rng.getrandbits(32), file)
            exact = np.asfortranarray(exact_scores(graph.edges, starts, restart))
            command = [arguments.program, "ppr", "-g", str(graph.prepared), option, str(file)]
            command += ["--restart", str(restart), "--threads", "1"]
            command += ["--weighted"] * ("weighted" in graph.traits)
            for _ in range(arguments.cases):
                setting, method = Setting.draw(rng), rng.choice(arguments.methods)
                outcome, milliseconds = check(
                    graph, starts, exact, setting, [*command, "--method", method], folder
                )
                case = f"{Path(spec).name} {kind} restart {restart} {method} {setting}"
                yield f"{describe(outcome, milliseconds)}  {case}", outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="+", help=Graph.__doc__)
    parser.add_argument("--program", default="build/graphbsp")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--solves", type=int, default=4, help="restarts and starts for each graph")
    parser.add_argument("--cases", type=int, default=6, help="settings for each of those")
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--restarts", nargs="+", type=float, default=RESTARTS)
    parser.add_argument("--methods", nargs="+", default=["auto", "auto", "walks", "push"])
    passed = failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for line, outcome in run_grid(parser.parse_args(), Path(folder)):
            broken = outcome.broken()
            print(f"BROKEN {','.join(broken)}" if broken else "ok", line, flush=True)
            passed, failed = passed + (not broken), failed + bool(broken)
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
