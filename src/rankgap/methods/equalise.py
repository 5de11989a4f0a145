"""Rescaling rows and columns until their noise is equal."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from rankgap.arrays import Array
from rankgap.methods.leverage import divided, leverages, odds, short_leverages, whitener
from rankgap.spectrum import MatrixSpectrum, RowsSpectrum

MAX_PASSES = 12
SETTLED = 0.1  # a change in log variance too small to move the edge
RIDGE = 0.5


@dataclass(frozen=True)
class Equalised:
    """The rescaled data's spectrum, and the variances that its rows and columns were divided by."""

    spectrum: MatrixSpectrum
    rows: Array
    columns: Array


def equalise(start: MatrixSpectrum, typical: float, *, columns: bool = True) -> Equalised:
    """Divide each column by its noise level, and each row by as much as chance cannot explain.

    `typical` is an eigenvalue from the middle of the bulk.
    """
    ridge = RIDGE * typical
    n, p = start.n, start.p
    x, y, spectrum = np.ones(n), np.ones(p), start
    for _ in range(MAX_PASSES):
        if isinstance(spectrum, RowsSpectrum):
            of_rows, of_columns = leverages(spectrum.rows, spectrum.gram, ridge)
            row_step = beyond_chance(odds(of_rows) * x, p) / x
        else:
            of_columns = short_leverages(whitener(spectrum.gram, ridge), ridge)
            row_step = np.ones(1)
        column_step = odds(of_columns) / np.median(odds(of_columns)) if columns else np.ones(p)
        y = y * column_step
        if isinstance(start, RowsSpectrum) and _moves(row_step):
            x = x * row_step
            spectrum = RowsSpectrum(divided(start.rows, x, y))
        else:
            spectrum = spectrum.divided(column_step)
        if not (_moves(row_step) or _moves(column_step)):
            break
    return Equalised(spectrum, x, y)


def _moves(step: Array) -> bool:
    return bool(np.abs(np.log(step)).max() > SETTLED)


def beyond_chance(noise: Array, cells: int) -> Array:
    """The factor that brings each variance inside the range that equal, normal noise would span.

    Each variance comes from `cells` cells.
    """
    low, middle, high = chdtri(cells, [1 - 0.1 / len(noise), 0.5, 0.1 / len(noise)])
    relative = np.maximum(noise / np.median(noise), 1e-4)
    return relative / np.clip(relative, low / middle, high / middle)
