"""Every kind of input goes round with its own ids, and bad input raises."""

import pickle
import re
from collections.abc import Callable, Hashable
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import graphbsp

Graph = graphbsp.Graph
PATH = [(0, 1), (1, 2), (2, 3)]


def typed(values: object) -> list[tuple[type, object]]:
    return [(type(value), value) for value in np.asarray(values, dtype=object).tolist()]


@pytest.mark.parametrize(
    "ids",
    [
        [5, 2**40, 2**63 - 1, 0],
        ["b", "7", "007", "Zoë"],
        ["a", " a", "a\tb", "Zoe\u0308"],
        [1, "1", -4, "x"],
        [(0, 1), (1, 0), "(0, 1)", 2.5],
        [-3, 2**70, 4, 5],
    ],
)
@pytest.mark.parametrize("form", [list, pd.DataFrame, nx.DiGraph])
def test_ids_come_back_as_given(ids: list[Hashable], form: Callable, tmp_path: Path) -> None:
    edges = [(ids[a], ids[b]) for a, b in PATH]
    graph = Graph(pd.DataFrame(edges, dtype=object) if form is pd.DataFrame else form(edges))
    result = graph.ppr(sources=ids[:2], method="exact")
    result.save(tmp_path / "r.h5")
    copy = pickle.loads(pickle.dumps(graph)).ppr(sources=ids[:2], method="exact")
    for each in (
        result,
        graphbsp.Result(tmp_path / "r.h5"),
        pickle.loads(pickle.dumps(result)),
        copy,
    ):
        assert typed(each.sources) == typed(pd.Series(ids[:2], dtype=object))
        assert typed(each.lookup(ids[0]).vertex) == typed(pd.Series(ids, dtype=object))
        assert sorted(map(repr, each.to_sparse(full=True)[1].tolist())) == sorted(map(repr, ids))
    assert graph.bfs(source=ids[0]).lookup(ids[3]).parent.tolist() == [ids[2]]


@pytest.mark.parametrize("kind", ["int16", "uint32", "float64", ">i4", "Int64", "category", "str"])
def test_columns_of_any_type(kind: str) -> None:
    frame = pd.DataFrame(PATH, columns=["from", "to"])
    edges = np.array(PATH, kind) if kind == ">i4" else frame.astype(kind)
    first = "0" if kind == "str" else 0
    vertices = Graph(edges).ppr(source=first).to_frame().vertex
    assert vertices.astype(int).tolist() == [0, 1, 2, 3]
    assert vertices[0] == first
    if kind in ("int16", "uint32", "float64"):
        assert vertices.dtype == kind


def test_arrays_of_any_layout(table: pd.DataFrame) -> None:
    rows = table[["source", "target"]].to_numpy()
    expected = Graph(table).pagerank().to_frame()
    columns = (rows[:, 0], rows[:, 1])
    for edges in (rows, rows.T, rows.T.copy(), rows[::-1], rows.tolist(), rows.T.tolist(), columns):
        pd.testing.assert_frame_equal(Graph(edges).pagerank().to_frame(), expected)


def test_a_bipartite_table_keeps_each_sides_type(tmp_path: Path) -> None:
    ratings = pd.DataFrame(
        {"note": [[1], [], [], []], "item": list("xyyz"), "user": [10, 10, 9, 9], "rating": 4.5}
    )
    graph = Graph(ratings, columns=("user", "item", "rating"), bipartite=True, weighted=True)
    basket = graph.ppr(seed_sets={7: {"x": 2.0}}, source_side=1, only_side=0)
    basket.save(tmp_path / "r.h5")
    for result in (basket, graphbsp.Result(tmp_path / "r.h5")):
        assert result.to_frame()[["source", "vertex"]].to_numpy().tolist() == [[7, 10], [7, 9]]
        assert typed(result.to_sparse(full=True)[1]) == typed([9, 10])
    assert graph.degree().to_frame().vertex.tolist() == [10, 9, "x", "y", "z"]
    ratings.to_csv(tmp_path / "g.csv", columns=["user", "item"], index=False)
    assert Graph(tmp_path / "g.csv", bipartite=True).vertices.tolist() == [10, 9, "x", "y", "z"]


@pytest.mark.parametrize("shape", [(40, 40), (25, 130)])
def test_a_ranking_lines_up_with_the_matrix(shape: tuple[int, int], tmp_path: Path) -> None:
    matrix = scipy.sparse.random(*shape, density=0.05, random_state=3, format="lil")
    matrix[shape[0] - 1] = 0
    options = {"only_side": 1} if shape[0] != shape[1] else {}
    graph = Graph(matrix, weighted=True)
    graph.ppr(sources="all", top="all", method="exact", **options).save(tmp_path / "r.h5")
    scores, columns = graphbsp.Result(tmp_path / "r.h5").to_sparse(full=True)

    whole = (scipy.sparse.bmat([[None, matrix], [matrix.T, None]]) if options else matrix).toarray()
    step = whole / np.maximum(whole.sum(axis=1, keepdims=True), 1e-300)
    visits = np.linalg.inv(np.eye(len(whole)) - 0.85 * step)
    exact = visits / visits.sum(axis=1, keepdims=True)
    assert columns.tolist() == list(range(shape[1]))
    np.testing.assert_allclose(scores.toarray(), exact[: shape[0], -shape[1] :], atol=1e-6)


def test_a_matrix_counts_by_its_values() -> None:
    stored = scipy.sparse.coo_matrix(([2, 3, 0, 4], ([0, 0, 0, 1], [1, 1, 2, 2])), shape=(4, 4))
    graph = Graph(stored)
    assert graph.sssp(source=0)["distance"].tolist() == [0, 5, 9, np.inf]
    assert graph.degree()["out_degree"].tolist() == [1, 1, 0, 0]
    assert stored.nnz == 4


def test_networkx_agrees() -> None:
    network = nx.les_miserables_graph()
    network.add_node("Nobody")
    for weighted, weight in ((False, None), (True, "weight")):
        scores = Graph(network, weighted=weighted).pagerank().to_frame().set_index("vertex").score
        assert scores.to_dict() == pytest.approx(nx.pagerank(network, weight=weight, tol=1e-12))
    women = nx.davis_southern_women_graph()
    degrees = Graph(women, bipartite=True).degree().to_frame().set_index("vertex")
    assert degrees.out_degree.to_dict() == dict(women.degree)
    assert degrees.side.to_dict() == dict(women.nodes(data="bipartite"))


def test_lists_as_pandas_has_them() -> None:
    ratings = pd.DataFrame({"user": [1, 1, 2, 2, 2], "item": [1, 2, 1, 3, 4]})
    graph = Graph(ratings, bipartite=True)

    def items(**keywords: object) -> set[int]:
        return set(graph.ppr(only_side=1, **keywords).to_frame().vertex)

    shown = pd.DataFrame({"item": [2], "user": [1]})
    assert items(source=1, exclude_pairs=shown) == {1, 3, 4}
    assert items(source=1, exclude_pairs=shown[:0]) == {1, 2, 3, 4}
    members = pd.DataFrame({"item": [3, 4], "set": ["cart", "cart"]})
    for sets in (members, {"cart": ratings.item[ratings.item > 2]}):
        assert items(seed_sets=sets, source_side=1, exclude="source") == {1, 2}


@pytest.mark.parametrize("edges", [PATH, [("a", "b"), ("b", "c")]])
def test_a_list_with_nothing_left_gives_no_row(edges: list, tmp_path: Path) -> None:
    graph = Graph(edges)
    results = [graph.ppr(seed_sets={"cart": cart}, missing="skip") for cart in ([], [9], [8, 9])]
    for job in (graph.ppr, graph.recommend, graph.walk):
        results += [job(sources=sources, missing="skip") for sources in ([], [9])]
    for result in results:
        result.save(tmp_path / "r.h5")
        assert result.to_frame().empty
        assert result.to_sparse(full=True)[0].shape == (0, graph.num_vertices)
        with graphbsp.Result(tmp_path / "r.h5") as saved:
            assert saved.to_frame().empty
    assert not graph.betweenness(sources=[9], missing="skip")["score"].any()


def test_ids_that_outgrow_the_arrays_type_are_widened() -> None:
    assert Graph(np.array(PATH, np.int8), num_vertices=300).ppr(source=200).sources.tolist() == [
        200
    ]
    huge = pd.DataFrame({"source": np.array([2**63 + 1], np.uint64), "target": [-1]})
    assert Graph(huge, names=True).vertices.tolist() == [-1, 2**63 + 1]


def test_three_edges_are_read_the_right_way_round() -> None:
    rows = np.array(PATH)
    for edges in (rows, rows.T, list(rows), rows.tolist(), tuple(rows.T), tuple(PATH), set(PATH)):
        assert Graph(edges).bfs(source=0)["distance"].tolist() == [0, 1, 2, 3]
    assert Graph(rows.T, columns=(2, 1)).bfs(source=3)["distance"].tolist() == [3, 2, 1, 0]


def test_all_sources_of_a_side_are_in_numeric_order() -> None:
    graph = Graph(pd.DataFrame({"user": [10, 9, 100], "item": [1, 1, 2]}), bipartite=True)
    scores, items = graph.ppr(sources="all", only_side=1).to_sparse(full=True)
    assert items.tolist() == [1, 2]
    assert (scores.toarray() > 0).tolist() == [[True, False], [True, False], [False, True]]
    with pytest.raises(ValueError, match="read-only"):
        graph.vertices[0] = 1


def test_times_as_ids_and_a_prepared_graphs_types(tmp_path: Path) -> None:
    days = pd.date_range("2020-01-01", periods=4)
    graph = Graph(pd.DataFrame({"source": days[:-1], "target": days[1:]}))
    for first in (days[0], days.to_numpy()[0], days[0].to_pydatetime()):
        assert graph.ppr(seed_sets=[np.array([first])]).to_frame().vertex.tolist() == list(days)
    Graph(nx.grid_2d_graph(2, 2)).partition(output=tmp_path / "g.h5")
    assert Graph(tmp_path / "g.h5").bfs(source=(0, 0)).lookup((1, 1)).distance.tolist() == [2]


def test_features_follow_their_index() -> None:
    graph = Graph([("b", "a"), ("c", "b")])
    features = pd.DataFrame({"x": [3.0, 2.0, 1.0]}, index=["c", "b", "a"])
    spread = graph.propagate(features=features, hops=1, restart=0, scaling="row").to_frame()
    assert dict(zip(spread.vertex, spread.features_0, strict=True)) == {"a": 0, "b": 1, "c": 2}


@pytest.mark.parametrize(
    ("edges", "keywords", "message"),
    [
        (None, {}, "a graph is a path"),
        ([], {}, "empty"),
        (np.zeros((2, 0), int), {}, "empty"),
        (np.ones((2, 2), int), {}, "ambiguous"),
        (np.ones((3, 3)), {}, "SciPy"),
        (np.array(PATH).T.tolist(), {}, "ambiguous"),
        (np.ones((3, 9)), {"columns": (1, 2, 3)}, "(E, 3)"),
        (np.ma.masked_equal(PATH, 3), {}, "masked"),
        (nx.to_pandas_adjacency(nx.path_graph(4)), {}, "adjacency"),
        (scipy.sparse.eye(3), {"num_vertices": 9}, "num_vertices=3"),
        (nx.path_graph(3), {"weighted": True}, "attribute 'weight'"),
        ("no-such-file.txt", {}, "no-such-file.txt"),
        ("a\0b", {}, "NUL"),
        (np.array([*PATH, (3, -1)]), {}, "names=True"),
        (pd.DataFrame([*PATH, (3, None)]), {}, "row 4"),
        ([("a", "b"), ("b", None), ("c", "d")], {}, "row 2"),
        ([([1], 2), (2, 3), (3, 4)], {}, "cannot be ids"),
        ([(0, 1, 1.0), (1, 2, -1.0), (2, 3, 1.0)], {"weighted": True}, "row 2: the weight -1"),
        (PATH, {"weighted": True}, "has none"),
        (pd.DataFrame(PATH, columns=["a", "b"]), {"columns": ("a", "c")}, "'c'"),
        (scipy.sparse.eye(3, dtype=complex), {}, "real numbers"),
        (PATH, {"threads": 0}, "threads must be at least 1"),
        (PATH, {"undirected": "no"}, "True or False"),
        (PATH, {"format": "mtx"}, "format is for files"),
        (PATH, {"comm": 0}, "mpi4py"),
    ],
)
def test_bad_graphs_raise(edges: object, keywords: dict, message: str) -> None:
    with pytest.raises(ValueError, match=re.escape(message)):
        Graph(edges, **keywords)


def test_bad_calls_raise_and_leave_the_graph_usable() -> None:
    graph = Graph(PATH)
    calls = [
        ({}, "sources='all'"),
        ({"source": []}, "source is given an empty value"),
        ({"sources": []}, "lists no vertex"),
        ({"sources": [0, 9]}, "Give missing='skip'"),
        ({"source": "--top"}, "'--top' is not in the graph"),
        ({"source": 0, "restart": float("nan")}, "restart needs a number"),
        ({"source": 0, "top": -1}, "top"),
        ({"source": 0, "walks": 10, "precision": 0.9}, "precision"),
        ({"source": 0, "checkpoint": "c"}, "checkpoint needs output"),
        ({"source": 0, "output": "no-such-folder/r.h5"}, "no-such-folder"),
        ({"seed_sets": {"a": [0], "b": []}}, "'b' is empty"),
        ({"seed_sets": {"a": {0: -1}}}, "negative"),
        ({"seed_sets": {"a": pd.Series({0: 2.0, 1: 1.0})}}, "series.to_dict()"),
        ({"sources": np.array([True, False, True])}, "flatnonzero"),
        ({"seed_sets": {0: 1.0, 1: 2.0}}, "{member: weight}"),
        ({"seed_sets": np.eye(4)}, "members or weights"),
        ({"sources": [2], "exclude_pairs": scipy.sparse.eye(1, 4)}, "whole matrix"),
        ({"sources": "TP53"}, "['TP53']"),
        ({"seed_sets": [0, 1]}, "{name: members}"),
    ]
    for keywords, message in calls:
        with pytest.raises(ValueError, match=re.escape(message)):
            graph.ppr(**keywords)
    with pytest.raises(TypeError, match="did you mean restart"):
        graph.ppr(source=0, restrat=0.5)
    with pytest.raises(ValueError, match="output"):
        graph.walk(length=10**6, walks=10**9)
    assert graph.ppr(sources=[0, 9], missing="skip").sources.tolist() == [0]
    graph.close()
    with pytest.raises(ValueError, match="closed"):
        graph.wcc()


def test_a_named_index_holds_data() -> None:
    ratings = pd.DataFrame({"user": [1, 1, 2], "item": [7, 8, 7], "rating": [3, 4, 5], "time": 9})
    expected = Graph(ratings, bipartite=True).degree().to_frame()
    for table, columns in [
        (ratings.set_index("user"), None),
        (ratings.groupby(["user", "item"]).max(), None),
        (ratings.set_index("user"), ("user", "item")),
        (ratings.set_index("user", drop=False), None),
        (ratings.rename_axis("row"), (1, 2)),
    ]:
        assert Graph(table, columns=columns, bipartite=True).degree().to_frame().equals(expected)
    with pytest.raises(ValueError, match="order"):
        Graph(ratings, columns={"user", "item"})


def test_a_table_of_seed_sets_is_read_as_its_file_is(tmp_path: Path) -> None:
    graph = Graph([(i, (i + 1) % 9) for i in range(9)])
    for columns in [
        {"set": "a", "gene": [5, 8], "rank": [1, 50]},
        {"set": "a", "weight": [1, 2], "node": [5, 8]},
        {"gene": [5, 8], "set": "a", "note": "x", "score": [0.5, 2]},
    ]:
        table = pd.DataFrame(columns)
        table.to_csv(tmp_path / "sets.csv", index=False)
        from_file = graph.ppr(seed_sets=tmp_path / "sets.csv", exclude_pairs=[])
        assert graph.ppr(seed_sets=table).to_frame().equals(from_file.to_frame())
    for table in (graph.leiden().to_frame(), pd.DataFrame({"node": [5, 8], "weight": [1, 2]})):
        with pytest.raises(ValueError, match="sets"):
            graph.ppr(seed_sets=table)
