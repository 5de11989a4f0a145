"""The Dyson equalizer, for noise whose variance differs between rows and between columns."""

import numpy as np

from rankgap.auto.leverage import (
    LEVERAGE_FLOOR,
    divided,
    long_leverages,
    odds,
    short_leverages,
    whitener,
)
from rankgap.core.arrays import Array
from rankgap.core.checks import check_share, whole_number
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Needs, RowsSpectrum
from rankgap.methods.denoising import median_eigenvalue
from rankgap.methods.registry import method
from rankgap.theory.white import largest_eigenvalue_law, tracy_widom_quantile


@method(
    "dyson",
    needs=Needs.ROWS,
    searches=False,
    assumes="independent noise; many rows and columns beside the rank",
    good_for="counts with uneven depth; noise that differs by row and by column",
)
def dyson_equalizer(
    spectrum: RowsSpectrum, max_rank: int, *, passes: int = 2, alpha: float = 0.01
) -> Selection:
    """Count above the noise edge, after equalising rows and columns (Landa and Kluger, 2023).

    Cell (i, j) is divided by sqrt(x_i y_j), its estimated noise level. The authors do so once and
    count singular values above sqrt(n) + sqrt(p), which noise alone often exceeds. Here a second
    pass refines x and y, and the threshold is the Tracy-Widom quantile at level alpha.
    """
    passes = whole_number("passes", passes, 1)
    check_share("alpha", alpha)
    n, p = spectrum.n, spectrum.p
    x, y, equalised = np.ones(n), np.ones(p), spectrum
    for _ in range(passes):
        by_row, by_column = _noise_factors(equalised, (1 / x) / np.sum(1 / x))
        x, y = x * by_row, y * by_column
        equalised = RowsSpectrum(divided(spectrum.rows, x, y))
    centre, scale = largest_eigenvalue_law(n - 1, p)
    edge = (centre + tracy_widom_quantile(alpha) * scale) / (n - 1)
    return Selection.leading_run(equalised.leading(max_rank), edge)


def _noise_factors(spectrum: RowsSpectrum, weights: Array) -> tuple[Array, Array]:
    """x and y, such that the noise in cell (i, j) has a variance of about x_i y_j.

    Each is eta h / (1 - h) / sqrt(sum of h), where eta is the median singular value and h the
    ridge leverage of a row or column at penalty eta^2. This is the authors' formula, through one
    Cholesky factor instead of the singular vectors. `weights` are those of the centring.
    """
    median = float(median_eigenvalue(spectrum)[0])
    inverse = whitener(spectrum.gram, median)
    sides = long_leverages(spectrum.rows, inverse), short_leverages(inverse, median)
    of_rows, of_columns = sides if spectrum.rows.tall else sides[::-1]
    level = np.sqrt(median * (spectrum.n - 1) / of_columns.sum())
    return level * odds(_uncentred(of_rows, weights)), level * odds(of_columns)


def _uncentred(leverage: Array, w: Array) -> Array:
    """The leverages that the rows would have if their noise had not been centred.

    Centring acts as an unpenalised intercept. With r = 1 - h before it, and weights w, centred rows
    have 1 - h - w = r - w r^2 / sum(w r). Left alone, that understates the noise by about 2 / n.
    """
    r = centred = np.maximum(1 - leverage - w, LEVERAGE_FLOOR)
    for _ in range(8):
        r = np.minimum(centred + w * r**2 / np.sum(w * r), 1 - leverage / 2)
    return 1 - r
