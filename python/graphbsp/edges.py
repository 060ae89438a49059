"""A table, matrix, array or NetworkX graph as the library's columns, which share its memory."""

from __future__ import annotations

import os
import sys
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import scipy.sparse

from graphbsp import _native
from graphbsp.frames import plain_column, sample_of, with_named_index
from graphbsp.ids import Array, Column, Ids, Naming, as_array, objects
from graphbsp.keywords import Setting, is_path, settings_of
from graphbsp.lists import entries_of, vertices_in
from graphbsp.options import LOADING

_HEADINGS = ("source", "target", "weight")


@dataclass
class Edges:
    """Each kind of input comes down to this."""

    ends: tuple[Ids, Ids]
    weights: Column | None = None
    vertices: list[Ids] = field(default_factory=list)  # by side, with those that have no edge
    implied: dict[str, Any] = field(default_factory=dict)  # keywords that the input itself settles
    # Of a pandas table: the first rows of all its columns, and the places of those above.
    sample: list[Column] | None = None
    places: Sequence[int] = (0, 1, 2)
    columns: object = None  # the keyword, as the library takes it

    def table(self, naming: Naming) -> list[Column]:
        blank = np.empty(0, np.int64)
        table = list(self.sample or [(name, blank, None) for name in _HEADINGS])
        table = table if self.sample or self.weights else table[:2]
        headings = [column[0] for column in table]
        for place, ids in zip(self.places, self.ends, strict=False):
            table[place] = naming.column(headings[place], ids)
        if self.weights:
            table[self.places[2]] = (headings[self.places[2]], *self.weights[1:])
        return table


def graph_settings(graph: object, keywords: dict[str, Any]) -> tuple[list[Setting], Naming]:
    paths = [graph] if is_path(graph) else graph
    if isinstance(paths, list | tuple) and paths and all(map(is_path, paths)):
        files: Setting = ("--graph", [os.fsencode(path) for path in paths], None)
        return [files, *settings_of(LOADING, keywords, Naming())[0]], _stored_naming(paths[0])

    edges = _edges_of(graph, keywords)
    for keyword, implied in edges.implied.items():
        if keywords.get(keyword) not in (None, implied):
            raise ValueError(f"this input has {keyword}={implied!r}, not {keywords[keyword]!r}")
    keywords = {**keywords, **edges.implied, "columns": edges.columns}
    listed = keywords.get("vertices")
    if listed is not None and edges.vertices:
        raise ValueError("vertices is for edges alone: this input lists its own vertices")
    if listed is not None and not is_path(listed):
        edges.vertices = [Ids.of(vertices_in(keywords.pop("vertices"), Naming()))]
    if keywords.get("bipartite"):
        naming = Naming.of([edges.ends[s], *edges.vertices[s : s + 1]] for s in (0, 1))
    else:
        naming = Naming.of([[*edges.ends, *edges.vertices]])
    if naming.needs_names:
        keywords["names"] = True
    settings, _ = settings_of(LOADING, keywords, naming)
    settings.append(("--graph", None, edges.table(naming)))
    if edges.vertices:
        settings.append(("--vertices", None, [naming.column("", ids) for ids in edges.vertices]))
    return settings, naming


def _edges_of(graph: object, keywords: dict[str, Any]) -> Edges:
    if isinstance(graph, pd.DataFrame):
        return _of_frame(graph, keywords)
    networkx = sys.modules.get("networkx")
    bipartite, columns = bool(keywords.get("bipartite")), keywords.get("columns")
    if networkx is not None and isinstance(graph, networkx.Graph):
        weight = columns or "weight"
        if not isinstance(weight, str):
            raise ValueError("for a NetworkX graph, columns is the name of the edges' weight")
        edges = _of_network(graph, bipartite, weight)
        if edges.weights is None and (columns or keywords.get("weighted")):
            raise ValueError(f"no edge has the attribute {weight!r}: give columns='ITS NAME'")
        return edges
    if not scipy.sparse.issparse(graph):
        return _of_array(graph, keywords)
    for keyword in ("columns", "repeats", "keep_duplicates"):
        if keywords.get(keyword):
            raise ValueError(
                f"{keyword} is for lists of edges: a matrix has one entry for each pair"
            )
    return _of_matrix(graph, bipartite)


def _stored_naming(path: Any) -> Naming:
    """That of a graph that was prepared from Python."""
    if "\0" in str(path) or not Path(path).is_file() or not h5py.is_hdf5(path):
        return Naming()
    try:
        with h5py.File(path, "r", locking=False) as prepared:
            return Naming(list(prepared.attrs.get("id_types", ())))
    except OSError:
        return Naming()  # the library says what is wrong with it


def _of_frame(frame: pd.DataFrame, keywords: dict[str, Any]) -> Edges:
    wanted = keywords.get("columns")
    if isinstance(wanted, set | frozenset):
        raise ValueError("columns needs an order, which a set lacks: give (SOURCE, TARGET)")
    entries = wanted.split(",") if isinstance(wanted, str) else wanted
    if entries is None or any(entry in frame.index.names for entry in entries):
        frame = with_named_index(frame)
    labels = list(frame.columns)
    if len(labels) < 2 or frame.empty:
        raise ValueError(f"the graph is empty: the table has the shape {frame.shape}")
    if wanted is None and labels in ([0, 1], [0, 1, 2]):  # a table without a header
        wanted = labels
    if wanted is None and not any(isinstance(label, str) for label in labels):
        raise ValueError(
            "no heading says which columns are the ends: give columns=(SOURCE, TARGET), or pass an "
            "adjacency matrix as a SciPy sparse one"
        )
    if wanted is not None and not isinstance(wanted, str):
        wanted = [_place_of(label, labels) for label in wanted]
    choosing = {key: keywords.get(key) for key in ("bipartite", "names", "weighted")}
    settings, _ = settings_of(LOADING, {**choosing, "columns": wanted}, Naming())
    places = _native.columns_to_read(sample_of(frame), settings)

    ends = Ids.of(frame.iloc[:, places[0]]), Ids.of(frame.iloc[:, places[1]])
    weights = plain_column("", frame.iloc[:, places[2]]) if len(places) > 2 else None
    # The library looks at the same rows again. Only as text may a column be shorter than others.
    sample = sample_of(frame, as_text=True)
    return Edges(ends, weights, sample=sample, places=places, columns=wanted)


def _place_of(label: Hashable, labels: list[Hashable]) -> Hashable:
    """From 1, if the table has that label. Others are for the library to find, or to refuse."""
    return labels.index(label) + 1 if labels.count(label) == 1 else label


def _of_array(graph: Any, keywords: dict[str, Any]) -> Edges:
    chosen = keywords.get("columns") is not None
    if hasattr(graph, "__array__"):
        columns = _columns_of_array(as_array(graph), chosen)
    else:
        columns = _columns_of_list(graph)
    if chosen:
        headings = _HEADINGS if len(columns) <= 3 else range(1, len(columns) + 1)
        frame = pd.DataFrame(dict(zip(headings, columns, strict=False)), copy=False)
        return _of_frame(frame, keywords)
    weights = plain_column("", columns[2]) if len(columns) > 2 else None
    return Edges((Ids.of(columns[0]), Ids.of(columns[1])), weights)


def _columns_of_array(array: Array, chosen: bool) -> list[Array]:
    shape = array.shape
    if shape == (2, 2) and not chosen:
        raise ValueError(
            "an array of shape (2, 2) is ambiguous: give columns=(1, 2) if each row is an edge, "
            "and else pass its transpose with that keyword"
        )
    if len(shape) == 2 and (shape[1] == 2 or (chosen and not 1 < shape[0] < shape[1])):
        return list(array.T)
    if len(shape) == 2 and shape[0] == 2:
        return list(array)
    raise ValueError(
        f"edges have the shape (2, E) or (E, 2), not {shape}. Pass a matrix as a SciPy sparse one, "
        "weighted edges in the shape (E, 3) with columns=(1, 2, 3), or a tuple of three arrays"
    )


def _columns_of_list(given: Any) -> list[Array]:
    """Of a tuple for each edge, or of a sequence for each column."""
    is_list = hasattr(given, "__iter__") and not isinstance(given, dict)
    # A set's order differs from one process to the next.
    items = (
        sorted(given, key=repr) if isinstance(given, set) else list(given) if is_list else [given]
    )
    if not items:
        raise ValueError("the graph is empty: the list has no edges")
    widths = {len(item) if hasattr(item, "__len__") and not is_path(item) else 0 for item in items}
    width = widths.pop() if len(widths) == 1 and is_list else 0
    as_edges, as_columns = width in (2, 3), width > 0 and len(items) in (2, 3)
    if as_edges and as_columns:
        as_edges = isinstance(items[0], tuple) or (
            (len(items), width) == (3, 2) and not isinstance(given, tuple)
        )
        if not as_edges and not isinstance(given, tuple):
            raise ValueError(
                f"{len(items)} lists of {width} are ambiguous: give a tuple for each edge, or the "
                "tuple (sources, targets)"
            )
    if as_edges:
        return [objects(column) for column in zip(*items, strict=True)]
    if as_columns:
        return [as_array(item) if hasattr(item, "__array__") else objects(item) for item in items]
    raise ValueError(
        "a graph is a path, a pandas table, a SciPy sparse matrix, a NetworkX graph, an array of "
        f"shape (2, E) or (E, 2), or a list of pairs or triples; not this {type(given).__name__}"
    )


def _of_matrix(matrix: Any, bipartite: bool) -> Edges:
    rows, columns, values = entries_of(matrix)
    edges = Edges((Ids(rows, None, "int64"), Ids(columns, None, "int64")), ("", values, None))
    if bipartite or matrix.shape[0] != matrix.shape[1]:
        edges.implied["bipartite"] = True
        edges.vertices = [Ids.of(range(count)) for count in matrix.shape]
    else:
        edges.implied["num_vertices"] = matrix.shape[0]
    return edges


def _of_network(graph: Any, bipartite: bool, weight: str) -> Edges:
    nodes = Ids.of(graph)
    places = {node: place for place, node in enumerate(graph)}
    records = np.fromiter(
        ((places[a], places[b], w) for a, b, w in graph.edges(data=weight, default=None)),
        dtype=[("source", np.int64), ("target", np.int64), ("weight", object)],
    )
    sources, targets, weights = (records[name] for name in _HEADINGS)
    members = [np.arange(len(graph))]
    if bipartite:
        sides = objects([side for _, side in graph.nodes(data="bipartite")])
        members = [np.flatnonzero(sides == side) for side in (0, 1)]
        if sum(map(len, members)) != len(graph) or np.any(sides[sources] == sides[targets]):
            raise ValueError(
                "bipartite=True needs the attribute bipartite, 0 or 1, on every node, and no edge "
                "within a side"
            )
        turned = sides[sources] == 1
        sources, targets = np.where(turned, targets, sources), np.where(turned, sources, targets)

    def at(chosen: Array) -> Ids:
        return Ids(nodes.numbers[chosen], nodes.distinct, nodes.type)

    edges = Edges((at(sources), at(targets)), vertices=[at(side) for side in members])
    if not (unweighted := np.equal(weights, np.array(None))).all():
        # NetworkX counts a missing weight as 1.
        edges.weights = plain_column("", np.where(unweighted, 1, weights))
    if not graph.is_directed():
        edges.implied["undirected"] = True
    return edges
