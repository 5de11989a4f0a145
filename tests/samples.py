"""Small data sets with a known number of factors."""

import numpy as np

import rankgap


def factor_data(n=200, p=60, k=3, *, strength=12.0, seed=0):
    """Unit white noise plus k factors, each of which adds about `strength` to one eigenvalue."""
    rng = np.random.default_rng(seed)
    loadings = np.linalg.qr(rng.standard_normal((p, k)))[0]
    signal = rng.standard_normal((n, k)) @ loadings.T * np.sqrt(strength)
    return signal + rng.standard_normal((n, p))


def loaded(rng, n, p, k=3):
    """Standard normal factors, loadings and noise."""
    return rng.standard_normal((n, k)) @ rng.standard_normal((k, p)) + rng.standard_normal((n, p))


def items(rng, n=400, p=20, k=4):
    """Answers from 1 to 5, each on one of k factors."""
    latent = rng.standard_normal((n, k))[:, np.arange(p) % k] + rng.standard_normal((n, p))
    return 1.0 + np.digitize(0.7 * latent, [-1.5, -0.5, 0.5, 1.5])


def right_in(rank, draw):
    """In how many of ten seeds the recommendation is `rank`."""
    draws = (draw(np.random.default_rng(seed)) for seed in range(10))
    return sum(rankgap.estimate(data, methods="auto").rank == rank for data in draws)
