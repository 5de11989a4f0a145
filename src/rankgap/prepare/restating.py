"""Restating data that lack some directions in as many rows, or columns, as they have dimensions.

The map is an isometry, so sums of squares and products stay as they are, and white noise stays
white. Of all such maps it moves the kept lines least (Theil, 1965), so a wild cell or a noisy row
can still be seen.
"""

import numpy as np
from scipy.linalg import qr, svd

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array, IntArray
from rankgap.core.rows import Rows
from rankgap.core.spectrum import CovarianceSpectrum, MatrixSpectrum, RowsSpectrum


def pivots(basis: Array) -> IntArray:
    """As many lines as `basis` has vectors, on which those vectors differ most."""
    order = qr(basis.T, mode="r", pivoting=True, check_finite=False)[1]
    return np.sort(order[: basis.shape[1]])


def in_fewer_rows(spectrum: RowsSpectrum, lacking: Array) -> RowsSpectrum:
    """Centred rows that are orthogonal to `lacking`, whose span holds the constant."""
    if lacking.shape[1] == 1:
        return spectrum
    kept, dropped, shares = _shares(lacking)
    # One more row restores the centring. The kept rows' sum is a mix of the dropped ones.
    mix, root = -1 - shares.sum(axis=0), np.sqrt(len(kept) + 1)
    last = np.eye(len(dropped))[0] + mix / root
    lines = np.append(kept, dropped[0])
    order = lines.argsort()
    shares = np.vstack([shares + mix / (root * root + root), last])[order]
    gone = spectrum.rows[dropped, :]
    rows = Rows(spectrum.rows, lines=lines[order])
    rows = rows.then(lambda block, i, j: block - dot(shares[i], gone[:, j]))
    return RowsSpectrum(rows.held(), resolution=spectrum.resolution)


def without_covariates(spectrum: RowsSpectrum, basis: Array) -> RowsSpectrum:
    """The same for rows that are not yet orthogonal to that basis."""
    slopes = spectrum.rows.transposed_times(basis)
    rows = spectrum.rows.then(lambda x, i, j: x - dot(basis[i], slopes[j].T)).held()
    return in_fewer_rows(RowsSpectrum(rows, resolution=spectrum.resolution), basis)


def in_fewer_columns(spectrum: MatrixSpectrum, lacking: Array) -> tuple[MatrixSpectrum, IntArray]:
    """Columns that are orthogonal to `lacking`, and the columns that the new ones are close to."""
    kept, dropped, shares = _shares(lacking)
    if not isinstance(spectrum, RowsSpectrum):
        half = spectrum.gram[kept] - dot(shares, spectrum.gram[dropped])
        covariance = half[:, kept] - dot(half[:, dropped], shares.T)
        return CovarianceSpectrum((covariance + covariance.T) / 2, spectrum.n), kept
    gone = spectrum.rows.subset(dropped)
    rows = spectrum.rows.subset(kept).then(lambda x, i, j: x - dot(gone[i, :], shares[j].T))
    return RowsSpectrum(rows.held(), resolution=spectrum.resolution[kept]), kept


def _shares(lacking: Array) -> tuple[IntArray, IntArray, Array]:
    """The lines to keep and to drop, and how much of each dropped line a kept one gives up."""
    dropped = pivots(lacking)
    kept = np.setdiff1d(np.arange(len(lacking)), dropped)
    left, sizes, right = svd(lacking[dropped], check_finite=False)
    return kept, dropped, dot(lacking[kept], dot(right.T / (1 + sizes), left.T))
