"""Rescaling rows and columns until their noise is equal."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from rankgap.auto.leverage import (
    divided,
    long_leverages,
    odds,
    rough_leverages,
    short_leverages,
    whitened_squares,
    whitener,
)
from rankgap.core.arrays import Array
from rankgap.core.rows import Rows, evenly
from rankgap.core.spectrum import MatrixSpectrum, RowsSpectrum
from rankgap.core.threads import threads_for

MAX_PASSES = 12
SETTLED = 0.1  # a change in log variance too small to move the edge
DEAR = 2**21  # cells, from which wide data's passes are worth saving
SAMPLE = 256  # columns
NARROW_BULK = 25  # p / n, from which the noise's eigenvalues lie within 50% of their median
STRONG = 1.5  # times that median


@dataclass(frozen=True)
class Equalised:
    """The rescaled data's spectrum, and the variances that its rows and columns were divided by."""

    spectrum: MatrixSpectrum
    rows: Array
    columns: Array


def equalise(start: MatrixSpectrum, values: Array, *, columns: bool = True) -> Equalised:
    """Divide each column by its noise level, and each row by as much as chance cannot explain.

    `values` are roughly the eigenvalues of `start`, without zeros.
    """
    n, p, typical = start.n, start.p, float(np.median(values))
    # A small ridge sets factors aside best, but in square data its leverages are too noisy.
    ridge = typical * (0.5 + 1.5 * min(n / p, p / n))
    dear = n * p >= DEAR and p >= max(n, 4 * SAMPLE)
    strong = max(int(np.sum(values > STRONG * typical)), 1)
    rough = dear and p >= NARROW_BULK * n and 8 * strong <= n
    x, y, column_step, spectrum = np.ones(n), np.ones(p), np.ones(p), start
    for done in range(MAX_PASSES):
        inverse = whitener(spectrum.gram, ridge)
        short = odds(short_leverages(inverse, ridge))
        rows = spectrum.rows if isinstance(spectrum, RowsSpectrum) else None
        wide = rows is not None and not rows.tall
        steady = done and dear and not moves(row_divisors(short * x, p) / x)
        if steady and rows and not (columns and _columns_move(rows, inverse, column_step)):
            break
        if columns:
            if rough and not done and isinstance(spectrum, RowsSpectrum):
                noise = odds(rough_leverages(spectrum, ridge, strong))
            else:
                noise = odds(long_leverages(rows, inverse)) if rows and wide else short
            column_step = noise / np.median(noise)
        row_step = np.ones(1)
        # Reading all the rows can wait for the columns' first, large step.
        if rows and (wide or done or not moves(column_step)):
            noise = short if wide else odds(long_leverages(rows, inverse))
            row_step = row_divisors(noise * x, p) / x
        del inverse  # as large as the Gram matrix that is made next
        rows_move = moves(row_step)
        settled = not (rows_move or moves(column_step))
        if settled and dear:
            break
        y = y * column_step
        if isinstance(start, RowsSpectrum) and rows_move:
            x = x * row_step
            spectrum = RowsSpectrum(divided(start.rows, x, y))
        else:
            spectrum = spectrum.divided(column_step)
        if settled:
            break
    return Equalised(spectrum, x, y)


def _columns_move(rows: Rows, inverse: Array, last_step: Array) -> bool:
    """Whether another pass is needed, judged by a sample and by the columns that moved most."""
    sample, moved = evenly(rows.p, SAMPLE), np.abs(np.log(last_step))
    ends = np.argpartition(moved, -SAMPLE // 2)[-SAMPLE // 2 :]
    chosen = np.union1d(sample, ends)
    with threads_for(rows.n):
        noise = odds(whitened_squares(rows[:, chosen], inverse) / (rows.n - 1))
    return moves(noise / np.median(noise[np.isin(chosen, sample)]))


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
