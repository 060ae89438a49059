"""One timed run, of graphbsp or of a peer."""

from __future__ import annotations

import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py

PHASES = ("load", "prepare", "compute", "write")
_SECONDS_IN = {"h": 3600, "min": 60, "s": 1}


@dataclass(frozen=True)
class Layout:
    ranks: int
    threads: int

    @staticmethod
    def parse(text: str) -> Layout:
        ranks, threads = text.split("x")
        return Layout(int(ranks), int(threads))

    def __str__(self) -> str:
        return f"{self.ranks}x{self.threads}"

    def command(self, program: Path, arguments: list[str]) -> list[str]:
        launcher = ["mpirun", "-np", str(self.ranks)] if self.ranks > 1 else []
        if launcher and self.threads > 1:
            launcher += ["--map-by", f"slot:PE={self.threads}"]
        return [*launcher, str(program), *arguments, "--threads", str(self.threads)]


@dataclass(frozen=True)
class Timing:
    wall: float
    log: str
    facts: dict[str, Any]

    @property
    def answer(self) -> float:
        return float(self.facts["seconds_prepare"] + self.facts["seconds_compute"])


def timed(command: list[str]) -> Timing:
    root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    start = time.perf_counter()
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | root,
    )
    if done.returncode != 0:
        raise RuntimeError(f"status {done.returncode} from {' '.join(command)}\n{done.stdout}")
    return Timing(time.perf_counter() - start, done.stdout, {})


def run_job(command: list[str], output: Path) -> Timing:
    """The facts are the result's attributes, or for text those that the log gives."""
    timing = timed([*command, "--output", str(output)])
    if output.suffix == ".h5":
        with h5py.File(output) as result:
            timing.facts.update(result.attrs)
    else:
        timing.facts.update(_facts_in(timing.log))
    output.unlink()
    return timing


def _facts_in(log: str) -> dict[str, float]:
    def last(pattern: str) -> str:
        return str(re.findall(pattern, log)[-1]).replace(",", "")

    def seconds(text: str) -> float:
        return sum(float(n) * _SECONDS_IN[unit] for n, unit in re.findall(r"([\d.]+) (\w+)", text))

    facts = {f"seconds_{p}": seconds(last(rf"\b{p} ([\d. hmins]+)")) for p in PHASES}
    facts["vertices"] = int(last(r"graph: ([\d,]+) vert"))
    facts["edges"] = int(last(r"graph: .* ([\d,]+) edge"))
    facts["peak_bytes_sum"] = int(last(r"peak memory ([\d,]+) MiB")) << 20
    return facts


def peer_seconds(command: list[str], pattern: str | None) -> float:
    timing = timed(command)
    if pattern is None:
        return timing.wall
    found = re.findall(pattern, timing.log)
    if not found:
        raise RuntimeError(f"{pattern} is not in the output of {command[0]}:\n{timing.log}")
    return float(found[-1])
