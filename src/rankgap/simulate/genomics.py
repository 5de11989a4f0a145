"""Counts of cells' genes, and genotypes of populations."""

import numpy as np

from rankgap.core.arrays import Array
from rankgap.errors import InputError
from rankgap.simulate.ingredients import Rng, memberships
from rankgap.simulate.registry import generator


def _check(*, r0: int, depth: float, **keys: object) -> None:
    if not r0 or depth <= 0:
        raise InputError("depth is one of the factors here; give r0 of 1 or more, and a depth")


@generator("cell_types", check=_check)
def cell_types(
    rng: Rng,
    *,
    n: int,
    p: int,
    r0: int,
    fold: float = 0.6,
    markers: float = 0.15,
    depth: float = 0.5,
    level: float = -1.5,
    dispersion: float = 0.1,
    uneven: float = 0.0,
    graded: bool = False,
) -> Array:
    """Negative binomial counts of r0 types of cell, which make r0 - 1 factors beside the depth.

    Each type changes a share `markers` of the genes by a log `fold`. Genes have log mean `level`,
    rows have log spread `depth`, and the types' sizes `uneven`. If `graded`, r0 - 1 continuous
    programmes take the place of the types.
    """
    effects = fold * rng.standard_normal((r0, p)) * (rng.random((r0, p)) < markers)
    if graded:
        changes = rng.standard_normal((n, r0 - 1)) @ effects[1:]
    else:
        changes = effects[memberships(rng, n, r0, uneven, fewest=5)]
    mean = rng.lognormal(0, depth, (n, 1)) * rng.lognormal(level, 1.5, p) * np.exp(changes)
    return rng.poisson(mean * rng.gamma(1 / dispersion, dispersion, (n, p))).astype(float)


@generator("genotypes")
def genotypes(
    rng: Rng,
    *,
    n: int,
    p: int,
    r0: int,
    fst: float = 0.02,
    spread: float = 0.0,
    linked: int = 1,
    uneven: float = 0.0,
    relatives: int = 0,
    admixed: bool = False,
) -> Array:
    """Markers of r0 + 1 populations, after Balding and Nichols (1995).

    Each has drifted by `fst`, or by up to exp(`spread`) times that. Markers come in runs of
    `linked` imperfect copies, and `relatives` pairs of people share half of them. If `admixed`,
    people descend from several populations.
    """
    loci = -(-p // linked)
    ancestral = rng.uniform(0.05, 0.5, loci)
    drift = np.minimum(fst * np.exp(rng.uniform(0, spread, (r0 + 1, 1))), 0.5)
    shapes = (1 - drift) / drift * np.array([ancestral, 1 - ancestral])[:, None]
    ancestry = np.eye(r0 + 1)[memberships(rng, n, r0 + 1, uneven, fewest=5)]
    if admixed:
        ancestry = rng.dirichlet(np.full(r0 + 1, 0.3), n)
    frequencies = np.clip(ancestry @ rng.beta(*shapes), 0, 1)

    def draw(chance: Array) -> Array:
        return (rng.random((2, *chance.shape)) < chance).sum(axis=0).astype(float)

    locus = np.arange(p) // linked
    rows = draw(frequencies)[:, locus]
    if linked > 1:
        rows = np.where(rng.random((n, p)) < 0.2, draw(frequencies[:, locus]), rows)
    for i in rng.integers(n - 1, size=relatives):
        rows[i] = np.where(rng.random(p) < 0.5, rows[i + 1], rows[i])
    return rows
