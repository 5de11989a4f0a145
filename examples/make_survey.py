"""Writes survey.csv: simulated answers in words to 15 items on 3 correlated traits."""

from pathlib import Path

import numpy as np
import pandas as pd

N, TRAITS, ITEMS = 400, ("calm", "social", "tidy"), 5
WORDS = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])

rng = np.random.default_rng(0)
traits = rng.multivariate_normal(np.zeros(3), 0.7 * np.eye(3) + 0.3, N)
loadings = np.tile([0.8, 0.75, 0.7, -0.65, 0.6], 3)  # each trait's fourth item is reversed
noise = rng.standard_normal((N, len(loadings))) * np.sqrt(1 - loadings**2)
latent = np.repeat(traits, ITEMS, axis=1) * loadings + noise + rng.uniform(-0.8, 0.8, len(loadings))
frame = pd.DataFrame(
    WORDS[np.digitize(latent, [-1.3, -0.5, 0.3, 1.1])],
    index=pd.Index([f"R{i + 1:03}" for i in range(N)], name="respondent"),
    columns=[f"{trait}{j + 1}" for trait in TRAITS for j in range(ITEMS)],
)
frame.mask(rng.random(frame.shape) < 0.01).to_csv(Path(__file__).with_name("survey.csv"))
