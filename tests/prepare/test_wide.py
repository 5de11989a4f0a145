"""The shortcuts for very wide data, against the long way."""

import numpy as np
import pytest

import rankgap
from rankgap.auto import equalise
from rankgap.auto.leverage import rough_leverages
from rankgap.core.spectrum import RowsSpectrum
from rankgap.pipeline import prepare

N, P = 80, 30_000


def wide(seed, noise):
    rng = np.random.default_rng(seed)
    signal = rng.standard_normal((N, 4)) @ rng.normal(0, 0.5, (4, P))
    cells = rng.standard_t(4, (N, P)) if noise == "heavy" else rng.standard_normal((N, P))
    if noise == "rows":
        cells *= rng.lognormal(0, 0.4, (N, 1))
    if noise == "columns":
        cells *= rng.lognormal(0, 0.5, P)
    return 100 + signal + cells


@pytest.mark.parametrize("unit", [1, 1e-30, 1e30])
def test_both_spectra_are_those_of_the_svd(unit):
    x = unit * wide(0, "white")
    before, spectrum = x.copy(), prepare(x).spectrum
    centred = x - x.mean(axis=0)
    for found, matrix, digits in [
        (spectrum.correlation, centred / centred.std(axis=0, ddof=1), 1e-11),
        (spectrum, centred, 1e-6),
        (prepare(x, rankgap.pipeline.Request(methods="aic")).spectrum, centred, 1e-11),
    ]:
        expected = np.linalg.svd(matrix, compute_uv=False)[:-1] ** 2 / (N - 1)
        np.testing.assert_allclose(found.values, expected, rtol=digits)
    np.testing.assert_array_equal(x, before)


def test_exact_low_rank_is_not_lost_to_single_precision():
    rng = np.random.default_rng(0)
    result = rankgap.estimate(rng.standard_normal((N, 3)) @ rng.standard_normal((3, P)))
    assert result.rank == result.numerical_rank == 3


def test_rough_leverages_are_near_the_exact_ones():
    spectrum = RowsSpectrum.of(wide(1, "white")).correlation
    z, ridge = spectrum.rows.dense(), np.median(spectrum.values) / 2
    exact = np.sum(z * np.linalg.solve(spectrum.gram + ridge * np.eye(N), z), axis=0) / (N - 1)
    np.testing.assert_allclose(rough_leverages(spectrum, ridge, 4), exact, rtol=equalise.SETTLED)


@pytest.mark.parametrize("noise", ["white", "heavy", "rows", "columns"])
def test_saving_passes_changes_no_answer(noise, monkeypatch):
    x = wide(2, noise)
    quick = rankgap.estimate(x)
    monkeypatch.setattr(equalise, "DEAR", np.inf)
    slow = rankgap.estimate(x, methods=list(quick.ranks))
    assert quick.ranks == slow.ranks
    assert quick.rank == quick.detectable == 4


def test_a_late_recommendation_does_not_read_the_callers_array():
    x = wide(3, "white")
    result = rankgap.estimate(x, methods="ic2")
    x[:] = np.random.default_rng(0).standard_normal(x.shape)
    assert result.rank == 4


@pytest.mark.parametrize("size", [1e3, 1e9, 1e14])
@pytest.mark.parametrize("p", [300, P])
def test_wild_cells_of_any_size_are_pulled_in(size, p):
    rng = np.random.default_rng(0)
    x, hit = rng.standard_normal((N, p)), np.arange(p // 30)
    x[hit % 3, hit] = size * rng.uniform(1, 2, len(hit))
    result = rankgap.estimate(x)
    assert result.rank == result.detectable == 0
    assert any("wild" in note for note in result.notes)
