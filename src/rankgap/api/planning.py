"""`gaps`: what each criterion can find at a given size and noise, before there are any data."""

import math
import re
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from rankgap.core.checks import whole_number
from rankgap.errors import InputError
from rankgap.report.plan import Outlook, Plan
from rankgap.study.monte_carlo import Estimated, share
from rankgap.theory.gaps import CRITERIA, Regime
from rankgap.theory.laws import PAPER_LAWS, NoiseLaw

LARGEST_N = 10**9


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
    n, p : int
        The numbers of observations and variables.
    noise : str, list or mapping, default "white"
        "white"; "H1" to "H4"; a bounded SciPy law such as "beta(2, 5)"; equally likely noise
        eigenvalues, as a list or as "0.5, 1, 2"; or a mapping as in the config's `noise_laws`.
    spike : float, optional
        The weakest factor's population eigenvalue. Adds the verdicts and the n that each needs.
    replicates, factors, seed : int
        With a spike, simulate this many Gaussian data sets with this many factors.

    Returns
    -------
    Plan

    References
    ----------
    Morimoto, Hung and Huang (2024), Theorem 1. https://arxiv.org/abs/2407.19959

    Examples
    --------
    >>> import rankgap
    >>> plan = rankgap.gaps(1000, 250, "H1", spike=2)
    >>> plan.methods["gic"].verdict, plan.methods["aic"].verdict
    ('right', 'overcount')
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
        assert spike is not None
        shares = _simulate(regime, float(spike), factors, replicates, whole_number("seed", seed, 0))
        for name, (accuracy, error) in shares.items():
            fields.setdefault(name, {}).update(accuracy=accuracy, standard_error=error)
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


def _simulate(
    regime: Regime, spike: float, factors: int, replicates: int, seed: int
) -> dict[str, Estimated]:
    """Each criterion's and auto's share of right answers."""
    from rankgap.io.limits import check_decomposition
    from rankgap.study.engine import run_design
    from rankgap.study.read import read_design

    check_decomposition(regime.n, regime.p)
    names = [*CRITERIA, "auto"]
    keys = {"n": regime.n, "p": regime.p, "r0": factors, "lambda_r0": spike, "noise": "given"}
    keys |= {"methods": names, "replicates": replicates}
    keys |= {"options": {name: {"noise": "true_mean"} for name in names if name[:2] == "pc"}}
    outcomes = run_design(read_design("plan", "1", keys, {"given": regime.law}), seed)
    return {name: share(own["rank"] == factors) for name, own in zip(names, outcomes, strict=True)}
