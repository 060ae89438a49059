"""A result's ids as the user knows them: the user's own numbers, or the names that they index."""

from __future__ import annotations

import bisect
import unicodedata
from typing import Any

import numpy as np

from graphbsp.cached import cached
from graphbsp.ids import Array, Naming, narrowed, objects


class Labels:
    """`file` has the datasets, and `dictionary` is names or set_names."""

    def __init__(self, file: Any, naming: Naming, dictionary: str = "names") -> None:
        self._names = file.get(dictionary)
        self._sides = file.get("side") if dictionary == "names" else None
        self._in_byte_order = dictionary == "names"
        self._naming = naming

    @cached
    def first_of_side_1(self) -> int:
        return len(self._names) if self._sides is None else bisect.bisect_left(self._sides, 1)

    def of(self, ids: Array) -> Array:
        """In the type in which they were given. Among names, -1 becomes None."""
        known = ids >= 0
        if self._names is None:
            return narrowed(ids, self._naming.types[0] if self._naming.types else "int64")
        wanted, places = np.unique(ids[known], return_inverse=True)
        # HDF5 reads scattered elements about a hundred times slower than a whole dataset.
        scattered = 0 < 100 * len(wanted) < len(self._names)
        stored = self._names[wanted] if scattered else self._names[:][wanted]
        names = [name.decode() for name in stored.tolist()]
        split = int(np.searchsorted(wanted, self.first_of_side_1))
        sides = [self._naming.restore(names[:split], 0)] if split or not names else []
        sides += [self._naming.restore(names[split:], 1)] if split < len(names) else []
        alike = len({side.dtype for side in sides}) == 1
        found: Array = np.concatenate(sides if alike else [side.astype(object) for side in sides])
        if known.all():
            return np.reshape(found[places], ids.shape)
        labels = np.full(ids.shape, None)
        labels[known] = found.astype(object)[places]
        return labels

    def find(self, label: object, side: int | None) -> list[int]:
        """The ids that have this label: one for each side, at most."""
        name = unicodedata.normalize("NFC", self._naming.name(label)).replace("\xa0", " ")
        # A name has outer blanks only if it was quoted in the graph's file.
        return self._named(name.encode(), side) or self._named(name.strip().encode(), side)

    def _named(self, name: bytes, side: int | None) -> list[int]:
        if self._names is None:
            return [int(name)] if name.isdigit() else []
        if not self._in_byte_order:
            return [i for i, own in enumerate(self._names[:].tolist()) if own == name]
        runs = self._runs() if side is None else self._runs()[side : side + 1]
        return [i for run in runs for i in find_rising(self._names, name, run)]

    def _runs(self) -> list[range]:
        return [range(self.first_of_side_1), range(self.first_of_side_1, len(self._names))]

    def in_natural_order(self, side: int | None) -> Array:
        """The ids of all names, or of one side's. Numbers are in numeric order."""
        parts = []
        for run in self._runs() if side is None else self._runs()[side : side + 1]:
            ids = np.arange(run.start, run.stop)
            labels = self.of(ids)
            if labels.dtype == object and all(_is_number(label) for label in labels):
                labels = objects([int(each) if isinstance(each, str) else each for each in labels])
            elif labels.dtype == object:
                labels = ids
            parts.append(ids[np.argsort(labels, kind="stable")])
        return np.concatenate(parts)


def _is_number(label: object) -> bool:
    if isinstance(label, str):
        return label.removeprefix("-").isdecimal()
    return type(label) in (int, float)


def find_rising(values: Any, value: int | bytes, within: range) -> list[int]:
    """The place of `value` among rising ones, if it is there. It reads only a few of them."""
    place = bisect.bisect_left(values, value, within.start, within.stop)
    return [place] if place < within.stop and values[place] == value else []
