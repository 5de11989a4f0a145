"""Features of the components themselves: what they sit on, and what they repeat.

Each function returns one column for each component. None depends on the order of rows or
columns, or on the columns' signs.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dgeqp3, dgesdd, dpotrf

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array, IntArray
from rankgap.core.rows import Rows

PRODUCTS_OF = 6  # leading components whose products may explain a later one
ROTATED = 12  # the most components that are rotated
QUARTIMAX_STEPS = 3
PART = 1024  # rows


def spread(vectors: Array) -> Array:
    """Over how many entries each unit vector spreads, and how lopsided it is."""
    fourth, largest = np.zeros(vectors.shape[1]), np.zeros((3, vectors.shape[1]))
    for k, vector in enumerate(vectors.T):
        squares = vector * vector
        fourth[k] = np.einsum("i,i", squares, squares)
        for place in range(min(3, len(vector))):
            top = squares.argmax()
            largest[place, k], squares[top] = squares[top], 0
    reach = 1 / fourth
    return np.array(
        [
            np.log(np.minimum(reach, 100)) - 2,
            2 * np.log(3 * reach / (len(vectors) + 2)),
            3 * largest[0],
            3 * largest.sum(axis=0),
        ]
    )


def _parts(vectors: Array) -> Iterator[Array]:
    """Runs of rows, so that long vectors are never copied whole."""
    return (vectors[start : start + PART] for start in range(0, len(vectors), PART))


def skewness(scores: Array) -> Array:
    return np.abs(np.einsum("ij,ij,ij->j", scores, scores, scores)) * np.sqrt(len(scores))


def margins(rows: Rows) -> tuple[Array, Array]:
    """Each column's skewness, and its kurtosis above the least possible, which two values have."""

    def powers(block: Array, i: slice, j: slice) -> list[Array]:
        squares = block * block
        pairs = (block, block), (squares, block), (squares, squares)
        return [np.einsum("ij,ij->j", a, b) for a, b in pairs]

    moments = rows.column_sums(powers, 3) / rows.n
    skew = moments[1] / moments[0] ** 1.5
    return skew, np.maximum(moments[2] / moments[0] ** 2 - skew**2 - 1, 0)


def repeats_scores(scores: Array) -> Array:
    """How well products of earlier scores predict each score, which marks a curved response."""
    (i, j), known = _pairs(*scores.shape)
    total, gram = np.zeros(len(i) + 1), np.zeros((len(i) + 1,) * 2)
    cross = np.zeros((len(i) + 1, scores.shape[1]))
    for part in _parts(scores):
        products = np.column_stack([part[:, 0] ** 2 * part[:, 0], part[:, i] * part[:, j]])
        total += products.sum(axis=0)
        gram += dot(products.T, products)
        cross += dot(products.T, part)
    gram -= np.outer(total, total / len(scores))
    cross -= np.outer(total, scores.mean(axis=0))
    return _explained(gram, cross, known + (known > 0), len(scores))


def repeats_skew(vectors: Array, skew: Array) -> Array:
    """How well each vector follows the columns' skewness, as a difficulty factor does."""
    (i, j), known = _pairs(*vectors.shape)
    products = vectors[:, i] * vectors[:, j] * skew[:, None]
    return _explained(dot(products.T, products), dot(products.T, vectors), known, len(vectors))


def _pairs(size: int, count: int) -> tuple[tuple[IntArray, IntArray], Array]:
    """The pairs of leading vectors to multiply, and how many of them precede each vector."""
    used = max(min(count - 1, PRODUCTS_OF, int(np.sqrt(size)) - 1), 1)
    before = np.minimum(np.arange(count), used)
    return np.tril_indices(used), before * (before + 1) // 2


def _explained(gram: Array, cross: Array, known: Array, size: int) -> Array:
    """Each unit target's R^2 on its first `known` predictors: beyond chance, and as a z-score.

    `gram` holds the predictors' products with each other, and `cross` those with the targets.
    """
    gram[np.diag_indices_from(gram)] += 1e-6 * gram.diagonal().max() + 1e-100
    along = solve_triangular(dpotrf(gram, lower=True)[0], cross, lower=True, check_finite=False)
    share = (along**2 * (np.arange(len(gram))[:, None] < known)).sum(axis=0)
    excess = share - known / size
    return np.array(
        [np.arcsinh(10 * excess), np.arcsinh(excess * size / np.sqrt(2 * known + 1)) / 2]
    )


def simple_structure(vectors: Array, strengths: Array) -> Array:
    """What rotating the first 1, 2, ... components towards separate groups of columns gives.

    An orthogonal rotation of unit eigenvectors is an oblique one of loadings (Harris and Kaiser,
    1964). It starts from a pivoted QR decomposition, so it needs no random numbers.
    """
    p, count = len(vectors), min(vectors.shape[1], ROTATED, len(vectors) // 2)
    found = np.zeros((7, count))
    for k in range(1, count + 1):
        basis = np.ascontiguousarray(vectors[:, :k])
        target = basis[dgeqp3(basis.T)[1][:k] - 1].T
        for _ in range(QUARTIMAX_STEPS + 1):
            left, _, right, _ = dgesdd(target)
            rotation = left @ right
            pattern = basis @ rotation
            squares = pattern * pattern
            target = basis.T @ (squares * pattern)
        home = squares.argmax(axis=1)
        own = np.bincount(home, squares[np.arange(p), home], k)
        covariance = (rotation.T * strengths[:k]) @ rotation
        variances = covariance.diagonal()
        overlap = covariance**2 / np.outer(variances, variances) - np.eye(k)
        found[:, k - 1] = (
            np.log(np.bincount(home, minlength=k).min() + 0.5) - 1,
            -np.log((squares * squares).sum(axis=0).max()) - 1,
            4 * (1 - own.mean()),
            3 * (1 - own.min()),
            3 * overlap.max(),
            np.log(variances.min() / variances.mean()),
            1,
        )
    return found
