"""Dropping columns that others determine exactly, such as copies and totals."""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh, qr

from rankgap.data.prepare import Prepared
from rankgap.spectrum import MatrixSpectrum


def without_dependent_columns(prepared: Prepared) -> Prepared:
    """The data without such columns, each of which would count as a factor or hide the noise.

    Data of exact low rank are left whole, since there the dependence is the answer.
    """
    spectrum = prepared.spectrum
    if not isinstance(spectrum, MatrixSpectrum) or spectrum.p >= spectrum.n:
        return prepared
    rank, correlation = spectrum.correlation.nonzero, spectrum.correlation.covariance
    if rank == spectrum.p or rank < 2 or 3 * rank <= spectrum.p:
        return prepared
    copies = np.triu(np.abs(correlation) > 1 - 1e-11, 1).any(axis=0)
    distinct, collinear = np.flatnonzero(~copies), np.zeros(spectrum.p, bool)
    if rank < len(distinct) and 3 * rank > 2 * len(distinct):
        extra = len(distinct) - rank
        null = eigh(correlation[np.ix_(distinct, distinct)], subset_by_index=(0, extra - 1))[1]
        # Pivoting takes the columns that weigh most in the relations: a total, not its items.
        collinear[distinct[qr(null.T, mode="r", pivoting=True)[1][:extra]]] = True
    kept = np.flatnonzero(~copies & ~collinear)
    if len(kept) == spectrum.p:
        return prepared
    notes = [
        f"Dropped {kind} {prepared.describe(which)}, which other columns determine exactly."
        for which, kind in ((copies, "duplicate"), (collinear, "collinear"))
        if which.any()
    ]
    return replace(
        prepared,
        spectrum=spectrum.subset(kept),
        columns=prepared.columns[kept],
        notes=(*prepared.notes, *notes),
    )
