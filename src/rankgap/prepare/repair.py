"""Mending data that have missing cells, or lines that others determine."""

from dataclasses import replace

import numpy as np

from rankgap.core.rows import Rows
from rankgap.core.spectrum import MatrixSpectrum, RowsSpectrum
from rankgap.core.words import counted
from rankgap.errors import InputError
from rankgap.prepare.dependence import exact_dependents
from rankgap.prepare.missing import missing_in_rows
from rankgap.prepare.prepared import MIN_ROWS, Prepared, check_size


def complete_rows(prepared: Prepared) -> Prepared:
    """Without the rows that have missing cells."""
    complete, flat = _complete(prepared)
    check_size(complete.spectrum.n, complete.spectrum.p, " without missing cells")
    if flat.any():
        raise InputError(
            f"The complete rows do not vary in {prepared.describe(flat)}; "
            "drop the columns with the most missing cells."
        )
    dropped = prepared.spectrum.n - complete.spectrum.n
    return complete.noting(f"Dropped {counted(dropped, 'incomplete row')}.")


def ready_to_fill(prepared: Prepared) -> Prepared:
    """Without empty rows, and without columns that others determine in the complete rows."""
    assert isinstance(prepared.spectrum, RowsSpectrum)
    rows, resolution = prepared.spectrum.rows, prepared.spectrum.resolution
    missing = missing_in_rows(rows)
    complete, flat = _complete(prepared)
    if empty := int(np.sum(missing == rows.p)):
        rows = Rows(rows, lines=np.flatnonzero(missing < rows.p)).held()
        prepared = prepared.keeping_rows(missing < rows.p)
        prepared = prepared.noting(f"Dropped {counted(empty, 'empty row')}.")
    if rows.p + 10 < complete.spectrum.n < rows.n and not flat.any():
        # Filling would blur an exact relation, so look for it where the rows are complete.
        prepared, kept = _without_dependents(replace(prepared, spectrum=complete.spectrum))
        if len(kept) < rows.p:
            rows, resolution = rows.subset(kept).held(), resolution[kept]
    return replace(prepared, spectrum=RowsSpectrum(rows, resolution=resolution))


def _complete(prepared: Prepared) -> tuple[Prepared, np.ndarray]:
    assert isinstance(prepared.spectrum, RowsSpectrum)
    rows, resolution = prepared.spectrum.rows, prepared.spectrum.resolution
    kept = missing_in_rows(rows) == 0
    whole = Rows(rows, lines=np.flatnonzero(kept))
    complete = RowsSpectrum(
        whole.rescaled(centre=whole.means()) if whole.n else whole, resolution=resolution
    )
    flat = complete.variances <= (8 * resolution) ** 2 if whole.n > 1 else np.ones(rows.p, bool)
    return replace(prepared.keeping_rows(kept), spectrum=complete, filled=0), flat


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
    prepared = (
        prepared.keeping_columns(kept) if spectrum.by_columns else prepared.keeping_rows(kept)
    )
    return replace(prepared, spectrum=spectrum.subset(kept)), kept
