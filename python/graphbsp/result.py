"""A job's result as pandas tables and SciPy matrices. A file is read only where it is looked at."""

from __future__ import annotations

import os
import shutil
import threading
import uuid
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import scipy.sparse

from graphbsp.cached import cached
from graphbsp.ids import Array, Naming, objects
from graphbsp.labels import Labels, find_rising

FORMAT_VERSION = 1
_SCAN_ROWS = 1 << 20

# pandas 3 keeps strings in Arrow, which hangs in a child that was forked while a thread was in it.
_making_frame = threading.RLock()
os.register_at_fork(
    before=_making_frame.acquire,
    after_in_parent=_making_frame.release,
    after_in_child=_making_frame.release,
)


class Result:
    """The result of any job: rankings, walks, or a row for each vertex. This opens an HDF5 file."""

    notes: Sequence[str] = ()  # what the job told of itself, if it ran in this process
    _all_vertices: Array | None = None

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.file = h5py.File(path, "r")
        if "job" not in self.attrs or not ("vertex" in self.file or "walk" in self.file):
            raise ValueError(f"{path} is not a graphbsp result")
        if self.attrs["job"] == "partition":
            raise ValueError(f"{path} is a prepared graph, not a result")
        if self.attrs["format_version"] > FORMAT_VERSION:
            raise ValueError(f"{path} needs a later release of this module")
        self._naming = Naming(list(self.attrs.get("id_types", ())))
        self._set_naming = Naming(list(self.attrs.get("set_name_types", ())))

    def _adopt(self, ids: Naming, sets: Naming, vertices: Array | None, notes: list[str]) -> None:
        """Takes what the graph knows beyond the datasets."""
        self._naming, self._set_naming, self._all_vertices, self.notes = ids, sets, vertices, notes

    @cached
    def attrs(self) -> dict[str, Any]:
        return dict(self.file.attrs)

    def __getitem__(self, dataset: str) -> Array:
        """A copy of a dataset as it is stored, such as result["score"]."""
        return np.array(self.file[dataset][:])

    def __repr__(self) -> str:
        rows = "1 row" if self._row_count == 1 else f"{self._row_count:,} rows"
        return f"<graphbsp.Result of {self.attrs['job']}, {rows}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes an HDF5 file, as the command line does. It appears whole or not at all."""
        target = Path(path).resolve()
        if target.suffix.lower() not in (".h5", ".hdf5"):
            raise ValueError(f"{path} must end in .h5; for text, use to_frame().to_csv()")
        # Its own name for each writer, as all ranks of a script may save the same result.
        partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.h5")
        try:
            partial.touch(exist_ok=False)
            if target.exists():  # a private result stays private
                partial.chmod(target.stat().st_mode | 0o600)
            self._write(partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def _write(self, path: Path) -> None:
        # By the open file, as its name may have gone to another result since.
        opened = Path(f"/proc/self/fd/{self.file.id.get_vfd_handle()}")
        with opened.open("rb") as source, path.open("wb") as copy:
            shutil.copyfileobj(source, copy)
            copy.flush()
            os.fsync(copy.fileno())

    def close(self) -> None:
        self.file.close()

    def __enter__(self) -> Result:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached
    def names(self) -> Array | None:
        """Every name, by id; None where the ids are the user's own numbers."""
        if "names" not in self.file:
            return None
        return objects([name.decode() for name in self.file["names"][:].tolist()])

    @cached
    def sources(self) -> Array:
        """The source, or the seed set, of each row of rankings or walks."""
        return self._source_labels.of(self._first_ids(slice(None)))

    def to_frame(self) -> pd.DataFrame:
        """The whole result, with names restored and padding left out.

        Rankings have the columns source, vertex and score; walks have walk, step and vertex; other
        results have vertex and the job's datasets. A bipartite graph adds the vertex's side.
        """
        return self._frame(slice(None))

    def lookup(self, source: Hashable, side: int | None = None) -> pd.DataFrame:
        """The part of `to_frame` for one source, seed set or vertex, without reading the rest."""
        if side not in (None, 0, 1):
            raise ValueError(f"side is 0 for the first column or 1 for the second, not {side!r}")
        if side is not None and "side" not in self.file:
            raise ValueError("the graph is not bipartite")
        ids = self._source_labels.find(source, side)
        if self._per_vertex:
            rows = [
                row
                for i in ids
                for row in find_rising(self.file["vertex"], i, range(self._row_count))
            ]
        else:
            rows = [
                first + int(row)
                for first in range(0, self._row_count, _SCAN_ROWS)
                for row in np.isin(
                    self._first_ids(slice(first, first + _SCAN_ROWS)), ids
                ).nonzero()[0]
            ]
        if not rows:
            raise KeyError(source)
        return self._frame(rows)

    def to_sparse(
        self, dataset: str | None = None, *, full: bool = False
    ) -> tuple[scipy.sparse.csr_matrix, Array]:
        """A matrix, and the vertex of each column: those that the result holds, by rising id.

        Rankings give the scores, and walks the visit counts, with a row for each of `sources`.
        Other results give one row: the job's first dataset, or the one that is named.

        With `full` there is a column for every vertex, or for every one on the side of `only_side`,
        numbers in numeric order. So the matrix lines up with the one that the graph was made from.
        """
        if dataset is not None and not (isinstance(dataset, str) and dataset in self.file):
            raise ValueError(f"there is no dataset {dataset!r}, only {', '.join(self.file)}")
        if "walk" in self.file:
            ids = self.file["walk"][:]
            values = np.ones(ids.shape, np.int64)
        else:
            default = self.attrs["value_datasets"][0] if self._per_vertex else "score"
            ids = np.atleast_2d(self.file["vertex"][:])
            values = np.atleast_2d(self.file[dataset or default][:])
        if values.shape != ids.shape:
            raise ValueError(f"{dataset or default} is not a value for each vertex: read it whole")
        if self._per_vertex and (dataset or default) in self.attrs["id_datasets"]:
            labels = self._labels.of(values[values >= 0])
            if labels.dtype != object:  # numbers may be stored as names, whose order is another
                values = values.copy()
                values[values >= 0] = labels
        used = ids >= 0
        if full:
            vertices = self._every_vertex()
            columns = _places_in(vertices, ids[used])
        else:
            vertices, columns = np.unique(ids[used], return_inverse=True)
        starts = np.concatenate([[0], used.sum(axis=1).cumsum()])
        matrix = scipy.sparse.csr_matrix((values[used], columns, starts), (len(ids), len(vertices)))
        if matrix.nnz > len(vertices):
            matrix = matrix.tocsc().tocsr()  # which sorts the rows' columns, in linear time
        matrix.sum_duplicates()
        return matrix, self._labels.of(vertices)

    def _every_vertex(self) -> Array:
        if "names" in self.file:
            return self._labels.in_natural_order(self.attrs.get("only_side"))
        if self._per_vertex or "all_vertices" in self.file:
            return self["vertex" if self._per_vertex else "all_vertices"]
        if self._all_vertices is not None:
            return self._all_vertices
        if self.attrs.get("largest_id") != self.attrs["vertices"] - 1:
            raise ValueError(
                "full=True needs all of the graph's ids, and this file neither lists them nor says "
                "that they are 0 to V-1: have a Graph compute it in memory, and save that"
            )
        return np.arange(self.attrs["vertices"])

    @cached
    def _labels(self) -> Labels:
        return Labels(self.file, self._naming)

    @cached
    def _source_labels(self) -> Labels:
        if "set_names" in self.file:
            return Labels(self.file, self._set_naming, "set_names")
        return self._labels

    @property
    def _row_count(self) -> int:
        return len(self.file["walk" if "walk" in self.file else "vertex"])

    @property
    def _per_vertex(self) -> bool:
        return "source" not in self.file and "walk" not in self.file

    def _first_ids(self, rows: slice | list[int]) -> Array:
        ids = self.file["walk"][rows, 0] if "walk" in self.file else self.file["source"][rows]
        return np.asarray(ids)

    def _frame(self, rows: slice | list[int]) -> pd.DataFrame:
        ids = self.file["walk" if "walk" in self.file else "vertex"][rows]
        columns: dict[str, Any]
        if self._per_vertex:
            columns = {"vertex": self._labels.of(ids)}
            for name in self.attrs["value_datasets"]:
                values = self.file[name][rows]
                if values.ndim == 2:
                    columns.update({f"{name}_{i}": column for i, column in enumerate(values.T)})
                elif name in self.attrs["id_datasets"]:
                    columns[name] = self._labels.of(values)
                else:
                    columns[name] = values
        else:
            row, place = (ids >= 0).nonzero()
            ids = ids[row, place]
            if "walk" in self.file:
                walk = row if isinstance(rows, slice) else np.asarray(rows)[row]
                columns = {"walk": walk, "step": place, "vertex": self._labels.of(ids)}
            else:
                columns = {
                    "source": self._source_labels.of(self._first_ids(rows))[row],
                    "vertex": self._labels.of(ids),
                    "score": self.file["score"][rows][row, place],
                }
        if "side" in self.file:
            columns["side"] = (ids >= self._labels.first_of_side_1).astype(np.uint8)
        with _making_frame:
            return pd.DataFrame(columns)


def _places_in(vertices: Array, ids: Array) -> Array:
    """Where each id stands among `vertices`, which has them all."""
    if (span := int(vertices.max()) + 1) <= 2 * (len(vertices) + len(ids)):
        places = np.empty(span, np.int64)
        places[vertices] = np.arange(len(vertices))
        return places[ids]
    order = np.argsort(vertices, kind="stable")
    return order[np.searchsorted(vertices, ids, sorter=order)]
