"""Parallel analysis: eigenvalues are compared with those of data whose structure is destroyed."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from scipy.linalg import eigvalsh

from rankgap.core.arrays import Array
from rankgap.core.checks import check_share, one_of, whole_number
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Needs, Spectrum, to_correlation
from rankgap.errors import CannotAnswer
from rankgap.factor.principal_axes import principal_axes, reduced, squared_multiple_correlations
from rankgap.methods.monte_carlo import above_null, top_eigenvalues, tridiagonal
from rankgap.methods.null_draws import independent_columns, random_signs, scrambling_work
from rankgap.methods.registry import method

FIRST_LOOK = 8  # most runs end within this many eigenvalues, and the rest need not be found
CHEAP = 5e7  # operations in a draw, up to which parallel analysis runs unasked
MAX_COMMON_COLUMNS = 200  # every draw is factorised, which takes seconds at this size

resampling_method = partial(method, spare=0, searches=False)


@resampling_method(
    "parallel",
    prefers=Needs.ROWS,
    polychoric=True,
    default=lambda n, p: scrambling_work(n, p) <= CHEAP,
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
    draws = _checked(spectrum, draws, quantile)
    source, grams = independent_columns(spectrum, null, draws, seed)
    top, null_top = _side_by_side(spectrum, grams, max_rank)
    return above_null(top, null_top, quantile, source=source, seed=seed)


@resampling_method(
    "parallel_fa",
    needs=Needs.COVARIANCE,
    prefers=Needs.ROWS,
    question="common",
    polychoric=True,
    assumes="independent rows; no minor factors",
    good_for="correlated factors, which parallel misses; it errs towards too many",
)
def parallel_factors(
    spectrum: Spectrum,
    max_rank: int,
    *,
    draws: int = 100,
    quantile: float = 0.95,
    null: str | None = None,
    communalities: str = "one_factor",
    seed: int = 0,
) -> Selection:
    """Parallel analysis with communalities on the diagonal, as in psych's fa.parallel.

    They come from a one-factor fit, as there, or with "smc" are the squared multiple correlations.
    """
    draws = _checked(spectrum, draws, quantile)
    one_of("communalities", communalities, ("one_factor", "smc"))
    if spectrum.p > MAX_COMMON_COLUMNS:
        raise CannotAnswer(f"would take too long with more than {MAX_COMMON_COLUMNS} variables")

    def eigenvalues(correlation: Array) -> Array:
        if communalities == "smc":
            diagonal = squared_multiple_correlations(correlation)
        else:
            diagonal = np.minimum(principal_axes(correlation, 1)[:, 0] ** 2, 1)
        return eigvalsh(reduced(correlation, diagonal), check_finite=False)[::-1][:max_rank]

    top = eigenvalues(spectrum.correlation.covariance)
    source, grams = independent_columns(spectrum.correlation, null, draws, seed)
    whole = (to_correlation(gram + np.tril(gram, -1).T.astype(np.float64)) for gram in grams)
    # An eigenvalue below zero belongs to no factor, however it compares with the null's.
    null_top = np.maximum([eigenvalues(matrix) for matrix in whole], 0)
    return above_null(top, null_top, quantile, source=source, seed=seed)


@resampling_method(
    "signflip",
    needs=Needs.ROWS,
    assumes="independent, roughly symmetric noise; no dominant factor",
    good_for="noise whose variance differs from cell to cell",
)
def signflip_analysis(
    spectrum: Spectrum,
    max_rank: int,
    *,
    draws: int = 100,
    quantile: float = 0.95,
    recentre: bool = True,
    pairwise: bool = False,
    seed: int = 0,
) -> Selection:
    """Count above the top eigenvalue of data with random signs (after Hong, Sheng and Dobriban).

    Flipped columns are centred again and given back their variance. Otherwise the null would have
    one degree of freedom more than the data, and too low a threshold when n is small. The authors'
    FlipPA is `quantile=1, recentre=False`. With `pairwise`, their other rule, each eigenvalue is
    compared with the null's of the same rank.
    """
    draws = _checked(spectrum, draws, quantile)
    grams = random_signs(spectrum, draws, seed, recentre=recentre)
    top, null_top = _side_by_side(spectrum, grams, max_rank if pairwise else 1)
    top = top if pairwise else spectrum.leading(max_rank)
    return above_null(top, null_top, quantile, source="random signs", seed=seed)


def _checked(spectrum: Spectrum, draws: int, quantile: float) -> int:
    """The number of draws, once the request is known to be sound."""
    draws = whole_number("draws", draws, 1)
    if quantile != 1 or quantile is True:  # 1 is the largest draw
        check_share("quantile", quantile)
    if min(spectrum.n - 1, spectrum.p) < 2:
        raise CannotAnswer("needs at least 3 observations and 2 variables")
    return draws


def _side_by_side(spectrum: Spectrum, grams: Iterable[Array], most: int) -> tuple[Array, Array]:
    """The leading eigenvalues of the data and of each draw, as far as a run can go."""
    drawn = [tridiagonal(gram) for gram in grams]
    for count in sorted({min(FIRST_LOOK, most), most}):
        top = spectrum.leading(count)
        null_top = spectrum.values.sum() * np.array([top_eigenvalues(t, count) for t in drawn])
        if np.any(top < null_top.min(axis=0)):
            break
    return top, null_top
