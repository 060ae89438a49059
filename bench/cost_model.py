"""The cost model of docs/cost-model.md: checks it against a run's counters, or projects it."""

from __future__ import annotations

import argparse
import math
import re
import tempfile
from pathlib import Path

import h5py

from measure import Layout, run_job, timed

WALKS, TOP, RESTART, CANDIDATES = 4000, 100, 0.15, 200
HOPS = 0.46 * WALKS / RESTART  # what groups leave of the independent walks' hops
GROUP_HOPS = 0.85 * WALKS  # of those, the ones whose walkers still carry a mass
SENDERS = 15  # a candidate's visited in-neighbours
COHORT = 6.65  # sources that set out in a superstep, for each pair of ranks
FULL_SUPERSTEPS = 128  # of the first window; each later one has WINDOW_GROWTH times the rows
WINDOW_GROWTH = 16
MOST_ROWS = 2**20
UNITS = {"MiB": 1, "GiB": 1024}


def ppr_bytes(ranks: int, refined: bool) -> float:
    """Sent for one source, by all ranks together."""
    remote = 1 - 1 / ranks
    walkers = (8 * HOPS + 4 * GROUP_HOPS) * remote + 8 * min(2.5 * ranks**2, HOPS / 5)
    even = (CANDIDATES if refined else TOP) / ranks
    offers = (ranks - 1) * (88 + 32 * math.ceil(even + 3 * math.sqrt(even)))
    inflows = 16 * CANDIDATES * -math.expm1(-SENDERS / ranks)
    refining = (ranks - 1) * (4 * CANDIDATES + 56 + inflows) if refined else 0
    return walkers + offers + refining + (12 * TOP + 16) * remote


def ppr_bytes_in_teams(ranks: int, team: int) -> float:
    """The same in teams of `team` ranks, from which a row then goes to its writer."""
    row = 12 * TOP + 20 if team < ranks else 0
    return ppr_bytes(team, True) + row * (1 - 1 / ranks)


def walk_bytes(team: int) -> float:
    """Sent for one hop of a first-order walk: the walker, and its record for the row."""
    return (8 + 12) * (1 - 1 / team)


def ppr_supersteps(ranks: int, sources: int) -> float:
    admitted = min(int(COHORT * max(1, ranks // 2)), 2048)
    steps, window = 0.0, FULL_SUPERSTEPS * admitted
    while sources > 0:
        rows = min(window, sources, MOST_ROWS)
        steps += (
            rows / admitted + math.log(WALKS * min(rows, 4 * admitted)) / -math.log(1 - RESTART) + 7
        )
        sources, window = sources - rows, WINDOW_GROWTH * window
    return steps


def pagerank_bytes(ranks: int, graph: Path) -> float:
    """Sent in one iteration: a value to each other rank that has one of the vertex's targets.

    Where a rank has three edges or more for each vertex of the graph, it gets all values.
    """
    with h5py.File(graph) as prepared:
        degrees = prepared["degree"][:]
    if degrees.mean() >= 3 * ranks:
        return float(8 * (ranks - 1) * len(degrees))
    return float(8 * (ranks - 1) * (1 - (1 - 1 / ranks) ** degrees).sum())


def planned_mib(program: Path, arguments: list[str], ranks: int) -> float:
    plan = timed([str(program), *arguments, "--dry-run", "--ranks", str(ranks), "--threads", "1"])
    amount, unit = re.findall(r"memory a rank +([\d.]+) (\w+)", plan.log)[0]
    return float(amount) * UNITS[unit]


def ppr_arguments(graph: Path, sources: int, team: int) -> list[str]:
    return ["ppr", "--graph", str(graph), *f"-s {sources} -w {WALKS} --team-size {team}".split()]


def hops_made(program: Path, walk: list[str], path: Path) -> int:
    timed([str(program), *walk, "--output", str(path)])
    with h5py.File(path) as result:
        return int((result["walk"][:, 1:] >= 0).sum())


def check_teams(program: Path, graph: Path, all_ranks: list[int], sources: int, team: int) -> None:
    print("| Ranks | `ppr` KB a source | `walk` bytes a hop |")
    print("|---" * 3 + "|")
    ppr = ppr_arguments(graph, sources, team)
    walk = ["walk", "--graph", str(graph), "-s", str(sources)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "result.h5"
        hops = hops_made(program, walk, path)
        for ranks in all_ranks:
            ranked, walked = (
                run_job(Layout(ranks, 1).command(program, job), path).facts["rank_bytes_sent"].sum()
                for job in (ppr, [*walk, "--team-size", str(team)])
            )
            cells = [
                (ranked / sources / 1e3, ppr_bytes_in_teams(ranks, team) / 1e3),
                (walked / hops, walk_bytes(team)),
            ]
            print(f"| {ranks} |", *(f"{seen:.3g} ({model:.3g}) |" for seen, model in cells))


def check(program: Path, graph: Path, all_ranks: list[int], sources: int) -> None:
    print("| Ranks | `ppr` KB a source | Unrefined | Supersteps | MiB a rank | `pagerank` MB |")
    print("|---" * 6 + "|")
    pagerank = ["pagerank", "--graph", str(graph), "--iterations", "3"]
    with tempfile.TemporaryDirectory() as folder:
        for ranks in all_ranks:
            ppr = ppr_arguments(graph, sources, ranks)
            refined, plain, vertex = (
                run_job(Layout(ranks, 1).command(program, job), Path(folder) / "result.h5").facts
                for job in (ppr, [*ppr, "--no-refine"], pagerank)
            )
            cells = [
                (refined["step_bytes_sent"].sum() / sources / 1e3, ppr_bytes(ranks, True) / 1e3),
                (plain["step_bytes_sent"].sum() / sources / 1e3, ppr_bytes(ranks, False) / 1e3),
                (refined["supersteps"], ppr_supersteps(ranks, sources)),
                (refined["peak_bytes_max"] / 2**20, planned_mib(program, ppr, ranks)),
                (vertex["step_bytes_sent"][-1] / 1e6, pagerank_bytes(ranks, graph) / 1e6),
            ]
            print(f"| {ranks} |", *(f"{seen:.3g} ({model:.3g}) |" for seen, model in cells))


def project(all_ranks: list[int], sources: int, team_size: int | None) -> None:
    for ranks in all_ranks:
        team = team_size or ranks
        sent = ppr_bytes_in_teams(ranks, team) * sources / ranks / 1e9
        print(
            f"{ranks} ranks in teams of {team}: {sent:.1f} GB sent by each, "
            f"{ppr_supersteps(team, sources * team // ranks):,.0f} supersteps"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graph", type=Path, help="a prepared graph; without one, only project")
    parser.add_argument("--ranks", type=int, nargs="+", default=[2, 4, 8, 16, 32, 64])
    parser.add_argument("--sources", type=int, default=1000)
    parser.add_argument("--team-size", type=int, help="by default all ranks are one team")
    parser.add_argument("--program", type=Path, default=Path("build/graphbsp"))
    arguments = parser.parse_args()
    work = (arguments.program, arguments.graph, arguments.ranks, arguments.sources)
    if arguments.graph and arguments.team_size:
        check_teams(*work, arguments.team_size)
    elif arguments.graph:
        check(*work)
    else:
        project(arguments.ranks, arguments.sources, arguments.team_size)


if __name__ == "__main__":
    main()
