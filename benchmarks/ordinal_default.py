"""python -m benchmarks.ordinal_default: Pearson against polychoric correlations on coarse items.

Prints the table in docs/solution.md. It draws its own items, since it needs their true loadings.
"""

from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import ndtri

import rankgap

REPLICATES = 20
METHODS = ("parallel", "map", "hull", "ega", "er", "ed")
OPTIONS = {"parallel": {"draws": 20}, "hull": {"draws": 20}}
# n, factors, items to a factor, the loadings' range, the factors' correlation, levels, skew
DESIGNS = {
    "skewed": list(product((300, 1000, 5000, 20_000), [2], [10], [(0.6, 0.8)], [0.3], (2, 5), [1])),
    "weak": list(product((200, 1000), [5], [6], [(0.5, 0.65)], [0.5], (2, 5), (0, 1))),
}


def draw(rng, n, k, items, span, phi, levels, skew):
    loadings = np.kron(np.eye(k), np.ones((items, 1))) * rng.uniform(*span, (k * items, 1))
    correlation = loadings @ ((1 - phi) * np.eye(k) + phi) @ loadings.T
    np.fill_diagonal(correlation, 1)
    latent = rng.standard_normal((n, k * items)) @ np.linalg.cholesky(correlation).T
    cuts = ndtri(np.arange(1, levels) / levels) + skew * rng.choice([-1, 1], (k * items, 1))
    return (latent[:, :, None] > cuts).sum(axis=2), loadings


def score(rows, truth, correlation):
    k = truth.shape[1]
    solution = rankgap.fit(rows, k, correlation=correlation)
    products = solution.loadings.to_numpy().T @ truth
    found, true = linear_sum_assignment(-np.abs(products))
    errors = (
        solution.loadings.to_numpy()[:, found] * np.sign(products[found, true]) - truth[:, true]
    )
    record = {"error": np.sqrt(np.mean(errors**2)), "Heywood": bool(solution.heywood)}
    if correlation == "auto":
        return record
    counts = rankgap.estimate(rows, methods=METHODS, options=OPTIONS, correlation=correlation)
    return record | {name: rank == k for name, rank in counts.ranks.items()}


if __name__ == "__main__":
    records = []
    cases = [(name, design) for name, designs in DESIGNS.items() for design in designs]
    for (i, (name, design)), replicate in product(enumerate(cases), range(REPLICATES)):
        rows, truth = draw(np.random.default_rng([i, replicate]), *design)
        for kind in ("pearson", "polychoric", "auto"):
            records.append({"designs": name, "correlation": kind, **score(rows, truth, kind)})
    table = pd.DataFrame(records).set_index(["designs", "correlation"]).astype(float)
    print(table.groupby(level=[0, 1], sort=False).mean().round(3).to_string())
