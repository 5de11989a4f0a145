"""Factors added to noise that may be unequal and correlated."""

from typing import Any

import numpy as np

from rankgap.core.arrays import Array
from rankgap.simulate.arguments import check_range
from rankgap.simulate.entries import entry_sampler
from rankgap.simulate.ingredients import autoregress
from rankgap.simulate.registry import generator
from rankgap.simulate.strengths import Strengths, haar
from rankgap.theory.laws import PAPER_LAWS, NoiseLaw


def _check(**keys: Any) -> None:
    Strengths.among(keys).check()
    entry_sampler(str(keys["entries"]))
    for name in ("column_correlation", "row_correlation"):
        check_range(name, keys[name], 0, 1)


@generator("factor", check=_check)
def factor(
    rng: np.random.Generator,
    *,
    n: int,
    p: int,
    r0: int,
    noise: NoiseLaw = PAPER_LAWS["H4"],
    lambda_r0: float | None = None,
    spikes: tuple[float, ...] = (),
    lambda_1: float | None = None,
    ratio: float | None = None,
    entries: str = "normal",
    column_correlation: float = 0.0,
    row_correlation: float = 0.0,
) -> Array:
    """Factors whose variances are the spikes, over noise whose column variances follow the law."""
    sample = entry_sampler(entries)
    errors = autoregress(sample(rng, (p, n)), column_correlation).T
    errors = autoregress(errors.copy(), row_correlation)
    factors = autoregress(sample(rng, (n, r0)), row_correlation)
    variances = Strengths(r0, lambda_r0, spikes, lambda_1, ratio).draw(rng)
    signal = factors * np.sqrt(variances) @ haar(p, r0, rng).T
    return signal + errors * np.sqrt(noise.sample(p, rng))
