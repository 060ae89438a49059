"""Each plot shows the result's own numbers."""

import io
import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from graphbsp import Result, plots

Run = Callable[..., Result]
# A ring with chords, and a tail whose names Matplotlib could take for a formula.
GRAPH = "".join(f"v{i},v{(i + step) % 40}\n" for i in range(40) for step in (1, 7)) + (
    "v0,$\\x$\n$\\x$,end\nlone,lone\n"
)


@pytest.fixture
def run(tmp_path: Path) -> Iterator[Run]:
    (tmp_path / "g.csv").write_text(GRAPH)

    def job(arguments: str, ranks: int = 1) -> Result:
        output = f"{len(list(tmp_path.iterdir()))}.h5"
        launcher = ["mpirun", "-np", str(ranks)] if ranks > 1 else []
        command = [os.environ["GRAPHBSP"], *arguments.split(), "-q", "-g", "g.csv", "-o", output]
        subprocess.run(launcher + command, cwd=tmp_path, check=True)
        return Result(tmp_path / output)

    yield job
    pyplot.close("all")


def drawn(figure: Figure) -> Figure:
    figure.savefig(io.BytesIO(), dpi=30)
    return figure


def counted(figure: Figure) -> int:
    return int(figure.axes[0].patches[0].get_data().values.sum())


def test_a_ranking_has_a_bar_for_each_vertex(run: Run) -> None:
    result = run("ppr --sources all --exclude source --top 5")
    row = result.lookup("v0")
    panel = drawn(plots.plot_ranking(result, "v0", top=4)).axes[0]
    assert [label.get_text() for label in panel.get_yticklabels()] == list(row.vertex[:4])
    assert "$\\x$" in list(row.vertex[:4])
    assert [bar.get_width() for bar in panel.patches] == list(row.score[:4])
    assert not drawn(plots.plot_ranking(result, "end")).axes[0].patches
    with pytest.raises(ValueError, match="several sources"):
        plots.plot_ranking(result)

    assert counted(drawn(plots.plot_scores(result))) == len(result.to_frame())
    figure = drawn(plots.plot_precision(result))
    assert counted(figure) == 43
    marks = [line.get_xdata()[0] for line in figure.axes[0].lines]
    assert marks == pytest.approx([result.file["precision"][:].mean(), 0.95])


def test_a_bar_that_dwarfs_the_others_is_cut_and_says_so(run: Run) -> None:
    result = run("ppr --source v3 --restart 0.9 --method exact")
    panel = plots.plot_ranking(result).axes[0]
    assert panel.texts[0].get_text() == "0.9 (cut)"
    assert panel.patches[1].get_width() == result.to_frame().score[1]
    with pytest.raises(ValueError, match="estimates"):
        plots.plot_precision(result)


def test_values_of_vertices(run: Run) -> None:
    result = run("pagerank")
    best = result.to_frame().nlargest(3, "score").vertex
    labels = plots.plot_ranking(result, top=3).axes[0].get_yticklabels()
    assert [label.get_text() for label in labels] == list(best)

    result = run("bfs --source v0")
    distances = result.to_frame().distance
    panel = drawn(plots.plot_scores(result)).axes[0]
    assert list(panel.patches[0].get_data().values) == list(np.bincount(distances[distances >= 0]))
    assert "1 not reached" in panel.get_xlabel()
    with pytest.raises(ValueError, match="only distance"):
        plots.plot_scores(result, "parent")
    with pytest.raises(ValueError, match="no scores"):
        plots.plot_scores(run("wcc"))


@pytest.mark.parametrize("ranks", [1, 3])
def test_statistics_of_the_run(run: Run, ranks: int) -> None:
    result = run("pagerank --iterations 300", ranks)
    steps = drawn(plots.plot_supersteps(result))
    assert len(steps.axes) == ranks
    assert steps.axes[0].dataLim.x1 == result.attrs["supersteps"] + 0.5
    first = result.attrs["seconds_load"] if ranks == 1 else result.attrs["rank_compute"][0]
    assert drawn(plots.plot_ranks(result)).axes[0].patches[0].get_height() == first
