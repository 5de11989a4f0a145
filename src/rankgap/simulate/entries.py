"""Distributions for the independent entries z, shifted and scaled to mean 0 and variance 1."""

import math
import re
from collections.abc import Callable
from functools import cache

import numpy as np

from rankgap.core.arrays import Array
from rankgap.errors import InputError
from rankgap.theory.laws import scipy_distribution

Sampler = Callable[[np.random.Generator, tuple[int, int]], Array]

PAPER_ENTRIES = {"t5": "t(5)", "pareto": "pareto(5)", "lognormal": "lognorm(1)"}


@cache
def entry_sampler(name: str) -> Sampler:
    """The sampler for "normal", a name in `PAPER_ENTRIES`, or a SciPy law such as "gamma(2)"."""
    if name == "normal":
        return lambda rng, shape: rng.standard_normal(shape)
    call = re.fullmatch(r"(\w+)(?:\(([-+\d.e, ]*)\))?", PAPER_ENTRIES.get(name, name))
    try:
        args = tuple(map(float, (call[2] or "").replace(",", " ").split()))  # type: ignore[index]
    except (TypeError, ValueError):
        raise InputError(f"entries {name!r} must look like normal, t5 or gamma(2)") from None
    assert call is not None
    law = scipy_distribution(call[1], args)
    mean, spread = float(law.mean()), float(law.std())
    if not 0 < spread < math.inf:
        raise InputError(f"entries {name!r} have no finite variance; choose a lighter tail")
    return lambda rng, shape: (law.rvs(shape, random_state=rng) - mean) / spread
