"""Large sparse counts against scanpy's normalisation, logarithm and 50 components."""

from functools import partial

import numpy as np
from scipy import sparse

import rankgap
from benchmarks.timing import Row, best, within

TYPES = 10
RIGHT = (TYPES - 1, TYPES)  # the depth may count too


def runs_of_cells(n, p, level, run=2000):
    """Poisson counts of ten types of cell, each of which changes a tenth of the genes."""
    rng = np.random.default_rng([p, TYPES])
    effects = rng.standard_normal((TYPES, p)) * (rng.random((TYPES, p)) < 0.1)
    rates = rng.lognormal(level, 1.5, p) * np.exp(effects)
    # Molecules are drawn, and not cells of the matrix, so the cost follows the stored entries.
    pools = [rng.choice(p, 2**22, p=own / own.sum()).astype(np.int32) for own in rates]
    for start in range(0, n, run):
        types = rng.integers(TYPES, size=min(run, n - start))
        totals = rng.poisson(rates.sum(axis=1)[types] * rng.lognormal(0, 0.4, len(types)))
        genes = [
            np.sort(pools[kind][rng.integers(2**22, size=total)])
            for kind, total in zip(types, totals, strict=True)
        ]
        starts = np.append(0, np.cumsum(totals)).astype(np.int32)
        parts = np.ones(starts[-1], np.float32), np.concatenate(genes), starts
        counts = sparse.csr_matrix(parts, shape=(len(types), p))
        counts.sum_duplicates()
        yield counts


def cells(n, p, level=-2.7):
    return sparse.vstack(list(runs_of_cells(n, p, level)), "csr")


def scanpy_components(counts):
    import scanpy

    data = scanpy.AnnData(counts.copy())
    scanpy.pp.normalize_total(data)
    scanpy.pp.log1p(data)
    scanpy.pp.pca(data, n_comps=50)


def with_rank(row, *results):
    ranks = [result.rank for result in results]
    measured = f"{row.measured}; rank {' and '.join(map(str, ranks))}"
    return Row(row.work, measured, row.ratio, row.target, row.met, set(ranks) <= set(RIGHT))


def described(counts):
    n, p = counts.shape
    return f"{n} x {p}, {counts.nnz / (n * p):.0%} filled"


def measure():
    small = cells(3000, 5000)
    scanpy_components(small[:200]), rankgap.estimate(small)  # both compile on first use
    for counts in (cells(3000, 15_000), cells(30_000, 5000)):
        ours, result = best(partial(rankgap.estimate, counts))
        theirs = best(partial(scanpy_components, counts))[0]
        row = within(f"`estimate`, counts {described(counts)}", "scanpy", ours, theirs, 2)
        yield with_rank(row, result)
    fewer, on_fewer = best(partial(rankgap.estimate, small))
    row = within("ten times the cells, 30000 x 5000", "3000 x 5000", ours, fewer, 12)
    yield with_rank(row, result, on_fewer)
    pca = best(partial(rankgap.AutoPCA().fit_transform, counts))[0]
    yield within("`AutoPCA().fit_transform`, 30000 x 5000", "scanpy", pca, theirs, 2)
