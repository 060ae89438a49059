"""A pandas table as the library's rules for tables see it, which are those for a file."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from graphbsp.ids import Column, as_array, factorize, native_numbers

_SAMPLE_ROWS = 1000


def plain_column(heading: str, values: Any) -> Column:
    """A column that holds no ids. Where it holds no numbers either, the library reads its text."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
        return heading, native_numbers(as_array(values)), None
    try:
        places, distinct = factorize(values)
    except TypeError:  # lists, for one
        places, distinct = factorize(values.astype(str))
    return heading, places, [str(value).encode(errors="replace").decode() for value in distinct]


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A named index holds data, as after groupby or set_index. It becomes the first columns."""
    names = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(names) if names else frame


def sample_of(frame: pd.DataFrame, *, as_text: bool = False) -> list[Column]:
    """The first rows, from which the library chooses the columns."""
    head = frame.iloc[:_SAMPLE_ROWS].astype(object) if as_text else frame.iloc[:_SAMPLE_ROWS]
    return [
        plain_column(label if isinstance(label, str) else f"column {label}", head.iloc[:, place])
        for place, label in enumerate(frame.columns)
    ]
