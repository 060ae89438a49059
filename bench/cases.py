"""The work that is timed, and the graphs that it is timed on."""

from __future__ import annotations

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

MEAN_VISITS = 1 / 0.15  # of a walk at the default restart chance
FEATURE_COLUMNS = 64


@dataclass(frozen=True)
class Size:
    vertices: int
    edges: int
    sources: int


@dataclass(frozen=True)
class Case:
    """`reads` counts the random reads of the plain algorithm: one for each hop or edge visit."""

    job: str
    reads: Callable[[Size], float] | None = None
    graph_options: str = ""
    weighted: bool = False
    ranks_sources: bool = False


def _ppr(options: str, reads: Callable[[Size], float] | None, weighted: bool = False) -> Case:
    job = "ppr --first-source 0 --num-sources {sources} " + options
    return Case(job, reads, weighted=weighted, ranks_sources=True)


def _hops(size: Size) -> float:
    return size.sources * 4000 * MEAN_VISITS


CASES = {
    "ppr": _ppr("", _hops),
    "ppr-0.99": _ppr("--precision 0.99", None),
    "ppr-fixed": _ppr("--walks 4000", _hops),
    "ppr-unrefined": _ppr("--no-refine", _hops),
    "ppr-weighted": _ppr("--weighted", _hops, weighted=True),
    "ppr-push": _ppr("--epsilon 1e-4", None),
    "ppr-exact": Case("ppr --first-source 0 --num-sources 16 --method exact"),
    "ppr-one": Case("ppr --source {source}", lambda _: 4000 * MEAN_VISITS),
    "ppr-all": Case(
        "ppr --sources all --walks 100 --top 10", lambda s: s.vertices * 100 * MEAN_VISITS
    ),
    "recommend": Case("recommend --first-source 0 --num-sources {sources}", _hops),
    "deepwalk": Case("walk", lambda s: 79 * s.vertices, "--undirected"),
    "node2vec": Case("walk --p 2 --q 0.5", lambda s: 79 * s.vertices, "--undirected"),
    "pagerank": Case("pagerank --iterations 20", lambda s: 20 * s.edges),
    "pagerank-1e-9": Case("pagerank"),
    "sssp": Case("sssp --source {source}", lambda s: s.edges, weighted=True),
    "bfs": Case("bfs --source {source}", lambda s: s.edges),
    "wcc": Case("wcc", lambda s: s.edges),
    "cdlp": Case("cdlp", lambda s: 20 * s.edges),
    "lcc": Case("lcc"),
    "degree": Case("degree", lambda s: s.edges),
    "scc": Case("scc", lambda s: 2 * s.edges),
    "kcore": Case("kcore", lambda s: s.edges, "--undirected"),
    "betweenness": Case("betweenness --samples 16", lambda s: 2 * 16 * s.edges),
    "leiden": Case("leiden", graph_options="--undirected"),
    "propagate": Case(
        "propagate --features {features}",
        lambda s: 10 * s.edges * FEATURE_COLUMNS / 16,  # floats in a cache line
        "--undirected",
    ),
}

ALL_GRAPHS = [
    "social:6",
    "social:22",
    "grid:22",
    "uniform:20",
    "kronecker:20",
    "star:20",
    "chain:20",
    "bipartite:20",
]


@dataclass(frozen=True)
class Graph:
    """SHAPE:SCALE, or the path of an edge list. Its files are made on first use, and kept."""

    spec: str
    program: Path
    folder: Path

    @property
    def name(self) -> str:
        return Path(self.spec).name.replace(":", "-")

    def options(self, case: Case) -> list[str]:
        if self.spec.startswith("bipartite:"):
            return ["--bipartite"]
        return case.graph_options.split()

    def edges(self, case: Case, ending: str = "txt") -> Path:
        """For a weighted case, a user's NAME.txt is replaced by a NAME.wtxt beside it."""
        suffix = f".w{ending}" if case.weighted else f".{ending}"
        if Path(self.spec).exists():
            sibling = Path(self.spec).with_suffix(suffix)
            return sibling if sibling.exists() or ending != "txt" else Path(self.spec)
        shape, _, scale = self.spec.partition(":")
        options = ["generate", shape, "--scale", scale]
        options += ["--weighted"] if case.weighted else []
        options += ["--format", "bin"] if ending == "bin" else []
        return self._made(self.name + suffix, options)

    def prepared(self, case: Case) -> Path:
        edges = self.edges(case)
        name = "".join([edges.name, *self.options(case), ".h5"])
        return self._made(name, ["partition", "--graph", str(edges), *self.options(case)])

    def source(self, case: Case) -> str:
        """A vertex that reaches much of the graph: the first of a chain or grid, else a hub."""
        if self.spec.startswith(("chain:", "grid:", "star:", "bipartite:")):
            return "0"
        with h5py.File(self._hubs(case)) as hubs:
            vertex = hubs["vertex"][hubs["score"][:].argmax()]
            return str(hubs["names"].asstr()[vertex] if "names" in hubs else vertex)

    def possible_sources(self, case: Case) -> int:
        with h5py.File(self._hubs(case)) as hubs:
            return len(hubs["vertex"])

    def features(self, case: Case) -> Path:
        path = self.folder / f"{self.name}.features.npy"
        if not path.exists():
            job = ["degree", "--graph", str(self.edges(case)), *self.options(case)]
            with h5py.File(self._made(self.name + ".degrees.h5", job)) as degrees:
                shape = (len(degrees["vertex"]), FEATURE_COLUMNS)
            np.save(path, np.random.default_rng(0).standard_normal(shape, np.float32))
        return path

    def _hubs(self, case: Case) -> Path:
        options = ["pagerank", "--iterations", "2", "--reverse", "--graph", str(self.edges(case))]
        return self._made(self.name + ".hubs.h5", options)

    def _made(self, name: str, arguments: list[str]) -> Path:
        path = self.folder / name
        if not path.exists():
            subprocess.run([self.program, *arguments, "--quiet", "--output", path], check=True)
        return path
