"""Poisson counts, as from sequencing."""

from typing import Any

import numpy as np

from rankgap.core.arrays import Array
from rankgap.errors import InputError
from rankgap.simulate.arguments import check_range
from rankgap.simulate.registry import generator


def _check(*, r0: int, mean_count: float, depth: float, **_: Any) -> None:
    if not r0:
        raise InputError("model counts needs r0 >= 1, as the depth itself is a factor")
    check_range("mean_count", mean_count, 0, strict=True)
    check_range("depth", depth, 0)


@generator("counts", check=_check)
def counts(
    rng: np.random.Generator,
    *,
    n: int,
    p: int,
    r0: int,
    mean_count: float = 5.0,
    depth: float = 0.0,
) -> Array:
    """Poisson counts whose mean has rank r0, with log-normal row depths and column levels."""
    mixture = rng.dirichlet(np.full(r0, 0.3), n) * rng.lognormal(0, depth, (n, 1))
    mean = mixture @ (rng.gamma(2, size=(r0, p)) * rng.lognormal(0, 1, p))
    return rng.poisson(mean * (mean_count / mean.mean())).astype(float)
