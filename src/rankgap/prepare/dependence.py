"""Finding the lines that others determine: copied columns, totals, repeated rows.

A line is whatever indexes the Gram matrix: a column if there are more rows, and a row otherwise.
Each such line would count as a factor.
"""

import numpy as np
from scipy.linalg import eigh, qr, solve_triangular

from rankgap.core.arrays import Array, BoolArray
from rankgap.core.spectrum import MatrixSpectrum, RowsSpectrum, is_low_rank, to_correlation

NEARLY = 0.01  # times the smallest eigenvalue that noise would have


def exact_dependents(spectrum: MatrixSpectrum) -> tuple[BoolArray, BoolArray]:
    """Which lines are copies, and which are combinations of others.

    Data of exact low rank have none, since there the dependence is the answer.
    """
    scaled = spectrum.correlation
    size, rank = len(scaled.gram), scaled.nonzero
    copies, combined = np.zeros((2, size), bool)
    if not _has_lines(scaled) or rank == len(scaled.values) or rank < 2 or 3 * rank <= size:
        return copies, combined
    gram = _uncentred(scaled)
    copies[:] = np.triu(np.abs(to_correlation(gram)) > 1 - 1e-11, 1).any(axis=0)
    distinct = np.flatnonzero(~copies)
    extra = len(distinct) - rank - (not scaled.by_columns)
    if extra > 0:
        order, weights = _relations(gram[np.ix_(distinct, distinct)], extra)
        # A total leaves some columns out; in data of low rank, each depends on all the others.
        if not is_low_rank(rank, rank + extra) or (
            2 * rank > size and np.mean(np.abs(weights) < 1e-6) > 0.1
        ):
            combined[distinct[order[:extra]]] = True
    return copies, combined


def near_dependents(scaled: MatrixSpectrum) -> BoolArray:
    """Which lines others determine up to rounding, such as inches beside centimetres."""
    found = np.zeros(len(scaled.gram), bool)
    short, long = sorted((scaled.n - 1, scaled.p))
    smallest = np.median(scaled.values) * (1 - np.sqrt(short / long)) ** 2
    extra = int(np.sum(scaled.values < NEARLY * smallest))
    if extra and _has_lines(scaled) and short - extra >= 2:
        found[_relations(_uncentred(scaled), extra)[0][:extra]] = True
    return found


def _has_lines(spectrum: MatrixSpectrum) -> bool:
    """A covariance matrix of more variables than observations is singular for another reason."""
    return isinstance(spectrum, RowsSpectrum) or spectrum.p < spectrum.n


def _uncentred(scaled: MatrixSpectrum) -> Array:
    """The Gram matrix without the relation that centring puts among the rows."""
    return scaled.gram if scaled.by_columns else scaled.gram + scaled.values[0] / scaled.n


def _relations(gram: Array, count: int) -> tuple[np.ndarray, Array]:
    """The lines, those to drop first, and the weights that make those from the others.

    Pivoting takes the lines that weigh most in the relations: a total, and not its items.
    """
    null = eigh(gram, subset_by_index=(0, count - 1))[1]
    r, order = qr(null.T, mode="r", pivoting=True)
    return order, solve_triangular(r[:, :count], r[:, count:])
