"""The values in the gap conditions, as in the rank paper's Tables 1-3."""

import pandas as pd

from rankgap.study.design import Design
from rankgap.theory.gaps import Regime, beta, g


def gap_frame(design: Design, name: str) -> pd.DataFrame:
    """The rows of `gap_values.csv` for the table `name`."""
    rows = []
    for case in design.cases:
        n, p, spike = case.setting.n, case.setting.p, case.setting.weakest
        regime = Regime(case.setting.noise, n, p)
        signal, edge = regime.component(spike), regime.edge
        values = {
            "psi": regime.psi(spike),
            "b": regime.b,
            "mu": regime.law.mean,
            "g_signal": g(signal.u),
            "g_noise": g(edge.u),
            "beta_aic": beta("aic", n, p),
            "beta_bic": beta("bic", n, p),
            "beta_gic_signal": beta("gic", n, p, signal.kappa),
            "beta_gic_noise": beta("gic", n, p, edge.kappa),
            **{f"beta_{i}": beta(f"ic{i}", n, p) for i in (1, 2, 3)},
            "lambda_b": regime.lambda_b,
        }
        values = {key: round(float(value), 7) for key, value in values.items()}
        rows.append({"table": name} | case.columns | values)
    return pd.DataFrame(rows)
