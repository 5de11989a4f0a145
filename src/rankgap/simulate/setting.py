"""A simulation setting, as data."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.streams import digest
from rankgap.errors import InputError
from rankgap.simulate.entries import entry_sampler
from rankgap.theory.laws import PAPER_LAWS, NoiseLaw

SPIKE_KEYS = {"noise", "lambda_r0", "spikes", "lambda_1", "ratio", "entries"}
MODEL_KEYS = {
    "spiked": SPIKE_KEYS | {"blocks", "literal"},
    "factor": SPIKE_KEYS | {"column_correlation", "row_correlation"},
    "survey": {"loadings", "factor_correlation", "categories", "skew"},
    "counts": {"mean_count", "depth"},
}
FLAWS = {"units", "row_tails", "wild_cells", "missing", "ragged"}


@dataclass(frozen=True)
class Setting:
    """How to draw n x p data with r0 factors. `config/README.md` describes each field."""

    n: int
    p: int
    r0: int
    model: str = "spiked"
    noise: NoiseLaw = PAPER_LAWS["H4"]
    lambda_r0: float | None = None
    spikes: tuple[float, ...] = ()
    lambda_1: float | None = None
    ratio: float | None = None
    entries: str = "normal"
    blocks: int = 1
    literal: bool = False
    column_correlation: float = 0.0
    row_correlation: float = 0.0
    loadings: tuple[float, ...] = (0.5, 0.8)
    factor_correlation: float = 0.0
    categories: int = 5
    skew: float = 0.0
    mean_count: float = 5.0
    depth: float = 0.0
    units: float = 0.0
    row_tails: float | None = None
    wild_cells: tuple[float, ...] = ()
    missing: float = 0.0
    ragged: float = 0.0

    @classmethod
    def from_spec(cls, spec: Mapping[str, Any]) -> "Setting":
        """The checked setting, with numbers normalised so that 1 and 1.0 are the same."""
        values = dict(spec)
        if values.get("spikes"):
            spikes = values["spikes"] = sorted(values["spikes"], reverse=True)
            if values.keys() & {"lambda_r0", "lambda_1", "ratio"}:
                raise InputError("spikes lists them all; leave out lambda_r0, lambda_1 and ratio")
            if values.setdefault("r0", len(spikes)) != len(spikes):
                raise InputError(f"r0 is {values['r0']} but {len(spikes)} spikes are listed")
        if "r0" not in values:
            raise InputError("give r0, the number of factors, or a list of spikes")
        for key, value in values.items():
            if cls.__dataclass_fields__[key].type is int:
                values[key] = int(value)
            elif isinstance(value, list | tuple):
                values[key] = tuple(map(float, value))
            elif type(value) is int:
                values[key] = float(value)
        setting = cls(**values)
        setting._check()
        return setting

    def _check(self) -> None:
        if self.r0 >= min(self.p, self.n - 1):
            raise InputError(
                f"r0 = {self.r0} must be below both p = {self.p} and n - 1 = {self.n - 1}"
            )
        allowed = MODEL_KEYS[self.model] | FLAWS | {"n", "p", "r0", "model"}
        for key in self.content.keys() - allowed:
            raise InputError(f"{key} does not apply to model {self.model}; remove it")
        if self.model in ("spiked", "factor") and self.r0 and self.weakest is None:
            raise InputError("give lambda_r0, the weakest spike, or a list of spikes")
        if self.model == "counts" and not self.r0:
            raise InputError("model counts needs r0 >= 1, as the depth itself is a factor")
        if self.lambda_1 and self.lambda_1 < (self.lambda_r0 or 0):
            raise InputError(f"lambda_1 = {self.lambda_1:g} must not be below lambda_r0")
        if self.wild_cells and self.wild_cells[0] >= 1:
            raise InputError("wild_cells is [share, size], and the share must be below 1")
        if self.loadings[0] > self.loadings[1]:
            raise InputError("loadings is [low, high]; put the lower one first")
        if self.blocks > self.p:
            raise InputError(f"blocks = {self.blocks} must not exceed p = {self.p}")
        entry_sampler(self.entries)

    @cached_property
    def content(self) -> dict[str, Any]:
        """The fields that differ from their defaults, so that a new field changes no stream."""
        values = asdict(self)
        return {f.name: values[f.name] for f in fields(self) if getattr(self, f.name) != f.default}

    @cached_property
    def key(self) -> str:
        return digest(self.content)

    @cached_property
    def noise_key(self) -> str:
        """Settings that differ only in their spikes share this, and so their noise draws."""
        return digest(asdict(self.noise), self.n, self.p - self.r0)

    @property
    def weakest(self) -> float | None:
        """lambda_r0, however the spikes were given; None if there are none."""
        if self.spikes or not self.r0:
            return min(self.spikes, default=None)
        return self.lambda_1 if self.r0 == 1 and self.lambda_1 else self.lambda_r0

    @property
    def plain(self) -> bool:
        """Whether this is the paper's model, without flaws."""
        return self.model == "spiked" and not self.content.keys() & FLAWS

    @property
    def has_shortcut(self) -> bool:
        """Whether its eigenvalues can be drawn without the rows."""
        return self.plain and self.entries == "normal" and not self.literal

    @property
    def has_theory(self) -> bool:
        """Whether the gap conditions apply."""
        return self.plain and math.isfinite(self.noise.top)

    @property
    def has_holes(self) -> bool:
        return bool(self.missing or self.ragged)

    def draw_spikes(self, rng: np.random.Generator) -> Array:
        """lambda_1..lambda_r0, as in the paper's Step 1."""
        if self.spikes or not self.r0:
            return np.array(self.spikes)
        assert self.weakest is not None
        if self.ratio:
            spikes = self.weakest * self.ratio ** np.arange(self.r0)[::-1]
        else:
            spikes = self.weakest + np.append(np.sort(rng.random(self.r0 - 1))[::-1], 0)
        spikes[0] = self.lambda_1 or spikes[0]
        return spikes
