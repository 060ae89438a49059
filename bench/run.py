"""Times graphbsp: a line for each graph, case and way of running it.

Times are in seconds, and memory is the sum of the ranks' peaks. `answer` is prepare and compute
together, which is what a user waits for once the graph is loaded. `x limit` is that over the time
of the plain algorithm's random reads, at this machine's R on the layout's cores. `x peer` is the
peer's time over ours: the answer's with --peer-time, else the whole process's. A peer's runs and
ours take turns, so that both meet the same load on the host.
"""

from __future__ import annotations

import argparse
import functools
import itertools
import shlex
import sys
from pathlib import Path

from cases import ALL_GRAPHS, CASES, Case, Graph, Size
from measure import PHASES, Layout, peer_seconds, run_job, timed

COLUMNS = {"graph": 14, "case": 14, "layout": 6, "way": 21}
FIGURES = (*PHASES, "answer", "process", "MiB", "x limit", "prec.", "error", "peer", "x peer")
WAYS = {"input": ["text", "prepared"], "output": ["h5", "tsv"], "via": ["cli", "library", "python"]}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "./run bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--full", action="store_true", help="by default take all graphs, inputs, outputs and vias")
    add("--graphs", nargs="+", help="SHAPE:SCALE or edge lists (default social:18 grid:18)")
    add(
        "--cases",
        nargs="+",
        choices=CASES,
        default=list(CASES),
        metavar="CASE",
        help=" ".join(CASES),
    )
    layouts = [Layout(1, 1), Layout(2, 1), Layout(1, 2)]
    add("--layouts", nargs="+", type=Layout.parse, default=layouts, help="default 1x1 2x1 1x2")
    for name, choices in WAYS.items():
        add(f"--{name}", nargs="+", choices=choices, help=f"default {choices[0]}")
    add("--sources", type=int, default=10000, help="of ppr and recommend (default 10000)")
    add(
        "--verify", type=int, default=16, help="sources for precision, in a run of its own; 0: none"
    )
    add("--repeat", type=int, default=1, help="runs, of which the fastest answer counts")
    add("--options", default="", help="for every job, as in --options='--memory 256M'")
    add(
        "--peer",
        action="append",
        default=[],
        metavar="CASE=COMMAND",
        help="with {text}, {bin}, {name}, {source}, {sources}, {vertices}, {ranks} and {threads}",
    )
    add(
        "--peer-time",
        action="append",
        default=[],
        metavar="CASE=REGEX",
        help="its group captures the seconds that the peer prints",
    )
    add("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    add("--folder", type=Path, help="keeps the graphs (default BUILD/bench/graphs)")
    arguments = parser.parse_args()
    arguments.graphs = arguments.graphs or (
        ALL_GRAPHS if arguments.full else ["social:18", "grid:18"]
    )
    for name, choices in WAYS.items():
        setattr(
            arguments, name, getattr(arguments, name) or choices[: None if arguments.full else 1]
        )
    for name in ("peer", "peer_time"):
        entries = dict(entry.partition("=")[::2] for entry in getattr(arguments, name))
        if not set(entries) <= set(arguments.cases):
            parser.error(f"--{name.replace('_', '-')} must begin with one of the cases, and =")
        setattr(arguments, name, entries)
    arguments.folder = arguments.folder or arguments.build / "bench/graphs"
    return arguments


def print_line(labels: list[str], figures: list[str]) -> None:
    left = [label.ljust(width) for label, width in zip(labels, COLUMNS.values(), strict=True)]
    print(*left, *(figure.rjust(7) for figure in figures), flush=True)


class Benchmark:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.program = arguments.build / "graphbsp"
        python = ["env", f"PYTHONPATH={arguments.build / 'python'}", sys.executable]
        self.programs = {
            "cli": [str(self.program)],
            "library": [str(arguments.build / "bench/bench_library")],
            "python": [*python, str(Path(__file__).with_name("through_python.py"))],
        }
        self.read_seconds = 1e-9 * float(timed([arguments.build / "bench/bench_random_read"]).log)
        self.precision = functools.cache(self._precision)

    def figures(self, graph: Graph, name: str, layout: Layout, way: tuple[str, ...]) -> list[str]:
        case = CASES[name]
        form, ending, via = way
        program, *leading = self.programs[via]
        command = layout.command(Path(program), [*leading, *self._job(graph, case, form)])
        output = graph.folder / f"result.{ending}"
        runs, peer_runs = [], []
        for _ in range(self.arguments.repeat):
            runs.append(run_job(command, output))
            if name in self.arguments.peer:
                peer_runs.append(self._peer(graph, name, layout, runs[0].facts["vertices"]))
        best = min(runs, key=lambda run: run.answer)
        facts = best.facts
        figures = [f"{facts[f'seconds_{phase}']:.3f}" for phase in PHASES]
        figures += [
            f"{best.answer:.3f}",
            f"{best.wall:.2f}",
            str(facts["peak_bytes_sum"] >> 20),
            "-",
        ]
        if case.reads:
            reads = case.reads(Size(facts["vertices"], facts["edges"], self._sources(graph, case)))
            limit = reads * self.read_seconds / (layout.ranks * layout.threads)
            figures[-1] = f"{best.answer / limit:.2f}"
        figures += self.precision(graph, case)
        if peer_runs:
            theirs = min(peer_runs)
            ours = best.answer if name in self.arguments.peer_time else min(r.wall for r in runs)
            figures += [f"{theirs:.3f}", f"{theirs / max(ours, 1e-6):.2f}"]
        return figures

    def _sources(self, graph: Graph, case: Case) -> int:
        return int(min(self.arguments.sources, graph.possible_sources(case)))

    def _job(self, graph: Graph, case: Case, form: str) -> list[str]:
        source = graph.source(case) if "{source}" in case.job else ""
        sources = self._sources(graph, case) if "{sources}" in case.job else 0
        features = graph.features(case) if "{features}" in case.job else ""
        values = {"source": source, "sources": sources, "features": features}
        job = [word.format(**values) for word in case.job.split()]
        job += shlex.split(self.arguments.options)
        if form == "prepared":
            return [*job, "--graph", str(graph.prepared(case))]
        return [*job, "--graph", str(graph.edges(case)), *graph.options(case)]

    def _precision(self, graph: Graph, case: Case) -> list[str]:
        if not case.ranks_sources or not self.arguments.verify:
            return ["-", "-"]
        job = [*self._job(graph, case, "text"), "--verify", str(self.arguments.verify)]
        facts = run_job([str(self.program), *job], graph.folder / "verified.h5").facts
        return [f"{facts['verified_precision']:.3f}", f"{facts['verified_score_error']:.3f}"]

    def _peer(self, graph: Graph, name: str, layout: Layout, vertices: int) -> float:
        case, template = CASES[name], self.arguments.peer[name]
        values = {
            "name": graph.name,
            "text": graph.edges(case),
            "bin": graph.edges(case, "bin") if "{bin}" in template else "",
            "source": graph.source(case),
            "sources": self._sources(graph, case),
            "vertices": vertices,
            **vars(layout),
        }
        command = [word.format(**values) for word in shlex.split(template)]
        return peer_seconds(command, self.arguments.peer_time.get(name))


def main() -> int:
    arguments = parse_arguments()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(arguments)
    print(f"R = {1e9 * benchmark.read_seconds:.2f} ns")
    print_line(list(COLUMNS), list(FIGURES if arguments.peer else FIGURES[:-2]))
    ways = list(itertools.product(arguments.input, arguments.output, arguments.via))
    ways = [way for way in ways if way[1:] != ("tsv", "python")]  # its results are in memory
    failures = 0
    for spec, name, layout, way in itertools.product(
        arguments.graphs, arguments.cases, arguments.layouts, ways
    ):
        graph = Graph(spec, benchmark.program, arguments.folder)
        try:
            figures = benchmark.figures(graph, name, layout, way)
        except RuntimeError as error:
            print(error, file=sys.stderr)
            figures = ["failed"]
            failures += 1
        print_line([graph.name, name, str(layout), " ".join(way)], figures)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
