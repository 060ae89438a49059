"""The jobs' table of options, as Python spells it: keywords, types, docstrings and messages."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from graphbsp import _native

# Where Python differs from the command line.
_OWN_HELP = {
    "output": "A file to write in place of a result in memory: HDF5 for .h5, else TSV",
    "checkpoint": "Save progress in this folder now and then; the same call resumes",
    "columns": "Source, target and perhaps weight: by a table's labels, or else by number, from 1",
    "features": "A row for each vertex, in the order of graph.vertices",
    "memory": "The most that the graph and its jobs may take, such as '8G'",
}
_DATA_HELP = {
    "vertices": "Also a list or an array.",
    "seed sets": "Also {set: members}, {set: {member: weight}}, a table or a sparse matrix.",
    "pairs": "Also {source: vertices}, a table, a list of pairs or a sparse matrix.",
    "matrix": "Also an array, or a table with the vertices as its index.",
}


@dataclass(frozen=True)
class Option:
    name: str
    help: str
    placeholder: str
    choices: list[str]
    arity: str  # flag, one or many
    holds: str  # what a file that it names has in it; empty if it names none
    scope: str  # job, graph, both or command line
    default: Any

    @property
    def keyword(self) -> str:
        """top for --top, and edge_num for --edgeNum."""
        return re.sub("([A-Z])", r"_\1", self.name[2:]).lower().replace("-", "_")

    @property
    def annotation(self) -> str:
        if self.arity == "flag":
            return "bool"
        if self.holds or self.placeholder == "ID":
            return "Any"
        if any("," in word for word in [*self.choices, self.placeholder]):
            return "str | Sequence[Hashable]"
        if self.choices:
            return f"Literal{self.choices}"
        if self.placeholder in ("FILE", "DIR"):
            return "str | PathLike[str]"
        numbers = {"N": "int", "X": "float", "SECONDS": "float", "K": "int", "SIZE": "float"}
        if self.placeholder not in numbers:
            return "str"
        takes_words = self.placeholder in ("SIZE", "K") or isinstance(self.default, str)
        return numbers[self.placeholder] + (" | str" if takes_words else "")

    def describe(self) -> str:
        text = _OWN_HELP.get(self.keyword) or in_keywords(self.help)
        if self.choices:
            text += ": " + ", ".join(map(repr, self.choices))
        if self.default is not None and self.arity != "flag":
            text += f" (default {self.default!r})"
        return f"{self.keyword}\n    {text}. {_DATA_HELP.get(self.holds, '')}".rstrip()


@dataclass(frozen=True)
class Job:
    name: str
    summary: str
    makes_result: bool
    options: dict[str, Option]  # by keyword

    def describe(self) -> str:
        lines = "\n".join(option.describe() for option in self.options.values())
        return f"{self.summary}.\n\nParameters\n----------\n{lines}\n"


def _job(row: dict[str, Any], scope: str) -> Job:
    options = [Option(**option) for option in row["options"]]
    own = [each for each in options if each.scope in (scope, "both") and each.holds != "graph"]
    return Job(row["name"], row["summary"], row["makes_result"], {o.keyword: o for o in own})


JOBS = [_job(row, "job") for row in _native.describe_jobs()]
LOADING = _job(_native.describe_loading(), "graph")

_BY_NAME = {option.name: option for job in [*JOBS, LOADING] for option in job.options.values()}
# Text in quotes is the user's own, and stays as it is.
_MENTION = re.compile(
    r"(?<!\w)'[^'\n]*'|(?<![\w-])(--[a-zA-Z][\w-]*)(?: (\w[\w,.\[\]/-]*[\w\]]|\w))?"
)


def _respell(mention: re.Match[str]) -> str:
    option, word = _BY_NAME.get(mention[1]), mention[2]
    if option is None:
        return mention[0]
    rest = f" {word}" if word else ""
    if option.arity == "flag":
        spelling = "header=False" if option.name == "--no-header" else f"{option.keyword}=True"
        return spelling + rest
    if word and (word in option.choices or word == "all" or option.keyword == "columns"):
        if option.keyword != "columns" or "," in word:
            return f"{option.keyword}={word!r}"
    elif word and (word[0].isdigit() or word[0].isupper()):
        return f"{option.keyword}={word}"
    elif word and option.keyword == "format" and word not in ("is", "needs", "contradicts"):
        return f"format={word!r}"
    return option.keyword + rest


def in_keywords(message: str) -> str:
    """The command line's message, with `missing='skip'` for `--missing skip`."""
    return _MENTION.sub(_respell, message).replace("; see --help", "")
