"""Writes sensors.csv: simulated readings with 4 factors, mixed units and a few missing cells."""

from pathlib import Path

import pandas as pd

from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting

setting = Setting(
    n=240, p=40, r0=4, model="factor", spikes=(30.0, 9.0, 5.0, 3.0), units=2.0, missing=0.01
)
frame = pd.DataFrame(draw_rows(setting, seed=0, replicate=0))
frame.columns = [f"sensor_{j + 1}" for j in range(setting.p)]
frame.index = pd.date_range("2020-01-01", periods=setting.n, name="date")
frame.to_csv(Path(__file__).with_name("sensors.csv"), float_format="%.4g")
