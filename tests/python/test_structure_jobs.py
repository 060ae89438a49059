"""Features as NumPy and h5py save them, what `show` says, and what the jobs refuse."""

import os
import re
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

TRIANGLES = "1 2\n2 3\n3 1\n3 4\n4 5\n5 6\n6 4\n6 7\n"
FEATURES = np.arange(21).reshape(7, 3) % 5


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.txt").write_text(TRIANGLES)


def graphbsp(command: str, status: int = 0) -> str:
    done = subprocess.run(
        [os.environ["GRAPHBSP"], *command.split()], capture_output=True, text=True, check=False
    )
    assert done.returncode == status, done.stderr
    return done.stdout if status == 0 else done.stderr


def unchanged(features: str) -> np.ndarray:
    text = graphbsp(f"propagate -g g.txt --features {features} --hops 0 -o -")
    return np.loadtxt(text.splitlines())[:, 1:]


@pytest.mark.parametrize(
    "array",
    [
        FEATURES.astype("<f2") - 1.5,
        FEATURES.astype(">f8") / 4,
        np.asfortranarray(FEATURES.astype("<f4")),
        (FEATURES - 2).astype(">i2"),
        (FEATURES * 60).astype("u1"),
        FEATURES > 1,
        FEATURES[:, 0] - 3,
    ],
    ids=lambda array: f"{array.dtype.str}{array.shape}",
)
def test_features_of_any_type_and_order(array: np.ndarray) -> None:
    np.save("x.npy", array)
    with h5py.File("x.h5", "w") as file:
        file.create_dataset("group/x", data=array, compression="gzip")
    for name in ("x.npy", "x.h5:group/x"):
        np.testing.assert_array_equal(unchanged(name), array.reshape(7, -1))


@pytest.mark.parametrize("scaling", ["symmetric", "row", "column"])
def test_features_of_any_size_beside_uneven_weights(scaling: str) -> None:
    Path("w.txt").write_text("0 1 1\n1 0 1\n2 3 1e-19\n3 2 1e-19\n")  # A is a permutation
    features = np.tile([1e35, 1e20, -1, 0, 1e-30], (4, 1))
    np.save("x.npy", features)
    text = graphbsp(f"propagate -g w.txt --weighted --features x.npy --scaling {scaling} -o -")
    np.testing.assert_allclose(np.loadtxt(text.splitlines())[:, 1:], features, rtol=1e-5)


def test_a_result_beyond_float32_is_refused() -> None:
    Path("star.txt").write_text("0 1\n0 2\n")
    np.save("x.npy", np.full(3, 3e38))
    command = "propagate -g star.txt --features x.npy --scaling column --hops 1 -o -"
    assert "too large for float32" in graphbsp(command, status=2)


def test_the_plan_has_room_for_a_compressed_chunk() -> None:
    with h5py.File("x.h5", "w") as file:
        file.create_dataset("x", data=np.ones((4000, 800)), chunks=(4000, 800), compression="gzip")
    command = "propagate -g g.txt --num-vertices 4000 --features x.h5 --hops 1 --threads 1 -o z.h5"
    least = re.search(r"at least (\d+) MiB", graphbsp(f"{command} --memory 48M", status=1))[1]
    graphbsp(f"{command} --memory {least}M")
    with h5py.File("z.h5") as result:
        assert result.attrs["peak_bytes_max"] <= int(least) << 20


def test_bad_features_are_named() -> None:
    def refusal(features: str) -> str:
        return graphbsp(f"propagate -g g.txt --features {features} -o z.h5", status=2)

    np.save("short.npy", FEATURES[:6])
    assert "6 rows, and the graph has 7 vertices" in refusal("short.npy")
    np.save("cube.npy", np.zeros((7, 2, 2)))
    assert "(7, 2, 2)" in refusal("cube.npy")
    np.save("huge.npy", np.where(FEATURES == 4, 1e300, 0))
    assert "inf at [1, 1]" in refusal("huge.npy")
    np.save("cut.npy", FEATURES)
    os.truncate("cut.npy", 150)
    assert "cut short" in refusal("cut.npy")
    assert "neither" in refusal("g.txt")
    with h5py.File("x.h5", "w") as file:
        file["a"] = file["b"] = FEATURES
    assert "[a, b]" in refusal("x.h5")
    assert "different datasets" in refusal("x.h5:a --features-dataset b")
    assert "no dataset 'c'" in refusal("x.h5:c")
    assert "x.h5" in graphbsp("propagate -g g.txt --features x.h5:a -o x.h5", status=2)
    assert not Path("z.h5").exists()


@pytest.mark.parametrize(
    ("job", "lines"),
    [
        ("scc", ["3 distinct", "1 3", "7 1"]),
        ("leiden", ["2 distinct, of modularity 0.3672", "4 4"]),
        ("kcore", ["2 core numbers", "2 6 6", "1 1 7"]),
        ("degree", ["out_degree 1.14286 1 2 2 1", "the most in-edges: vertex out_degree"]),
        ("lcc", ["2 triangles"]),
        ("betweenness", ["the highest: vertex score 4 10"]),
        ("propagate --features x.npy --hops 0", ["3 columns", "0 1.85714 1.45686 0 4"]),
    ],
)
def test_show_sums_a_result_up(job: str, lines: list[str]) -> None:
    np.save("x.npy", FEATURES)
    graphbsp(f"{job} -g g.txt -o r.h5")
    shown = " ".join(graphbsp("show r.h5").split())
    for line in lines:
        assert line in shown
    assert " 7 " in " ".join(graphbsp("show r.h5 --vertex 7").split("\n", 2)[2].split()) + " "


def test_options_without_effect_are_refused() -> None:
    for job in ("scc", "kcore", "betweenness"):
        assert "--weighted" in graphbsp(f"{job} -g g.txt --weighted -o -", status=2)
    assert "--samples" in graphbsp("betweenness -g g.txt --samples 2 --source 1 -o -", status=2)


def test_betweenness_counts_more_paths_than_a_double_holds(tmp_path: Path) -> None:
    diamonds = 1100  # each doubles the number of paths
    sides = [(3 * i, 3 * i + side) for i in range(diamonds) for side in (1, 2)]
    edges = sides + [(side, top + 3) for top, side in sides]
    np.savetxt(tmp_path / "g.txt", edges, "%d")
    score = np.loadtxt(graphbsp("betweenness -g g.txt --source 0 -o -").splitlines())[1:, 1]
    beyond = 3 * np.arange(diamonds)[::-1]
    expected = np.column_stack([(beyond + 1) / 2, (beyond + 1) / 2, beyond])
    np.testing.assert_allclose(score, expected.ravel(), rtol=1e-9)


def test_betweenness_starts_from_both_sides_of_a_bipartite_graph(tmp_path: Path) -> None:
    (tmp_path / "g.txt").write_text("1 1\n2 1\n2 2\n")
    rows = np.loadtxt(graphbsp("betweenness -g g.txt --bipartite -o -").splitlines())
    assert rows[:, 1].tolist() == [0, 2, 2, 0]


def test_show_escapes_controls_beyond_ascii(tmp_path: Path) -> None:
    (tmp_path / "g.txt").write_text("a\u009bb café\n", encoding="utf-8")
    graphbsp("degree -g g.txt --no-header -o r.h5")
    shown = graphbsp("show r.h5")
    assert "\u009b" not in shown
    assert "9bb" in shown
    assert "café" in shown
