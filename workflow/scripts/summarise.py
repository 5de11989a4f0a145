"""Accuracy of every (setting, method), with its Monte Carlo error and its gap verdict."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from rankgap.simulate.setting import Setting
from rankgap.theory.gaps import CRITERIA, Regime
from scripts.frames import write_frame
from scripts.studies import Table


def main(output: str, tables: list[Table], files: list[list[str]]) -> None:
    """`files` holds each cell's chunks, in the order of tables, cases and methods."""
    cells = [
        (table, case, run) for table in tables for case in table.cases for run, _ in table.runs
    ]
    rows = []
    for (table, case, run), chunks in zip(cells, files, strict=True):
        ranks = np.concatenate([np.load(chunk) for chunk in chunks])
        rows.append(
            {"study": table.study, "table": table.name}
            | case.columns
            | {"r0": case.setting.r0, "variant": case.variant, "method": run.method}
            | _rates(ranks, case.setting.r0)
            | _verdict(case.setting, run.method)
            | {"key": case.setting.key}
        )
    write_frame(output, pd.DataFrame(rows))


def _rates(ranks: np.ndarray, r0: int) -> dict[str, Any]:
    answered, accuracy = ranks[ranks >= 0], np.mean(ranks == r0)
    return {
        "accuracy": accuracy,
        "standard_error": round(np.sqrt(accuracy * (1 - accuracy) / len(ranks)), 6),
        "share_under": np.sum(answered < r0) / len(ranks),
        "share_over": np.mean(ranks > r0),
        "share_unanswered": np.mean(ranks < 0),
        "mean_rank": answered.mean() if len(answered) else np.nan,
        "replicates": len(ranks),
    }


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
