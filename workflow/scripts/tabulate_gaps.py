"""The values in the gap conditions, for every setting of the tables that ask for them."""

import pandas as pd

from rankgap.theory.gaps import Regime, beta, g
from scripts.frames import write_frame
from scripts.studies import Table


def main(output: str, tables: list[Table]) -> None:
    rows = []
    for table in tables:
        for case in table.cases:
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
            values = {name: round(float(value), 7) for name, value in values.items()}
            rows.append({"table": table.gap_table} | case.columns | values)
    write_frame(output, pd.DataFrame(rows))
