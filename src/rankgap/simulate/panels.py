"""Approximate factor models of economic panels."""

import numpy as np

from rankgap.core.arrays import Array
from rankgap.simulate.ingredients import Rng, autoregress, band, moving_sum
from rankgap.simulate.registry import generator


@generator("panel")
def panel(
    rng: Rng,
    *,
    n: int,
    p: int,
    r0: int,
    theta: float = 1.0,
    rho: float = 0.0,
    beta: float = 0.0,
    neighbours: int = 10,
    unequal: float = 0.0,
    persistence: float = 0.0,
) -> Array:
    """Standard normal factors and loadings, after Bai and Ng (2002) and those who followed them.

    The noise has variance `theta`. It is AR(1) in time with coefficient `rho`, and each series
    adds `beta` times the shocks of its `neighbours` on each side. Its standard deviations have log
    spread `unequal`. The factors are AR(1) with coefficient `persistence`.
    """
    noise = autoregress(moving_sum(rng, n, p, band(beta, neighbours)), rho)
    factors = autoregress(rng.standard_normal((n, r0)), persistence)
    sizes = np.sqrt(theta) * rng.lognormal(0, unequal, p)
    return factors @ rng.standard_normal((r0, p)) + noise * sizes
