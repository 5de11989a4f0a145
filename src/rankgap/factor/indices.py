"""The usual indices of a maximum-likelihood fit, as R's psych defines them."""

import math
from dataclasses import dataclass
from typing import Self

from scipy.special import chdtr, chndtrinc

CONFIDENCE = 0.9


def degrees_of_freedom(p: int, k: int) -> int:
    """Correlations less free parameters. Below 0, the data cannot identify k factors."""
    return ((p - k) ** 2 - p - k) // 2


@dataclass(frozen=True)
class FitIndices:
    """Bartlett's chi-square, its degrees of freedom, and what follows from them; NaN if nothing."""

    chi2: float = math.nan
    df: int | None = None
    rmsea: float = math.nan
    rmsea_interval: tuple[float, float] = (math.nan, math.nan)
    tli: float = math.nan
    bic: float = math.nan

    @classmethod
    def of(cls, objective: float, null_objective: float, n: float, p: int, k: int) -> Self:
        """From the fit function F at k factors and at none."""
        df, weight = degrees_of_freedom(p, k), n - 1 - (2 * p + 5) / 6 - 2 * k / 3
        if df < 1 or weight <= 0:
            return cls(df=df)
        chi2 = weight * objective

        def rmsea(noncentrality: float) -> float:
            return math.sqrt(max(noncentrality, 0) / (df * (n - 1)))

        low, high = (
            rmsea(chndtrinc(chi2, df, share)) if chdtr(df, chi2) > share else 0.0
            for share in ((1 + CONFIDENCE) / 2, (1 - CONFIDENCE) / 2)
        )
        # Tucker and Lewis (1973) measure against the misfit of no factors, so there must be some.
        null_ratio = weight * null_objective / degrees_of_freedom(p, 0)
        tli = (null_ratio - chi2 / df) / (null_ratio - 1) if null_ratio > 1 else math.nan
        return cls(chi2, df, rmsea(chi2 - df), (low, high), tli, chi2 - df * math.log(n))
