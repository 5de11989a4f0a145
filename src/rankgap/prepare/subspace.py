"""Data that fill only part of their space: residuals, cleaned signals, interpolated spectra.

Zero eigenvalues mean either that there is no noise, or that something was taken out of noisy data.
What is left is noise if it ends in a bulk, as noise of that size would. A handful of eigenvalues,
or ones that spread far wider than noise, are exact low rank.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh, qr

from rankgap.core.algebra import orthonormal
from rankgap.core.arrays import Array
from rankgap.core.notes import Note
from rankgap.core.rows import evenly
from rankgap.core.spectrum import (
    CovarianceSpectrum,
    MatrixSpectrum,
    Needs,
    RowsSpectrum,
    Spectrum,
    is_low_rank,
)
from rankgap.prepare.dependence import is_interpolated, relations, without_dependents
from rankgap.prepare.prepared import MIN_ROWS, Prepared
from rankgap.prepare.restating import in_fewer_columns, in_fewer_rows, pivots
from rankgap.theory.white import bulk_quantiles

HANDFUL = 7
CLIFF = 100.0  # between neighbouring eigenvalues, before rounding is suspected


class InSubspace(Note):
    """The `size` rows or columns span only `rank` dimensions, and were counted within those."""

    kind: str
    size: int
    rank: int

    def __str__(self) -> str:
        causes = "covariates were regressed" if self.kind == "row" else "components were projected"
        return (
            f"The {self.size:,} {self.kind}s span only {self.rank:,} dimensions, as when {causes} "
            f"out or {self.kind}s were interpolated. Counted within that space, as "
            f"{self.rank + (self.kind == 'row'):,} {self.kind}s. If the data have no noise at all, "
            f"their rank is {self.rank:,}."
        )


@dataclass(frozen=True)
class _Side:
    """The rows or the columns, as what lost dimensions. `size` and `other` count dimensions."""

    kind: str
    size: int
    other: int
    interpolated: bool


def may_lack_directions(spectrum: Spectrum) -> bool:
    """Whether some eigenvalues are zero, or could be but for rounding."""
    return Needs.EIGENVALUES in spectrum.offers and _cliff(spectrum.values) < len(spectrum.values)


def within_span(prepared: Prepared) -> Prepared:
    """The data in as many rows and columns as they have dimensions, unless they have no noise."""
    if isinstance(prepared.spectrum, MatrixSpectrum):
        prepared = without_dependents(prepared)
    spectrum = prepared.spectrum
    views = [spectrum.correlation, spectrum] if isinstance(spectrum, MatrixSpectrum) else [spectrum]
    rank, size = views[0].nonzero, len(views[0].values)
    if rank == size:
        rank = _rank_before_rounding(prepared)
    if rank == size or rank < MIN_ROWS - 1:
        return prepared
    # Noise is white in one set of units at most, and that is where directions are restated.
    view = min(views, key=lambda view: _spread(view.values[:rank]))
    if (side := _side(view, rank, exact=views[0].nonzero < size)) is None:
        return prepared
    lines = side.size + (side.kind == "row")
    return _restated(prepared, view, rank, side).noting(InSubspace(side.kind, lines, rank))


def _cliff(values: Array) -> int:
    """How many eigenvalues come before the zeros, or else before the last great fall."""
    if values[-1] == 0:
        return int(np.count_nonzero(values))
    falls = np.flatnonzero(values[:-3] > CLIFF * values[1:-2]) + 1
    return int(falls[-1]) if len(falls) and falls[-1] > HANDFUL else len(values)


def _rank_before_rounding(prepared: Prepared) -> int:
    """The rank, if all that lies beyond a cliff is the error of the digits that were saved."""
    spectrum = prepared.spectrum
    if not isinstance(spectrum, RowsSpectrum) or spectrum.means is None:
        return len(spectrum.values)
    scaled = spectrum.correlation
    rank, size = _cliff(scaled.values), len(scaled.values)
    if rank == size:
        return size
    columns = evenly(spectrum.p, 30)
    sample = spectrum.rows[evenly(spectrum.n, 30), columns] + spectrum.means[columns]
    error = np.mean(_last_place(sample) ** 2 / 12 / spectrum.variances[columns])
    if scaled.values[rank:].mean() > 3 * error * spectrum.p / size:
        return size
    if scaled.by_columns and not is_interpolated(scaled.rows, "column"):
        weights = relations(scaled.gram, size - rank)[1]
        if np.mean(np.abs(weights) < 0.01) > 0.4:  # rounded totals, which auto leaves out
            return size
    return rank


def _last_place(sample: Array) -> Array:
    """The unit to which each cell was rounded, at a fixed number of decimals or of digits."""
    leading = 10 ** np.floor(np.log10(np.abs(sample) + 1e-300))
    for digits in range(11):
        for unit in (np.full_like(sample, 10.0**-digits), np.maximum(leading, 1e-9) / 10**digits):
            if np.mean(np.abs((sample / unit + 0.5) % 1 - 0.5) < 1e-3) > 0.98:
                return unit
    return np.zeros_like(sample)


def _spread(values: Array) -> float:
    """The variance of the logarithms, without the top, which may be factors, and the very end."""
    middle = values[len(values) // 4 : len(values) - len(values) // 10]
    return float(np.log(middle).var()) if middle[-1] > 0 else np.inf


def _side(view: Spectrum, rank: int, *, exact: bool) -> _Side | None:
    """What lost dimensions, or None if these eigenvalues are not those of noise."""
    values, n, p = view.values[:rank], view.n - 1, view.p
    rows = view.rows if Needs.ROWS in view.offers else None
    sides = [
        _Side(kind, size, other, rows is not None and is_interpolated(rows, kind))
        for kind, size, other in (("column", p, n), ("row", n, p))
    ]
    short = min(sides, key=lambda side: side.size)
    few = exact and not is_low_rank(rank, short.size)
    if rank <= HANDFUL or short.size - rank < 3 - (not few):
        return short if few else None
    falls = np.flatnonzero(values[: rank // 3] > 2.5 * values[1 : rank // 3 + 1])
    values = values[falls[-1] + 1 if len(falls) else 0 :]
    found, count = _spread(values), len(values)

    def of_noise(ratio: float) -> float:
        return _spread(bulk_quantiles((np.arange(count) + 0.5) / count, min(ratio, 1)))

    fits = {}
    for side in sides:
        # Nobody takes out nearly everything, though a fine grid can hold few dimensions.
        if side.interpolated or rank * (5 if side is short else 3) >= side.size:
            expected = of_noise(count / (side.other - rank + count))
            # Random loadings would add the spread of the share that is left; unequal noise adds
            # a part of that. Few eigenvalues measure it roughly, and so must be closer.
            share = max(rank / side.size, 0.5 * side.interpolated)
            # Factors on top are evidence in themselves.
            room = of_noise(share) * (0.4 if count < rank else 0.4 * (1 - HANDFUL / rank))
            if found < 1.1 * expected + room:
                fits[side] = (not side.interpolated, abs(found - expected))
    return min(fits, key=fits.__getitem__) if fits else short if few else None


def _restated(prepared: Prepared, view: Spectrum, rank: int, side: _Side) -> Prepared:
    spectrum, n, p = prepared.spectrum, view.n, view.p
    if not isinstance(view, MatrixSpectrum):
        n, p = (rank + 1, p) if side.kind == "row" else (n, rank)
        return replace(prepared, spectrum=Spectrum(view.values[:rank], n, p))
    if side.kind == "column":
        if side.interpolated and isinstance(spectrum, RowsSpectrum):
            kept = pivots(view.components(rank))
            return replace(prepared.keeping_columns(kept), spectrum=spectrum.of_columns(kept))
        restated, kept = in_fewer_columns(view, _complement(view.components(rank)))
        part = spectrum.of_columns(kept) if isinstance(spectrum, RowsSpectrum) else None
        return replace(
            prepared.keeping_columns(kept),
            spectrum=part or view.unscaled.subset(kept),
            counted=restated,
        )
    if not isinstance(view, RowsSpectrum) or not isinstance(spectrum, RowsSpectrum):
        return replace(prepared, spectrum=CovarianceSpectrum(spectrum.covariance, rank + 1))
    if view.by_columns:
        scores = orthonormal(view.rows.times(view.components(rank)))
    else:
        scores = eigh(view.gram, subset_by_index=(n - rank, n - 1), check_finite=False)[1]
    if side.interpolated:
        kept = pivots(np.column_stack([scores, np.full(n, n**-0.5)]))
        return replace(prepared.keeping_rows(kept), spectrum=spectrum.of_rows(kept))
    return replace(prepared, spectrum=in_fewer_rows(spectrum, _complement(scores)))


def _complement(basis: Array) -> Array:
    return qr(basis, check_finite=False)[0][:, basis.shape[1] :]
