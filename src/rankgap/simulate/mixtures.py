"""Spectra of mixtures, as in chemistry."""

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.checks import one_of
from rankgap.errors import InputError
from rankgap.simulate.ingredients import (
    Rng,
    bell,
    falling,
    moving_sum,
    sample_eigenvalues,
)
from rankgap.simulate.registry import generator

AMOUNTS = ("random", "closed", "levels", "eluting")


def _check(*, r0: int, amounts: str, **keys: object) -> None:
    one_of("amounts", amounts, AMOUNTS)
    if not r0:
        raise InputError("a mixture needs r0 of 1 or more")


@generator("mixture", check=_check)
def mixture(
    rng: Rng,
    *,
    n: int,
    p: int,
    r0: int,
    amounts: str = "random",
    width: float = 0.05,
    spread: float = 0.0,
    background: float = 0.0,
    margin: float = 100.0,
    smoothing: float = 0.0,
    shot: float = 0.0,
    uneven_rows: float = 0.0,
    artefacts: float = 0.0,
    decay: float = 1.5,
) -> Array:
    """Amounts times pure spectra, whose peaks have `width` as a share of the axis.

    Amounts are random, closed (r0 + 1 of them sum to 1), on a few levels, or eluting in turn. They
    have log `spread`, and the spectra share a `background`. The weakest factor is `margin` times
    the noise, which is smoothed over `smoothing` columns, has the share `shot` in proportion to the
    signal, and has log spread `uneven_rows`. Saturation, shifts, scatter and drifts that fall away
    as a power `decay` reach `artefacts` times the weakest factor.
    """
    axis, species = np.linspace(0, 1, p), r0 + (amounts == "closed")
    shape = (rng.integers(1, 7), species, 1)
    widths = np.maximum(width * rng.uniform(0.6, 1.6, shape), 1 / p)
    peaks = rng.uniform(0.2, 1, shape) * np.exp(-(((axis - rng.random(shape)) / widths) ** 2))
    pure = peaks.sum(axis=0) * rng.lognormal(0, spread, (species, 1))
    signal = _amounts(rng, n, species, amounts) @ (pure + background * pure.mean(axis=0))
    centred = signal - signal.mean(axis=0)
    weakest = max(sample_eigenvalues(centred)[r0 - 1], 1e-9 * np.sum(centred**2) / n)

    def sized(rows: Array, share: float) -> Array:
        return rows * np.sqrt(share * weakest / sample_eigenvalues(rows - rows.mean(axis=0))[0])

    noise = moving_sum(rng, n, p, bell(smoothing) if smoothing else np.ones(1))
    noise *= rng.lognormal(0, uneven_rows, (n, 1))
    rows = signal + sized(noise * np.sqrt(1 - shot + shot * signal / signal.mean()), 1 / margin)
    if artefacts:
        smooth = moving_sum(rng, 20, p, bell(max(width * p * rng.uniform(0.1, 2), 0.5)))
        drifts = rng.standard_normal((n, 20)) * np.sqrt(falling(rng, 20, decay)) @ smooth
        scatter, shifts = rng.standard_normal((2, n, 1))
        kinds = (signal**2, shifts * np.gradient(signal, axis=1), scatter * signal, drifts)
        sizes = rng.dirichlet(np.full(len(kinds), 0.5))
        mixed = sum(size * x / x.std(axis=0).mean() for size, x in zip(sizes, kinds, strict=True))
        rows += sized(np.asarray(mixed), artefacts)
    return rows


def _amounts(rng: Rng, n: int, species: int, kind: str) -> Array:
    if kind == "closed":
        return rng.dirichlet(np.full(species, rng.uniform(0.5, 3)), n)
    if kind == "levels":
        levels = np.linspace(0, 1, rng.integers(3, 7))
        return rng.permuted(np.resize(levels, (species, n)), axis=1).T
    if kind == "eluting":
        centres = (np.arange(species) + rng.uniform(0.8, 1.2, species)) / (species + 1)
        time = np.linspace(0, 1, n)[:, None]
        return np.exp(-(((time - centres) * (species + 1) / rng.uniform(0.4, 2)) ** 2))
    return rng.random((n, species)) ** rng.uniform(1, 6)
