"""How often the diagnosis from Study I's rows agrees with the theoretical verdict."""

import itertools

import numpy as np

import rankgap
from benchmarks.timing import Row
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting
from rankgap.theory.gaps import CRITERIA, Regime
from rankgap.theory.laws import PAPER_LAWS

SIZES = [(1000, 250), (1000, 500), (600, 600), (400, 600)]
REPLICATES = 5


def measure():
    agreed = []
    for law, size, spike in itertools.product(["H1", "H2", "H3"], SIZES, [2.0, 3.0, 4.0, 5.0]):
        setting = Setting(*size, 5, noise=PAPER_LAWS[law], lambda_r0=spike)
        regime = Regime(setting.noise, *size)
        for replicate in range(REPLICATES):
            found = rankgap.estimate(draw_rows(setting, 2024, replicate)).diagnosis
            agreed += [found[name].holds == regime.verdict(name, spike).holds for name in CRITERIA]
    share = np.mean(agreed)
    yield Row(
        "diagnosis on Study I", f"{len(agreed)} verdicts", f"{share:.1%} agree", "90%", share >= 0.9
    )
