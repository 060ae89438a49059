"""A result that a Graph's job has left in memory."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np

from graphbsp import _native
from graphbsp.cached import cached
from graphbsp.display import Display
from graphbsp.ids import Array, objects
from graphbsp.result import Result
from graphbsp.turns import Turns


class Texts:
    """Strings that each end in a NUL, indexed like an HDF5 dataset of them."""

    def __init__(self, text: bytes) -> None:
        self.text = text

    @cached
    def starts(self) -> Array:
        """Where each begins, and the total."""
        return np.concatenate([[0], np.flatnonzero(np.frombuffer(self.text, np.uint8) == 0) + 1])

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int | slice | Array) -> Any:
        if isinstance(index, slice):
            return objects(self.text.split(b"\0")[:-1][index])
        begins, ends = self.starts[:-1][index].tolist(), (self.starts[1:][index] - 1).tolist()
        if isinstance(begins, int):
            return self.text[begins:ends]
        return objects([self.text[begin:end] for begin, end in zip(begins, ends, strict=True)])


class MemoryResult(Result):
    """Its `file` is a dict of the datasets, which are NumPy arrays."""

    def __init__(self, datasets: dict[str, Any], attributes: _native.Attributes) -> None:
        self.file = datasets
        self._attributes = attributes

    @cached
    def attrs(self) -> dict[str, Any]:
        return self._attributes.to_dict()

    def close(self) -> None:
        pass

    def _write(self, path: Path) -> None:
        texts = {name: self.file[name].text for name in ("set_names", "names") if name in self.file}
        shared = {*texts, "side", "all_vertices"} if self._per_vertex else {*texts, "side"}
        Turns().call(
            _native.save,
            os.fsencode(path),
            {name: array for name, array in self.file.items() if name not in shared},
            self.attrs,
            texts.get("set_names"),
            texts.get("names"),
            self._labels.first_of_side_1 if "side" in self.file else None,
            Display(redraws=False),
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "attrs": self.attrs, "_attributes": None}
