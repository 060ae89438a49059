"""Runs the commands and the Python of docs/tasks/ as they are printed, on made-up files."""

import os
import random
import re
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest

PAGES = Path(__file__).parents[2] / "docs" / "tasks"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(os.environ["GRAPHBSP"]).parent), prepend=os.pathsep)


def follow(page: str) -> dict[str, Any]:
    variables: dict[str, Any] = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (PAGES / page).read_text(), re.S):
        if language == "sh":
            subprocess.run(["sh", "-ec", code], check=True)
        else:
            exec(code, variables)
    return variables


def pairs(sources: int, targets: int, each: int) -> list[tuple[int, int]]:
    chance = random.Random(1)
    return [(s, t) for s in range(sources) for t in chance.sample(range(targets), each)]


def test_every_user_gets_twenty_unseen_items() -> None:
    rated = pairs(50, 80, 10)
    rows = [f"{user},{item},{1 + (user + item) % 9 / 2},1260759144\n" for user, item in rated]
    Path("ratings.csv").write_text("user,item,rating,timestamp\n" + "".join(rows))
    table = follow("recommender.md")["table"]
    assert list(table.groupby("user", observed=True).size()) == [20] * 50
    assert not set(zip(map(int, table.user), map(int, table.item), strict=True)) & set(rated)


def test_a_trainer_gets_neighbourhoods_and_a_corpus() -> None:
    edges = pairs(200, 200, 4)
    Path("edges.txt").write_text("".join(f"{a} {b}\n" for a, b in edges))
    Path("train.txt").write_text("17\n3\n120\n")
    found = follow("graph-network.md")
    assert list(found["weights"].getnnz(axis=1)) == [32] * 3
    assert list(found["vertices"][found["weights"].toarray().argmax(axis=1)]) == [17, 3, 120]
    walks = np.array(found["sentences"], dtype=int)
    assert walks.shape == (2000, 40)
    hops = set(zip(walks[:, :-1].flat, walks[:, 1:].flat, strict=True))
    assert hops <= {*edges, *((b, a) for a, b in edges)}


def test_gene_scores_solve_the_linear_system() -> None:
    genes = ["TP53", "MDM2", *(f"GENE{i}" for i in range(2, 60))]
    weights = np.zeros((60, 60))
    lines = ["gene1\tgene2\tscore\n"]
    for a, b in pairs(60, 60, 3):
        weight = (1 + (a * b) % 7) / 8
        lines.append(f"{genes[a]}\t{genes[b]}\t{weight}\n")
        weights[a, b] += weight
        weights[b, a] += weight * (a != b)
    Path("network.tsv").write_text("".join(lines) + "BRCA1\tBARD1\t0.97\n")
    Path("sets.tsv").write_text(
        "set\tgene\tweight\napoptosis\tTP53\t2.5\nother\tGENE7\t1\napoptosis\tMDM2\t1\n"
    )
    scores = follow("gene-sets.md")["scores"]
    start = np.r_[2.5, 1, np.zeros(58)] / 3.5
    exact = np.linalg.solve(np.eye(60) - 0.3 * weights / weights.sum(axis=0), 0.7 * start)
    assert list(scores.index) == ["apoptosis", "other"]
    assert scores.loc["apoptosis", "BRCA1"] == 0
    assert np.abs(scores.loc["apoptosis", genes].to_numpy() - exact).sum() < 2e-7
