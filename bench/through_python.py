"""Runs a job's command line through graphbsp.Graph, with the result in memory, and then saves it.

The result's times are those that the caller saw: all of the call that is in no other phase counts
as compute.
"""

from __future__ import annotations

import importlib
import os
import sys
import time
from typing import Any

import graphbsp
from graphbsp.options import LOADING


def keywords_of(words: list[str]) -> dict[str, Any]:
    keywords: dict[str, Any] = {}
    for word in words:
        if word.startswith("--"):
            keyword = word[2:].replace("-", "_")
            keywords[keyword] = True
        else:
            keywords[keyword] = word
    return keywords


def main() -> None:
    keywords = keywords_of(sys.argv[2:])
    path, output = keywords.pop("graph"), keywords.pop("output")
    of_graph = {key: keywords.pop(key) for key in list(keywords) if key in LOADING.options}
    if "OMPI_COMM_WORLD_SIZE" in os.environ:
        of_graph["comm"] = importlib.import_module("mpi4py.MPI").COMM_WORLD
    load = graphbsp.Graph

    start = time.perf_counter()
    graph = load(path, **of_graph)
    loaded = time.perf_counter()
    result = getattr(graph, sys.argv[1])(**keywords)
    call = time.perf_counter() - loaded

    times = result.attrs
    times["seconds_compute"] = call - sum(
        times[f"seconds_{p}"] for p in ("load", "prepare", "write")
    )
    times["seconds_load"] += loaded - start
    if "comm" not in of_graph or of_graph["comm"].rank == 0:
        result.save(output)


if __name__ == "__main__":
    main()
