"""`gaps`: what each criterion can find at a given size and noise, before there are any data."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import numpy as np

from rankgap.core.checks import whole_number
from rankgap.errors import InputError
from rankgap.report.display import Page, Report
from rankgap.theory.gaps import CRITERIA, Regime
from rankgap.theory.laws import PAPER_LAWS, NoiseLaw

LARGEST_N = 10**9


@dataclass(frozen=True)
class Outlook:
    """One method's prospects. Fields that need a spike, or a simulation, are otherwise None.

    `weakest_spike` is None when the noise is too wide for the criterion at any spike.
    `n_needed` is the smallest n at which both gap conditions hold, with p fixed.
    """

    method: str
    weakest_spike: float | None = None
    verdict: str | None = None
    signal_margin: float | None = None
    noise_margin: float | None = None
    n_needed: int | None = None
    accuracy: float | None = None
    standard_error: float | None = None


@dataclass(frozen=True, repr=False)
class Plan(Report):
    """The limits of detection for n x p data. A spike must exceed `identifiable_above`."""

    n: int
    p: int
    noise_mean: float
    noise_edge: float
    identifiable_above: float
    spike: float | None
    replicates: int
    methods: dict[str, Outlook]

    def rows(self) -> list[dict[str, Any]]:
        return [asdict(outlook) for outlook in self.methods.values()]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"methods": self.rows()}

    def page(self) -> Page:
        formats = {"method": "", "weakest_spike": ".4g"}
        if self.spike is not None:
            formats |= {
                "verdict": "",
                "signal_margin": ".3g",
                "noise_margin": ".3g",
                "n_needed": ",",
            }
        if self.replicates:
            formats |= {"accuracy": ".3f", "standard_error": ".3f"}
        lines = [
            ["-" if row[key] is None else format(row[key], spec) for key, spec in formats.items()]
            for row in self.rows()
        ]
        size = (
            f"n = {self.n:,}, p = {self.p:,}. The noise eigenvalues have mean "
            f"{self.noise_mean:.4g}, and the sample's noise edge is {self.noise_edge:.4g}."
        )
        notes = ["A dash means that no spike, or no n, meets both of a criterion's gap conditions."]
        if self.spike is not None:
            known = "is" if self.spike > self.identifiable_above else "is not"
            size += f" A spike of {self.spike:g} {known} identifiable."
            notes.append("A condition holds when its margin is positive. n needed keeps p fixed.")
        if self.replicates:
            notes.append(f"Accuracy is over {self.replicates:,} Gaussian data sets.")
        headline = f"A spike is identifiable above {self.identifiable_above:.4g}"
        return Page(headline, [size], [key.replace("_", " ") for key in formats], lines, notes)


def gaps(
    n: int,
    p: int,
    noise: Any = "white",
    spike: float | None = None,
    *,
    replicates: int = 0,
    factors: int = 1,
    seed: int = 0,
) -> Plan:
    """The weakest spike that can be identified at all, and the weakest that each criterion finds.

    Parameters
    ----------
    noise
        "white"; "H1" to "H4"; a bounded SciPy law such as "beta(2, 5)"; equally likely noise
        eigenvalues, as a list or as "0.5, 1, 2"; or a mapping as in the config's `noise_laws`.
    spike
        The weakest factor's population eigenvalue. Adds the verdicts and the n that each needs.
    replicates, factors, seed
        With a spike, simulate this many Gaussian data sets with this many factors.
    """
    n, p = whole_number("n", n, 3), whole_number("p", p, 2)
    replicates = whole_number("replicates", replicates, 0)
    if spike is not None and not (isinstance(spike, Real) and 0 < spike < math.inf):
        raise InputError(f"spike is {spike!r}; give a positive number.")
    if replicates and spike is None:
        raise InputError("A simulation needs a spike; give one.")
    regime = Regime(_law(noise), n, p)
    fields: dict[str, dict[str, Any]] = {}
    for name in CRITERIA:
        fields[name] = {"weakest_spike": regime.weakest_spike(name)}
        if spike is not None:
            verdict = regime.verdict(name, spike)
            fields[name] |= {
                "verdict": verdict.outcome,
                "signal_margin": verdict.signal_margin,
                "noise_margin": verdict.noise_margin,
                "n_needed": _n_needed(regime.law, p, name, spike),
            }
    if replicates:
        if whole_number("factors", factors, 1) >= min(n - 1, p):
            raise InputError(f"factors is {factors}; give fewer than both p and n - 1.")
        spec = {"n": n, "p": p, "r0": factors, "lambda_r0": spike}
        seed = whole_number("seed", seed, 0)
        for name, share in _simulate(spec | {"noise": regime.law}, replicates, seed).items():
            error = math.sqrt(share * (1 - share) / replicates)
            fields.setdefault(name, {}).update(accuracy=share, standard_error=error)
    outlooks = {name: Outlook(name, **values) for name, values in fields.items()}
    spike = None if spike is None else float(spike)
    return Plan(n, p, regime.law.mean, regime.b, regime.lambda_b, spike, replicates, outlooks)


def _law(noise: Any) -> NoiseLaw:
    if isinstance(noise, Mapping):
        return NoiseLaw.from_spec(noise)
    try:
        if not isinstance(noise, str):
            return NoiseLaw.from_spec({"atoms": np.ravel(noise)})
        name = noise.strip().upper().replace("WHITE", "H4")
        if name in PAPER_LAWS:
            return PAPER_LAWS[name]
        if call := re.fullmatch(r"([a-z]\w*)(?:\((.*)\))?", noise.strip().lower()):
            args = (call[2] or "").replace(",", " ").split()
            return NoiseLaw.from_spec({"distribution": call[1], "args": args})
        return NoiseLaw.from_spec({"atoms": noise.replace(",", " ").split()})
    except (TypeError, ValueError) as error:
        cause = f" ({error})" if isinstance(error, InputError) else ""
        raise InputError(
            f"The noise {noise!r} cannot be used{cause}; give white, H1 to H4, a law such as "
            "beta(2,5), or eigenvalues such as 0.5,1,2."
        ) from None


def _n_needed(law: NoiseLaw, p: int, criterion: str, spike: float) -> int | None:
    """The conditions can hold over a bounded range of n, so a scan comes before the bisection."""

    def holds(n: int) -> bool:
        return Regime(law, n, p).verdict(criterion, spike).holds

    low, high = 2, 3
    while not holds(high):
        low, high = high, math.ceil(1.1 * high)
        if high > LARGEST_N:
            return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def _simulate(spec: dict[str, Any], replicates: int, seed: int) -> dict[str, float]:
    """Each criterion's and auto's share of right answers."""
    from rankgap.core.spectrum import Spectrum
    from rankgap.errors import CannotAnswer
    from rankgap.io.limits import check_decomposition
    from rankgap.methods.registry import find
    from rankgap.simulate.setting import Setting
    from rankgap.simulate.spectra import add_spikes, draw_noise

    setting = Setting.from_spec(spec)
    check_decomposition(setting.n, setting.p)
    right = dict.fromkeys((*CRITERIA, "auto"), 0)
    for replicate in range(replicates):
        values = add_spikes(setting, draw_noise(setting, seed, replicate), seed, replicate)
        spectrum = Spectrum(values, setting.n, setting.p)
        for name in right:
            options: dict[str, Any] = {"noise": setting.noise.mean} if name[:2] == "pc" else {}
            with suppress(CannotAnswer):
                right[name] += int(find(name).select(spectrum, **options).rank == setting.r0)
    return {name: count / replicates for name, count in right.items()}
