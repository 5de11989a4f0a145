"""The gap conditions of Morimoto, Hung and Huang's Theorem 1."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rankgap.errors import InputError
from rankgap.theory.edge import critical_spike, psi
from rankgap.theory.laws import NoiseLaw
from rankgap.theory.penalties import bai_ng_penalty

CRITERIA = ("aic", "bic", "gic", "pc1", "ic1", "pc2", "ic2", "pc3", "ic3")


def g(u: Any) -> Any:
    """u - 1 - ln u: what one more component of relative size u adds to the likelihood."""
    return u - 1 - np.log(u)


def beta(criterion: str, n: int, p: int, kappa: Any = math.nan) -> Any:
    """beta_m, the price of one more component. Only GIC's depends on the component, by kappa."""
    match criterion:
        case "aic":
            return 2 * p / n
        case "bic":
            return p / n * math.log(n)
        case "gic":
            return 2 * kappa
    return g(p * bai_ng_penalty(int(criterion[-1]), n, p))


@dataclass(frozen=True)
class Component:
    """A sample eigenvalue u, in units of the mean noise eigenvalue, and kappa(u)."""

    u: Any
    kappa: Any

    def margin(self, criterion: str, n: int, p: int) -> Any:
        """L_m(u) = g(u) - beta_m(u). The criterion counts the component when this is positive."""
        return g(self.u) - beta(criterion, n, p, self.kappa)


@dataclass(frozen=True)
class Verdict:
    """Both gap conditions for one criterion. Each holds when its margin is positive.

    Attributes
    ----------
    criterion : str
    signal_margin : float
        L_m at the weakest factor: what counting it gains over its penalty.
    noise_margin : float
        -L_m at the noise edge.
    holds : bool
    outcome : {"right", "undercount", "overcount"}

    References
    ----------
    Morimoto, Hung and Huang (2024), Theorem 1. https://arxiv.org/abs/2407.19959

    Examples
    --------
    >>> import rankgap
    >>> rankgap.Verdict("bic", signal_margin=-0.4, noise_margin=1.2).outcome
    'undercount'
    """

    criterion: str
    signal_margin: float
    noise_margin: float

    @classmethod
    def of(
        cls, criterion: str, n: int, p: int, signal: Component | None, edge: Component
    ) -> "Verdict":
        """`signal` is None when there is no factor to miss."""
        first = math.inf if signal is None else float(signal.margin(criterion, n, p))
        return cls(criterion, first, -float(edge.margin(criterion, n, p)))

    @property
    def holds(self) -> bool:
        return self.signal_margin > 0 and self.noise_margin > 0

    @property
    def outcome(self) -> str:
        """What the criterion should do: "right", "undercount" or "overcount"."""
        if self.holds:
            return "right"
        return "undercount" if self.signal_margin <= 0 else "overcount"


@dataclass(frozen=True)
class Regime:
    """The limiting spectrum of n x p data whose noise eigenvalues follow `law`."""

    law: NoiseLaw
    n: int
    p: int

    def __post_init__(self) -> None:
        if math.isinf(self.law.top):
            raise InputError("the gap conditions need a bounded noise law; give the law a cap")

    @property
    def c(self) -> float:
        return self.p / self.n

    @cached_property
    def lambda_b(self) -> float:
        """A spike is identifiable exactly when it exceeds this."""
        return float(critical_spike(self.c, *self.law.quadrature, top=self.law.top))

    @property
    def b(self) -> float:
        """The upper edge of the noise bulk."""
        return float(self.psi(self.lambda_b))

    def psi(self, spike: Any) -> Any:
        """The limit of the spike's sample eigenvalue, which is b if it is not identifiable."""
        return psi(np.maximum(spike, self.lambda_b), self.c, *self.law.quadrature)

    def component(self, spike: Any) -> Component:
        """The spike's sample eigenvalue. kappa = (psi / mu - 1)(psi / lambda - 1)."""
        limit = self.psi(spike)
        u = limit / self.law.mean
        return Component(u, (u - 1) * (limit / np.maximum(spike, self.lambda_b) - 1))

    @cached_property
    def edge(self) -> Component:
        return self.component(self.lambda_b)

    def verdict(self, criterion: str, spike: float | None) -> Verdict:
        """The conditions when `spike` is the weakest one. An unidentifiable spike fails them."""
        signal = None if spike is None else self.component(spike)
        return Verdict.of(criterion, self.n, self.p, signal, self.edge)

    def weakest_spike(self, criterion: str) -> float | None:
        """The spike above which both conditions hold; None if the noise is too wide for any."""
        from scipy.optimize import brentq

        def margin(spike: float) -> float:
            return self.component(spike).margin(criterion, self.n, self.p)

        if margin(self.lambda_b) >= 0:
            return None
        high = 2 * self.lambda_b
        while margin(high) <= 0:
            high *= 2
        return float(brentq(margin, self.lambda_b, high, xtol=1e-12 * high))
