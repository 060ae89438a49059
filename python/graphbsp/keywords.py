"""A call's keywords as the library's settings. The library checks their values."""

from __future__ import annotations

import difflib
import os
from pathlib import Path
from typing import Any

import numpy as np

from graphbsp import lists
from graphbsp.ids import Column, Naming
from graphbsp.options import LOADING, Job, Option

# An option's name, and either its values or a table in place of its file.
Setting = tuple[str, list[str] | list[bytes] | None, list[Column] | None]


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def settings_of(job: Job, keywords: dict[str, Any], naming: Naming) -> tuple[list[Setting], Naming]:
    """Also returns how the names of the seed sets are written, or else those of the sources."""
    settings: list[Setting] = []
    of_sources = naming
    pairs = []
    for keyword, value in keywords.items():
        option = job.options.get(keyword) or _refuse(job, keyword)
        if value is None:
            continue
        if option.arity == "flag":
            settings += _flag(job, option, value)
        elif option.placeholder == "ID":
            ids = lists.listed(value, naming) if option.arity == "many" else [value]
            settings.append((option.name, [naming.name(each) for each in ids], None))
        elif not option.holds or is_path(value):
            _refuse_name_for_file(option, value)
            settings.append((option.name, [_text(option, value)], None))
        elif option.holds == "seed sets":
            table, of_sources = lists.seed_set_table(value, naming)
            settings.append((option.name, None, table))
        elif option.holds == "pairs":
            pairs.append((option.name, value))
        elif option.holds == "matrix":
            settings.append((option.name, None, lists.matrix_table(value)))
        else:
            settings.append((option.name, None, lists.vertex_table(value, naming)))
    settings += [(name, None, lists.pair_table(value, of_sources, naming)) for name, value in pairs]
    return settings, of_sources


def _refuse(job: Job, keyword: str) -> Option:
    name = "Graph" if job is LOADING else job.name
    close = difflib.get_close_matches(keyword, job.options, n=1)
    hint = f"; did you mean {close[0]}?" if close else ""
    if keyword in LOADING.options or keyword == "comm":
        hint = "; give it to Graph"
    raise TypeError(f"{name}() got an unexpected keyword argument '{keyword}'{hint}")


def _refuse_name_for_file(option: Option, value: object) -> None:
    if option.holds != "vertices" or not isinstance(value, str) or value in ("all", "-"):
        return
    if "\0" not in value and not Path(value).exists():
        raise ValueError(
            f"{option.keyword}: there is no file {value!r}; for a vertex, give [{value!r}]"
        )


def _flag(job: Job, option: Option, value: object) -> list[Setting]:
    if not isinstance(value, int | np.bool_ | np.integer) or value not in (0, 1):
        raise ValueError(f"{option.keyword} is True or False, not {value!r}")
    chosen = option if value else job.options.get(f"no_{option.keyword}")
    return [(chosen.name, ["true"], None)] if chosen else []


def _text(option: Option, value: object) -> bytes:
    if isinstance(value, list | tuple | set | frozenset):
        words = [str(word) for word in value]
        # The order matters in columns, and not in exclude.
        same = [
            choice for choice in option.choices if set(choice.split(",")) == set(words or ["none"])
        ]
        value = same[0] if same else ",".join(words)
    return os.fsencode(value if isinstance(value, os.PathLike) else str(value))
