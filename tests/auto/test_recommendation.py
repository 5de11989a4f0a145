import numpy as np
import pytest
from scipy.signal import lfilter

import rankgap
from rankgap.auto.edge_test import heights
from rankgap.core.spectrum import RowsSpectrum, Spectrum
from rankgap.pipeline import recommend
from rankgap.report.diagnosis import gap_verdicts
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting
from rankgap.simulate.spectra import add_spikes, draw_noise
from rankgap.theory.gaps import CRITERIA, Regime
from rankgap.theory.laws import PAPER_LAWS
from samples import factor_data


def auto(x, **keywords):
    return rankgap.estimate(x, methods=["auto"], **keywords).rank


def assert_mostly(expected, draw):
    """Right in at least 10 of 12 data sets, which a 98% accurate method is 99.8% of the time."""
    assert sum(auto(draw(seed)) == expected for seed in range(12)) >= 10


def spectrum(setting, replicate):
    values = add_spikes(setting, draw_noise(setting, 0, replicate), 0, replicate)
    return Spectrum(values, setting.n, setting.p)


@pytest.mark.parametrize(
    "fields",
    [
        {"r0": 0},
        {"units": 5.0},
        {"column_correlation": 0.5},
        {"row_correlation": 0.5},
        {"n": 50, "p": 400, "lambda_r0": 20.0, "noise": PAPER_LAWS["H3"]},
        {"row_tails": 3.0},
        {"wild_cells": (0.005, 30.0)},
        {"entries": "lognormal"},
        {"missing": 0.2},
        {"ragged": 0.4},
        {"lambda_1": 1e6},
        {"r0": 24},
        {"model": "survey", "n": 400, "p": 12, "factor_correlation": 0.3},
        {"model": "counts", "depth": 1.0, "p": 150},
        {"model": "spiked", "n": 500, "p": 200, "r0": 5, "lambda_r0": 6.0, "blocks": 20},
    ],
    ids=str,
)
def test_finds_the_rank_through_each_flaw(fields):
    setting = Setting(**{"n": 220, "p": 70, "r0": 3, "model": "factor", "lambda_r0": 14.0} | fields)
    assert_mostly(setting.r0, lambda seed: draw_rows(setting, seed, 0))


@pytest.mark.parametrize("times", [1.6, 3, 1000])
def test_a_few_columns_in_other_units_are_not_factors(times):
    units = np.where(np.arange(100) < 3, times, 1)
    assert_mostly(2, lambda seed: factor_data(300, 100, 2, seed=seed) * units)


def test_small_square_noise_gives_0():
    noise = np.random.default_rng(0).standard_normal((400, 16, 16))
    assert np.mean([recommend(RowsSpectrum.of(x)).rank == 0 for x in noise]) >= 0.98


def test_sparse_noise_has_no_factor():
    def draw(seed):
        rng = np.random.default_rng(seed)
        return rng.random((400, 150)) * (rng.random((400, 150)) < 0.02)

    assert_mostly(0, draw)
    assert not any("wild" in note for note in rankgap.estimate(draw(0)).notes)


def test_noise_shared_by_many_neighbours_is_not_counted():
    """The design of Ahn and Horenstein (2013), with both kinds of correlation."""
    near = np.abs(np.subtract.outer(range(150), range(150))) <= 10

    def draw(seed):
        rng = np.random.default_rng(seed)
        noise = rng.standard_normal((150, 150)) @ (0.8 * np.eye(150) + 0.2 * near)
        noise = lfilter([1], [1, -0.5], noise, axis=0)
        return rng.standard_normal((150, 3)) @ rng.standard_normal((3, 150)) + noise / noise.std()

    assert_mostly(3, draw)
    assert rankgap.estimate(draw(0)).detectable > 3


def test_no_scale_counts_principal_components_in_the_datas_units():
    x = factor_data(300, 50, strength=0) * np.where(np.arange(50) < 2, 5, 1)
    assert (auto(x), auto(x, scale=False)) == (0, 2)


def test_rows_covariance_and_eigenvalues_agree():
    x = factor_data(300, 90, 4)
    values = np.linalg.eigvalsh(np.cov(x.T))
    assert auto(x) == auto(None, cov=np.cov(x.T), n=300) == 4
    assert auto(None, eigenvalues=values, n=300, p=90) == 4


@pytest.mark.parametrize("size", [(200, 100), (60, 900)])
def test_heights_of_white_noise_follow_tracy_widom(size):
    found = [heights(spectrum(Setting(*size, 0), i)).height[0] for i in range(400)]
    assert (np.mean(found), np.std(found)) == pytest.approx((-1.21, 1.27), abs=0.2)


def test_the_fitted_edge_is_the_theoretical_one_for_coloured_noise():
    setting = Setting(400, 200, 0, noise=PAPER_LAWS["H1"])
    edges = [heights(spectrum(setting, i)).edge[0] for i in range(30)]
    assert np.mean(edges) == pytest.approx(Regime(setting.noise, 400, 200).b, rel=0.02)


def test_the_diagnosis_agrees_with_the_theory():
    agreed = []
    for law in ("H1", "H2", "H3"):
        for spike in (2.0, 3.0, 4.0, 5.0):
            setting = Setting(1000, 250, 5, noise=PAPER_LAWS[law], lambda_r0=spike)
            regime, sample = Regime(setting.noise, 1000, 250), spectrum(setting, 0)
            found = gap_verdicts(sample, int(recommend(sample).rank))
            agreed += [found[name].holds == regime.verdict(name, spike).holds for name in CRITERIA]
    assert np.mean(agreed) >= 0.9


def test_the_diagnosis_tells_undercount_from_overcount():
    setting = Setting(1000, 250, 5, noise=PAPER_LAWS["H1"], lambda_r0=2.0)
    result = rankgap.estimate(draw_rows(setting, 0, 0))
    outcomes = {name: result.diagnosis[name].outcome for name in ("aic", "gic", "ic2")}
    assert outcomes == {"aic": "overcount", "gic": "right", "ic2": "undercount"}
    assert result.ranks["ic2"] < result.ranks["gic"] == result.rank == 5 < result.ranks["aic"]
