"""Estimators that maximise a ratio of neighbouring eigenvalues, or of their gaps."""

from dataclasses import replace
from functools import partial
from numbers import Real

import numpy as np
from scipy.linalg import svdvals

from rankgap.core.arrays import Array
from rankgap.core.rows import HELD_CELLS
from rankgap.core.selection import TIE, Selection
from rankgap.core.spectrum import EPS, Needs, Spectrum
from rankgap.errors import CannotAnswer, InputError
from rankgap.methods.registry import method

# Onatski (2009): the critical values of the largest of 1 to 8 ratios of gaps, by level.
ONATSKI_CRITICAL = {
    0.1: (3.33, 4.31, 4.91, 5.40, 5.77, 6.13, 6.42, 6.66),
    0.05: (4.52, 5.73, 6.46, 7.01, 7.50, 7.95, 8.29, 8.59),
    0.01: (8.74, 10.52, 11.67, 12.56, 13.42, 14.26, 14.88, 15.25),
}

ratio_method = partial(
    method, question="gap", batched=True, even_factors=True, returns_zero=False, default=True
)


def _with_mock(spectrum: Spectrum, count: int, mock: bool) -> Array:
    """l_1..l_count, after Ahn and Horenstein's l_0 = trace / ln(m) if rank 0 is a candidate."""
    top = spectrum.leading(count)
    if not mock:
        return top
    if Needs.EIGENVALUES not in spectrum.offers:
        raise CannotAnswer("needs all eigenvalues for the mock eigenvalue")
    return np.concatenate([spectrum.tails(0) / np.log(spectrum.m), top], axis=-1)


@ratio_method(
    "er",
    needs=Needs.LEADING,
    assumes="at least one factor; factors of similar strength",
    good_for="a few strong factors in correlated noise",
)
def eigenvalue_ratio(spectrum: Spectrum, max_rank: int, *, mock: bool = False) -> Selection:
    """Rank with the largest ratio of successive eigenvalues (Ahn and Horenstein, 2013)."""
    top = _with_mock(spectrum, max_rank + 1, mock)
    return Selection.argmax(top[..., :-1] / top[..., 1:], first_rank=0 if mock else 1)


@ratio_method(
    "gr",
    spare=2,
    assumes="at least one factor; no dominant factor",
    good_for="as er, and less drawn to the first factor",
)
def growth_ratio(spectrum: Spectrum, max_rank: int, *, mock: bool = False) -> Selection:
    """Rank with the largest ratio of growth in residual variance (Ahn and Horenstein, 2013).

    The growth at j is ln(1 + l_j / sum of l_i over i > j).
    """
    first_rank = 0 if mock else 1
    tails = spectrum.tails(max_rank + 1)[..., first_rank:]
    growth = np.log1p(_with_mock(spectrum, max_rank + 1, mock) / tails)
    return Selection.argmax(growth[..., :-1] / growth[..., 1:], first_rank=first_rank)


@ratio_method(
    "on",
    needs=Needs.LEADING,
    spare=2,
    assumes="at least one factor; no near ties among noise eigenvalues",
    good_for="comparison only: it jumps when two eigenvalues nearly tie",
)
def gap_ratio(
    spectrum: Spectrum, max_rank: int, *, mock: bool = False, alpha: float | None = None
) -> Selection:
    """Rank with the largest ratio of successive gaps: the rank paper's ON, after Onatski (2009).

    Onatski uses these ratios in a test, and does not maximise them. With a level `alpha` of 0.01,
    0.05 or 0.1, the answer is the first rank that his test does not reject.
    """
    if alpha is not None:
        return _onatski_test(spectrum, max_rank, alpha)
    ratios = _gap_ratios(_with_mock(spectrum, max_rank + 2, mock))
    return Selection.argmax(ratios, first_rank=0 if mock else 1)


def _gap_ratios(top: Array) -> Array:
    gaps = top[..., :-1] - top[..., 1:]
    return gaps[..., :-1] / np.maximum(gaps[..., 1:], TIE * top[..., 1:-1])


def _onatski_test(spectrum: Spectrum, max_rank: int, alpha: float) -> Selection:
    """Test k factors against more, up to a bound of at most 8, for k = 0, 1, ...

    The critical values hold for complex data, so the second half of the rows is multiplied by i
    and added to the first.
    """
    if not isinstance(alpha, Real) or alpha not in ONATSKI_CRITICAL:
        raise InputError(f"alpha is {alpha!r}; Onatski's test has levels 0.01, 0.05 and 0.1")
    if Needs.ROWS not in spectrum.offers:
        raise CannotAnswer("needs the rows for Onatski's test")
    half, critical = spectrum.n // 2, ONATSKI_CRITICAL[alpha]
    if (bound := min(max_rank, len(critical), half - 2)) < 1:
        raise CannotAnswer("needs at least 6 observations for Onatski's test")
    if spectrum.n * spectrum.p > HELD_CELLS:
        raise CannotAnswer("Onatski's test would need a complex matrix as large as the data")
    rows = spectrum.rows.dense()
    values = svdvals(rows[:half] + 1j * rows[half : 2 * half])[: bound + 2] ** 2
    ratios = _gap_ratios(np.maximum(values, EPS * values[0]))
    largest = np.maximum.accumulate(ratios[::-1])[::-1]
    return replace(Selection.leading_run(largest, critical[:bound][::-1]), bound=bound)
