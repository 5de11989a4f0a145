"""psi, which takes a spike to its sample eigenvalue, and the edge of the noise bulk.

The noise law is given by nodes t and weights w along the last axis; other axes are replicates.
"""

import numpy as np
from numpy.typing import ArrayLike

from rankgap.core.arrays import Array


def psi(spike: ArrayLike, c: float, t: Array, w: Array | float) -> Array:
    """lambda (1 + c E[t / (lambda - t)]), for lambda above the support."""
    spike = np.asarray(spike, dtype=float)
    return spike * (1 + c * np.sum(w * t / (spike[..., None] - t), axis=-1))


def critical_spike(c: float, t: Array, w: Array | float, top: float = 0.0) -> Array:
    """lambda_b, the root of c E[t^2 / (lambda - t)^2] = 1 above the support; b = psi(lambda_b).

    Where there is no root, this is `top`, the end of the support.
    """
    # One term alone reaches 1 here, so the root lies to the right. Newton's method on the
    # reciprocal square root, which is concave and almost linear, then climbs without overshoot.
    start = np.max(t * (1 + np.sqrt(c * w)), axis=-1)
    spike = np.maximum(start, top) * (1 + 1e-14)
    for _ in range(100):
        inverse = 1 / (spike[..., None] - t)
        terms = c * w * (t * inverse) ** 2
        total = terms.sum(axis=-1)
        step = np.maximum(total * (np.sqrt(total) - 1) / (terms * inverse).sum(axis=-1), 0)
        spike = spike + step
        if np.all(step <= 1e-15 * spike):
            break
    return spike
