"""Mending data that have missing cells, or lines that others determine."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rankgap.core.rows import Rows
from rankgap.core.spectrum import MatrixSpectrum, RowsSpectrum, Spectrum
from rankgap.core.words import counted
from rankgap.errors import InputError
from rankgap.prepare.dependence import exact_dependents
from rankgap.prepare.missing import fill_missing, missing_in_rows
from rankgap.prepare.prepared import MIN_ROWS, Prepared, check_size


def without_holes(prepared: Prepared, count_factors: Callable[[Spectrum], int] | None) -> Prepared:
    """With `count_factors`, fill the missing cells; without it, drop their rows."""
    assert isinstance(prepared.spectrum, RowsSpectrum)
    rows, resolution = prepared.spectrum.rows, prepared.spectrum.resolution
    missing = missing_in_rows(rows)
    whole = Rows(rows, lines=np.flatnonzero(missing == 0))
    complete = RowsSpectrum(
        whole.rescaled(centre=whole.means()) if whole.n else whole, resolution=resolution
    )
    flat = complete.variances <= (8 * resolution) ** 2 if whole.n > 1 else np.ones(rows.p, bool)
    if count_factors is None:
        check_size(whole.n, whole.p, " without missing cells")
        if flat.any():
            raise InputError(
                f"The complete rows do not vary in {prepared.describe(flat)}; "
                "drop the columns with the most missing cells."
            )
        note = f"Dropped {counted(rows.n - whole.n, 'incomplete row')}."
        return replace(prepared, spectrum=complete).noting(note)

    if empty := int(np.sum(missing == rows.p)):
        rows = Rows(rows, lines=np.flatnonzero(missing < rows.p)).held()
        prepared = prepared.noting(f"Dropped {counted(empty, 'empty row')}.")
    if whole.n < rows.n and whole.n > rows.p + 10 and not flat.any():
        # Filling would blur an exact relation, so look for it where the rows are complete.
        prepared, kept = _without_dependents(replace(prepared, spectrum=complete))
        if len(kept) < rows.p:
            rows, resolution = rows.subset(kept).held(), resolution[kept]
    if filled := int(missing_in_rows(rows).sum()):
        rows, factors = fill_missing(rows, count_factors)
        source = f"a {factors}-factor model" if factors else "the column means"
        share = filled / (rows.n * rows.p)
        prepared = prepared.noting(
            f"Filled {counted(filled, 'missing cell')} ({share:.2%}) from {source}."
        )
    return replace(prepared, spectrum=RowsSpectrum(rows, resolution=resolution), filled=filled)


def without_dependents(prepared: Prepared) -> Prepared:
    """The data without the columns, or in wide data the rows, that others determine exactly."""
    return _without_dependents(prepared)[0]


def _without_dependents(prepared: Prepared) -> tuple[Prepared, np.ndarray]:
    spectrum = prepared.spectrum
    assert isinstance(spectrum, MatrixSpectrum)
    copies, combined = exact_dependents(spectrum)
    kept = np.flatnonzero(~copies & ~combined)
    if len(kept) in (len(copies), 0, 1) or (not spectrum.by_columns and len(kept) < MIN_ROWS):
        return prepared, np.arange(len(copies))
    for which, kind in ((copies, "duplicate"), (combined, "collinear")):
        if which.any():
            lines = prepared.describe_lines(which)
            prepared = prepared.noting(f"Dropped {kind} {lines}, which others determine exactly.")
    columns = prepared.columns[kept] if spectrum.by_columns else prepared.columns
    return replace(prepared, spectrum=spectrum.subset(kept), columns=columns), kept
