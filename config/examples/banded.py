"""A data generator of one's own. paper_section.yaml in this folder uses it."""

import numpy as np

from rankgap import generator


@generator("banded")
def banded(rng, *, n, p, r0, beta=0.2, strength=0.6):
    """Factors over noise that each column shares, by the weight beta, with its two neighbours."""
    signal = rng.standard_normal((n, r0)) @ rng.standard_normal((r0, p))
    z = rng.standard_normal((n, p + 2))
    noise = (z[:, 1:-1] + beta * (z[:, :-2] + z[:, 2:])) / np.sqrt(1 + 2 * beta**2)
    return strength * signal + noise
