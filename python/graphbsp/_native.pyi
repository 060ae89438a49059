"""The compiled module, which is for this package alone. Its source is in python/binding."""

from typing import Any, TypeAlias

import numpy.typing as npt

from graphbsp.display import Display

_Table: TypeAlias = list[tuple[str, npt.NDArray[Any], list[str] | None]]
_Settings: TypeAlias = list[tuple[str, list[str] | list[bytes] | None, _Table | None]]

class Attributes:
    def to_dict(self) -> dict[str, Any]: ...

class KeptGraph:
    def __init__(self, settings: _Settings, comm: int | None, display: Display) -> None: ...
    def describe(self, display: Display) -> dict[str, Any]: ...
    def run(
        self, job: str, settings: _Settings, attributes: dict[str, Any], display: Display
    ) -> tuple[dict[str, npt.NDArray[Any]], Attributes, bytes | None]: ...

def describe_jobs() -> list[dict[str, Any]]: ...
def describe_loading() -> dict[str, Any]: ...
def columns_to_read(table: _Table, settings: _Settings) -> list[int]: ...
def columns_of_seed_sets(table: _Table) -> list[int]: ...
def save(
    path: bytes,
    datasets: dict[str, npt.NDArray[Any]],
    attributes: dict[str, Any],
    set_names: bytes | None,
    names: bytes | None,
    first_of_side_1: int | None,
    display: Display,
) -> None: ...
def end_other_calls() -> None: ...
