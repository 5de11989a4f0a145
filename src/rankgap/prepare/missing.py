"""Missing cells: dropping their rows, or filling them without inventing a factor.

A filled cell is its expectation under a factor model, plus noise as large as its column's. Without
that noise a block of filled cells is quieter than the rest, and the step passes for factors.
"""

import numpy as np
from scipy.special import ndtri

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array, IntArray
from rankgap.core.notes import Note
from rankgap.core.rows import Index, Rows, evenly, scrambled
from rankgap.core.spectrum import RowsSpectrum
from rankgap.core.words import counted
from rankgap.errors import InputError
from rankgap.prepare.cells import Cells
from rankgap.prepare.dependence import without_dependents
from rankgap.prepare.large.spectrum import LargeSpectrum
from rankgap.prepare.prepared import DroppedRows, Lines, check_size
from rankgap.prepare.size import is_large

MAX_STEPS = 100
SETTLED = 0.01  # root mean square change of the filled cells, in noise standard deviations


class Filled(Note):
    """How many cells were filled, their share of all, and the factors of the model."""

    cells: int
    share: float
    factors: int

    def __str__(self) -> str:
        model = f"a {self.factors}-factor model" if self.factors else "the column means and noise"
        return f"Filled {counted(self.cells, 'missing cell')} ({self.share:.2%}) from {model}."


class NeverTogether(Note):
    """Two groups of columns that no row has both of, and how many such pairs there are in all."""

    first: Lines
    second: Lines
    pairs: int

    def __str__(self) -> str:
        others = self.pairs - len(self.first.labels) * len(self.second.labels)
        more = f"; nor {counted(others, 'other pair')} of columns" if others else ""
        return (
            f"No row has both {self.first} and {self.second}{more}. The data cannot show whether "
            "their factors are the same ones, so the answer is the fewest that could serve both."
        )


def missing_in_rows(rows: Rows) -> Array:
    """The number of missing cells in each row."""
    missing = np.zeros(rows.n)
    for block, i, _ in rows.blocks():
        missing[i] += np.isnan(block).sum(axis=1)
    return missing


def complete_rows(cells: Cells) -> Cells:
    """Without the rows that have missing cells."""
    lines = np.flatnonzero(missing_in_rows(cells.rows) == 0)
    check_size(len(lines), cells.rows.p, " without missing cells")
    complete = cells.keeping_rows(lines)
    if (flat := complete.high - complete.low <= 8 * complete.resolution).any():
        raise InputError(
            f"The complete rows do not vary in {cells.describe(flat)}; "
            "drop the columns with the most missing cells."
        )
    return complete.noting(DroppedRows("incomplete", cells.rows.n - len(lines)))


def ready_to_fill(cells: Cells) -> Cells:
    """Without empty rows, and without columns that others determine in the complete rows."""
    missing, p = missing_in_rows(cells.rows), cells.rows.p
    if (empty := missing == p).any():
        cells = cells.keeping_rows(np.flatnonzero(~empty))
        cells, missing = cells.noting(DroppedRows("empty", int(empty.sum()))), missing[~empty]
    if p + 10 < np.sum(missing == 0) < cells.rows.n and not is_large(cells.rows):
        # Filling would blur an exact relation, so look for it where the rows are complete.
        complete = cells.keeping_rows(np.flatnonzero(missing == 0))
        if np.all(complete.high - complete.low > 8 * complete.resolution):
            found = without_dependents(complete.prepared(complete.centred()))
            cells = cells.noting(*found.notes[len(cells.notes) :])
            cells = cells.keeping_columns(np.flatnonzero(np.isin(cells.columns, found.columns)))
    return cells.noting(*_never_together(cells))


def _never_together(cells: Cells) -> list[Note]:
    scarce = np.flatnonzero(cells.count + cells.count.min() <= cells.rows.n)
    if len(scarce) < 2:
        return []
    scarce = scarce[evenly(len(scarce), 2000)]
    shared = np.zeros((len(scarce),) * 2)
    for start in range(0, cells.rows.n, 2048):
        seen = 1.0 * ~np.isnan(cells.rows[start : start + 2048, scarce])
        shared += dot(seen.T, seen)
    apart = shared == 0
    second = apart[apart.sum(axis=1).argmax()]
    first = apart[:, second].all(axis=1)
    if not second.any():
        return []
    one, other = sorted((scarce[first], scarce[second]), key=min)
    return [NeverTogether(cells.describe(one), cells.describe(other), int(apart.sum()) // 2)]


class Filler:
    """Fills the cells under any number of factors, with the same draws of noise each time."""

    def __init__(self, cells: Cells, seed: int, *, large: bool = False) -> None:
        self.rows, self.resolution, self.seed = cells.centred().rows, cells.resolution, seed
        self.share = 1 - cells.count / cells.rows.n
        self.kind = LargeSpectrum if large else RowsSpectrum
        self.start = self.kind(self.rows.then(lambda block, i, j: np.nan_to_num(block)).held())

    def filled(self, k: int) -> RowsSpectrum:
        """The centred rows, with each NaN drawn from the k-factor model that fits the others."""
        if k:
            expected, noise = _expectations(self.rows, self.start, k, self.share)
        else:
            expected, noise = self.start.rows, self.start.variances / (1 - self.share)
        down, across = np.arange(self.rows.n), np.arange(self.rows.p)

        def noisy(block: Array, i: Index, j: Index) -> Array:
            holes = np.nonzero(np.isnan(self.rows[i, j]))
            row, column, block = down[i][holes[0]], across[j][holes[1]], block.copy()
            block[holes] += self._normal(row * len(across) + column) * np.sqrt(noise[column])
            return block

        rows = expected.then(noisy).held()
        return self.kind(rows.rescaled(centre=rows.means()).held(), resolution=self.resolution)

    def _normal(self, places: IntArray) -> Array:
        """Draws that depend only on the place and the seed, as blocks may be worked out again."""
        bits = scrambled(scrambled(places) ^ np.uint64(self.seed % 2**64))
        return ndtri(((bits >> np.uint64(12)) + 0.5) / 2**52)


def _expectations(rows: Rows, start: RowsSpectrum, k: int, share: Array) -> tuple[Rows, Array]:
    """Fit k factors by EM with parameter expansion (Liu, Rubin and Wu, 1998), refilling each step.

    `share` is the part of each column that is missing. Returns the rows and the noise variances.
    """
    n, filled, variances = rows.n, start.rows, start.variances
    scaled = start.correlation
    loadings = scaled.components(k) * np.sqrt(scaled.leading(k) * variances[:, None])
    noise = variances * np.maximum(1 - (loadings**2).sum(axis=1) / variances, 0.01)
    offset: Array = np.zeros(rows.p)
    for _ in range(MAX_STEPS):
        weighted = loadings / noise[:, None]
        doubt = np.linalg.inv(np.eye(k) + loadings.T @ weighted)
        scores = filled.times(weighted @ doubt)
        moment = scores.T @ scores / n + doubt
        cross = filled.transposed_times(scores) / n
        slopes = np.linalg.solve(moment, cross.T).T
        residual = filled.squares() / n - (slopes * cross).sum(axis=1)
        # Filled cells carry no noise, so only the others measure it.
        noise = np.maximum(residual + share * noise, 1e-14 * variances)
        loadings = slopes @ np.linalg.cholesky(moment)

        previous, refilled = filled, _refilled(rows, scores, slopes, offset).held()
        offset = refilled.means()
        filled = refilled.rescaled(centre=offset)
        change = filled.then(lambda block, i, j, old=previous: block - old[i, j]).squares()  # type: ignore[misc]
        if np.sum(change / noise) < SETTLED**2 * n * share.sum():
            break
    return filled.held(), noise


def _refilled(rows: Rows, scores: Array, slopes: Array, offset: Array) -> Rows:
    return rows.then(
        lambda block, i, j: np.where(np.isnan(block), offset[j] + scores[i] @ slopes[j].T, block)
    )
