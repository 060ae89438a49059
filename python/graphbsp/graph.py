"""A graph in this process, and the jobs that run on it."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np

from graphbsp import _native
from graphbsp.display import Display, can_redraw
from graphbsp.edges import graph_settings
from graphbsp.ids import Array, Naming
from graphbsp.jobs import Jobs
from graphbsp.keywords import Setting, settings_of
from graphbsp.memory_result import MemoryResult, Texts
from graphbsp.options import JOBS, Job, in_keywords
from graphbsp.own_order import Vertices
from graphbsp.result import Result
from graphbsp.turns import Turns

_Value = TypeVar("_Value")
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
        ranks = None if comm is None else comm.py2f()

        def load(settings: list[Setting]) -> _native.KeptGraph:
            return _native.KeptGraph(settings, ranks, display)

        settings, self._naming = self._convert(lambda: graph_settings(graph, keywords), load)
        native = self._turns.call(load, settings)
        about = self._turns.call(native.describe, display)
        self._native: _native.KeptGraph | None = native
        self.num_vertices: int = about["vertices"]
        self.num_edges: int = about["edges"]
        self.summary = [in_keywords(line) for line in about["summary"]]
        self._shared: dict[str, Any] = {}  # the datasets that all results have in common
        if "names" in about:
            self._take_names(about["names"], about.get("first_of_side_1"), keywords)
        elif "ids" in about:
            self._shared["all_vertices"] = about["ids"]
            about["ids"].flags.writeable = False
        self._vertices = Vertices(self._shared, self._naming, self.num_vertices)
        for line in self.summary:
            if line.startswith("note: "):
                display.warn(line.removeprefix("note: "))

    def _take_names(self, text: bytes, first_of_side_1: int | None, given: dict[str, Any]) -> None:
        names = self._shared["names"] = Texts(text)
        if first_of_side_1 is None:
            return
        self._shared["side"] = (np.arange(len(names)) >= first_of_side_1).astype(np.uint8)
        if not self._naming.types and not given.get("names"):  # numbers in a file stay numbers
            sides = text[: names.starts[first_of_side_1]], text[names.starts[first_of_side_1] :]
            self._naming.types = ["int64" if _WHOLE_NUMBERS.fullmatch(s) else "str" for s in sides]

    def _run(self, job: Job, keywords: dict[str, Any]) -> Result | None:
        verbose = keywords.get("verbose") or self._keywords.get("verbose")
        display = Display(self._redraws, bool(verbose))
        native = self._open()

        def convert() -> tuple[list[Setting], Naming]:
            self._vertices.line_up(job, keywords)
            return settings_of(job, keywords, self._naming)

        settings, of_sources = self._convert(
            convert, lambda given: native.run(job.name, given, {}, display)
        )
        attributes = {"id_types": self._naming.types} if self._naming.types else {}
        if of_sources is not self._naming:
            attributes["set_name_types"] = of_sources.types
        datasets, facts, set_names = self._turns.call(
            native.run, job.name, settings, attributes, display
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

    def _convert(
        self, convert: Callable[[], _Value], join: Callable[[list[Setting]], object]
    ) -> _Value:
        """Under MPI the others are on their way into the library, so a rank that fails must `join`
        them there. They then find that it was given something else."""
        try:
            return self._turns.call(convert)
        except Exception:
            if self._ranks > 1:
                with contextlib.suppress(ValueError):
                    self._turns.call(join, [("unusable", [], None)])
            raise

    @property
    def vertices(self) -> Array:
        """All ids, in the order of a result that has a row for each vertex. It is read-only."""
        return self._vertices.all()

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
            return path.read_bytes(), self._keywords, self._naming.objects

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        prepared, keywords, objects = state
        with tempfile.TemporaryDirectory(dir=keywords.get("scratch")) as folder:
            path = Path(folder, "graph.h5")
            path.write_bytes(prepared)
            self._load(path, None, keywords)
        self._naming.objects = objects
