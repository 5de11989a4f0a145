"""Questionnaires and test batteries: the literature's tidy ones, and untidy ones."""

import numpy as np
from scipy.linalg import eigvalsh

from rankgap.core.arrays import Array
from rankgap.errors import InputError
from rankgap.simulate.ingredients import Rng, answers, memberships
from rankgap.simulate.registry import generator

MINOR_FACTORS = 50
DOUBLET = 0.3  # the correlation of two items' unique parts


def _check(*, p: int, r0: int, **keys: object) -> None:
    if not 1 <= r0 <= p // 2:
        raise InputError("each factor needs two items or more; give r0 from 1 to p / 2")


@generator("questionnaire", check=_check)
def questionnaire(
    rng: Rng,
    *,
    n: int,
    p: int,
    r0: int,
    loadings: tuple[float, float] = (0.5, 0.75),
    factor_correlation: float = 0.0,
    minor: float = 0.0,
    doublets: int = 0,
    categories: int = 0,
    skew: float = 0.0,
) -> Array:
    """Equally correlated factors with equally many items, after Auerswald and Moshagen (2019).

    Minor factors of falling size take the share `minor` of the unique variance, after Tucker,
    Koopman and Linn (1969), and `doublets` pairs of items share some. With `categories`, items are
    cut at thresholds that are moved by `skew` either way, after Garrido, Abad and Ponsoda (2013).
    """
    pattern = np.eye(r0)[memberships(rng, p, r0, 0)] * rng.uniform(*loadings, (p, 1))
    common = pattern @ ((1 - factor_correlation) * np.eye(r0) + factor_correlation) @ pattern.T
    shared = minor * _minor_factors(rng, p, 0.9)
    for a, b in rng.permutation(p)[: 2 * min(doublets, p // 2)].reshape(-1, 2):
        shared[[a, b], [b, a]] += DOUBLET * (1 - minor)
    latent = _rows(rng, n, common, shared)
    return answers(latent + skew * rng.choice([-1, 1], p), categories) if categories else latent


@generator("inventory", check=_check)
def inventory(
    rng: Rng,
    *,
    n: int,
    p: int,
    r0: int,
    loading: float = 0.6,
    scatter: float = 0.0,
    uneven: float = 0.0,
    factor_correlation: float = 0.0,
    varied: float = 0.0,
    cross: float = 0.0,
    facets: float = 0.0,
    facet_size: float = 3.0,
    minor: float = 0.0,
    style: float = 0.0,
    categories: int = 0,
    skew: float = 0.0,
    floor: float = 0.0,
    guessing: float = 0.0,
    careless: float = 0.0,
    extremity: float = 0.0,
    gap: float = 1.4,
    largest: float = 0.06,
) -> Array:
    """Scales as people write them, and as people answer them.

    Loadings `scatter` about `loading`, scales are `uneven` in length, their correlations are
    `varied` about `factor_correlation`, and items have cross-loadings of size `cross`. Of the
    unique variance, `facets` goes to groups of about `facet_size` items within a scale, `minor` to
    many small factors, and `style` to a habit of agreeing. All that is shrunk until its first
    eigenvalue is `gap` times below the weakest scale's, and holds at most the share `largest` of
    the variance. With `categories`, thresholds move by `floor` together, and by about `skew` with
    the scale, the facet and the item. A share `guessing` of the answers is the highest by luck, a
    share `careless` of the rows is random, and the range that people use has log spread
    `extremity`.
    """
    scale = memberships(rng, p, r0, uneven, fewest=3)
    facet = np.cumsum((rng.random(p) < 1 / facet_size) | (np.diff(scale, prepend=-1) > 0)) - 1
    sizes = loading + scatter * (rng.standard_normal(p) + rng.standard_normal(r0)[scale] / 2)
    pattern = np.eye(r0)[scale] * np.clip(sizes, 0.15, 0.95)[:, None]
    leanings = rng.laplace(size=(p, r0)) + rng.laplace(size=(p, r0))[facet]
    pattern += cross / np.sqrt(max(r0, 4)) * leanings * (pattern == 0)
    common = pattern @ _factor_correlations(rng, r0, factor_correlation, varied) @ pattern.T
    excess = np.sqrt(np.maximum(common.diagonal() / 0.92, 1))
    common /= np.outer(excess, excess)

    weight = np.sqrt(facets * rng.gamma(2, 1 / 2, p)[facet]) * rng.uniform(0.6, 1.3, p)
    agreeing = np.sqrt(style) * np.where(rng.random(p) < rng.uniform(0, 0.5), -1, 1)
    shared = np.outer(weight, weight) * (facet[:, None] == facet) + np.outer(agreeing, agreeing)
    shared += minor * _minor_factors(rng, p, rng.uniform(0.8, 0.98))
    excess = np.sqrt(np.maximum(shared.diagonal() / 0.9, 1))
    shared /= np.outer(excess, excess)
    unique = np.sqrt(np.outer(1 - common.diagonal(), 1 - common.diagonal()))
    for _ in range(10):
        roots = eigvalsh(common + shared * unique, check_finite=False)
        if roots[-r0 - 1] <= min(roots[-r0] / gap, largest * p):
            break
        shared *= 0.8

    latent = _rows(rng, n, common, shared)
    latent[: int(careless * n)] = rng.standard_normal((int(careless * n), p))
    latent *= rng.lognormal(-(extremity**2), extremity, (n, 1))
    if not categories:
        return latent
    shifts = rng.uniform(-1, 1, (3, p)) * np.sqrt(rng.dirichlet([3, 1, 1]))[:, None]
    shift = skew * (shifts[0] + shifts[1, facet] + shifts[2, scale])
    rows = answers(latent + shift - floor, categories)
    return np.where(rng.random((n, p)) < guessing, categories, rows) if guessing else rows


def _factor_correlations(rng: Rng, r0: int, mean: float, varied: float) -> Array:
    """A general factor, and two more that some scales share and others oppose."""
    higher = np.sqrt([mean, 0, 0]) + varied * rng.standard_normal((r0, 3)) * [0.5, 1, 1]
    higher /= np.maximum(np.linalg.norm(higher, axis=1, keepdims=True) / 0.92, 1)
    correlations = higher @ higher.T
    np.fill_diagonal(correlations, 1)
    return correlations


def _minor_factors(rng: Rng, p: int, ratio: float) -> Array:
    """The correlations that many random factors make, each `ratio` times the size of the last."""
    loadings = rng.standard_normal((p, MINOR_FACTORS)) * ratio ** np.arange(MINOR_FACTORS)
    loadings /= np.linalg.norm(loadings, axis=1, keepdims=True)
    return loadings @ loadings.T


def _rows(rng: Rng, n: int, common: Array, shared: Array) -> Array:
    """Standard normal items. Off its diagonal, `shared` correlates their unique parts."""
    unique = np.sqrt(1 - common.diagonal())
    correlation = common + shared * np.outer(unique, unique)
    np.fill_diagonal(correlation, 1)
    return rng.standard_normal((n, len(common))) @ np.linalg.cholesky(correlation).T
