"""The Hull method: the elbow in the plot of fit against the number of parameters."""

from dataclasses import replace

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Needs, Spectrum, to_correlation
from rankgap.errors import CannotAnswer
from rankgap.factor.maximum_likelihood import max_factors
from rankgap.factor.principal_axes import principal_axes, reduced
from rankgap.methods.parallel import parallel_factors
from rankgap.methods.registry import method

FEWEST_TRIED = 3  # an elbow needs a point on each side


@method(
    "hull",
    needs=Needs.COVARIANCE,
    question="common",
    searches=False,
    returns_zero=False,
    even_factors=True,
    assumes="at least one factor; at least 6 variables",
    good_for="the major factors of a questionnaire, when they are not highly correlated",
)
def hull(spectrum: Spectrum, max_rank: int, *, draws: int = 100, seed: int = 0) -> Selection:
    """Sharpest elbow on the convex hull of fit (Lorenzo-Seva, Timmerman and Kiers, 2011).

    Principal-axis solutions are scored by the common part that they account for (CAF). They go up
    to one factor more than parallel analysis finds with squared multiple correlations.
    """
    p = spectrum.p
    if p < 2 * FEWEST_TRIED:
        raise CannotAnswer(f"needs at least {2 * FEWEST_TRIED} variables")
    found = parallel_factors(
        spectrum,
        max_rank,
        draws=draws,
        quantile=0.5,
        null="gaussian",
        communalities="smc",
        seed=seed,
    )
    last = max(min(int(found.rank) + 1, max_factors(p)), FEWEST_TRIED)
    correlation, ks = spectrum.correlation.covariance, np.arange(last + 1.0)
    fits = np.array([_common_part(correlation, k) for k in range(last + 1)])
    parameters = p * ks - ks * (ks - 1) / 2
    corners = _upper_hull(parameters, fits)
    slopes = np.diff(fits[corners]) / np.diff(parameters[corners])
    sharpness = np.zeros(last + 1)
    sharpness[corners[1:-1]] = slopes[:-1] / slopes[1:]
    answer = Selection.argmax(sharpness[1 : max_rank + 1], first_rank=1)
    if not sharpness[: max_rank + 1].any():  # no elbow: the fit rises in one line to its best
        return replace(answer, rank=np.clip(corners[-1], 1, max_rank))
    return answer


def _common_part(correlation: Array, k: int) -> float:
    """CAF: one minus the Kaiser-Meyer-Olkin index of the correlations that k factors leave."""
    p = len(correlation)
    if k:
        loadings = principal_axes(correlation, k)
        correlation = reduced(correlation - loadings @ loadings.T, np.ones(p))
    inverse = np.linalg.inv(correlation)
    if inverse.diagonal().min() <= 0:
        return 0.0
    plain = np.square(np.triu(correlation, 1)).sum()
    partial = np.square(np.triu(to_correlation(inverse), 1)).sum()
    return float(partial / (plain + partial)) if plain > 1e-20 else 0.5


def _upper_hull(x: Array, y: Array) -> list[int]:
    """The indices of the corners on the rising part of the upper convex hull."""
    corners = [0]
    for i in range(1, len(x)):
        if y[i] > y[corners[-1]]:
            while len(corners) > 1:
                a, b = corners[-2:]
                if (y[b] - y[a]) * (x[i] - x[a]) > (y[i] - y[a]) * (x[b] - x[a]):
                    break
                corners.pop()
            corners.append(i)
    return corners
