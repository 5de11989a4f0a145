"""How far rows that depend on their neighbours move a likelihood ratio statistic.

The statistic is close to a sum of N r_ij^2 over the residual correlations. By Bartlett's formula,
the mean of each term is 1 + 2 sum_h rho_i(h) rho_j(h), for the columns' autocorrelations rho. This
covers time series, and repeated measures or groups whose rows lie together.
"""

import numpy as np

from rankgap.core.arrays import Array

MAX_LAG = 400
EVIDENT = 3.5  # standard errors of a lag's mean autocorrelation


def serial_inflation(residuals: Array, dimensions: int) -> float:
    """The factor on the statistic's mean, from consecutive residuals that span `dimensions`."""
    n = len(residuals)
    residuals = residuals - residuals.mean(axis=0)
    power = np.abs(np.fft.rfft(residuals, 2 * n, axis=0)) ** 2
    # Weighting by variance leaves out the columns that a Heywood case fits exactly.
    covariances = np.fft.irfft(power.sum(axis=1))[: min(n // 3, MAX_LAG) + 1]
    lags = np.arange(1, len(covariances))
    mean = covariances[1:] / covariances[0] + (n - lags) / (n * (n - 1))  # centring's own bias
    evident = np.abs(mean) * np.sqrt(n * dimensions) > EVIDENT
    return 1 + 2 * float(np.sum(mean[evident] ** 2 * n / (n - lags[evident])))
