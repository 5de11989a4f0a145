"""Peers for the further estimators: reference packages, and plain NumPy where there is none.

`peer(x)` takes raw rows, and should agree with
`rankgap.estimate(x, methods=[method], scale=False, options={method: options})`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from dyson_equalizer.algorithm import (
    compute_low_rank_approximation_mp,
    compute_scaling_factors,
    scale_matrix,
)
from optht import optht
from scipy.optimize import minimize_scalar
from screenot import adaptiveHardThresholding
from sklearn.decomposition import PCA

import rankgap
from benchmarks.timing import best, faster, sample


@dataclass(frozen=True)
class Case:
    """`method` should be `target` times as fast as `peer` on n x p data."""

    method: str
    n: int
    p: int
    peer_name: str
    peer: Callable[[np.ndarray], int]
    options: dict = field(default_factory=dict)
    target: float = 2.0


def centred(x):
    return x - x.mean(axis=0)


def covariance_eigenvalues(x):
    return np.linalg.eigvalsh(x.T @ x / (len(x) - 1))[::-1]


def sklearn_minka(x):
    return int(PCA(n_components="mle", svd_solver="full").fit(x).n_components_)


def optht_rank(x):
    return int(optht(x, np.linalg.svd(centred(x), compute_uv=False)))


def screenot_rank(x):
    return int(adaptiveHardThresholding(centred(x), math.isqrt(4 * min(x.shape)))[2])


def dyson_rank(x):
    """The steps of the package's class, without its goodness-of-fit test."""
    y = centred(x)
    rows, columns = compute_scaling_factors(np.linalg.svd(y, full_matrices=False))
    scaled = scale_matrix(y, rows**-0.5, columns**-0.5)
    return int(compute_low_rank_approximation_mp(np.linalg.svd(scaled, full_matrices=False))[1])


def looped_parallel(x, draws=100):
    rng = np.random.default_rng(0)
    y = centred(x)
    null = [covariance_eigenvalues(rng.permuted(y, axis=0)) for _ in range(draws)]
    return int(np.cumprod(covariance_eigenvalues(y) > np.quantile(null, 0.95, axis=0)).sum())


def literal_bema(x, alpha=0.2, beta=0.1, draws=500):
    """The authors' procedure, with 10 fresh matrices for each shape that is tried."""
    rng = np.random.default_rng(0)
    n, p = x.shape
    observed = covariance_eigenvalues(centred(x))
    bulk = slice(int(alpha * min(n, p)) - 1, int((1 - alpha) * min(n, p)))

    def simulate(theta, count):
        scales = np.sqrt(rng.gamma(theta, 1 / theta, (count, p)))
        return np.array([covariance_eigenvalues(rng.standard_normal((n, p)) * s) for s in scales])

    def regress(null):
        expected = null.mean(axis=0)[bulk]
        slope = observed[bulk] @ expected / (expected @ expected)
        return np.sum((observed[bulk] - slope * expected) ** 2), slope

    fit = minimize_scalar(
        lambda theta: regress(simulate(theta, 10))[0], bounds=(0.1, 50), options={"xatol": 0.05}
    )
    null = simulate(fit.x, draws)
    return int(np.sum(observed > regress(null)[1] * np.quantile(null[:, 0], 1 - beta)))


def cases() -> list[Case]:
    packages = [
        ("gavish_donoho", "optht", optht_rank),
        ("screenot", "screenot", screenot_rank),
        ("dyson", "dyson-equalizer", dyson_rank),
    ]
    return [
        Case("minka", 500, 200, "scikit-learn", sklearn_minka, target=50),
        *(
            Case(method, n, p, name, peer)
            for method, name, peer in packages
            for n, p in [(2000, 1000), (200, 20_000)]
        ),
        Case("parallel", 500, 200, "NumPy loop", looped_parallel, {"draws": 100}),
        Case("bema", 500, 200, "literal NumPy", literal_bema, target=5),
    ]


def measure():
    for case in cases():
        x = sample(case.n, case.p)
        options = {case.method: case.options}
        call = partial(rankgap.estimate, x, methods=[case.method], scale=False, options=options)
        ours, result = best(call)
        theirs, rank = best(partial(case.peer, x))
        work, agree = f"`{case.method}`, {case.n} x {case.p}", result.ranks[case.method] == rank
        yield faster(work, case.peer_name, ours, theirs, case.target, agree)
