"""Noise laws H: the distribution of the population eigenvalues that are not spikes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from rankgap.core.arrays import Array
from rankgap.errors import InputError


@cache
def scipy_distribution(name: str, args: tuple[float, ...]) -> Any:
    """The frozen `scipy.stats` distribution of that name and shape parameters."""
    from scipy import stats

    family = getattr(stats, name, None)
    if not isinstance(family, stats.rv_continuous | stats.rv_discrete):
        raise InputError(f"{name!r} is not a distribution in scipy.stats; check its spelling")
    if len(args) != family.numargs or np.isnan(family.support(*args)).any():
        shapes = family.shapes or "none"
        raise InputError(f"args {list(args)} do not suit {name}, whose parameters are: {shapes}")
    return family(*args)


@dataclass(frozen=True)
class NoiseLaw:
    """Atoms, a density, or both.

    The `atoms` have probabilities `weights` (equal, if left out). The remaining probability goes
    to min(scale * (X + shift), cap), where X follows the SciPy `distribution` with shapes `args`.
    """

    atoms: tuple[float, ...] = ()
    weights: tuple[float, ...] = ()
    distribution: str | None = None
    args: tuple[float, ...] = ()
    shift: float = 0.0
    scale: float = 1.0
    cap: float = math.inf

    @classmethod
    def from_spec(cls, spec: Mapping[str, Any]) -> "NoiseLaw":
        """The checked law that a config entry describes. 1 and 1.0 give the same law."""
        fields: dict[str, Any] = {}
        for key, value in spec.items():
            if key not in cls.__dataclass_fields__:
                known = ", ".join(cls.__dataclass_fields__)
                raise InputError(f"a noise law has no key {key!r}; its keys are: {known}")
            if key in ("atoms", "weights", "args"):
                fields[key] = tuple(map(float, value))
            else:
                fields[key] = value if key == "distribution" else float(value)
        law = cls(**fields)
        law._check()
        return law

    def _check(self) -> None:
        if not self.atoms and self.distribution is None:
            raise InputError("a noise law needs atoms or a distribution")
        if self.atoms and (self.weights or self.distribution):
            total = sum(self.weights)
            fits = total < 1 if self.distribution else math.isclose(total, 1)
            if len(self.weights) != len(self.atoms) or min(self.weights) <= 0 or not fits:
                raise InputError(
                    "give one positive weight for each atom; they must sum to 1, "
                    "or to less if a distribution takes the rest"
                )
        if not all(0 <= end < math.inf for end in self.atoms) or not self._ends[0] >= 0:
            raise InputError(
                f"a noise eigenvalue can be negative or undefined ({min(self._ends):g}); "
                "use atoms or a distribution on [0, inf)"
            )
        if self.top <= 0 or self.scale <= 0:
            raise InputError("the noise eigenvalues are not positive; raise atoms, scale or cap")

    @property
    def _base(self) -> Any:
        return scipy_distribution(str(self.distribution), self.args)

    @cached_property
    def _ends(self) -> list[float]:
        ends = self._map(np.array(self._base.support())) if self.distribution else ()
        return sorted([*self.atoms, *ends])

    @property
    def _atom_weights(self) -> Array:
        return np.array(self.weights or [1 / len(self.atoms) for _ in self.atoms])

    def _map(self, x: Array) -> Array:
        return np.minimum(self.scale * (x + self.shift), self.cap)

    @property
    def top(self) -> float:
        """The upper end of the support, which may be infinite."""
        return float(self._ends[-1])

    @property
    def white(self) -> bool:
        return self._ends[0] == self._ends[-1]

    @cached_property
    def mean(self) -> float:
        nodes, weights = self.quadrature
        return float(nodes @ weights)

    @cached_property
    def quadrature(self) -> tuple[Array, Array]:
        """Nodes and weights whose weighted sums are expectations under the law."""
        nodes, weights = np.array(self.atoms), self._atom_weights
        if self.distribution is None:
            return nodes, weights
        x, mass = _discretise(self._base, self.cap / self.scale - self.shift)
        return np.append(nodes, self._map(x)), np.append(weights, mass * (1 - weights.sum()))

    def sample(self, size: int, rng: np.random.Generator) -> Array:
        if self.distribution is None:
            return rng.choice(self.atoms, size, p=self._atom_weights)
        values = self._map(self._base.rvs(size, random_state=rng))
        if self.atoms:
            part = np.searchsorted(np.cumsum(self.weights), rng.random(size))
            on_atom = part < len(self.atoms)
            values[on_atom] = np.array(self.atoms)[part[on_atom]]
        return values


def _discretise(base: Any, limit: float) -> tuple[Array, Array]:
    """Nodes and weights for min(X, limit)."""
    beyond = float(base.sf(limit))
    if hasattr(base, "pmf"):
        last = limit if math.isfinite(limit) else base.isf(1e-15)
        x = np.arange(base.support()[0], math.floor(min(last, base.support()[1])) + 1)
        mass = base.pmf(x)
    else:
        # Tanh-sinh nodes in probability crowd both ends, where psi's integrand is nearly singular.
        step = 1 / 32
        s = np.arange(-3.75, 3.75 + step, step)
        above = 1 / (1 + np.exp(np.pi * np.sinh(s)))
        mass = (1 - beyond) * step * np.pi * np.cosh(s) * above * above[::-1]
        x = base.isf(beyond + (1 - beyond) * above)
    x, mass = np.append(x, limit), np.append(mass, beyond)
    kept = (mass > 0) & np.isfinite(x)
    return x[kept], mass[kept]


PAPER_LAWS = {
    "H1": NoiseLaw(distribution="beta", args=(3.0, 3.0)),
    "H2": NoiseLaw(distribution="poisson", args=(24.0,), shift=1.0, scale=0.02, cap=1.0),
    "H3": NoiseLaw(distribution="expon", scale=0.63, cap=1.0),
    "H4": NoiseLaw(atoms=(1.0,)),
}
