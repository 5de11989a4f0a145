"""How often the path for large data gives the rank that the exact path gives."""

import itertools
from unittest.mock import patch

import numpy as np

import rankgap
from benchmarks.timing import Row
from rankgap.prepare import size
from rankgap.simulate.counts import counts
from rankgap.simulate.genomics import cell_types, genotypes

SHAPES = [(700, 800), (1500, 600), (600, 1500)]
REPLICATES = 8


def measured(rng, n, p, r0, *, strongest=60, uneven=0.3, df=None, spill=0.0):
    """Factors from 3 to `strongest` times the threshold of detection, over unequal noise."""
    noise = rng.standard_normal((n, p)) if df is None else rng.standard_t(df, (n, p))
    noise += spill * (np.roll(noise, 1, 1) + np.roll(noise, -1, 1) + np.roll(noise, 1, 0))
    level = np.sqrt(p / n) * np.exp(rng.uniform(np.log(3), np.log(strongest)))
    scores = rng.standard_normal((n, r0)) * np.sqrt(level * rng.uniform(1, 3, r0) / p)
    return noise * rng.lognormal(0, uneven, p) + scores @ rng.standard_normal((r0, p))


def kinds(rng, n, p):
    r0, between = int(rng.integers(1, 13)), rng.uniform
    depth = between(0.2, 0.6)
    yield cell_types(
        rng, n=n, p=2 * p, r0=r0, fold=between(0.8, 1.4), level=between(-2.5, 0), depth=depth
    )
    yield cell_types(rng, n=n, p=p, r0=r0, graded=True, fold=0.4)
    yield counts(rng, n=n, p=p, r0=r0, mean_count=np.exp(between(-1, 3)), depth=between(0, 0.6))
    yield genotypes(rng, n=n, p=2 * p, r0=r0, fst=0.03, linked=int(rng.choice([1, 1, 3])))
    yield measured(rng, n, p, r0 - 1, uneven=between(0, 0.5))
    yield measured(rng, n, p, 4 * r0, strongest=3000)
    yield measured(rng, n, p, r0, strongest=300, df=5, spill=0.3)
    yield measured(rng, n, p, r0, uneven=0) * np.where(rng.random((n, p)) < 0.002, 60, 1)


def rank_if_large_from(side, x):
    with patch.multiple(size, LARGE_IF_DENSE=(side, 0), LARGE_IF_SPARSE=(side, 0)):
        return rankgap.estimate(x, methods="auto").rank


def measure():
    same = [
        rank_if_large_from(np.inf, x) == rank_if_large_from(0, x)
        for shape, replicate in itertools.product(SHAPES, range(REPLICATES))
        for x in kinds(np.random.default_rng([*shape, replicate]), *shape)
    ]
    share = np.mean(same)
    found = f"{sum(same)} of {len(same)} data sets"
    yield Row(
        "the large path's rank is the exact path's", found, f"{share:.1%}", "95%", share >= 0.95
    )
