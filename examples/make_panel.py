"""Writes panel.csv: 45 simulated monthly indices in levels, whose growth shares 3 factors."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

MONTHS, GROUPS, SERIES = 240, ("output", "prices", "credit"), 15

rng = np.random.default_rng(0)
p = len(GROUPS) * SERIES
factors = lfilter([1], [1, -0.5], rng.standard_normal((MONTHS, 3)), axis=0)
loadings = np.kron(np.diag([1.0, 0.8, 0.6]), np.ones(SERIES)) + rng.normal(0, 0.2, (3, p))
noise = lfilter([1], [1, -0.2], rng.standard_normal((MONTHS, p)), axis=0)
growth = 0.002 + 0.005 * (factors @ loadings + noise)
frame = pd.DataFrame(
    100 * np.exp(growth.cumsum(axis=0)),
    index=pd.date_range("2000-01-01", periods=MONTHS, freq="MS", name="date"),
    columns=[f"{group}{j + 1}" for group in GROUPS for j in range(SERIES)],
)
frame.iloc[:36, -4:] = np.nan  # series that start late
frame.to_csv(Path(__file__).with_name("panel.csv"), float_format="%.2f")
