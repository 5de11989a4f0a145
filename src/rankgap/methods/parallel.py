"""Parallel analysis: eigenvalues are compared with those of data whose structure is destroyed."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rankgap.core.arrays import Array
from rankgap.core.checks import check_share, whole_number
from rankgap.core.rows import HELD_CELLS
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.errors import CannotAnswer, InputError
from rankgap.methods.monte_carlo import (
    Tridiagonal,
    above_null,
    add_gram,
    check_work,
    top_eigenvalues,
    tridiagonal,
)
from rankgap.methods.registry import method
from rankgap.theory.white import wishart_factor

Scrambler = Callable[[np.random.Generator, Array], Iterator[Array]]
"""Yields null versions, without end, of a block that has one line for each variable."""

DRAWS_PER_PASS = 10  # one reading of the data serves this many draws
FIRST_LOOK = 8  # most runs end within this many eigenvalues, and the rest need not be found

resampling_method = partial(method, spare=0, searches=False)


@resampling_method(
    "parallel",
    prefers=Needs.ROWS,
    assumes="independent rows; uncorrelated noise; no dominant factor",
    good_for="few variables; Likert and yes/no items",
)
def parallel_analysis(
    spectrum: Spectrum,
    max_rank: int,
    *,
    draws: int = 100,
    quantile: float = 0.95,
    null: str | None = None,
    seed: int = 0,
) -> Selection:
    """Leading run above the same eigenvalues of independent columns (Horn, 1965).

    The null is "shuffle", which permutes each column and so keeps its margin (Buja and Eyuboglu,
    1992), or "gaussian". Given rows, the default is to shuffle. Both keep the variances.
    """
    if null not in (None, "shuffle", "gaussian"):
        raise InputError(f"null is {null!r}; give 'shuffle' or 'gaussian'")
    _check(spectrum, draws, quantile)
    rng = np.random.default_rng(seed)
    if null == "shuffle" and Needs.ROWS not in spectrum.offers:
        raise CannotAnswer("needs the rows to shuffle them")
    if null == "gaussian" or Needs.ROWS not in spectrum.offers:
        source, drawn = "Gaussian columns", _gaussian_null(spectrum, draws, rng)
    else:
        source, drawn = "shuffled columns", _scrambled_null(spectrum, _shuffles, draws, rng)
    for count in sorted({min(FIRST_LOOK, max_rank), max_rank}):
        top, null_top = spectrum.leading(count), _eigenvalues(spectrum, drawn, count)
        if np.any(top < null_top.min(axis=0)):
            break
    return above_null(top, null_top, quantile, source=source, seed=seed)


@resampling_method(
    "signflip",
    needs=Needs.ROWS,
    assumes="independent, roughly symmetric noise; no dominant factor",
    good_for="noise whose variance differs from cell to cell",
)
def signflip_analysis(
    spectrum: Spectrum, max_rank: int, *, draws: int = 100, quantile: float = 0.95, seed: int = 0
) -> Selection:
    """Count above the top eigenvalue of data with random signs (Hong, Sheng and Dobriban, 2020).

    Flipped columns are centred again and given back their variance. Otherwise the null would have
    one degree of freedom more than the data, and too low a threshold when n is small.
    """
    _check(spectrum, draws, quantile)
    drawn = _scrambled_null(spectrum, _signflips, draws, np.random.default_rng(seed))
    top, edges = spectrum.leading(max_rank), _eigenvalues(spectrum, drawn, 1)
    return above_null(top, edges, quantile, source="random signs", seed=seed)


def _check(spectrum: Spectrum, draws: int, quantile: float) -> None:
    draws = whole_number("draws", draws, 1)
    check_share("quantile", quantile)
    if min(spectrum.n - 1, spectrum.p) < 2:
        raise CannotAnswer("needs at least 3 observations and 2 variables")


def _eigenvalues(spectrum: Spectrum, drawn: list[Tridiagonal], count: int) -> Array:
    """The leading eigenvalues of each draw, in the data's units. Draws have a trace of 1."""
    return spectrum.values.sum() * np.array([top_eigenvalues(draw, count) for draw in drawn])


def _precision(spectrum: Spectrum) -> type:
    """Single precision is twice as fast, and serves where the null's spread dwarfs its rounding.

    The relative spread can be as small as 1 / n times the ratio of the extreme variances.
    """
    variances = spectrum.variances
    return np.float32 if spectrum.n * variances.max() < 1e5 * variances.min() else np.float64


def _gaussian_null(spectrum: Spectrum, draws: int, rng: np.random.Generator) -> list[Tridiagonal]:
    """Draws of Gaussian columns with the data's variances, or white noise if those are unknown."""
    df, p = spectrum.n - 1, spectrum.p
    m = min(df, p)
    known = Needs.VARIANCES in spectrum.offers
    check_work(draws, m * m * ((p if known else m) + 2 * m))
    if known and m * p > 4 * HELD_CELLS:
        raise CannotAnswer("a Gaussian null would need a dense matrix as large as the data")
    drawn = []
    for _ in range(draws):
        if known:
            factor = wishart_factor(rng, df, p, _precision(spectrum))
            shares = spectrum.variances / spectrum.variances.sum()
            factor *= np.sqrt(shares / np.einsum("ij,ij->j", factor, factor))
        else:
            factor = wishart_factor(rng, max(df, p), m, np.float64)
            factor /= np.sqrt(np.einsum("ij,ij->", factor, factor))
        drawn.append(tridiagonal(add_gram(factor)))
    return drawn


def _scrambled_null(
    spectrum: Spectrum, scramble: Scrambler, draws: int, rng: np.random.Generator
) -> list[Tridiagonal]:
    """Draws of the scrambled data, which are read and scrambled one block at a time."""
    rows, m = spectrum.rows, spectrum.m
    check_work(draws, rows.n * rows.p * (m + 200) + 2 * m**3)
    unit, dtype = np.sqrt(spectrum.variances.sum() * (rows.n - 1)), _precision(spectrum)
    per_pass = int(np.clip(HELD_CELLS // m**2, 1, DRAWS_PER_PASS))
    drawn: list[Tridiagonal] = []
    while len(drawn) < draws:
        count = min(per_pass, draws - len(drawn))
        grams: list[Array] = [np.zeros((m, m), dtype, order="F") for _ in range(count)]
        for block, _, _ in rows.blocks():
            lines: Array = np.ascontiguousarray(block.T / unit, dtype=dtype)
            for gram, scrambled in zip(grams, scramble(rng, lines), strict=False):
                add_gram(scrambled, gram, transpose=not rows.tall)
        drawn += map(tridiagonal, grams)
    return drawn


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


def _signflips(rng: np.random.Generator, lines: Array) -> Iterator[Array]:
    while True:
        bits = np.unpackbits(np.frombuffer(rng.bytes(lines.size // 8 + 1), dtype=np.uint8))
        signs = 1 - 2 * bits[: lines.size].view(np.int8).reshape(lines.shape)
        yield _recentred(lines * signs)


def _recentred(lines: Array) -> Array:
    """Each line with mean zero and the sum of squares that it had; zero if it is constant."""
    centred = lines - lines.mean(axis=1, keepdims=True)
    before, after = np.einsum("ij,ij->i", lines, lines), np.einsum("ij,ij->i", centred, centred)
    gain = np.divide(before, after, out=np.zeros_like(after), where=after > 1e-8 * before)
    centred *= np.sqrt(gain)[:, None]
    return centred
