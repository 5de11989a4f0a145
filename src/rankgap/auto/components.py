"""All the eigenvalues and the leading eigenvectors, for the price of one decomposition."""

import numpy as np
from scipy.linalg import eigh_tridiagonal
from scipy.linalg.lapack import dormqr, dsterf, dsytrd

from rankgap.core.algebra import reduction_work
from rankgap.core.arrays import Array
from rankgap.core.spectrum import MatrixSpectrum, RowsSpectrum, Spectrum, descending


class Decomposition:
    """A Gram matrix in tridiagonal form, which is nearly all the work of either result."""

    def __init__(self, matrix: MatrixSpectrum) -> None:
        self.matrix, work = matrix, reduction_work(matrix.gram)
        packed, self._diagonal, self._beside, self._tau, _ = dsytrd(matrix.gram.T, True, work)
        self._reflectors = packed[1:, :-1]
        roots = dsterf(self._diagonal, self._beside)[0]
        self.spectrum = Spectrum(descending(roots, min(matrix.n - 1, matrix.p)), matrix.n, matrix.p)

    def components(self, count: int) -> tuple[Array, Array | None]:
        """Unit eigenvectors, of shape (p, count), and any unit scores, of shape (n, count)."""
        size = len(self._diagonal)
        vectors = eigh_tridiagonal(
            self._diagonal,
            self._beside,
            select="i",
            select_range=(size - count, size - 1),
            check_finite=False,
            lapack_driver="stemr",  # inverse iteration, the default, can fail on ties
        )[1][:, ::-1]
        work = 64 * (count + 65)  # with less, LAPACK applies one reflector at a time
        vectors[1:] = dormqr("L", "N", self._reflectors, self._tau, vectors[1:], work)[0]
        if not isinstance(self.matrix, RowsSpectrum):
            return vectors, None
        rows = self.matrix.rows
        other = rows.times(vectors) if rows.tall else rows.transposed_times(vectors)
        other *= 1 / np.sqrt(np.einsum("ij,ij->j", other, other))
        return (vectors, other) if rows.tall else (other, vectors)
