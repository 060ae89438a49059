"""The Python module against the program's own text output."""

import io
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import h5py
import pandas as pd
import pytest

import graphbsp

Run = Callable[[str, str], graphbsp.Result]
NAMED = 'from,to\nNAN,007\n007,Zoë\nZoë,"a,b"\nZoë,NAN\nnull,NAN\n'
WIDE = "5 4000000000\n4000000000 9007199254740993\n"


def program(folder: Path, arguments: str) -> str:
    command = [os.environ["GRAPHBSP"], *arguments.split(), "--quiet"]
    return subprocess.check_output(command, cwd=folder, text=True)


@pytest.fixture
def run(tmp_path: Path) -> Run:
    def on_graph(graph: str, arguments: str) -> graphbsp.Result:
        (tmp_path / "g.csv").write_text(graph)
        program(tmp_path, f"{arguments} -g g.csv -o a.h5")
        return graphbsp.Result(tmp_path / "a.h5")

    return on_graph


def test_rankings_agree_with_the_text(run: Run, tmp_path: Path) -> None:
    result = run(NAMED, "ppr --sources all")
    expected = pd.read_table(
        io.StringIO(program(tmp_path, "ppr --sources all -g g.csv -o -")),
        names=["source", "vertex", "score"],
        dtype={"source": str, "vertex": str, "score": "float32"},
        na_filter=False,
    )
    pd.testing.assert_frame_equal(result.to_frame(), expected)
    pd.testing.assert_frame_equal(
        result.lookup("Zoë"), expected[expected.source == "Zoë"].reset_index(drop=True)
    )
    matrix, vertices = result.to_sparse()
    assert matrix.nnz == len(expected)
    for source, vertex, score in expected.itertuples(index=False):
        assert matrix[list(result.sources).index(source), list(vertices).index(vertex)] == score
    with pytest.raises(KeyError):
        result.lookup("Zo")


def test_seed_sets(run: Run, tmp_path: Path) -> None:
    (tmp_path / "sets.txt").write_text("late 9007199254740993\nearly 5\n")
    result = run(WIDE, "ppr --seed-sets sets.txt")
    assert list(result.sources) == ["late", "early"]
    assert result.lookup("late").vertex.tolist() == [9007199254740993]
    matrix, vertices = result.to_sparse()
    assert matrix.toarray()[0].tolist() == [0, 0, 1]
    assert vertices.tolist() == [5, 4000000000, 9007199254740993]


def test_walks(run: Run) -> None:
    result = run(WIDE, "walk --length 4")
    assert result.lookup(4000000000).to_dict("list") == {
        "walk": [1, 1],
        "step": [0, 1],
        "vertex": [4000000000, 9007199254740993],
    }
    assert len(result.to_frame()) == result.to_sparse()[0].sum() == 6


def test_columns_of_names_are_restored(run: Run) -> None:
    result = run(NAMED, "bfs --source 007")
    assert result.lookup("a,b").to_dict("records") == [
        {"vertex": "a,b", "distance": 2, "parent": "Zoë"}
    ]
    assert list(result.names) == ["007", "NAN", "Zoë", "a,b", "null"]
    assert pd.isna(result.to_frame().set_index("vertex").parent["null"])
    assert result.to_sparse()[0].toarray().tolist() == [[0, 2, 1, 2, -1]]


def test_sides(run: Run) -> None:
    result = run("1 1\n2 1\n", "pagerank --bipartite")
    assert result.lookup(1).side.tolist() == [0, 1]
    assert result.lookup("1", side=1).score[0] == result.to_frame().score.max()


def test_format_one_opens_and_other_files_are_refused(tmp_path: Path) -> None:
    with graphbsp.Result(Path(__file__).parents[1] / "data/result-1/rankings.h5") as result:
        assert result.lookup("b").to_dict("list") == {
            "source": ["b"],
            "vertex": ["b"],
            "score": [1],
        }
    h5py.File(tmp_path / "other.h5", "w").close()
    with pytest.raises(ValueError, match="not a graphbsp result"):
        graphbsp.Result(tmp_path / "other.h5")
