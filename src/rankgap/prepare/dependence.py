"""Finding the lines that others determine: copied columns, totals, repeated rows.

A line is whatever indexes the Gram matrix: a column if there are more rows, and a row otherwise.
Each such line would count as a factor.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh, qr, solve_triangular

from rankgap.core.arrays import Array, BoolArray
from rankgap.core.rows import Rows, evenly
from rankgap.core.spectrum import MatrixSpectrum, RowsSpectrum, is_low_rank, to_correlation
from rankgap.prepare.prepared import MIN_COLUMNS, MIN_ROWS, Dropped, Prepared

NEARLY = 0.01  # times the smallest eigenvalue that noise would have


def without_dependents(prepared: Prepared) -> Prepared:
    """Without copies and totals: of columns, or in wide data of rows.

    Data of exact low rank have none, since there the dependence is the answer.
    """
    spectrum = prepared.spectrum
    assert isinstance(spectrum, MatrixSpectrum)
    copies, totals = _exact_dependents(spectrum.correlation)
    kept = np.flatnonzero(~copies & ~totals)
    if len(kept) == len(copies) or len(kept) < (MIN_COLUMNS if spectrum.by_columns else MIN_ROWS):
        return prepared
    for which, why in ((copies, "duplicate"), (totals, "collinear")):
        if which.any():
            prepared = prepared.noting(Dropped(why, prepared.describe_lines(which)))
    keeping = prepared.keeping_columns if spectrum.by_columns else prepared.keeping_rows
    return replace(keeping(kept), spectrum=spectrum.subset(kept))


def _exact_dependents(scaled: MatrixSpectrum) -> tuple[BoolArray, BoolArray]:
    size, rank = len(scaled.gram), scaled.nonzero
    copies, totals = np.zeros((2, size), bool)
    if not _has_lines(scaled) or rank == len(scaled.values) or rank < 2 or 3 * rank <= size:
        return copies, totals
    gram = to_correlation(_uncentred(scaled))
    copies[:] = np.triu(np.abs(gram) > 1 - 1e-11, 1).any(axis=0)
    distinct = np.flatnonzero(~copies)
    extra = len(distinct) - rank - (not scaled.by_columns)
    kind = "column" if scaled.by_columns else "row"
    own = scaled.unscaled  # in which a sum stands out from its neighbours
    if extra > 2 and isinstance(own, RowsSpectrum) and is_interpolated(own.rows, kind):
        return copies, totals
    if extra > 0:
        order, weights = relations(gram[np.ix_(distinct, distinct)], extra)
        # A total is larger than its parts, where lines that were made to sum to zero are alike.
        large = np.sum(weights**2, axis=1).max() < (4 if scaled.by_columns else 2)
        dropped = large and extra <= 2 and not is_low_rank(rank, rank + extra)
        # A subtotal leaves some columns out; in data of low rank, each depends on all the others.
        dropped |= scaled.by_columns and 2 * rank > size and np.mean(np.abs(weights) < 1e-6) > 0.1
        totals[distinct[order[:extra]]] = dropped
    return copies, totals


def near_dependents(scaled: MatrixSpectrum) -> BoolArray:
    """Which lines others determine up to rounding, such as inches beside centimetres."""
    found = np.zeros(len(scaled.gram), bool)
    short, long = sorted((scaled.n - 1, scaled.p))
    smallest = np.median(scaled.values) * (1 - np.sqrt(short / long)) ** 2
    extra = int(np.sum(scaled.values < NEARLY * smallest))
    if extra and _has_lines(scaled) and short - extra >= 2:
        order, weights = relations(_uncentred(scaled), extra)
        # Several relations that each take in every line are the noise under many strong factors.
        found[order[:extra]] = extra == 1 or np.mean(np.abs(weights) < 0.01) > 0.15
    return found


def is_interpolated(rows: Rows, kind: str) -> bool:
    """Whether each line is close to the mean of its neighbours. Independent lines give 1.5."""
    along, across = (rows.n, rows.p) if kind == "row" else (rows.p, rows.n)
    if along < 3:
        return False
    middle, others = evenly(along - 2, 200) + 1, evenly(across, 50)
    before, at, after = (
        rows[middle + step, others] if kind == "row" else rows[others, middle + step]
        for step in (-1, 0, 1)
    )
    return bool(np.mean((at - (before + after) / 2) ** 2) < 0.5 * np.mean(at**2))


def _has_lines(spectrum: MatrixSpectrum) -> bool:
    """A covariance matrix of more variables than observations is singular for another reason."""
    return isinstance(spectrum, RowsSpectrum) or spectrum.p < spectrum.n


def _uncentred(scaled: MatrixSpectrum) -> Array:
    """The Gram matrix without the relation that centring puts among the rows."""
    return scaled.gram if scaled.by_columns else scaled.gram + scaled.values[0] / scaled.n


def relations(gram: Array, count: int) -> tuple[np.ndarray, Array]:
    """The lines, those to drop first, and the weights that make those from the others.

    Pivoting takes the lines that weigh most in the relations: a total, and not its items.
    """
    null = eigh(gram, subset_by_index=(0, count - 1))[1]
    r, order = qr(null.T, mode="r", pivoting=True)
    return order, solve_triangular(r[:, :count], r[:, count:])
