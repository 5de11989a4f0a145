"""Deterministic parallel analysis."""

from functools import partial
from numbers import Real

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.checks import one_of
from rankgap.core.selection import TIE, Selection
from rankgap.core.spectrum import EPS, MatrixSpectrum, Needs, Spectrum
from rankgap.errors import CannotAnswer, InputError
from rankgap.methods.registry import method
from rankgap.theory.edge import critical_spike, psi

dpa_method = partial(
    method,
    needs=Needs.VARIANCES,
    assumes="uncorrelated noise; no dominant factor",
    white_noise=True,
    even_factors=True,
    searches=False,
    batched=True,
)


def _edge(spectrum: Spectrum, variances: Array) -> Array:
    law = variances, 1 / variances.shape[-1]
    return psi(critical_spike(spectrum.c, *law), spectrum.c, *law)[..., None]


@dpa_method("dpa", good_for="parallel analysis without random draws", default=True)
def dpa(spectrum: Spectrum, max_rank: int, *, form: str = "dpa", margin: float = 0.0) -> Selection:
    """Eigenvalues above the edge that the column variances alone give (Dobriban and Owen, 2019).

    That is the plain form, which the rank paper uses. The form "ddpa" removes each component that
    passes before it finds the next edge. The authors' default, "ddpa+", keeps a component only if
    that brings the estimate of the signal closer. `margin` raises an edge by (1 + margin)^2.
    """
    one_of("form", form, ("dpa", "ddpa", "ddpa+"))
    if not (isinstance(margin, Real) and 0 <= margin < np.inf):
        raise InputError(f"margin is {margin!r}; give a number of at least 0, such as 0.05")
    if form == "ddpa+":
        return _improving(spectrum, max_rank)
    if form == "ddpa":
        return _deflated(spectrum, max_rank, (1 + margin) ** 2)
    edge = _edge(spectrum, spectrum.variances) * (1 + margin) ** 2
    return Selection.leading_run(spectrum.leading(max_rank), edge)


@dpa_method("dpa_thinned", good_for="reproducing the rank paper's DPA column")
def dpa_thinned(spectrum: Spectrum, max_rank: int) -> Selection:
    """DPA after thinning more than 100 variances to their quantiles at k / 101."""
    variances = spectrum.variances
    if spectrum.p > 100:
        variances = np.quantile(variances, np.arange(1, 101) / 101, axis=-1, method="hazen").T
    return Selection.leading_run(spectrum.leading(max_rank), _edge(spectrum, variances))


def _deflated(spectrum: Spectrum, max_rank: int, factor: float) -> Selection:
    """DDPA: the j-th edge comes from the variances that the first j - 1 components leave."""
    if not isinstance(spectrum, MatrixSpectrum):
        raise CannotAnswer("needs the rows or the covariance matrix to remove components")
    top = spectrum.leading(max_rank)
    left, edges = spectrum.variances, []
    for value, vector in zip(top, spectrum.components(max_rank).T, strict=True):
        edges.append(factor * _edge(spectrum, left)[0])
        if value <= edges[-1]:
            break
        left = np.maximum(left - value * vector**2, EPS * spectrum.variances)
    return Selection.leading_run(top[: len(edges)], edges)


def _improving(spectrum: Spectrum, max_rank: int) -> Selection:
    """DDPA+: keep l_j while l_j < 4 s a b, for its spike s and squared cosines a and b.

    With D(x) = x m(x) v(x), for the Stieltjes transforms m and v of the later eigenvalues on the
    two sides of the matrix, s = 1 / D and a b = m v (D / D')^2. So the test is 2 D > l_j |D'|.
    """
    values, ratio = spectrum.values, min(spectrum.c, 1 / spectrum.c)
    curve = []
    for j in range(min(max_rank, values.shape[-1] - 1)):
        inverse = 1 / np.maximum(1 - values[..., j + 1 :] / values[..., j, None], TIE)
        first, second = inverse.mean(axis=-1), np.square(inverse).mean(axis=-1)
        slope = second / first + (ratio * second + 1 - ratio) / (ratio * first + 1 - ratio) - 1
        curve.append(2 / slope)
        if np.all(curve[-1] <= 1):
            break
    if not curve:
        raise CannotAnswer("needs at least 2 eigenvalues")
    return Selection.leading_run(np.stack(curve, axis=-1), 1.0)
