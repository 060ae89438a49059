"""A result file, read only where it is looked at."""

from __future__ import annotations

import bisect
import os
import unicodedata
from functools import cached_property
from typing import Any

import h5py
import numpy as np
import numpy.typing as npt
import pandas as pd
import scipy.sparse

FORMAT_VERSION = 1
_SCAN_ROWS = 1 << 20

Ids = npt.NDArray[np.int64]
Labels = npt.NDArray[Any]  # names, or ids where there are none


class Result:
    """An HDF5 result of any job: rankings, walks, or a row for each vertex."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.file = h5py.File(path, "r")
        self.attrs: dict[str, Any] = dict(self.file.attrs)
        if "job" not in self.attrs or not ("vertex" in self.file or "walk" in self.file):
            raise ValueError(f"{path} is not a graphbsp result")
        if self.attrs["job"] == "partition":
            raise ValueError(f"{path} is a prepared graph, not a result")
        if self.attrs["format_version"] > FORMAT_VERSION:
            raise ValueError(f"{path} needs a later release of this module")

    def close(self) -> None:
        self.file.close()

    def __enter__(self) -> Result:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def names(self) -> npt.NDArray[np.object_] | None:
        """Every name, by id; None where the ids are the user's own numbers."""
        return _texts(self.file["names"][:]) if "names" in self.file else None

    @cached_property
    def sources(self) -> Labels:
        """The source, or the seed set, of each row of rankings or walks."""
        return self._source_labels(self._first_ids(slice(None)))

    def to_frame(self) -> pd.DataFrame:
        """The whole result, with names restored and padding left out.

        Rankings have the columns source, vertex and score; walks have walk, step and vertex; other
        results have vertex and the job's datasets. A bipartite graph adds the vertex's side.
        """
        return self._frame(slice(None))

    def lookup(self, source: int | str, side: int | None = None) -> pd.DataFrame:
        """The part of `to_frame` for one source, seed set or vertex, without reading the rest."""
        ids = self._ids_of(source, side)
        if self._per_vertex:
            rows = [row for i in ids for row in _find(self.file["vertex"], i)]
        else:
            count = len(self.file["walk" if "walk" in self.file else "source"])
            rows = [
                first + int(row)
                for first in range(0, count, _SCAN_ROWS)
                for row in np.isin(
                    self._first_ids(slice(first, first + _SCAN_ROWS)), ids
                ).nonzero()[0]
            ]
        if not rows:
            raise KeyError(source)
        return self._frame(rows)

    def to_sparse(self, dataset: str | None = None) -> tuple[scipy.sparse.csr_matrix, Labels]:
        """A matrix, and the vertex of each column: those that the result holds, by rising id.

        Rankings give the scores, and walks the visit counts, with a row for each of `sources`.
        Other results give one row: the job's first dataset, or the one that is named.
        """
        if "walk" in self.file:
            ids = self.file["walk"][:]
            values = np.ones(ids.shape, np.int64)
        else:
            default = self.attrs["value_datasets"][0] if self._per_vertex else "score"
            ids = np.atleast_2d(self.file["vertex"][:])
            values = np.atleast_2d(self.file[dataset or default][:])
        used = ids >= 0
        vertices, columns = np.unique(ids[used], return_inverse=True)
        starts = np.concatenate([[0], used.sum(axis=1).cumsum()])
        matrix = scipy.sparse.csr_matrix((values[used], columns, starts), (len(ids), len(vertices)))
        matrix.sum_duplicates()
        return matrix, self._labels(vertices)

    @property
    def _per_vertex(self) -> bool:
        return "source" not in self.file and "walk" not in self.file

    def _first_ids(self, rows: slice | list[int]) -> Ids:
        ids = self.file["walk"][rows, 0] if "walk" in self.file else self.file["source"][rows]
        return np.asarray(ids)

    def _frame(self, rows: slice | list[int]) -> pd.DataFrame:
        ids = self.file["walk" if "walk" in self.file else "vertex"][rows]
        columns: dict[str, Any]
        if self._per_vertex:
            columns = {"vertex": self._labels(ids)}
            for name in self.attrs["value_datasets"]:
                values = self.file[name][rows]
                columns[name] = (
                    self._labels(values) if name in self.attrs["id_datasets"] else values
                )
        else:
            row, place = (ids >= 0).nonzero()
            ids = ids[row, place]
            if "walk" in self.file:
                walk = row if isinstance(rows, slice) else np.asarray(rows)[row]
                columns = {"walk": walk, "step": place, "vertex": self._labels(ids)}
            else:
                columns = {
                    "source": self._source_labels(self._first_ids(rows))[row],
                    "vertex": self._labels(ids),
                    "score": self.file["score"][rows][row, place],
                }
        if "side" in self.file:
            columns["side"] = (ids >= self._first_of_side_1).astype(np.uint8)
        return pd.DataFrame(columns)

    def _source_labels(self, ids: Ids) -> Labels:
        return self._labels(ids, "set_names" if "set_names" in self.file else "names")

    def _labels(self, ids: Ids, dictionary: str = "names") -> Labels:
        """Names, with None for -1; or the ids themselves."""
        if dictionary not in self.file:
            return ids
        known = ids >= 0
        wanted, places = np.unique(ids[known], return_inverse=True)
        stored = self.file[dictionary]
        # HDF5 reads scattered elements about a hundred times slower than a whole dataset.
        scattered = 0 < 100 * len(wanted) < len(stored)
        labels = np.full(ids.shape, None)
        labels[known] = _texts(stored[wanted] if scattered else stored[:][wanted])[places]
        return labels

    @cached_property
    def _first_of_side_1(self) -> int:
        if "side" not in self.file:
            return len(self.file["names"])
        return bisect.bisect_left(self.file["side"], 1)

    def _ids_of(self, source: int | str, side: int | None) -> list[int]:
        if side is not None and "side" not in self.file:
            raise ValueError("the graph is not bipartite")
        name = unicodedata.normalize("NFC", str(source)).replace("\xa0", " ")
        # A name has outer blanks only if it was quoted in the graph's file.
        return self._ids_named(name.encode(), side) or self._ids_named(name.strip().encode(), side)

    def _ids_named(self, name: bytes, side: int | None) -> list[int]:
        if "set_names" in self.file:
            return [int(i) for i in (self.file["set_names"][:] == name).nonzero()[0]]
        if "names" not in self.file:
            return [int(name)] if name.isdigit() else []
        names = self.file["names"]
        bounds = (0, self._first_of_side_1, len(names))
        sides = (0, 1) if side is None else (side,)
        return [i for s in sides for i in _find(names, name, bounds[s], bounds[s + 1])]


def _texts(stored: npt.NDArray[Any]) -> npt.NDArray[np.object_]:
    return np.array([text.decode() for text in stored.tolist()], dtype=object)


def _find(rising: h5py.Dataset, value: int | bytes, begin: int = 0, end: int = -1) -> list[int]:
    end = len(rising) if end < 0 else end
    place = bisect.bisect_left(rising, value, begin, end)
    return [place] if place < end and rising[place] == value else []
