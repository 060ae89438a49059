"""Graph's methods against the command line, bit for bit."""

import ast
import inspect
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import graphbsp
from graphbsp.options import JOBS

Command = Callable[[str], graphbsp.Result]
CALLS = [
    ("ppr", {"sources": "all", "top": 7}, "--sources all --top 7"),
    (
        "ppr",
        {"source": [6, 3], "exclude": ("neighbors", "source"), "walks": 500, "seed": 4},
        "--source 6 3 --exclude source,neighbors --walks 500 --seed 4",
    ),
    ("ppr", {"source": 3, "method": "exact", "top": "all"}, "--source 3 --method exact --top all"),
    ("recommend", {"first_source": 0, "num_sources": 9}, "--first-source 0 --num-sources 9"),
    ("walk", {"length": 9, "p": 2, "q": 0.5}, "--length 9 --p 2 --q 0.5"),
    ("pagerank", {}, ""),
    ("propagate", {"features": "x.npy", "self_loops": True}, "--features x.npy --self-loops"),
    ("betweenness", {"samples": 20}, "--samples 20"),
    ("sssp", {"source": 3}, "--source 3"),
    ("bfs", {"source": 3}, "--source 3"),
    *((job, {}, "") for job in ("wcc", "scc", "leiden", "cdlp", "lcc", "kcore", "degree")),
]
COUNT_HOPS = {"betweenness", "bfs", "wcc", "scc", "cdlp", "lcc", "kcore"}


def assert_same_bits(result: graphbsp.Result, expected: graphbsp.Result) -> None:
    assert set(result.file) - {"all_vertices"} == set(expected.file)
    for name in expected.file:
        assert result[name].tolist() == expected[name].tolist(), (result.attrs["job"], name)
    assert result.attrs["edges"] == expected.attrs["edges"]


def test_the_calls_cover_every_job() -> None:
    assert {job for job, _, _ in CALLS} == {job.name for job in JOBS} - {"partition"}


@pytest.mark.parametrize(
    ("keywords", "options"),
    [
        ({}, ""),
        ({"weighted": True, "undirected": True, "threads": 3}, "--undirected"),
        ({"names": True, "keep_duplicates": True, "edges": "disk"}, "--names --keep-duplicates"),
    ],
)
def test_every_job_on_one_graph(
    table: pd.DataFrame, command: Command, tmp_path: Path, keywords: dict, options: str
) -> None:
    table.to_csv(tmp_path / "g.csv", index=False)
    graph = graphbsp.Graph(table, **keywords)
    features = np.random.default_rng(1).normal(size=(graph.num_vertices, 5))
    np.save(tmp_path / "x.npy", features)
    for job, own, typed in CALLS:
        weighted = "--weighted" if keywords.get("weighted") and job not in COUNT_HOPS else ""
        given = {**own, "features": features} if job == "propagate" else own
        result = getattr(graph, job)(**given)
        assert_same_bits(result, command(f"{job} -g g.csv {options} {weighted} {typed}"))


def test_lists_in_memory_are_like_files(
    table: pd.DataFrame, command: Command, tmp_path: Path
) -> None:
    table.to_csv(tmp_path / "g.csv", index=False)
    (tmp_path / "sets").write_text("0 3 2\n0 6 1\n1 9 1\n")
    (tmp_path / "only").write_text("".join(f"{v}\n" for v in range(0, 90, 3)))
    (tmp_path / "pairs").write_text("0 0\n1 3\n1 12\n")
    expected = command("ppr -g g.csv --seed-sets sets --only only --exclude-pairs pairs --top 9")
    graph = graphbsp.Graph(tmp_path / "g.csv")
    members = pd.DataFrame({"set": [0, 0, 1], "vertex": [3, 6, 9], "weight": [2, 1, 1]})
    pairs = [(0, 0), (1, 3), (1, 12)]
    forms = [
        ({0: {3: 2.0, 6: 1}, 1: [9]}, range(0, 90, 3), {0: 0, 1: {12, 3}}),
        ([{3: 2, 6: 1}, np.array([9])], np.arange(0, 90, 3, np.uint8), pairs),
        (members, pd.Series(range(0, 90, 3)), pd.DataFrame(pairs, columns=["source", "vertex"])),
        (
            scipy.sparse.coo_matrix((members.weight, (members.set, members.vertex))),
            set(range(0, 90, 3)),
            scipy.sparse.coo_matrix(([1, 1, 1], np.transpose(pairs))),
        ),
        (tmp_path / "sets", str(tmp_path / "only"), np.array(pairs)),
    ]
    for sets, only, excluded in forms:
        result = graph.ppr(seed_sets=sets, only=only, exclude_pairs=excluded, top=9)
        assert_same_bits(result, expected)


def test_a_saved_result_is_the_command_lines_file(
    table: pd.DataFrame, command: Command, tmp_path: Path
) -> None:
    table.to_csv(tmp_path / "g.csv", index=False)
    expected = command("ppr -g g.csv --bipartite --num-sources 50 --top 5")
    graph = graphbsp.Graph(table, bipartite=True)
    graph.ppr(num_sources=50, top=5).save(tmp_path / "saved.h5")
    graph.ppr(num_sources=50, top=5, output=tmp_path / "direct.h5").save(tmp_path / "copy.h5")
    for name in ("saved.h5", "direct.h5", "copy.h5"):
        subprocess.run([os.environ["GRAPHBSP"], "show", tmp_path / name, "--check"], check=True)
        saved = graphbsp.Result(tmp_path / name)
        assert_same_bits(saved, expected)
        assert saved.attrs["checksum_score"] == expected.attrs["checksum_score"]
    assert not list(tmp_path.glob(".*"))


def test_a_prepared_graph_goes_both_ways(
    table: pd.DataFrame, command: Command, tmp_path: Path
) -> None:
    graph = graphbsp.Graph(table)
    graph.partition(output=tmp_path / "g.h5")
    assert_same_bits(graph.sssp(source=3), command("sssp -g g.h5 --source 3"))
    assert_same_bits(graphbsp.Graph(tmp_path / "g.h5").pagerank(), command("pagerank -g g.h5"))


def test_earlier_jobs_make_way_where_memory_is_short() -> None:
    random = np.random.default_rng(1)
    edges = (*random.integers(0, 40_000, (2, 300_000)), random.random(300_000))
    with pytest.raises(RuntimeError, match="at least") as refusal:
        graphbsp.Graph(edges, memory="1M", threads=1)
    assert "raise memory" in str(refusal.value)
    graph = graphbsp.Graph(edges, memory="26M", threads=1)
    first = graph.ppr(source=1, top=5)
    for _ in range(2):
        graph.recommend(source=1)
        graph.ppr(source=1, method="exact", normalize=0.5)
        graph.ppr(source=1, max_steps=3)
        assert_same_bits(graph.ppr(source=1, top=5), first)
        graph.sssp(source=1)


def test_parts_are_told_apart_by_the_contents_of_their_lists(tmp_path: Path) -> None:
    graph = graphbsp.Graph([(0, 1), (1, 2), (2, 0)])
    (tmp_path / "pairs").mkdir()
    identities = []
    for pair in ("0 1\n", "0 2\n", "0 1\n"):
        (tmp_path / "pairs/part-0").write_text(pair)
        result = graph.ppr(sources="all", exclude_pairs=tmp_path / "pairs", part="1/2")
        identities.append(result.attrs["part_identity"])
    assert identities[0] == identities[2] != identities[1]
    with pytest.raises(ValueError, match="regular file"):
        graph.ppr(sources=Path("pipein"), part="1/2")


def test_help_and_stubs_have_every_option() -> None:
    stub = ast.parse(Path(graphbsp.__file__).with_name("jobs.pyi").read_text())
    typed = {node.name: node for node in ast.walk(stub) if isinstance(node, ast.FunctionDef)}
    for job in JOBS:
        method = getattr(graphbsp.Graph, job.name)
        keywords = list(inspect.signature(method).parameters)[1:]
        assert keywords == [argument.arg for argument in typed[job.name].args.kwonlyargs]
        assert all(f"\n{keyword}\n" in method.__doc__ for keyword in keywords)
        assert "--" not in method.__doc__.replace("----------", "")
    assert {"bipartite", "threads", "memory", "comm"} < {
        *inspect.signature(graphbsp.Graph).parameters
    }


def test_saved_parts_merge_into_the_whole(tmp_path: Path) -> None:
    graph = graphbsp.Graph([(10, 20), (20, 35), (35, 10), (35, 99)])
    parts = [tmp_path / f"{part}.h5" for part in (1, 2)]
    merge = [os.environ["GRAPHBSP"], "merge", *parts, "-q", "-o", tmp_path / "whole.h5"]
    for path in parts:
        graph.ppr(sources="all", part=f"{path.stem}/2").save(path)
    subprocess.run(merge, check=True)
    matrix, vertices = graphbsp.Result(tmp_path / "whole.h5").to_sparse(full=True)
    assert list(vertices) == [10, 20, 35, 99]
    assert (matrix != graph.ppr(sources="all").to_sparse(full=True)[0]).nnz == 0

    graph.ppr(sources="all", part="2/2", output=parts[1])
    subprocess.run(merge, check=True)
    assert list(graphbsp.Result(tmp_path / "whole.h5").sources) == [10, 20, 35, 99]


def test_components_in_a_matrix_are_the_users_ids() -> None:
    result = graphbsp.Graph([(i, i) for i in range(12)], bipartite=True).scc()
    assert result.to_sparse(full=True)[0].toarray().tolist() == [2 * list(range(12))]
