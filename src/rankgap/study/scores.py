"""Scoring a table's outcomes. `outcomes` holds an array for each of `Design.cells()`."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from rankgap.simulate.setting import Setting
from rankgap.study.design import Design
from rankgap.study.monte_carlo import Estimated, mean, root_mean_square, share
from rankgap.theory.gaps import CRITERIA, Regime

Outcomes = Sequence[np.ndarray]


def accuracy_frame(design: Design, outcomes: Outcomes, *, brief: bool = False) -> pd.DataFrame:
    """The rows of `accuracy.csv`. The rank paper's are `brief`: they end with `key`."""
    cells = list(zip(design.cells(), outcomes, strict=True))
    baselines = {case.number: own for (case, run, _), own in cells if run.name == design.baseline}
    rows = []
    for (case, run, _), own in cells:
        r0 = case.setting.r0
        row = (
            {"study": design.study, "table": design.name}
            | case.columns
            | {"r0": r0, "variant": case.variant, "method": run.name}
            | _rates(own["rank"], r0)
            | _verdict(case.setting, run.method)
            | {"key": case.setting.key}
        )
        if not brief:
            row |= _further(own, baselines[case.number], r0)
            swept = case.varied | {option: run.options[option] for option in run.swept}
            row |= {key: _cell(value) for key, value in swept.items() if key not in row}
        rows.append(row)
    return pd.DataFrame(rows)


def ranks_frame(design: Design, outcomes: Outcomes) -> pd.DataFrame:
    """The rows of `ranks.csv`. The rank is missing where the method had no answer."""
    cells = pd.DataFrame(
        [(design.name, case.number, run.name) for case, run, _ in design.cells()],
        columns=["table", "setting", "method"],
    )
    ranks = pd.Series(np.concatenate([own["rank"] for own in outcomes]), dtype="Int32")
    rows = cells.loc[cells.index.repeat([len(own) for own in outcomes])].reset_index(drop=True)
    replicate = np.concatenate([np.arange(len(own)) for own in outcomes])
    return rows.assign(replicate=replicate, rank=ranks.mask(ranks < 0))


def times_frame(design: Design, outcomes: Outcomes) -> pd.DataFrame:
    """The rows of `run_times.csv`: seconds for each replicate, with the error between calls."""
    rows = []
    for (case, run, _), own in zip(design.cells(), outcomes, strict=True):
        calls = own["seconds"][np.unique(own["call"], return_index=True)[1]]
        rows.append(
            {"table": design.name, "setting": case.number, "method": run.name}
            | {"seconds": own["seconds"].mean(), "seconds_se": mean(calls).error}
            | {"replicates": len(own), "calls": len(calls)}
        )
    return pd.DataFrame(rows)


def _cell(value: Any) -> Any:
    return str(value) if isinstance(value, list | dict) else value


def _rates(ranks: np.ndarray, r0: int) -> dict[str, Any]:
    answered, accuracy = ranks[ranks >= 0], share(ranks == r0)
    return {
        "accuracy": accuracy.value,
        "standard_error": round(accuracy.error, 6),
        "share_under": np.sum(answered < r0) / len(ranks),
        "share_over": np.mean(ranks > r0),
        "share_unanswered": np.mean(ranks < 0),
        "mean_rank": mean(answered).value,
        "replicates": len(ranks),
    }


def _further(own: np.ndarray, baseline: np.ndarray, r0: int) -> dict[str, Any]:
    ranks, both = own["rank"], min(len(own), len(baseline))
    answered, ranged = ranks[ranks >= 0], own[own["low"] >= 0]
    gain = (ranks[:both] == r0).astype(int) - (baseline["rank"][:both] == r0)
    errors = {
        "share_under": share((ranks >= 0) & (ranks < r0)),
        "share_over": share(ranks > r0),
        "mean_rank": mean(answered),
    }
    estimates: dict[str, Estimated] = {
        "rmse": root_mean_square(answered - r0),
        "gain": mean(gain),
        "coverage": share((ranged["low"] <= r0) & (r0 <= ranged["high"])),
        "width": mean(ranged["high"] - ranged["low"] + 1),
    }
    row = {f"{name}_se": estimate.error for name, estimate in errors.items()}
    for name, estimate in estimates.items():
        row |= {name: estimate.value, f"{name}_se": estimate.error}
    return {name: round(value, 6) for name, value in row.items()}


_regime = cache(Regime)
_threshold = cache(Regime.weakest_spike)


def _verdict(setting: Setting, method: str) -> dict[str, Any]:
    if method not in CRITERIA or not setting.has_theory:
        return {"gap": "", "gap_threshold": np.nan}
    regime = _regime(setting.noise, setting.n, setting.p)
    return {
        "gap": "T" if regime.verdict(method, setting.weakest).holds else "F",
        "gap_threshold": round(_threshold(regime, method) or np.nan, 5),
    }
