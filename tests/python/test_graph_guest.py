"""Graph among the other things in a process: MPI, signals, threads and worker processes."""

import os
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import graphbsp

Script = Callable[..., str]
OPENING = """
import os, signal, sys, threading, time
import numpy as np
import graphbsp
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
edges = np.random.default_rng(0).integers(0, 20000, (2, 200000))
ENDLESS = dict(sources="all", walks=10**7, top=1)
"""


def test_it_leaves_mpi_signals_and_folders_alone(script: Script, tmp_path: Path) -> None:
    script(f"""{OPENING}
import mpi4py
mpi4py.rc.initialize = False
from mpi4py import MPI
def handlers():
    return [line for line in open("/proc/self/status") if line.startswith(("SigCgt", "SigIgn"))]
threading.Thread().start()  # glibc installs a handler of its own for the first thread
before = handlers()
os.environ["TMPDIR"] = "no-such-folder"
graphbsp.Graph(edges).ppr(source=1).to_frame()
assert handlers() == before and not MPI.Is_initialized()
""")
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


def test_ctrl_c_stops_a_job_that_shows_its_progress(script: Script) -> None:
    script(f"""{OPENING}
import io
sys.modules["ipykernel"] = sys
graph = graphbsp.Graph(edges)
before = graph.ppr(source=1)["score"]
class Cell(io.StringIO):
    def write(self, text):
        if super().write(text) and "%" in text:
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
sys.stderr = cell = Cell()
try:
    graph.ppr(**ENDLESS)
except KeyboardInterrupt:
    sys.stderr = sys.__stderr__
assert "\\r[" in cell.getvalue() and cell.getvalue().endswith("\\r")
assert (graph.ppr(source=1)["score"] == before).all()
""")


def test_the_interpreter_exits_while_a_daemon_thread_is_at_work(script: Script) -> None:
    assert not script(f"""{OPENING}
graph = graphbsp.Graph(edges, quiet=True)
threading.excepthook = lambda _: None
threading.Thread(target=lambda: graph.ppr(**ENDLESS), daemon=True).start()
time.sleep(0.2)
""")


def test_threads_share_graphs_and_files(table: pd.DataFrame, tmp_path: Path) -> None:
    graphs = [graphbsp.Graph(table, threads=2), graphbsp.Graph(table, undirected=True)]

    def query(i: int) -> list[list[float]]:
        graphs[i % 2].ppr(source=3 * (i % 7)).save(tmp_path / f"{i}.h5")
        return graphs[i % 2].ppr(source=3 * (i % 7))["score"].tolist()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(query, range(60))) == list(map(query, range(60)))


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_worker_processes(script: Script, start: str) -> None:
    script(f"""{OPENING}
import multiprocessing, warnings
warnings.simplefilter("ignore", DeprecationWarning)  # of forking beside threads
def adopt(given):
    global graph
    graph = given
def query(first):
    return graph.ppr(sources=range(first, first + 8), top=5).to_frame().score.tolist()
def keep_busy():
    while not done:
        graph.ppr(source=0).to_frame()
if __name__ == "__main__":
    graph, done = graphbsp.Graph(edges, threads=2), False
    busy = threading.Thread(target=keep_busy)
    busy.start()
    with multiprocessing.get_context("{start}").Pool(2, adopt, (graph,)) as pool:
        done = True
        assert pool.map(query, range(6)) == list(map(query, range(6)))
""")


def test_queries_leak_nothing(script: Script) -> None:
    script(f"""{OPENING}
graph = graphbsp.Graph([("a", "b"), ("b", "c"), ("c", "a")])
def resident_after(queries):
    for i in range(queries):
        graph.ppr(seed_sets={{i: ["a", "b"]}}, walks=10).attrs
        try:
            graph.ppr(source="z")
        except ValueError:
            pass
    return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE")
start = resident_after(500)
assert resident_after(4000) - start < 400_000
""")


@pytest.mark.parametrize("ranks", [2, 3, 8])
def test_teams_under_mpirun(script: Script, ranks: int) -> None:
    launcher = (os.environ.get("GRAPHBSP_MPIEXEC", "mpiexec"), "-n", str(ranks))
    text = f"""{OPENING}
import pandas as pd
from mpi4py import MPI
world = MPI.COMM_WORLD
table = pd.DataFrame(dict(source=edges[0, :1500] % 200, target=edges[1, :1500] % 200))
table = table.astype(str).radd("v").assign(weight=1 + edges[0, :1500] % 3)
shared, alone = graphbsp.Graph(table, comm=world), graphbsp.Graph(table)
def team_size(job, asked=None, **options):
    result = getattr(shared, job)(team_size=asked, **options)
    assert result.to_frame().equals(getattr(alone, job)(**options).to_frame()), (job, asked)
    return result.attrs["team_size"]
many = dict(sources="all", top=5, walks=100)
assert team_size("ppr", **many) == min(4, world.size)
assert team_size("ppr", source="v1") == world.size
assert team_size("walk", length=40) == 1
for asked in (1, 2):
    expected = asked if 2 * asked <= world.size else world.size
    assert team_size("recommend", asked, **many) == expected
team_size("ppr", 1, seed_sets=dict(a=["v1", "v2"], b=["v3"]), exclude_pairs=[("a", "v1")])
for wrong in (dict(source="absent", team_size=1), dict(source="v1", team_size=9)):
    try:
        shared.ppr(**wrong)
        assert False
    except ValueError as error:
        assert "absent" in str(error) or "team_size" in str(error)
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    shared.ppr(sources="all", walks=10**9, no_refine=True, restart=0.001, quiet=True, team_size=1)
    assert False
except KeyboardInterrupt:
    saved = shared.ppr(team_size=1, output="r.h5", **many)
assert saved.to_frame().equals(alone.ppr(**many).to_frame())
assert shared.sssp(source="v1").to_frame().equals(alone.sssp(source="v1").to_frame())
"""
    script(text, launcher)


@pytest.mark.parametrize("ranks", [1, 2, 3, 8])
def test_the_same_script_under_mpirun(script: Script, ranks: int, tmp_path: Path) -> None:
    launcher = (os.environ.get("GRAPHBSP_MPIEXEC", "mpiexec"), "-n", str(ranks))
    text = f"""{OPENING}
from mpi4py import MPI
world = MPI.COMM_WORLD
edges = edges[:, :3000] % 500
for keywords in ({{}}, {{"bipartite": True}}):
    shared, alone = graphbsp.Graph(edges, comm=world, **keywords), graphbsp.Graph(edges, **keywords)
    for job, options in [
        ("ppr", dict(seed_sets={{"a": edges[0, :3], "b": edges[0, 5:6]}}, top=7)),
        ("walk", dict(length=3)),
        ("propagate", dict(features=np.arange(alone.num_vertices))),
        ("sssp", dict(source=edges[0, 0])),
    ]:
        frame = getattr(shared, job)(**options).to_frame()
        assert frame.equals(getattr(alone, job)(**options).to_frame()), job
for unlike in (
    lambda: shared.ppr(source=edges[0, world.rank]),
    lambda: shared.wcc() if world.rank else shared.scc(),
    lambda: graphbsp.Graph(None if world.rank else edges, comm=world),
    lambda: shared.ppr(seed_sets=7 if world.rank else [edges[0, :1]]),
):
    try:
        unlike()
        assert world.size == 1
    except ValueError as error:
        assert world.rank > 0 or "different" in str(error)
if world.rank == world.size - 1:
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    shared.ppr(sources="all", walks=10**9, no_refine=True, restart=0.001, quiet=True,
               team_size=world.size)
    assert False
except KeyboardInterrupt:
    shared.pagerank().save("r.h5")
"""
    script(text, launcher)
    subprocess.run([os.environ["GRAPHBSP"], "show", tmp_path / "r.h5", "--check"], check=True)
