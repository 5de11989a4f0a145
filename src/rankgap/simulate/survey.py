"""Answers to a questionnaire with a simple structure."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from rankgap.core.arrays import Array
from rankgap.core.checks import whole_number
from rankgap.errors import InputError
from rankgap.simulate.arguments import check_pair, check_range
from rankgap.simulate.registry import generator


def _check(*, loadings: tuple[float, ...], **keys: Any) -> None:
    check_pair("loadings", loadings)
    check_range("loadings", loadings, 0, 1)
    if loadings[0] > loadings[1]:
        raise InputError("loadings is [low, high]; put the lower one first")
    check_range("factor_correlation", keys["factor_correlation"], 0, 1)
    check_range("skew", keys["skew"], 0)
    whole_number("categories", keys["categories"], 2)


@generator("survey", check=_check)
def survey(
    rng: np.random.Generator,
    *,
    n: int,
    p: int,
    r0: int,
    loadings: tuple[float, ...] = (0.5, 0.8),
    factor_correlation: float = 0.0,
    categories: int = 5,
    skew: float = 0.0,
) -> Array:
    """Ordered-category items, each loading on one of r0 equally correlated factors."""
    latent = rng.standard_normal((n, p))
    if r0:
        general, own = rng.standard_normal((n, 1)), rng.standard_normal((n, r0))
        factors = np.sqrt(factor_correlation) * general + np.sqrt(1 - factor_correlation) * own
        drawn = rng.uniform(loadings[0], loadings[1], p)
        latent = factors[:, np.arange(p) % r0] * drawn + latent * np.sqrt(1 - drawn**2)
    cuts = ndtri(np.arange(1, categories) / categories)
    latent += rng.uniform(-skew, skew, p)
    return 1.0 + np.searchsorted(cuts, latent)
