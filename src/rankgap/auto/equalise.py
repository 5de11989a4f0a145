"""Rescaling rows and columns until their noise is equal."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from rankgap.auto.leverage import divided, long_leverages, odds, short_leverages, whitener
from rankgap.core.arrays import Array
from rankgap.core.spectrum import MatrixSpectrum, RowsSpectrum

MAX_PASSES = 12
SETTLED = 0.1  # a change in log variance too small to move the edge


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
    n, p = start.n, start.p
    # A small ridge sets factors aside best, but in square data its leverages are too noisy.
    ridge = typical * (0.5 + 1.5 * min(n / p, p / n))
    x, y, spectrum = np.ones(n), np.ones(p), start
    for done in range(MAX_PASSES):
        inverse = whitener(spectrum.gram, ridge)
        short = odds(short_leverages(inverse, ridge))
        rows = spectrum.rows if isinstance(spectrum, RowsSpectrum) else None
        wide = rows is not None and not rows.tall
        column_step = np.ones(p)
        if columns:
            noise = odds(long_leverages(rows, inverse)) if rows and wide else short
            column_step = noise / np.median(noise)
        y = y * column_step
        row_step = np.ones(1)
        # Reading all the rows can wait for the columns' first, large step.
        if rows and (wide or done or not moves(column_step)):
            noise = short if wide else odds(long_leverages(rows, inverse))
            row_step = row_divisors(noise * x, p) / x
        del inverse  # as large as the Gram matrix that is made next
        if isinstance(start, RowsSpectrum) and moves(row_step):
            x = x * row_step
            spectrum = RowsSpectrum(divided(start.rows, x, y))
        else:
            spectrum = spectrum.divided(column_step)
        if not (moves(row_step) or moves(column_step)):
            break
    return Equalised(spectrum, x, y)


def row_divisors(noise: Array, p: int) -> Array:
    """What to divide each row's variance by.

    Quiet rows stay as they are: they cannot raise the edge, and near-empty ones, which all point
    the same way, would become a factor if they were scaled up.
    """
    return np.maximum(beyond_chance(noise, p), 1)


def moves(step: Array) -> bool:
    """Whether dividing variances by these factors could move the edge."""
    return bool(np.abs(np.log(step)).max() > SETTLED)


def beyond_chance(noise: Array, cells: int) -> Array:
    """The factor that brings each variance inside the range that equal, normal noise would span.

    Each variance comes from `cells` cells.
    """
    low, middle, high = chdtri(cells, [1 - 0.1 / len(noise), 0.5, 0.1 / len(noise)])
    relative = np.maximum(noise / np.median(noise), 1e-4)
    return relative / np.clip(relative, low / middle, high / middle)
