"""Polychoric matrices against R's lavaan, and a rotated fit with scores against R's psych.

R runs if Rscript is on the path with lavaan, psych and GPArotation. Otherwise the rows quote times
that were taken on real questionnaires of the same sizes, and say so.
"""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import rankgap
from benchmarks.timing import best, faster
from rankgap.prepare.polychoric import latent_correlation

# Rows, items, levels and factors; then the quoted seconds of lavaan 0.7 and psych 2.6.1.
CASES = [((645, 45, 4, 4), (0.64, 0.033)), ((2897, 57, 2, 3), (1.1, 0.168))]


def answers(n, p, levels, k):
    rng = np.random.default_rng([n, p])
    traits = rng.multivariate_normal(np.zeros(k), 0.7 * np.eye(k) + 0.3, n)
    loadings = rng.uniform(0.4, 0.8, p)
    noise = rng.standard_normal((n, p)) * np.sqrt(1 - loadings**2)
    latent = traits[:, np.arange(p) % k] * loadings + noise + rng.uniform(-0.7, 0.7, p)
    cuts = np.linspace(-2, 2, levels + 1)[1:-1]
    return pd.DataFrame(np.digitize(latent, cuts) + 1).add_prefix("q")


def has_r():
    if not shutil.which("Rscript"):
        return False
    load = "library(lavaan); library(psych); library(GPArotation)"
    return not subprocess.run(["Rscript", "-e", load], capture_output=True).returncode


def in_r(frame, k):
    """The two times, the polychoric matrix and the loadings."""
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(rows := Path(folder, "rows.csv"), index=False)
        command = ["Rscript", Path(__file__).with_suffix(".R"), rows, str(k), folder]
        times = subprocess.run(command, capture_output=True, check=True).stdout.split()
        results = [np.loadtxt(Path(folder, name)) for name in ("polychoric", "loadings")]
    return list(map(float, times)), *results


def measure():
    live = has_r()
    for (n, p, levels, k), times in CASES:
        frame = answers(n, p, levels, k)
        with threadpool_limits(1):
            estimating, latent = best(partial(latent_correlation, frame.to_numpy()))
            fitting, solution = best(partial(rankgap.fit, frame, k, correlation="pearson"))
        gaps, quoted = (0, 0), " (quoted)"
        if live:
            (times, matrix, loadings), quoted = in_r(frame, k), ""
            gaps = (
                np.abs(latent.matrix - matrix).max(),
                np.abs(solution.loadings.to_numpy() - loadings).max(),
            )
        work = f"polychoric matrix, {n} x {p}, {levels} levels"
        yield faster(work, f"lavaan{quoted}", estimating, times[0], 5, gaps[0] < 1e-3)
        work = f"`fit` with oblimin and scores, {n} x {p}, k = {k}"
        yield faster(work, f"psych{quoted}", fitting, times[1], 2, gaps[1] < 1e-3)
