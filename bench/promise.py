"""The promise of docs/ppr.md, checked against exact scores that SciPy computes."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
from scipy import sparse
from scipy.sparse.linalg import splu

Floats = npt.NDArray[np.float64]
Ids = npt.NDArray[np.int64]

ROW_SLACK = 0.15
STRICT_TIE = 1e-4


def exact_scores(edges: sparse.csr_matrix, starts: Floats, restart: float) -> Floats:
    """A column of scores for each column of `starts`. A row of `edges` has a vertex's out-edges."""
    out_weight = np.asarray(edges.sum(axis=1)).ravel()
    onward = (1 - restart) / np.where(out_weight > 0, out_weight, 1)
    step = (sparse.diags(onward) @ edges).T.tocsr()
    if edges.nnz < 5 * edges.shape[0]:  # chains and roads mix slowly, but factorise well
        visits = splu((sparse.identity(edges.shape[0]) - step).tocsc()).solve(starts)
        return np.asarray(np.maximum(visits / visits.sum(axis=0), 0))
    scores, passes = starts, 0
    while True:
        moved = step @ scores
        moved += starts * (1 - moved.sum(axis=0))
        passes += 1
        # Relative to each score that can count, however small.
        if passes % 4 == 0 and np.all(np.abs(moved - scores) <= 1e-7 * restart * (moved + 1e-10)):
            return np.asarray(moved)
        scores = moved


@dataclass
class RowFigures:
    share: float  # of right entries
    strict: float  # the same where only ties within STRICT_TIE count
    error: float  # the mean relative one of the scores


def judge_row(
    exact: Floats, factors: Floats, vertices: Ids, scores: Floats, precision: float
) -> RowFigures:
    """`factors` is 0 for a vertex that must not be ranked. `vertices` is padded with -1."""
    top = len(vertices)
    scores, vertices = scores[vertices >= 0], vertices[vertices >= 0]
    if len(set(vertices)) < len(vertices) or not np.all(factors[vertices] > 0):
        raise AssertionError(f"a vertex is repeated or must not be ranked: {vertices}")
    ranked = exact * factors
    counts = (ranked >= 1e-6 * ranked.max()) & (exact >= 1e-12) & (ranked > 0)
    top = min(top, int(counts.sum()))
    if top == 0:
        return RowFigures(1, 1, 0)
    kth = np.partition(ranked[counts], -top)[-top]
    scores, true = scores[counts[vertices]], ranked[vertices[counts[vertices]]]
    return RowFigures(
        share=np.sum(true >= kth * (1 - (1 - precision) / 5)) / top,
        strict=np.sum(true >= kth * (1 - STRICT_TIE)) / top,
        error=float(np.mean(np.abs(scores - true) / true)) if len(true) else 0,
    )


@dataclass
class Outcome:
    rows: list[RowFigures]
    estimate: float  # the mean of /precision
    precision: float

    @property
    def share(self) -> float:
        return float(np.mean([row.share for row in self.rows]))

    @property
    def strict(self) -> float:
        return float(np.mean([row.strict for row in self.rows]))

    @property
    def error(self) -> float:
        return float(np.mean([row.error for row in self.rows]))

    @property
    def bad_rows(self) -> int:
        return sum(row.share < self.precision - ROW_SLACK - 1e-9 for row in self.rows)

    def broken(self) -> list[str]:
        """The parts of the promise that do not hold."""
        checks = {
            "share": self.share >= self.precision,
            "rows": self.bad_rows <= len(self.rows) / 100,
            "error": self.error <= 1 - self.precision,
            "estimate": abs(self.estimate - self.share) <= 0.03,
        }
        return [name for name, holds in checks.items() if not holds]
