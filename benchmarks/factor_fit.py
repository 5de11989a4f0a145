"""One maximum-likelihood fit at (N, p, k) = (1000, 100, 5), here and in statsmodels."""

import warnings

import numpy as np
from statsmodels.multivariate.factor import Factor
from threadpoolctl import threadpool_limits

from benchmarks.timing import best, faster
from rankgap.core.arrays import Array
from rankgap.factor.maximum_likelihood import fit_factors

N, P, K = 1000, 100, 5


def objective(correlation: Array, loadings: Array, uniquenesses: Array) -> float:
    """log|Sigma| - log|R| + tr(R Sigma^-1) - p, computed alike for both fits."""
    ratio = np.linalg.solve(loadings @ loadings.T + np.diag(uniquenesses), correlation)
    return float(np.trace(ratio) - np.linalg.slogdet(ratio)[1] - len(correlation))


def measure():
    rng = np.random.default_rng(0)
    signal = rng.standard_normal((N, K)) @ rng.normal(0, 0.5, (K, P))
    correlation = np.corrcoef(signal + rng.standard_normal((N, P)), rowvar=False)
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # statsmodels warns when its own gradient test fails
        theirs, peer = best(Factor(corr=correlation, n_factor=K, method="ml", nobs=N).fit)
        ours, fit = best(lambda: fit_factors(correlation, K))
    gap = objective(correlation, fit.loadings, fit.uniquenesses)
    gap -= objective(correlation, peer.loadings, peer.uniqueness)
    yield faster("factor fit, 1000 x 100, k = 5", "statsmodels", ours, theirs, 100, abs(gap) < 1e-6)
