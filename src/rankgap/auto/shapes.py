"""Features of the components themselves: what they sit on, and what they repeat.

Each function returns one column for each component. None depends on the order of rows or
columns, or on the columns' signs.
"""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dgeqp3, dgesdd, dpotrf

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array
from rankgap.core.rows import Rows

PRODUCTS_OF = 6  # leading components whose products may explain a later one
ROTATED = 12  # the most components that are rotated
QUARTIMAX_STEPS = 3


def spread(vectors: Array) -> Array:
    """Over how many entries each unit vector spreads, and how lopsided it is."""
    squares = vectors * vectors
    reach = 1 / np.einsum("ij,ij->j", squares, squares)
    last = len(squares) - 1
    largest = np.partition(squares, [max(last - 2, 0), last], axis=0)
    return np.array(
        [
            np.log(np.minimum(reach, 100)) - 2,
            2 * np.log(3 * reach / (len(vectors) + 2)),
            3 * largest[-1],
            3 * largest[-3:].sum(axis=0),
        ]
    )


def skewness(scores: Array) -> Array:
    return np.abs(np.einsum("ij,ij,ij->j", scores, scores, scores)) * np.sqrt(len(scores))


def margins(rows: Rows) -> tuple[Array, Array]:
    """Each column's skewness, and its kurtosis above the least possible, which two values have."""
    moments = np.zeros((3, rows.p))
    for block, _, j in rows.blocks():
        squares = block * block
        for moment, (a, b) in zip(
            moments, ((block, block), (squares, block), (squares, squares)), strict=True
        ):
            moment[j] += np.einsum("ij,ij->j", a, b) / rows.n
    skew = moments[1] / moments[0] ** 1.5
    return skew, np.maximum(moments[2] / moments[0] ** 2 - skew**2 - 1, 0)


def repeats_scores(scores: Array) -> Array:
    """How well products of earlier scores predict each score, which marks a curved response."""
    products, known = _products(scores)
    products = np.column_stack([products[:, 0] * scores[:, 0], products])
    return _explained(scores, products - products.mean(axis=0), known + (known > 0))


def repeats_skew(vectors: Array, skew: Array) -> Array:
    """How well each vector follows the columns' skewness, as a difficulty factor does."""
    products, known = _products(vectors)
    return _explained(vectors, products * skew[:, None], known)


def _products(vectors: Array) -> tuple[Array, Array]:
    """The products of pairs of leading vectors, and how many of them precede each vector."""
    size, count = vectors.shape
    used = max(min(count - 1, PRODUCTS_OF, int(np.sqrt(size)) - 1), 1)
    i, j = np.tril_indices(used)
    before = np.minimum(np.arange(count), used)
    return vectors[:, i] * vectors[:, j], before * (before + 1) // 2


def _explained(targets: Array, predictors: Array, known: Array) -> Array:
    """Each unit target's R^2 on its first `known` predictors: beyond chance, and as a z-score."""
    size, gram = len(targets), dot(predictors.T, predictors)
    gram[np.diag_indices_from(gram)] += 1e-6 * gram.diagonal().max() + 1e-100
    along = solve_triangular(
        dpotrf(gram, lower=True)[0], dot(predictors.T, targets), lower=True, check_finite=False
    )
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
