"""The user's ids, which may be any hashable values, as the library's numbers or names, and back.

A result's attribute `id_types` has a type for each side of the graph:

- a NumPy type, such as int64, where the ids are whole numbers;
- `str`, where they are strings that a file could hold as they are;
- `literal` otherwise. A name is then the id's Python literal, or the id itself if it is a string
  that cannot be taken for one: `(1, 2)` for a tuple, `7` for a number, `'7'` and `abc` for strings.
"""

from __future__ import annotations

import ast
import datetime
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

Array = npt.NDArray[Any]
Column = tuple[str, Array, list[str] | None]  # a heading; numbers; the names that they index


def is_plain(text: str) -> bool:
    """Whether the library keeps this name as it is."""
    return text.isprintable() and text == text.strip() and unicodedata.is_normalized("NFC", text)


def _looks_like_literal(text: str) -> bool:
    return text[:1] in "0123456789-('\"" or text[:2] in ("b'", 'b"') or text in ("True", "False")


def _stands_for_itself(text: str) -> bool:
    return is_plain(text) and not _looks_like_literal(text)


@dataclass(frozen=True)
class _Time:
    text: str

    def __repr__(self) -> str:
        return f"Timestamp({self.text!r})"


def _builtin(value: object) -> object:
    """Equal ids must get the same name, whatever library made them."""
    if isinstance(value, np.number | np.bool_ | np.str_ | np.bytes_):
        value = value.item()
    if isinstance(value, np.datetime64 | datetime.datetime) and not pd.isna(value):
        return _Time(pd.Timestamp(value).isoformat())
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return tuple(map(_builtin, value)) if type(value) is tuple else value


def name_of(value: object, literal: bool) -> str:
    if type(value) is not str and type(value) is not int:
        value = _builtin(value)
    if isinstance(value, str) and (not literal or not value or _stands_for_itself(value)):
        return value
    return ascii(value)


def objects(values: Sequence[object]) -> Array:
    """A flat array, also of tuples."""
    return np.fromiter(values, dtype=object, count=len(values))


def as_array(values: Any) -> Array:
    if np.ma.is_masked(values):  # type: ignore[no-untyped-call]
        raise ValueError("an array has masked values: leave them out, or fill them in")
    return np.asarray(values)


def narrowed(numbers: Array, kind: str) -> Array:
    """A copy in the user's own type, unless that cannot hold them."""
    if np.dtype(kind).kind == "f":
        fits = np.abs(numbers).max(initial=0) <= 2 ** (np.finfo(kind).nmant + 1)
    else:
        fits = np.iinfo(kind).min <= int(numbers.min(initial=0))
        fits = fits and int(numbers.max(initial=0)) <= np.iinfo(kind).max
    return numbers.astype(kind if fits else numbers.dtype)


def native_numbers(values: Array) -> Array:
    """In a type that the library reads, without a copy where they are in one."""
    if values.dtype.kind == "b":
        return values.view(np.uint8)
    if values.dtype.kind == "f" and values.dtype.itemsize not in (4, 8):
        return values.astype(np.float64)
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def factorize(values: Any) -> tuple[Array, list[Any]]:
    """Each value's place among the distinct ones, or -1 where it is missing; and those."""
    # Given a Series of objects, some versions of pandas turn them into numbers.
    places, found = pd.factorize(np.asarray(values) if values.dtype == object else values)
    distinct = list(found) if found.dtype.kind in "mM" else found.tolist()
    return places.astype(np.int64, copy=False), distinct


@dataclass
class Ids:
    """A column of ids: whole numbers, or places among the distinct values with -1 for none."""

    numbers: Array
    distinct: list[Any] | None
    type: str

    @staticmethod
    def of(values: Any) -> Ids:
        if not hasattr(values, "dtype"):
            values = np.asarray(values) if isinstance(values, range) else objects(list(values))
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf":
            numbers = as_array(values)
            # NaN passes, so that the library names its row.
            if numbers.dtype.kind != "f" or not np.any(np.modf(np.abs(numbers))[0] > 0):
                return Ids(native_numbers(numbers), None, numbers.dtype.name)
        try:
            places, distinct = factorize(values)
        except TypeError as error:
            raise ValueError(f"these cannot be ids: {error}") from None
        kinds = set(map(type, distinct))
        whole = all(issubclass(kind, int | np.integer) and kind is not bool for kind in kinds)
        if whole and places.min(initial=0) >= 0 and all(0 <= each < 2**63 for each in distinct):
            return Ids(np.array(distinct, np.int64)[places], None, "int64")
        plain = all(issubclass(kind, str) for kind in kinds) and all(map(is_plain, distinct))
        return Ids(places, distinct, "str" if plain else "literal")


@dataclass
class Naming:
    """How the ids of a graph, or the names of some seed sets, are written."""

    types: list[str] = field(default_factory=list)  # by side; empty for ids that came from a file
    objects: dict[str, Hashable] = field(default_factory=dict)  # by name, for the type `literal`

    @staticmethod
    def of(sides: Iterable[Iterable[Ids]]) -> Naming:
        """For the columns of each side."""
        columns = [list(side) for side in sides]
        types = []
        for side in columns:
            kinds = {ids.type for ids in side if len(ids.numbers)} or {"int64"}
            numbers = not kinds & {"str", "literal"}
            types.append(kinds.pop() if len(kinds) == 1 else "int64" if numbers else "literal")
        naming = Naming(["literal"] * len(types) if "literal" in types else types)
        if naming.literal:
            for value in (
                value for side in columns for ids in side for value in ids.distinct or ()
            ):
                if (other := naming.objects.setdefault(naming.name(value), value)) != value:
                    raise ValueError(f"the ids {other!r} and {value!r} cannot be told apart")
        return naming

    @property
    def literal(self) -> bool:
        return "literal" in self.types

    @property
    def needs_names(self) -> bool:
        return self.literal or "str" in self.types

    def name(self, value: object) -> str:
        return name_of(value, self.literal)

    def column(self, heading: str, ids: Ids) -> Column:
        if ids.distinct is None:
            return heading, ids.numbers, None
        literal = self.literal
        return heading, ids.numbers, [name_of(value, literal) for value in ids.distinct]

    def restore(self, names: list[str], side: int = 0) -> Array:
        """The ids that these names of one side stand for."""
        kind = self.types[side] if self.types else "str"
        if kind == "str":
            return objects(names)
        if kind == "literal":
            return objects([self._object(name) for name in names])
        numbers = [int(float(name) if "E" in name else name) for name in names]
        small = all(-(2**63) <= number < 2**63 for number in numbers)
        return narrowed(np.array(numbers, np.int64 if small else object), kind)

    def _object(self, name: str) -> object:
        if name in self.objects:
            return self.objects[name]
        try:
            return ast.literal_eval(name) if _looks_like_literal(name) else name
        except (ValueError, SyntaxError):
            return name  # that of an object which has no literal
