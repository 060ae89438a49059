"""Arguments whose rows must line up with the user's own data, whatever order the library has."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse

from graphbsp.ids import Array, Naming
from graphbsp.labels import Labels
from graphbsp.options import Job


class Vertices:
    """A graph's ids. `shared` has the datasets that its results have in common."""

    def __init__(self, shared: dict[str, Any], naming: Naming, count: int) -> None:
        self._shared, self._naming, self._count = shared, naming, count
        self._made: dict[int | None, Array] = {}

    def all(self) -> Array:
        """In the library's order."""
        if None not in self._made:
            ids = self._shared.get("all_vertices", np.arange(self._count))
            self._made[None] = Labels(self._shared, self._naming).of(ids)
            self._made[None].flags.writeable = False
        return self._made[None]

    def _numbers_on(self, side: int) -> Array | None:
        """In numeric order. The library has a side's numbers as names, where 10 comes before 9."""
        types = self._naming.types or ["str" if "names" in self._shared else "int64"]
        if side >= len(types) or types[side] in ("str", "literal"):
            return None
        if side not in self._made:
            own = self.all()[self._shared["side"] == side] if "side" in self._shared else self.all()
            self._made[side] = np.sort(np.array(own.tolist()) if own.dtype == object else own)
        return self._made[side]

    def line_up(self, job: Job, keywords: dict[str, Any]) -> None:
        side = 1 if keywords.get("source_side") == 1 else 0
        for keyword, value in keywords.items():
            holds = job.options[keyword].holds if keyword in job.options else ""
            if isinstance(value, str):
                ranks_all = keyword == "sources" and value == "all" and "top" in job.options
                if ranks_all and "side" in self._shared and self._numbers_on(side) is not None:
                    keywords[keyword] = self._numbers_on(side)
            elif holds == "matrix" and isinstance(value, pd.DataFrame | pd.Series):
                keywords[keyword] = self._rows_of(keyword, value)
            elif holds == "pairs" and scipy.sparse.issparse(value):
                sources = self._numbers_on(side) if keywords.get("seed_sets") is None else None
                if sources is not None and value.shape[0] <= sources[-1]:
                    raise ValueError(
                        f"{keyword}: row i of a matrix is vertex i, so it needs a row for every "
                        "possible source. Give the whole matrix, not a batch's rows"
                    )

    def _rows_of(self, keyword: str, table: pd.DataFrame | pd.Series) -> Array:
        wanted = pd.Index(self.all(), tupleize_cols=False)
        if "side" in self._shared and table.index.nlevels == 2:
            wanted = pd.MultiIndex.from_arrays([self._shared["side"], wanted])
        unique = table.index.is_unique and wanted.is_unique
        rows = table.index.get_indexer(wanted) if unique else np.array([-1])
        if rows.min() < 0:
            raise ValueError(
                f"{keyword}: a table's index must have each vertex once, as a MultiIndex of (side, "
                "vertex) if both sides have it; or give an array in the order of graph.vertices"
            )
        try:
            return np.asarray(table.to_numpy(np.float64, na_value=np.nan)[rows])
        except (TypeError, ValueError) as error:
            raise ValueError(f"{keyword} needs numbers: {error}") from None
