"""A graph in this process, and the jobs that run on it."""

from __future__ import annotations

import os
import re
import tempfile
import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import scipy.sparse

from graphbsp import _native
from graphbsp.display import Display, can_redraw
from graphbsp.edges import graph_settings
from graphbsp.ids import Array, Naming
from graphbsp.jobs import Jobs
from graphbsp.keywords import settings_of
from graphbsp.labels import Labels
from graphbsp.memory_result import MemoryResult, Texts
from graphbsp.options import JOBS, Job, in_keywords
from graphbsp.result import Result
from graphbsp.turns import Turns

_PARTITION = next(job for job in JOBS if not job.makes_result)
_WHOLE_NUMBERS = re.compile(rb"(?:(?:0|[1-9][0-9]{0,17})\0)*+")
# What a copy in another process must be told again. The rest is in the prepared graph.
_LASTING = ("weighted", "threads", "memory", "scratch", "edges", "quiet", "verbose")


class Graph(Jobs):
    """A graph that is loaded once, and then serves any number of jobs.

    It is made from paths, a pandas table, a SciPy sparse matrix, an array of shape (2, E) or
    (E, 2), a list of edges, or a NetworkX graph. Each job is a method, and its options are
    keywords:

        graph = graphbsp.Graph([("a", "b"), ("b", "c")], undirected=True)
        graph.ppr(source="a", top=2).to_frame()

    With `comm`, an mpi4py communicator, its ranks share the graph, and all make the same calls.
    """

    def _load(self, graph: object, comm: Any, keywords: dict[str, Any]) -> None:
        if comm is not None and not (hasattr(comm, "py2f") and comm and comm.Is_intra()):
            raise ValueError(f"comm needs an mpi4py communicator, not {comm!r}")
        self._turns = Turns()
        self._redraws = can_redraw()
        self._keywords = {key: keywords[key] for key in _LASTING if key in keywords}
        self._ranks = 1 if comm is None else comm.Get_size()
        self._process = os.getpid()
        display = Display(self._redraws, bool(keywords.get("verbose")))
        settings, self._naming = self._turns.call(graph_settings, graph, keywords)
        ranks = None if comm is None else comm.py2f()
        native = self._turns.call(_native.KeptGraph, settings, ranks, display)
        about = self._turns.call(native.describe, display)
        self._native: _native.KeptGraph | None = native
        self.num_vertices: int = about["vertices"]
        self.num_edges: int = about["edges"]
        self.summary = [in_keywords(line) for line in about["summary"]]
        # A matrix has its rows in numeric order, but a side's names are in byte order.
        self._sides = graph.shape if scipy.sparse.issparse(graph) else None  # type: ignore[attr-defined]
        self._shared: dict[str, Any] = {}  # the datasets that all results have in common
        if "names" in about:
            self._take_names(about["names"], about.get("first_of_side_1"), keywords)
        elif "ids" in about:
            self._shared["all_vertices"] = about["ids"]
        for line in self.summary:
            if line.startswith("note: "):
                warnings.warn(line.removeprefix("note: "), stacklevel=3)

    def _take_names(self, text: bytes, first_of_side_1: int | None, given: dict[str, Any]) -> None:
        names = self._shared["names"] = Texts(text)
        if first_of_side_1 is None:
            return
        self._shared["side"] = (np.arange(len(names)) >= first_of_side_1).astype(np.uint8)
        if not self._naming.types and not given.get("names"):  # numbers in a file stay numbers
            sides = text[: names.starts[first_of_side_1]], text[names.starts[first_of_side_1] :]
            self._naming.types = ["int64" if _WHOLE_NUMBERS.fullmatch(s) else "str" for s in sides]

    def _run(self, job: Job, keywords: dict[str, Any]) -> Result | None:
        for keyword, value in keywords.items():
            keywords[keyword] = self._in_own_order(job, keyword, value, keywords)
        settings, of_sources = settings_of(job, keywords, self._naming)
        attributes = {"id_types": self._naming.types} if self._naming.types else {}
        if of_sources is not self._naming:
            attributes["set_name_types"] = of_sources.types
        verbose = keywords.get("verbose") or self._keywords.get("verbose")
        display = Display(self._redraws, bool(verbose))
        datasets, facts, set_names = self._turns.call(
            self._open().run, job.name, settings, attributes, display
        )

        result: Result
        if (output := keywords.get("output")) is None:
            if set_names is not None:
                datasets["set_names"] = Texts(set_names)  # type: ignore[assignment]
            result = MemoryResult({**datasets, **self._shared}, facts)
        elif job.makes_result and Path(output).is_file() and h5py.is_hdf5(output):
            result = Result(output)
        else:
            return None
        set_naming = Naming() if of_sources is self._naming else of_sources
        result._adopt(self._naming, set_naming, self._shared.get("all_vertices"), display.notes)
        return result

    def _in_own_order(self, job: Job, keyword: str, value: Any, keywords: dict[str, Any]) -> Any:
        """The value, arranged so that rows line up with the user's own."""
        if isinstance(value, str):
            ranks_all = keyword == "sources" and value == "all" and "top" in job.options
            if ranks_all and self._sides and "side" in self._shared:
                return range(self._sides[keywords.get("source_side") == 1])
        elif isinstance(value, pd.DataFrame | pd.Series) and keyword in job.options:
            if job.options[keyword].holds == "matrix":
                rows = value.index.get_indexer(self.vertices) if value.index.is_unique else None
                if rows is None or rows.min() < 0 or "side" in self._shared:
                    raise ValueError(
                        f"{keyword}: a table's index must have each vertex once; or give an array "
                        "in the order of graph.vertices"
                    )
                return value.to_numpy()[rows]
        return value

    @cached_property
    def vertices(self) -> Array:
        """All ids, in the order of a result that has a row for each vertex."""
        ids = self._shared.get("all_vertices", np.arange(self.num_vertices))
        return Labels(self._shared, self._naming).of(ids)

    def _open(self) -> _native.KeptGraph:
        if self._native is None:
            raise ValueError("the graph is closed")
        if self._ranks > 1 and os.getpid() != self._process:
            raise ValueError("a graph with comm cannot be used in a forked process")
        return self._native

    def close(self) -> None:
        """Frees the graph's memory now. Its results stay as they are."""
        self._native = None

    def __enter__(self) -> Graph:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<graphbsp.Graph of {self.num_vertices:,} vertices and {self.num_edges:,} edges>"

    # A worker process that is not forked gets a prepared graph's bytes.
    def __getstate__(self) -> tuple[Any, ...]:
        if self._ranks > 1:
            raise ValueError("a graph with comm cannot be pickled")
        with tempfile.TemporaryDirectory(dir=self._keywords.get("scratch")) as folder:
            path = Path(folder, "graph.h5")
            self._run(_PARTITION, {"output": path})
            return path.read_bytes(), self._keywords, self._naming, self._sides

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        prepared, keywords, naming, sides = state
        with tempfile.TemporaryDirectory(dir=keywords.get("scratch")) as folder:
            path = Path(folder, "graph.h5")
            path.write_bytes(prepared)
            self._load(path, None, keywords)
        self._naming, self._sides = naming, sides
