"""Whether the noise is more nearly equal in the columns' own units than after standardising.

Standardising divides by signal and noise together, so it makes equal noise unequal wherever the
loadings differ. Mixed units do the reverse.
"""

import numpy as np

from rankgap.core.algebra import cholesky, dot, inverse_diagonal
from rankgap.core.rows import evenly
from rankgap.core.spectrum import MatrixSpectrum, to_correlation

SAMPLE_COLUMNS = 160
NEGLIGIBLE = 0.1  # about what unequal variances add to the noise edge, in Tracy-Widom units
RIDGE = 1e-10


def own_units_are_evener(spectrum: MatrixSpectrum) -> bool:
    """A column's noise is taken as what the others, in a sample of columns, leave unexplained."""
    variances, size = spectrum.variances, min(spectrum.p, SAMPLE_COLUMNS, max(spectrum.n // 2, 2))
    if not spectrum.by_columns:
        # Variances as equal as chance leaves them do not repay a second pass over wide data.
        excess = np.var(variances) / np.mean(variances) ** 2 - 2 / (spectrum.n - 1)
        if excess * spectrum.n ** (2 / 3) < NEGLIGIBLE:
            return False
    # One column in other units would be a component, so the largest are always in the sample.
    order, largest = np.argsort(-variances), size // 8
    columns = np.append(
        order[:largest], order[largest:][evenly(spectrum.p - largest, size - largest)]
    )
    if spectrum.by_columns:
        covariance = spectrum.gram[np.ix_(columns, columns)]
    else:
        sample = spectrum.rows[:, columns]
        covariance = dot(sample.T, sample)
    factor = cholesky(to_correlation(covariance) + RIDGE * np.eye(len(columns)))
    if factor is None:
        return False
    unexplained = -np.log(inverse_diagonal(factor))
    return bool(np.var(unexplained + np.log(variances[columns])) < 0.95 * np.var(unexplained))
