"""Estimators that maximise a ratio of neighbouring eigenvalues, or of their gaps."""

from functools import partial

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.selection import TIE, Selection
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.errors import CannotAnswer
from rankgap.methods.registry import method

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
def gap_ratio(spectrum: Spectrum, max_rank: int, *, mock: bool = False) -> Selection:
    """Rank with the largest ratio of successive eigenvalue gaps (Onatski, 2009)."""
    top = _with_mock(spectrum, max_rank + 2, mock)
    gaps = top[..., :-1] - top[..., 1:]
    tie = TIE * top[..., 1:-1]
    ratios = gaps[..., :-1] / np.maximum(gaps[..., 1:], tie)
    return Selection.argmax(ratios, first_rank=0 if mock else 1)
