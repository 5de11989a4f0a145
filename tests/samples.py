"""Small data sets with a known number of factors."""

import numpy as np


def factor_data(n=200, p=60, k=3, *, strength=12.0, seed=0):
    """Unit white noise plus k factors, each of which adds about `strength` to one eigenvalue."""
    rng = np.random.default_rng(seed)
    loadings = np.linalg.qr(rng.standard_normal((p, k)))[0]
    signal = rng.standard_normal((n, k)) @ loadings.T * np.sqrt(strength)
    return signal + rng.standard_normal((n, p))
