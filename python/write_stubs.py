"""Writes jobs.pyi, the types of the jobs' methods, into a built package."""

import importlib
import sys
import textwrap
import types
from pathlib import Path

HEAD = """\
# Written by the build, from the jobs' table of options.
from collections.abc import Hashable, Sequence
from os import PathLike
from typing import Any, Literal

from graphbsp.result import Result

class Jobs:
"""


def method(name: str, leading: str, keywords: dict[str, str], returns: str, text: str) -> str:
    parameters = "".join(f"    {key}: {kind} | None = ...,\n" for key, kind in keywords.items())
    body = textwrap.indent(f'r"""{text}"""\n', "    ")
    lines = f"def {name}(\n    {leading},\n    *,\n{parameters}) -> {returns}:\n{body}"
    return textwrap.indent(lines, "    ")


def main(folder: Path) -> None:
    # The package's own __init__ needs pandas, which a build does not.
    package = sys.modules["graphbsp"] = types.ModuleType("graphbsp")
    package.__path__ = [str(folder)]
    options = importlib.import_module("graphbsp.options")
    text = HEAD
    for job in [options.LOADING, *options.JOBS]:
        keywords = {key: option.annotation for key, option in job.options.items()}
        if job is options.LOADING:
            text += method(
                "__init__", "self, graph: Any", {**keywords, "comm": "Any"}, "None", job.describe()
            )
        else:
            returns = "Result" if job.makes_result else "None"
            text += method(job.name, "self", keywords, returns, job.describe())
    (folder / "jobs.pyi").write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
