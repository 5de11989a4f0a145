"""Gram matrices of data whose structure has been destroyed, for parallel analysis.

Each has a trace of 1, and only its lower triangle is filled. With more rows than columns it is the
covariance matrix, up to that scale.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rankgap.core.arrays import Array
from rankgap.core.rows import HELD_CELLS
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.errors import CannotAnswer, InputError, option
from rankgap.methods.monte_carlo import add_gram, check_work
from rankgap.prepare.polychoric import MAX_LEVELS, LatentSpectrum, latent_correlation
from rankgap.theory.white import wishart_factor

Scrambler = Callable[[np.random.Generator, Array], Iterator[Array]]
"""Yields null versions, without end, of a block that has one line for each variable."""

DRAWS_PER_PASS = 10  # one reading of the data serves this many draws
MOST_ITEM_TERMS = 2e7  # terms of the pairs' likelihoods over all draws, at a microsecond each


def independent_columns(
    spectrum: Spectrum, null: str | None, draws: int, seed: int
) -> tuple[str, Iterator[Array]]:
    """What is drawn, in words, and the draws. Given rows, the default `null` is to shuffle them."""
    if null not in (None, "shuffle", "gaussian"):
        raise InputError(f"null is {null!r}; give 'shuffle' or 'gaussian'")
    rng = np.random.default_rng(seed)
    if isinstance(spectrum, LatentSpectrum) and null != "gaussian":
        return "shuffled items", _shuffled_items(spectrum.cells, draws, rng)
    if null == "shuffle" and Needs.ROWS not in spectrum.offers:
        raise CannotAnswer("needs the rows to shuffle them")
    if null == "gaussian" or Needs.ROWS not in spectrum.offers:
        return "Gaussian columns", _gaussian(spectrum, draws, rng)
    return "shuffled columns", _scrambled(spectrum, _shuffles, draws, rng)


def random_signs(spectrum: Spectrum, draws: int, seed: int, *, recentre: bool) -> Iterator[Array]:
    """Draws in which each cell has a random sign."""

    def flips(rng: np.random.Generator, lines: Array) -> Iterator[Array]:
        while True:
            bits = np.unpackbits(np.frombuffer(rng.bytes(lines.size // 8 + 1), dtype=np.uint8))
            flipped = lines * (1 - 2 * bits[: lines.size].view(np.int8).reshape(lines.shape))
            yield _recentred(flipped) if recentre else flipped

    return _scrambled(spectrum, flips, draws, np.random.default_rng(seed))


def scrambling_work(n: int, p: int) -> float:
    """About how many operations one draw of scrambled data takes, with its eigenvalues."""
    m = min(n, p)
    return n * p * (m + 200) + 2 * m**3


def _precision(spectrum: Spectrum) -> type:
    """Single precision is twice as fast, and serves where the null's spread dwarfs its rounding.

    The relative spread can be as small as 1 / n times the ratio of the extreme variances.
    """
    variances = spectrum.variances
    return np.float32 if spectrum.n * variances.max() < 1e5 * variances.min() else np.float64


def _gaussian(spectrum: Spectrum, draws: int, rng: np.random.Generator) -> Iterator[Array]:
    """Draws of Gaussian columns with the data's variances, or white noise if those are unknown."""
    df, p = spectrum.n - 1, spectrum.p
    m = min(df, p)
    known = Needs.VARIANCES in spectrum.offers
    check_work(draws, m * m * ((p if known else m) + 2 * m))
    if known and m * p > 4 * HELD_CELLS:
        raise CannotAnswer("a Gaussian null would need a dense matrix as large as the data")
    for _ in range(draws):
        if known:
            factor = wishart_factor(rng, df, p, _precision(spectrum))
            shares = spectrum.variances / spectrum.variances.sum()
            factor *= np.sqrt(shares / np.einsum("ij,ij->j", factor, factor))
        else:
            factor = wishart_factor(rng, max(df, p), m, np.float64)
            factor /= np.sqrt(np.einsum("ij,ij->", factor, factor))
        yield add_gram(factor, transpose=df >= p)


def _scrambled(
    spectrum: Spectrum, scramble: Scrambler, draws: int, rng: np.random.Generator
) -> Iterator[Array]:
    """Draws of the scrambled data, which are read and scrambled one block at a time."""
    rows, m = spectrum.rows, spectrum.m
    check_work(draws, scrambling_work(rows.n, rows.p))
    unit, dtype = np.sqrt(spectrum.variances.sum() * (rows.n - 1)), _precision(spectrum)
    per_pass = int(np.clip(HELD_CELLS // m**2, 1, DRAWS_PER_PASS))
    for done in range(0, draws, per_pass):
        count = min(per_pass, draws - done)
        grams: list[Array] = [np.zeros((m, m), dtype, order="F") for _ in range(count)]
        for block, _, _ in rows.blocks():
            lines: Array = np.ascontiguousarray(block.T / unit, dtype=dtype)
            for gram, scrambled in zip(grams, scramble(rng, lines), strict=False):
                add_gram(scrambled, gram, transpose=not rows.tall)
        yield from grams


def _shuffled_items(cells: Array, draws: int, rng: np.random.Generator) -> Iterator[Array]:
    """Polychoric correlations vary more than Pearson's, so each draw estimates its own."""
    n, p = cells.shape
    levels = np.array([len(np.unique(column[~np.isnan(column)])) for column in cells.T])
    items = levels[levels <= MAX_LEVELS]
    terms = items.sum() ** 2 * (0.5 + n / 20_000) + n * len(items) * (p - len(items) + 0.2)
    if (affordable := int(MOST_ITEM_TERMS // max(terms, n * p / 5))) < draws:
        remedy = f"set draws to {affordable} or fewer, or " * (affordable >= 20)
        raise CannotAnswer(
            f"{draws} polychoric matrices of this size would take too long; "
            f"{remedy}use {option('correlation', 'pearson')}"
        )
    for _ in range(draws):
        yield np.tril(latent_correlation(rng.permuted(cells, axis=0)).matrix) / p


def _shuffles(rng: np.random.Generator, lines: Array) -> Iterator[Array]:
    """Permute each line once, then rotate it by a fresh random amount for every draw.

    Each draw is still a uniform permutation of each line, at the price of a copy. Centring the
    block first keeps a factor by which the rows are sorted out of the null.
    """
    count, length = lines.shape
    shuffled = rng.permuted(_recentred(lines), axis=1)
    rotations = sliding_window_view(np.hstack([shuffled, shuffled]), length, axis=1)
    while True:
        yield rotations[np.arange(count), rng.integers(length, size=count)]


def _recentred(lines: Array) -> Array:
    """Each line with mean zero and the sum of squares that it had; zero if it is constant."""
    centred = lines - lines.mean(axis=1, keepdims=True)
    before, after = np.einsum("ij,ij->i", lines, lines), np.einsum("ij,ij->i", centred, centred)
    gain = np.divide(before, after, out=np.zeros_like(after), where=after > 1e-8 * before)
    centred *= np.sqrt(gain)[:, None]
    return centred
