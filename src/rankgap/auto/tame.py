"""Cleaning and rescaling the data until their noise ends in a regular edge."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rankgap.auto.components import Decomposition
from rankgap.auto.counts import Logarithm, as_amounts, stays_raw
from rankgap.auto.edge_test import heights
from rankgap.auto.equalise import equalise
from rankgap.auto.notes import ClippedCells, KeptUnits, ReweightedRows, TookLogarithms
from rankgap.auto.units import in_shared_units
from rankgap.auto.wild_cells import clip_wild_cells
from rankgap.core.arrays import Array, BoolArray
from rankgap.core.notes import Note
from rankgap.core.rows import HELD_CELLS
from rankgap.core.spectrum import MatrixSpectrum, RowsSpectrum
from rankgap.prepare.dependence import near_dependents

Units = Literal["judge", "keep", "ignore"]


@dataclass(frozen=True)
class Tamed:
    """The matrix that is counted, and how it came from the data.

    Attributes
    ----------
    counted
        Its decomposition.
    plain
        The data before cleaning and equalising; standardised, unless their units are kept.
    noise
        Each column's noise as a share of its variance, up to a common factor.
    scale
        What each column was divided by.
    row_noise
        What each row's variance was divided by.
    left_out
        The columns, or in wide data the rows, that others determine up to rounding.
    logarithm
        What was applied to raw counts before all else.
    """

    counted: Decomposition
    plain: MatrixSpectrum
    noise: Array
    scale: Array
    row_noise: Array
    left_out: BoolArray
    notes: tuple[Note, ...]
    logarithm: Logarithm | None = None


def tame(spectrum: MatrixSpectrum, units: Units = "judge") -> Tamed:
    """Clean and equalise. Counts stay raw only if their factors end more clearly that way."""
    raw, recorded, logarithm = _tame(spectrum, units), spectrum.unscaled, None
    if units == "keep":
        return raw
    if recorded.logged:
        logs, counts = recorded.logged
    elif isinstance(recorded, RowsSpectrum) and (amounts := as_amounts(recorded)):
        logarithm, rows = Logarithm.fitted(amounts.cells)
        rows = rows.held()
        logs, counts = RowsSpectrum(rows.rescaled(centre=rows.means())), amounts.counts
    else:
        return raw
    logged = _tame(logs, units)
    if logged.left_out.any() or stays_raw(_count_and_gap(raw), _count_and_gap(logged), counts):
        return raw
    return replace(logged, logarithm=logarithm, notes=(TookLogarithms(), *logged.notes))


def _count_and_gap(tamed: Tamed) -> tuple[int, float]:
    spectrum = tamed.counted.spectrum
    count = heights(spectrum).rank
    return count, spectrum.values[max(count - 1, 0)] / spectrum.values[count]


def _single_pays(plain: RowsSpectrum) -> bool:
    """Wide data are multiplied anew in each pass."""
    small = plain.n * plain.p <= HELD_CELLS
    return 2 * plain.n < plain.p and (small or not plain.rows.compressed) and plain.suits_single


def _tame(plain: MatrixSpectrum, units: Units) -> Tamed:
    notes: list[Note] = []
    rescale, left_out = units != "keep", np.zeros(0, bool)
    if rescale:
        plain = plain.correlation
        if (left_out := near_dependents(plain)).any():
            plain = plain.unscaled.subset(np.flatnonzero(~left_out)).correlation
    start, variances = plain, plain.unscaled.variances / plain.variances
    if isinstance(start, RowsSpectrum):
        single = start.single if rescale and _single_pays(start) else None
        rows, wild = clip_wild_cells(start.rows, single)
        if wild:
            start = RowsSpectrum(rows)
            if rescale:
                variances, start = variances * start.variances, start.correlation
            if single:
                start = RowsSpectrum(start.single)
            notes.append(ClippedCells(wild))
        elif single:
            gram, start = start.gram, RowsSpectrum(single)
            start.gram = gram
    equal = equalise(start, plain.values[: plain.nonzero], columns=rescale)
    if uneven := int(np.sum(equal.rows > 2)):
        notes.append(ReweightedRows(uneven))
    counted, noise = equal.spectrum, equal.columns * variances
    if units == "judge" and (shared := in_shared_units(counted, noise)):
        counted, noise = shared, np.full_like(noise, np.median(noise))
        notes.append(KeptUnits())
    return Tamed(
        Decomposition(counted),
        plain,
        equal.columns,
        np.sqrt(noise),
        equal.rows,
        left_out,
        tuple(notes),
    )
