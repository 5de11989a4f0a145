"""One maximum-likelihood fit at (N, p, k) = (1000, 100, 5), here and in statsmodels."""

import json
import time
import warnings
from statistics import median

import numpy as np
from statsmodels.multivariate.factor import Factor
from threadpoolctl import threadpool_limits

from rankgap.arrays import Array
from rankgap.likelihood.fit import fit_factors

N, P, K = 1000, 100, 5


def objective(correlation: Array, loadings: Array, uniquenesses: Array) -> float:
    """log|Sigma| - log|R| + tr(R Sigma^-1) - p, computed alike for both fits."""
    ratio = np.linalg.solve(loadings @ loadings.T + np.diag(uniquenesses), correlation)
    return float(np.trace(ratio) - np.linalg.slogdet(ratio)[1] - len(correlation))


def measure() -> dict[str, float]:
    """Median CPU seconds on one thread, from the same correlation matrix, and both objectives."""
    rng = np.random.default_rng(0)
    signal = rng.standard_normal((N, K)) @ rng.normal(0, 0.5, (K, P))
    correlation = np.atleast_2d(np.corrcoef(signal + rng.standard_normal((N, P)), rowvar=False))
    ours, theirs = [], []
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # statsmodels warns when its own gradient test fails
        for _ in range(3):
            start = time.process_time()
            peer = Factor(corr=correlation, n_factor=K, method="ml", nobs=N).fit()
            theirs.append(time.process_time() - start)
            start = time.process_time()
            fits = [fit_factors(correlation, K) for _ in range(50)]
            ours.append((time.process_time() - start) / len(fits))
    return {
        "rankgap_seconds": median(ours),
        "statsmodels_seconds": median(theirs),
        "speedup": median(theirs) / median(ours),
        "rankgap_objective": objective(correlation, fits[0].loadings, fits[0].uniquenesses),
        "statsmodels_objective": objective(correlation, peer.loadings, peer.uniqueness),
    }


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
