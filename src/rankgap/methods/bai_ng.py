"""Bai and Ng's (2002) criteria: residual variance against a penalty for each factor."""

from collections.abc import Callable
from numbers import Real

import numpy as np

from rankgap.core.selection import Selection
from rankgap.core.spectrum import Spectrum
from rankgap.errors import InputError
from rankgap.methods.registry import method
from rankgap.theory.penalties import bai_ng_penalty


def _pc(number: int) -> Callable[..., Selection]:
    def pc(spectrum: Spectrum, max_rank: int, *, noise: float | str = "bai_ng") -> Selection:
        """Residual variance plus the noise variance times a penalty (Bai and Ng, 2002).

        `noise` is a known variance, or how to estimate it from the eigenvalues beyond q: "bai_ng"
        divides their sum by p, and "paper" by p - q.
        """
        residual = spectrum.tails(max_rank) / spectrum.p
        if noise in ("bai_ng", "paper"):
            divisor = spectrum.p - max_rank * (noise == "paper")
            level = residual[..., -1:] * spectrum.p / divisor
        elif isinstance(noise, Real) and 0 < float(noise) < np.inf:
            level = np.array(noise)
        else:
            raise InputError(f"noise must be a positive number, 'bai_ng' or 'paper', not {noise!r}")
        penalty = bai_ng_penalty(number, spectrum.n, spectrum.p)
        return Selection.argmin(residual + level * penalty * np.arange(max_rank + 1))

    return pc


def _ic(number: int) -> Callable[..., Selection]:
    def ic(spectrum: Spectrum, max_rank: int) -> Selection:
        """The logarithm of the residual variance plus a penalty (Bai and Ng, 2002)."""
        residual = spectrum.tails(max_rank) / spectrum.p
        penalty = bai_ng_penalty(number, spectrum.n, spectrum.p)
        return Selection.argmin(np.log(residual) + penalty * np.arange(max_rank + 1))

    return ic


for _family, _build in (("pc", _pc), ("ic", _ic)):
    for _number, _penalty in enumerate(("a heavy", "the heaviest", "the lightest"), start=1):
        method(
            f"{_family}{_number}",
            question="criterion",
            assumes="strong factors; large n and p",
            good_for=f"economic panels, with {_penalty} penalty",
            batched=True,
            default=True,
        )(_build(_number))
