"""Lists, dicts, tables and matrices in place of the files that options name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse

from graphbsp import _native
from graphbsp.frames import sample_of, with_named_index
from graphbsp.ids import Array, Column, Ids, Naming, as_array, factorize, is_plain, native_numbers

# Below this, naming each id is quicker than finding the distinct ones first.
_FEW = 1000


def entries_of(matrix: Any) -> tuple[Array, Array, Array]:
    """The rows, columns and values of a sparse matrix's entries that are not zero."""
    if matrix.dtype.kind not in "biuf" or matrix.ndim != 2:
        raise ValueError("a sparse matrix needs two dimensions, and real numbers")
    if matrix.format == "coo" and matrix.dtype.kind in "iu" and matrix.dtype.itemsize < 4:
        matrix = type(matrix)(
            (matrix.data.astype(np.int64), (matrix.row, matrix.col)), matrix.shape
        )
    rows = matrix.tocsr()  # which adds up repeated entries
    if not rows.has_canonical_format or not rows.data.all():
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    entries = rows.tocoo(copy=False)
    return entries.row, entries.col, native_numbers(entries.data)


def listed(ids: Any, naming: Naming) -> Any:
    """One id or many, as a sequence."""
    is_one = isinstance(ids, tuple) and naming.literal
    if is_one and naming.objects and naming.name(ids) not in naming.objects:
        # It is an absent vertex, unless it lists some.
        is_one = not any(naming.name(each) in naming.objects for each in ids)
    if is_one or isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        return [ids]
    if str(getattr(ids, "dtype", "")).endswith("bool") and "False" not in naming.objects:
        raise ValueError("a mask is no list of vertices: give np.flatnonzero(mask)")
    if hasattr(ids, "__array__") and not isinstance(ids, pd.Series | pd.Index):
        if (array := np.atleast_1d(as_array(ids))).ndim != 1:
            raise ValueError(f"a list of vertices has one dimension, not the shape {array.shape}")
        return array
    if isinstance(ids, set | frozenset):  # whose order differs from one process to the next
        return sorted(ids, key=naming.name)
    return ids if hasattr(ids, "__len__") and not isinstance(ids, Set | Mapping) else list(ids)


def _column(heading: str, ids: Any, naming: Naming) -> Column:
    if isinstance(ids, list | tuple) and len(ids) < _FEW:
        return heading, np.arange(len(ids), dtype=np.int64), [naming.name(each) for each in ids]
    return naming.column(heading, Ids.of(ids))


def _weights(values: Any) -> Column:
    if isinstance(values, pd.Series) and values.dtype.kind in "mM":
        raise ValueError(f"seed_sets: the column {values.name!r} holds times, not weights: drop it")
    try:
        return "weight", np.asarray(values, dtype=np.float64), None
    except (TypeError, ValueError) as error:
        raise ValueError(f"seed_sets: a weight is no number: {error}") from None


def vertices_in(vertices: Any, naming: Naming) -> Any:
    if isinstance(vertices, pd.DataFrame):
        if vertices.shape[1] != 1:
            raise ValueError("a list of vertices is one column of a table, not all of them")
        vertices = vertices.iloc[:, 0]
    return listed(vertices, naming)


def vertex_table(vertices: Any, naming: Naming) -> list[Column]:
    return [_column("vertex", vertices_in(vertices, naming), naming)]


def _refuse_ambiguous(series: pd.Series) -> None:
    """Numbers are members in a table's column, and weights in a Series that members index."""
    index = series.index
    numbers_rows = index.name is None and index.dtype.kind in "iu" and index.is_monotonic_increasing
    like_a_list = series.dtype.kind != "f" and index.equals(pd.RangeIndex(len(index)))
    is_column = numbers_rows and (series.name is not None or like_a_list)
    if series.dtype.kind in "iuf" and not is_column:
        raise ValueError(
            "a Series of numbers could hold members or their weights: give series.to_list() for "
            "members, or series.to_dict() for weights"
        )


def _groups(groups: Any, naming: Naming) -> tuple[list[Any], Array, Any, Any]:
    """Of {key: members}: the keys, and for each member its key's place, itself and its weight."""
    keys, sizes, members = [], [], []
    weights: list[Any] = []
    for key, group in groups.items() if hasattr(groups, "items") else enumerate(groups):
        if isinstance(group, pd.Series):
            _refuse_ambiguous(group)
        own = listed(group, naming)
        keys.append(key)
        sizes.append(len(own))
        members.extend(
            own.tolist() if isinstance(own, np.ndarray) and own.dtype.kind in "iu" else own
        )
        weights.extend(group.values() if isinstance(group, Mapping) else [1.0] * len(own))
    return keys, np.arange(len(keys), dtype=np.int64).repeat(sizes), members, weights


def seed_set_table(sets: Any, naming: Naming) -> tuple[list[Column], Naming]:
    """The table, and how the sets' own names are written."""
    if isinstance(sets, pd.DataFrame):
        sets = with_named_index(sets)
        if sets.shape[1] < 2:
            raise ValueError("seed_sets: a table has the columns set, vertex and perhaps weight")
        chosen = [0, 1] if sets.empty else _native.columns_of_seed_sets(sample_of(sets))
        places, keys = factorize(sets.iloc[:, chosen[0]])
        members = sets.iloc[:, chosen[1]]
        weights = sets.iloc[:, chosen[2]] if len(chosen) > 2 else np.ones(len(sets))
    elif scipy.sparse.issparse(sets):
        keys = list(range(sets.shape[0]))
        places, members, weights = entries_of(sets)
    elif getattr(sets, "ndim", 1) > 1:
        raise ValueError(
            "seed_sets: the rows of an array could hold members or weights: give its tolist() for "
            "members, or a sparse matrix of it for weights"
        )
    elif isinstance(sets, Iterable):
        sets = sets if hasattr(sets, "items") else list(sets)
        alone = (Number,) if hasattr(sets, "items") else (Number, str)  # not in a list of members
        if any(
            isinstance(each, alone)
            for each in (sets.values() if isinstance(sets, Mapping) else sets)
        ):
            raise ValueError(
                "seed_sets needs a list of members for each set; for one set, give {name: members} "
                "or {name: {member: weight}}"
            )
        keys, places, members, weights = _groups(sets, naming)
    else:
        raise ValueError(f"seed_sets needs a dict, a list of sets or a table, not {sets!r}")
    if all(type(key) is str and is_plain(key) for key in keys):
        of_sets = Naming(["str"])
    else:
        of_sets = Naming.of([[Ids.of(keys)]])
    names = [of_sets.name(key) for key in keys]
    if len(set(names)) < len(names):
        raise ValueError("seed_sets names a set twice")
    set_column: Column = ("set", places.astype(np.int64, copy=False), names)
    return [set_column, _column("vertex", members, naming), _weights(weights)], of_sets


def pair_table(pairs: Any, of_sources: Naming, naming: Naming) -> list[Column]:
    if isinstance(pairs, pd.DataFrame) and list(pairs.columns) != [0, 1]:
        # The library finds the two columns by their headings, as in a file.
        pairs = with_named_index(pairs)
        return [
            _column(str(label), pairs.iloc[:, place], naming if place else of_sources)
            for place, label in enumerate(pairs.columns)
        ]
    if scipy.sparse.issparse(pairs):
        sources, vertices, _ = entries_of(pairs)
    elif isinstance(pairs, Mapping | pd.Series):
        keys, places, vertices, _ = _groups(pairs, naming)
        by_source: Column = ("source", places, [of_sources.name(key) for key in keys])
        return [by_source, _column("target", vertices, naming)]
    else:
        table = pd.DataFrame(pairs if hasattr(pairs, "__array__") else listed(pairs, naming))
        if table.shape == (0, 0):
            table = pd.DataFrame(np.empty((0, 2), np.int64))
        if table.shape[1] != 2:
            raise ValueError(f"pairs have the shape (N, 2), not {table.shape}")
        sources, vertices = table.iloc[:, 0], table.iloc[:, 1]
    return [_column("source", sources, of_sources), _column("target", vertices, naming)]


def matrix_table(matrix: Any) -> list[Column]:
    array = matrix.toarray() if scipy.sparse.issparse(matrix) else as_array(matrix)
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or array.size == 0:
        raise ValueError(
            f"a matrix has numbers in the shape (vertices, columns), not {array.dtype} "
            f"in the shape {array.shape}"
        )
    if array.dtype not in (np.float32, np.float64):
        array = array.astype(np.float32)
    return [("", column, None) for column in np.atleast_2d(array.T)]
