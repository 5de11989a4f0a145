"""The Gaussian null laws of the likelihood ratio statistics, and three ways to refer to them.

With n = N - 1, the cumulant generating functions K of T0 and T' are sums of log-gamma terms
(Muirhead, 1982). Write Z = n/2 - nt and z_j = Z - j/2 for j = 0..p-1:

    T':  K'(t) = n sum_j [log Z - digamma(z_j)]
    T0:  K'(t) = n sum_j [digamma(Z) - digamma(z_j)]

For Tk, K(t) = fk / (fk + k) * K0(t n / (n - k)), with K0 that of T0 at (N - k, p - k). This one
is an approximation that simulation supports; it has no proof.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.special import chdtrc, chdtri, digamma, ndtr, zeta

from rankgap.core.arrays import Array
from rankgap.errors import InputError

CALIBRATIONS = ("chi2", "bartlett", "saddlepoint")
LEVEL = 0.05
NEAR_MEAN = 0.05  # in standard deviations; the saddlepoint formula is 0/0 at the mean
SERIES_FROM = 100.0  # beyond it, four terms of Stirling's series are exact to rounding


def check_calibration(calibration: str) -> None:
    if calibration not in CALIBRATIONS:
        raise InputError(
            f"unknown calibration {calibration!r}; choose from: {', '.join(CALIBRATIONS)}"
        )


@dataclass(frozen=True)
class NullLaw:
    """The law of Tk (T0 at k = 0) for N rows and p columns, or of T' if Sigma is `known`."""

    N: int
    p: int
    k: int = 0
    known: bool = False

    @property
    def df(self) -> int:
        p, k = self.p, self.k
        return p * (p + 1) // 2 if self.known else ((p - k) ** 2 - p - k) // 2

    @property
    def bartlett(self) -> float:
        """Bartlett's factor rho, which makes rho T closer to chi-square."""
        n, p = self.N - 1, self.p
        if self.known:
            return 1 - (2 * p**2 + 3 * p - 1) / (6 * n * (p + 1))
        return 1 - (2 * p + 5 + 4 * self.k) / (6 * n)

    @cached_property
    def mean(self) -> float:
        return self._first(0.0)

    @cached_property
    def variance(self) -> float:
        return float(self._second(np.zeros(1))[0])

    def pvalue(self, statistic: float, calibration: str = "saddlepoint") -> float:
        """The chance of a larger statistic."""
        check_calibration(calibration)
        if calibration != "saddlepoint":
            return float(chdtrc(self.df, max(statistic, 0.0) * self._factor(calibration)))
        if statistic <= 1e-30:
            return 1.0
        if statistic > 1e8 * self.mean:  # the tail underflows long before this
            return 0.0
        margin = NEAR_MEAN * math.sqrt(self.variance)
        if abs(statistic - self.mean) >= margin:
            return self._tail(statistic)
        ends = [self.mean - margin, self.mean + margin]
        return float(np.interp(statistic, ends, [self._tail(end) for end in ends]))

    def critical(self, calibration: str = "saddlepoint", level: float = LEVEL) -> float:
        """The value of the uncorrected statistic above which the test rejects."""
        check_calibration(calibration)
        if calibration == "saddlepoint":
            return _saddlepoint_quantile(self, level)
        return float(chdtri(self.df, level)) / self._factor(calibration)

    def size(self, calibration: str, level: float = LEVEL) -> float:
        """How often that calibration rejects a true model, by the saddlepoint approximation."""
        return self.pvalue(self.critical(calibration, level))

    def _factor(self, calibration: str) -> float:
        return self.bartlett if calibration == "bartlett" else 1.0

    # K has a pole at t = (N - p) / 2n. In v, where t = pole * (1 - exp(-v)), it is smooth on the
    # whole line, and log K' is close to linear.

    @property
    def _pole(self) -> float:
        return (self.N - self.p) / (2 * (self.N - 1))

    @property
    def _weight(self) -> float:
        return self.df / (self.df + self.k)

    def _arguments(self, v: Array) -> tuple[Array, Array]:
        """j/2 and z_j, with j along the last axis, so that Z = z_0."""
        halves = np.arange(self.p - self.k) / 2
        return halves, (self.N - self.p) / 2 * np.exp(-v)[:, None] + halves[::-1]

    def _first(self, v: float) -> float:
        """K' at v."""
        halves, z = self._arguments(np.array([v]))
        gap = _log_minus_digamma(z)
        terms = np.log1p(halves / z) + (gap if self.known else gap - gap[:, :1])
        return self._weight * (self.N - 1) * float(terms.sum())

    def _second(self, v: Array) -> Array:
        """K'' at each v."""
        halves, z = self._arguments(v)
        gap = _trigamma_minus_reciprocal(z)
        terms = halves / (z * z[:, :1]) + (gap if self.known else gap - gap[:, :1])
        return self._weight * (self.N - 1.0) ** 2 * terms.sum(axis=1)

    def _tail(self, x: float) -> float:
        """Barndorff-Nielsen's (1986) formula, 1 - Phi(w + log(u / w) / w).

        At the saddlepoint K'(t) = x, u = t sqrt(K''(t)) and w = sign(t) sqrt(2 (t x - K(t))).
        """
        v = 0.0
        for _ in range(200):
            first, second = self._first(v), float(self._second(np.array([v]))[0])
            step = math.log(x / first) * first / (second * self._pole * math.exp(-v))
            if abs(step) < 1e-11:
                break
            v += min(max(step, -2.0), 2.0)
        # t x - K(t) is the integral of s K''(s) from 0 to t, in which nothing cancels at large N.
        nodes, weights = _quadrature()
        at = v * nodes
        integrand = -np.expm1(-at) * self._second(at) * np.exp(-at) * self._pole**2
        w = math.copysign(math.sqrt(2 * v * float((weights * integrand).sum())), v)
        u = -self._pole * math.expm1(-v) * math.sqrt(second)
        return float(ndtr(-w - math.log(u / w) / w))


@cache
def _saddlepoint_quantile(law: NullLaw, level: float) -> float:
    from scipy.optimize import brentq  # slow to import, and a p-value does not need it

    # By Cantelli's inequality the quantile lies below this.
    highest = law.mean + 2 * math.sqrt(law.variance / level)
    return float(brentq(lambda x: law.pvalue(x) - level, 0.0, highest, rtol=1e-12))


@cache
def _quadrature() -> tuple[Array, Array]:
    """Gauss-Legendre nodes and weights on [0, 1]."""
    nodes, weights = np.polynomial.legendre.leggauss(20)
    return (nodes + 1) / 2, weights / 2


def _log_minus_digamma(z: Array) -> Array:
    r = 1 / z
    gap = r / 2 + r**2 * (1 / 12 - r**2 * (1 / 120 - r**2 / 252))
    small = z < SERIES_FROM
    gap[small] = np.log(z[small]) - digamma(z[small])
    return gap


def _trigamma_minus_reciprocal(z: Array) -> Array:
    r = 1 / z
    gap = r**2 * (1 / 2 + r * (1 / 6 - r**2 * (1 / 30 - r**2 / 42)))
    small = z < SERIES_FROM
    gap[small] = zeta(2, z[small]) - r[small]
    return gap
