"""The correlations of the continuous variables that are thought to lie behind ordinal items."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Self

import numpy as np
from scipy.special import ndtri

from rankgap.core.algebra import dot, eigenpairs
from rankgap.core.arrays import Array, BoolArray, IntArray
from rankgap.core.notes import Note
from rankgap.core.rows import BLOCK_CELLS, Rows
from rankgap.core.spectrum import CovarianceSpectrum, to_correlation
from rankgap.core.words import counted
from rankgap.errors import InputError, option
from rankgap.prepare.polychoric_pairs import off_the_boundary, polychoric, polyserial

MAX_LEVELS = 11  # a scale from 0 to 10
MAX_COLUMNS = 1000  # half a million pairs, which take about a minute
LOWEST_EIGENVALUE = 1e-3


class LatentKinds(Note):
    """How many columns were taken as yes/no, as ordinal with more levels, and as continuous."""

    binary: int
    graded: int
    continuous: int

    @property
    def name(self) -> str:
        """What the correlations are called."""
        if not self.binary + self.graded:
            return "Pearson"
        items = "polychoric" if self.graded else "tetrachoric"
        return f"{items} and polyserial" if self.continuous else items

    def __str__(self) -> str:
        if not (items := self.binary + self.graded):
            return f"No column has {MAX_LEVELS} levels or fewer, so the correlations are Pearson's."
        beside = f" and {counted(self.continuous, 'continuous column')}" if self.continuous else ""
        return f"Used {self.name} correlations, for {counted(items, 'ordinal item')}{beside}."


class EmptyCells(Note):
    """Pairs of items whose table of counts had to be mended."""

    pairs: int

    def __str__(self) -> str:
        return (
            "Empty cells would have put the correlation at 1 or -1 in "
            f"{counted(self.pairs, 'pair')} of items; up to half an observation was put in them."
        )


class UnseenPairs(Note):
    """Pairs of columns that do not both vary in the rows that they share."""

    pairs: int

    def __str__(self) -> str:
        return (
            f"The correlation is taken as 0 in {counted(self.pairs, 'pair')} of columns that "
            "never vary in the same rows."
        )


class Smoothed(Note):
    """The matrix of pairwise estimates was not positive definite."""

    lowest: float
    largest_change: float

    def __str__(self) -> str:
        return (
            f"The correlation matrix had an eigenvalue of {self.lowest:.2g} and was made positive "
            f"definite, which moved no correlation by more than {self.largest_change:.2g}."
        )


class LatentSpectrum(CovarianceSpectrum):
    """The spectrum of a polychoric matrix. It keeps the `cells`, for parallel analysis."""

    cells: Array

    @property
    def correlation(self) -> Self:  # type: ignore[override]
        return self


@dataclass(frozen=True)
class LatentCorrelation:
    """A positive definite correlation `matrix` of these `cells`, with `notes` on the estimates."""

    matrix: Array
    cells: Array
    notes: tuple[Note, ...]

    @property
    def spectrum(self) -> LatentSpectrum:
        spectrum = LatentSpectrum(self.matrix, len(self.cells))
        spectrum.cells = self.cells
        return spectrum

    @property
    def smoothed(self) -> bool:
        return any(isinstance(note, Smoothed) for note in self.notes)


def mostly_ordinal(values: Array) -> bool:
    """Whether `latent_correlation` would take more than half of the columns as ordinal."""
    # Continuous columns show that in their first rows, and need not be sorted whole.
    start = np.sort(values[: 10 * MAX_LEVELS], axis=0)
    few = np.flatnonzero((np.diff(start, axis=0) > 0).sum(axis=0) < MAX_LEVELS)
    return 2 * sum(_Item.of(j, values[:, j]) is not None for j in few.tolist()) > values.shape[1]


def latent_correlation(values: Array) -> LatentCorrelation:
    """Polychoric, polyserial or Pearson correlations, as the two columns of each pair call for.

    `values` has shape (n, p). Each pair uses the rows in which neither column is NaN. A column is
    ordinal if it has at most 11 distinct values, with at least two rows to a value on average.
    """
    if values.shape[1] > MAX_COLUMNS:
        raise InputError(
            f"Polychoric correlations of {values.shape[1]:,} columns would take too long; "
            f"keep at most {MAX_COLUMNS:,}, or use {option('correlation', 'pearson')}."
        )
    values = np.asarray(values, dtype=np.float64)
    scores = values - np.nanmean(values, axis=0)
    scores /= np.maximum(np.sqrt(np.nanmean(scores * scores, axis=0)), np.finfo(float).tiny)
    matrix, known = _pairwise_pearson(scores)
    items = [_Item.of(j, column) for j, column in enumerate(values.T)]
    ordinal = np.array([item is not None for item in items])
    found = [item for item in items if item is not None]
    for item in found:
        others = np.flatnonzero(~ordinal & known[item.column])
        _fill_polyserial(matrix, item, scores, others)
    mended = _fill_polychoric(matrix, found, known) if len(found) > 1 else 0

    binary = sum(len(item.cuts) == 1 for item in found)
    notes: list[Note] = [LatentKinds(binary, len(found) - binary, len(items) - len(found))]
    if mended:
        notes.append(EmptyCells(mended))
    if unseen := int(np.triu(~known, 1).sum()):
        notes.append(UnseenPairs(unseen))
    eigenvalues, vectors = eigenpairs(matrix)
    if eigenvalues[0] < LOWEST_EIGENVALUE:
        raised = vectors * np.sqrt(np.maximum(eigenvalues, LOWEST_EIGENVALUE))
        valid = to_correlation(dot(raised, raised.T))
        notes.append(Smoothed(float(eigenvalues[0]), float(np.abs(valid - matrix).max())))
        matrix = (valid + valid.T) / 2
    return LatentCorrelation(matrix, values, tuple(notes))


@dataclass(frozen=True)
class _Item:
    """An ordinal column: its answers coded from 0, with -1 for none, and its thresholds."""

    column: int
    codes: IntArray
    cuts: Array

    @classmethod
    def of(cls, column: int, cells: Array) -> "_Item | None":
        seen = ~np.isnan(cells)
        levels, counts = np.unique(cells[seen], return_counts=True)
        if not 2 <= len(levels) <= min(MAX_LEVELS, counts.sum() / 2):
            return None
        codes = np.where(seen, np.searchsorted(levels, cells), -1).astype(np.int8)
        return cls(column, codes, ndtri(counts.cumsum()[:-1] / counts.sum()))


def _pairwise_pearson(scores: Array) -> tuple[Array, BoolArray]:
    """Each pair's correlation on the rows that it shares, and whether those rows define one."""
    seen = np.isfinite(scores).astype(np.float64)
    cells = np.where(seen, scores, 0.0)
    shared = np.maximum(dot(seen.T, seen), 1)
    means = dot(cells.T, seen) / shared
    variances = dot((cells * cells).T, seen) / shared - means * means
    known = (variances > 1e-12) & (variances.T > 1e-12)
    covariance = dot(cells.T, cells) / shared - means * means.T
    matrix = known * covariance / np.sqrt(np.where(known, variances * variances.T, 1))
    np.fill_diagonal(matrix, 1)
    return matrix, known


def _fill_polyserial(matrix: Array, item: _Item, scores: Array, others: IntArray) -> None:
    answered = np.flatnonzero(item.codes >= 0)
    width = max(BLOCK_CELLS // len(answered), 1)
    for first in range(0, len(others), width):
        j, i = others[first : first + width], item.column
        matrix[i, j] = matrix[j, i] = polyserial(
            item.codes[answered], item.cuts, scores[np.ix_(answered, j)], matrix[i, j]
        )


def _fill_polychoric(matrix: Array, items: list[_Item], known: BoolArray) -> int:
    """Replace Pearson's correlations between items. Returns how many tables had to be mended."""
    sizes = np.array([len(item.cuts) + 1 for item in items])
    columns, firsts = np.array([item.column for item in items]), sizes.cumsum() - sizes
    cuts = np.concatenate([np.append(item.cuts, np.inf) for item in items])
    counts = _cross_counts(items)
    wanted = np.triu(known[np.ix_(columns, columns)], 1)
    mended = 0
    for a, b in combinations_with_replacement(np.unique(sizes), 2):
        shaped = np.outer(sizes == a, sizes == b) & (wanted if a == b else wanted | wanted.T)
        pairs = np.argwhere(shaped)
        for first in range(0, len(pairs), batch := BLOCK_CELLS // (8 * a * b)):
            one, other = pairs[first : first + batch].T
            down, across = firsts[one, None] + np.arange(a), firsts[other, None] + np.arange(b)
            tables, changed = off_the_boundary(counts[down[:, :, None], across[:, None, :]])
            i, j = columns[one], columns[other]
            matrix[i, j] = matrix[j, i] = polychoric(
                tables, cuts[down[:, :-1]], cuts[across[:, :-1]], matrix[i, j]
            )
            mended += int(changed.sum())
    return mended


def _cross_counts(items: list[_Item]) -> Array:
    """All the two-way tables at once, as Z'Z for the indicators Z of every level of every item."""
    indicators = np.vstack(
        [item.codes == np.arange(len(item.cuts) + 1)[:, None] for item in items]
    ).T
    if len(indicators) > indicators.shape[1]:
        return Rows(indicators).gram()
    return dot(indicators.T.astype(np.float64), indicators.astype(np.float64))
