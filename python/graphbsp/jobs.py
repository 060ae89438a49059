"""A method for each job, made from the table of options. The build writes their types, jobs.pyi."""

from __future__ import annotations

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Any

from graphbsp.options import JOBS, LOADING, Job
from graphbsp.result import Result


class Jobs:
    def __init__(self, graph: object, *, comm: object = None, **keywords: object) -> None:
        self._load(graph, comm, keywords)

    def _load(self, graph: object, comm: object, keywords: dict[str, Any]) -> None:
        raise NotImplementedError

    def _run(self, job: Job, keywords: dict[str, Any]) -> Result | None:
        raise NotImplementedError

    if TYPE_CHECKING:  # for the sources alone; a built package has jobs.pyi

        def __getattr__(self, job: str) -> Callable[..., Result]: ...


def _describe(method: Callable[..., object], job: Job, leading: list[str], *more: str) -> None:
    kinds = {key: option.annotation for key, option in job.options.items()}
    kinds.update(dict.fromkeys(more, "Any"))
    parameters = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in leading]
    parameters += [
        Parameter(key, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for key, kind in kinds.items()
    ]
    vars(method)["__signature__"] = Signature(parameters)
    method.__doc__ = job.describe()


def _add_method(job: Job) -> None:
    def method(self: Jobs, **keywords: object) -> Result | None:
        return self._run(job, keywords)

    method.__name__ = job.name
    method.__qualname__ = f"Graph.{job.name}"
    _describe(method, job, ["self"])
    setattr(Jobs, job.name, method)


_describe(Jobs.__init__, LOADING, ["self", "graph"], "comm")
for _job in JOBS:
    _add_method(_job)
