"""Times graphbsp.Graph as a service uses it: loading an array, then one small query after another.

    PYTHONPATH=build/python python3 bench/queries.py social.bin

The file is in the `bin` format, as `graphbsp generate social --scale 22 --output social.bin` makes.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import graphbsp


def mebibytes(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def time_loading(name: str, load: Callable[[], graphbsp.Graph]) -> None:
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts afresh
    before = mebibytes("VmRSS")
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        load().close()
        seconds.append(time.perf_counter() - start)
    print(f"{name:24}{min(seconds):8.2f} s, and {mebibytes('VmHWM') - before:.0f} MiB at the peak")


def time_queries(name: str, query: Callable[[int], object], count: int) -> None:
    for i in range(100):  # the first ones build the layouts, and grow the heap
        query(i)
    milliseconds = np.ones(count)
    before = mebibytes("VmRSS")
    for i in range(count):
        start = time.perf_counter()
        query(i)
        milliseconds[i] = 1e3 * (time.perf_counter() - start)
    median, high = np.percentile(milliseconds, [50, 99])
    growth = mebibytes("VmRSS") - before
    print(f"{name:24}{median:8.3f} ms, 99% within {high:.2f} ms; grew by {growth:.1f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edges", type=Path)
    parser.add_argument("--queries", type=int, default=5000)
    arguments = parser.parse_args()

    edges = np.fromfile(arguments.edges, np.uint32).reshape(-1, 2).T.astype(np.int64, order="C")
    time_loading("the bin file", lambda: graphbsp.Graph(arguments.edges, format="bin", quiet=True))
    time_loading("an int64 edge_index", lambda: graphbsp.Graph(edges, quiet=True))

    graph = graphbsp.Graph(edges, quiet=True)
    baskets = np.random.default_rng(0).choice(graph.vertices, (arguments.queries + 100, 3)).tolist()
    queries: dict[str, Callable[[int], object]] = {
        "one source": lambda i: graph.ppr(source=baskets[i][0]),
        "a basket of three": lambda i: graph.ppr(seed_sets={"cart": baskets[i]}),
        "the top 10 of a basket": lambda i: graph.ppr(seed_sets={"cart": baskets[i]}, top=10),
    }
    for name, query in queries.items():
        time_queries(name, query, arguments.queries)


if __name__ == "__main__":
    main()
