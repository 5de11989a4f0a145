"""The spikes of the models `spiked` and `factor`: how strong each factor is."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from rankgap.core.arrays import Array
from rankgap.errors import InputError
from rankgap.simulate.arguments import check_range


@dataclass(frozen=True)
class Strengths:
    """Either all the `spikes`, or the weakest one and a rule for the others."""

    r0: int
    lambda_r0: float | None = None
    spikes: tuple[float, ...] = ()
    lambda_1: float | None = None
    ratio: float | None = None

    @classmethod
    def among(cls, keys: Mapping[str, Any]) -> "Strengths":
        return cls(**{field.name: keys[field.name] for field in fields(cls)})

    def check(self) -> None:
        for name in ("lambda_r0", "spikes", "lambda_1", "ratio"):
            if (value := getattr(self, name)) is not None:
                check_range(name, value, int(name == "ratio"), strict=name != "ratio")
        if self.spikes and (self.lambda_r0 or self.lambda_1 or self.ratio):
            raise InputError("spikes lists them all; leave out lambda_r0, lambda_1 and ratio")
        if self.spikes and self.r0 != len(self.spikes):
            raise InputError(f"r0 is {self.r0} but {len(self.spikes)} spikes are listed")
        if self.r0 and self.weakest is None:
            raise InputError("give lambda_r0, the weakest spike, or a list of spikes")
        if self.lambda_1 and self.lambda_1 < (self.lambda_r0 or 0):
            raise InputError(f"lambda_1 = {self.lambda_1:g} must not be below lambda_r0")

    @property
    def weakest(self) -> float | None:
        """lambda_r0, however the spikes were given; None if there are none."""
        if self.spikes or not self.r0:
            return min(self.spikes, default=None)
        return self.lambda_1 if self.r0 == 1 and self.lambda_1 else self.lambda_r0

    def draw(self, rng: np.random.Generator) -> Array:
        """lambda_1..lambda_r0, as in the rank paper's Step 1."""
        if self.spikes or not self.r0:
            return np.array(self.spikes)
        assert self.weakest is not None
        if self.ratio:
            spikes = self.weakest * self.ratio ** np.arange(self.r0)[::-1]
        else:
            spikes = self.weakest + np.append(np.sort(rng.random(self.r0 - 1))[::-1], 0)
        spikes[0] = self.lambda_1 or spikes[0]
        return spikes


def haar(size: int, columns: int, rng: np.random.Generator) -> Array:
    """The first columns of a uniformly random orthogonal matrix: the spikes' directions."""
    q, r = np.linalg.qr(rng.standard_normal((size, columns)))
    return q * np.sign(r.diagonal())
