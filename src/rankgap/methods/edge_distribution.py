"""Onatski's edge distribution estimator."""

from dataclasses import replace
from functools import partial

import numpy as np

from rankgap.core.arrays import Array, IntArray
from rankgap.core.notes import Note
from rankgap.core.selection import TIE, Selection
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.methods.registry import method

MAX_PASSES = 20

ed_method = partial(
    method,
    needs=Needs.LEADING,
    question="gap",
    assumes="light tails; a regular noise edge",
    spare=5,
    batched=True,
)


class Unsettled(Note):
    """The passes cycle, `between` two ranks if there is only one replicate."""

    between: tuple[int, int] | None

    def __str__(self) -> str:
        cycle = " between {} and {}".format(*self.between) if self.between else ""
        return f"does not settle: its passes cycle{cycle}"


def _gap_above_slope(top: Array, max_rank: int, index: IntArray, abscissa: IntArray) -> Selection:
    """The last gap above twice the slope of the eigenvalues at `index` on abscissa^(2/3)."""
    x = abscissa ** (2 / 3)
    x = x - x.mean(axis=-1, keepdims=True)
    slope = (x * np.take_along_axis(top, index, axis=-1)).sum(axis=-1) / (x * x).sum(axis=-1)
    gaps = top[..., :max_rank] - top[..., 1 : max_rank + 1]
    tie = TIE * top[..., :max_rank]
    return Selection.last_above(gaps, np.maximum(2 * np.abs(slope)[..., None], tie))


@ed_method("ed", good_for="correlated noise; weak and dominant factors", default=True)
def edge_distribution(spectrum: Spectrum, max_rank: int) -> Selection:
    """The last eigenvalue gap that is too wide for the noise edge (Onatski, 2010).

    The slope comes from the five eigenvalues after the current rank, which starts at q.
    """
    top = spectrum.leading(max_rank + 5)
    rank = np.full(top.shape[:-1], max_rank)
    for _ in range(MAX_PASSES):
        index = rank[..., None] + np.arange(5)
        answer = _gap_above_slope(top, max_rank, index, index)
        if np.array_equal(answer.rank, rank):
            return answer
        previous, rank = rank, np.asarray(answer.rank)
    return replace(answer, notes=(Unsettled(None if rank.ndim else (int(previous), int(rank))),))


@ed_method("ed_one_pass", good_for="reproducing the rank paper's ED column")
def edge_distribution_one_pass(spectrum: Spectrum, max_rank: int) -> Selection:
    """ED with one regression, of l_q..l_(q+4) on q^(2/3)..(q+4)^(2/3)."""
    top = spectrum.leading(max_rank + 4)
    j = np.broadcast_to(max_rank + np.arange(5), (*top.shape[:-1], 5))
    return _gap_above_slope(top, max_rank, j - 1, j)
