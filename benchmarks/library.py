"""`estimate` against statsmodels and against the floor: one Gram matrix and its eigenvalues."""

import math
import tracemalloc
from functools import partial

import numpy as np
from scipy import sparse
from statsmodels.multivariate.pca import PCA

import rankgap
from benchmarks.timing import best, faster, sample, within
from rankgap.core.spectrum import WHOLE_SPECTRUM
from rankgap.methods.registry import METHODS

EIGENVALUES_ONLY = [
    name for name, method in METHODS.items() if method.default and method.reads in WHOLE_SPECTRUM
]
LIMITS = {(2000, 1000): 4, (20_000, 1000): 8, (200, 20_000): 5}


def floor(x):
    gram = x.T @ x if x.shape[0] > x.shape[1] else x @ x.T
    return np.linalg.eigvalsh(gram.toarray() if sparse.issparse(gram) else gram)


def statsmodels_ranks(x):
    criteria = PCA(x, ncomp=math.isqrt(4 * min(x.shape)), standardize=False).ic
    return list(np.argmin(criteria, axis=0))


def allocated(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure():
    for n, p in [(2000, 1000), (200, 20_000)]:
        x = sample(n, p)
        ours, result = best(partial(rankgap.estimate, x, methods=EIGENVALUES_ONLY, scale=False))
        theirs, ranks = best(partial(statsmodels_ranks, x))
        agree = ranks == [result.ranks[name] for name in ("ic1", "ic2", "ic3")]
        work = f"{len(EIGENVALUES_ONLY)} eigenvalue-only methods, {n} x {p}"
        yield faster(work, "statsmodels", ours, theirs, 3, agree)

    # Each pair of shapes is ten times the rows, or ten times the columns.
    for n, p in [(2000, 1000), (20_000, 1000), (200, 20_000), (200, 200_000), (2000, 2000)]:
        yield against_floor(f"default `estimate`, {n} x {p}", sample(n, p), LIMITS.get((n, p)))
    wild = sample(200, 20_000) + np.random.default_rng(0).standard_t(3, (200, 20_000))
    yield against_floor("default `estimate`, 200 x 20000 with heavy tails", wild)
    thin = sparse.random_array((20_000, 2000), density=0.02, rng=0, format="csr")
    yield against_floor("default `estimate`, sparse 20000 x 2000", thin)
    yield against_floor("default `estimate`, 300 x 20", sample(300, 20))

    clean = sample(5000, 500)
    correlated = clean + 0.5 * np.roll(clean, 1, axis=1)
    ours, theirs = (best(partial(rankgap.lrt, x))[0] for x in (correlated, clean))
    yield within("`lrt`, 5000 x 500, correlated noise", "clean data", ours, theirs, 10)

    for x, limit in [
        (sample(700, 78_000), 2),
        (sample(20_000, 200), 2),
        (sample(200_000, 200), 2),
        (thin, 1),
    ]:
        kind = "sparse " * sparse.issparse(x)
        work = f"memory beside the input, {kind}{x.shape[0]} x {x.shape[1]}"
        extra = allocated(partial(rankgap.estimate, x))
        yield within(work, "as a dense array", extra, 8e-6 * math.prod(x.shape), limit, "MB")


def against_floor(work, x, limit=None):
    ours, theirs = best(partial(rankgap.estimate, x))[0], best(partial(floor, x))[0]
    return within(work, "floor", ours, theirs, limit)
