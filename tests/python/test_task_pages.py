"""Runs the manual's Python as it is printed, on generated files of the real ones' layout."""

import os
import re
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

import graphbsp

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(os.environ["GRAPHBSP"]).parent), prepend=os.pathsep)


def follow(page: str, languages: tuple[str, ...] = ("python", "sh")) -> dict[str, Any]:
    variables: dict[str, Any] = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (CHECKOUT / page).read_text(), re.S):
        if language not in languages:
            continue
        if language == "sh":
            subprocess.run(["sh", "-ec", code], check=True)
        else:
            exec(code, variables)
    return variables


def clustered_pairs(sources: int, targets: int, each: int, clusters: int) -> np.ndarray:
    """Most join one cluster, which is a number modulo `clusters`. Low targets are hubs."""
    random = np.random.default_rng(1)
    source = np.arange(sources).repeat(each)
    cluster = np.where(random.random(len(source)) < 0.85, source, random.permutation(source))
    place = (random.random(len(source)) ** 2 * (targets // clusters)).astype(int)
    return np.unique(np.c_[source, place * clusters + cluster % clusters], axis=0)


def solve(adjacency: np.ndarray, starts: np.ndarray, restart: float) -> np.ndarray:
    """A row of scores for each row of starts."""
    step = adjacency / adjacency.sum(axis=1, keepdims=True).clip(min=1)
    visits = np.linalg.solve(np.eye(len(step)) - (1 - restart) * step.T, starts.T).T
    return visits / visits.sum(axis=1, keepdims=True)


def symmetric(pairs: np.ndarray, vertices: int) -> np.ndarray:
    adjacency = np.zeros((vertices, vertices))
    adjacency[pairs[:, 0], pairs[:, 1]] = adjacency[pairs[:, 1], pairs[:, 0]] = 1
    return adjacency


def test_the_first_examples_run() -> None:
    follow("README.md", languages=("python",))
    page = follow("docs/python.md")
    assert page["unseen"].lookup(1).vertex.tolist() == ["rye"]
    assert graphbsp.Result("unseen.h5").to_frame().equals(page["unseen"].to_frame())


def test_the_recommender_reaches_rp3beta_and_serves_a_basket() -> None:
    rated = np.unique(np.r_[clustered_pairs(150, 400, 30, 5), [[0, 1], [0, 260]]], axis=0)
    ratings = pd.DataFrame(rated, columns=["userId", "movieId"])
    ratings.assign(rating=3.5, timestamp=1260759144).to_csv("ratings.csv", index=False)
    page = follow("docs/tasks/recommender.md")
    recalls = page["recalls"]
    assert recalls["tuned"] >= 0.95 * recalls["RP3beta"] > 0.2
    assert recalls["tuned"] >= recalls["default"]

    adjacency = symmetric(rated + np.array([0, 150]), 550)
    start = np.zeros((1, 550))
    start[0, [151, 410]] = 2, 1
    exact = solve(adjacency, start, page["best"]["restart"])[0]
    exact /= adjacency.sum(axis=0).clip(min=1) ** page["best"]["normalize"]
    exact[[151, 410]] = 0
    suggested = page["suggest"]({1: 2.0, 260: 1.0})
    assert suggested.score.to_numpy() == pytest.approx(exact[150 + suggested.vertex], rel=0.1)
    assert suggested.score.to_numpy() == pytest.approx(np.sort(exact[150:])[:-11:-1], rel=0.1)

    with graphbsp.Result("items.h5") as result:
        rows = result.to_frame().astype({"source": int, "vertex": int})
    assert list(rows.groupby("source").size()) == [20] * 150
    assert rows.merge(ratings, left_on=["source", "vertex"], right_on=["userId", "movieId"]).empty


def test_neighbourhoods_line_up_with_the_features_and_help_a_model() -> None:
    random = np.random.default_rng(2)
    number = np.arange(301)  # the last has no edge
    adjacency = symmetric(clustered_pairs(300, 300, 4, 3), 301)
    words = random.random((301, 30)) < 0.1 + 0.1 * (np.arange(30) % 3 == number[:, None] % 3)
    np.savez(
        "cora.npz",
        edge_index=np.array(adjacency.nonzero()),
        x=words.astype(np.float32),
        y=number % 3,
        train_mask=number < 90,
        test_mask=number >= 150,
    )
    page = follow("docs/tasks/graph-network.md")
    weights = page["weights"].toarray()
    exact = solve(adjacency, np.eye(301), 0.15)
    assert list(np.count_nonzero(weights, axis=1)) == [32] * 300 + [1]
    assert np.mean(np.abs(weights[weights > 0] / exact[weights > 0] - 1)) < 0.05
    np.testing.assert_allclose(
        page["rows"] @ page["inputs"], weights[:64] @ page["features"], rtol=1e-4
    )
    walks = page["corpus"][page["corpus"][:, 0] < 300]
    assert walks.shape == (3000, 40)
    assert adjacency[walks[:, :-1], walks[:, 1:]].all()
    accuracies = page["accuracies"]
    assert min(accuracies["top 32"], accuracies["smoothed"]) > accuracies["own"] + 0.05


def test_gene_sets_are_solved_exactly_and_only_real_ones_are_significant() -> None:
    names = np.array([f"GENE{i}" for i in range(600)])
    pairs = clustered_pairs(600, 600, 6, 10)
    np.savetxt("m01ppi.tsv", names[pairs], fmt="%s", delimiter="\t")
    titles = ["HALLMARK_P53_PATHWAY", *(f"HALLMARK_{i}" for i in range(1, 10))]
    members = [np.arange(cluster, 600, 20) for cluster in range(10)]  # half of each cluster
    Path("h.all.v7.0.symbols.gmt").write_text(
        "".join(
            "\t".join([title, "http://example.org", "ABSENT", *names[own]]) + "\n"
            for title, own in zip(titles, members, strict=True)
        )
    )
    page = follow("docs/tasks/gene-sets.md")
    adjacency = symmetric(pairs, 600)
    starts = np.array([np.isin(np.arange(600), own) for own in members], dtype=float)
    exact = solve(adjacency, starts, 0.7)
    assert np.abs(page["scores"].loc[titles, names].to_numpy() - exact).sum(axis=1).max() < 2e-7

    own = page["sets"][titles[0]]
    assert list(page["bins"][page["permuted"](own)]) == list(page["bins"][own])
    close = page["table"].query("p < 0.01").index
    assert len(close) > 10
    assert np.mean(close.isin(names[::10])) > 0.7
    significant = (page["p_values"] <= 0.05).sum()
    assert significant["published"] >= 9
    assert significant["control"] <= 2
