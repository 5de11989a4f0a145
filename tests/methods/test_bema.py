import numpy as np
import pytest

from rankgap.core.spectrum import RowsSpectrum, Spectrum
from rankgap.errors import CannotAnswer
from rankgap.methods.bema import _fit_bulk, _largest_eigenvalues
from rankgap.methods.registry import find
from rankgap.theory.white import wishart_factor
from samples import factor_data

bema = find("bema").select


def gamma_noise(n, p, theta, rng):
    return rng.standard_normal((n, p)) * np.sqrt(rng.gamma(theta, 1 / theta, p))


@pytest.mark.parametrize("theta", [0.1, 50])
@pytest.mark.parametrize(("df", "p"), [(400, 150), (30, 300), (50, 4)])
def test_lanczos_finds_the_top_eigenvalue(df, p, theta):
    rng = np.random.default_rng(0)
    factor, variances = wishart_factor(rng, df, p, np.float32), rng.gamma(theta, size=(10, p))
    expected = [np.linalg.eigvalsh(factor * d @ factor.T)[-1] for d in variances]
    np.testing.assert_allclose(_largest_eigenvalues(factor, variances, rng), expected, rtol=1e-3)


@pytest.mark.parametrize("theta", [0.5, 3])
def test_the_fit_recovers_the_noise_law(theta):
    rng = np.random.default_rng(0)
    spectrum = RowsSpectrum.of(2 * gamma_noise(800, 250, theta, rng))
    # 250 variances pin the parameters down to about 10%.
    assert _fit_bulk(spectrum, slice(50, 200), rng) == pytest.approx((theta, 4), rel=0.3)


@pytest.mark.parametrize(("n", "p"), [(100, 30), (30, 100)])
def test_threshold_is_the_upper_decile_of_the_fitted_noise(n, p):
    rng = np.random.default_rng(1)
    spectrum = RowsSpectrum.of(gamma_noise(n, p, 3, rng))
    m = len(spectrum.values)
    bulk = slice(int(0.2 * m) - 1, int(0.8 * m))
    theta, noise = _fit_bulk(spectrum, bulk, np.random.default_rng(0))
    naive = [RowsSpectrum.of(gamma_noise(n, p, theta, rng)).values[0] for _ in range(500)]
    share = np.mean(noise * np.array(naive) > bema(spectrum, draws=1000).threshold[0])
    assert share == pytest.approx(0.1, abs=0.06)


@pytest.mark.parametrize(("n", "p"), [(300, 80), (80, 300)])
def test_factors_in_unequal_noise(n, p):
    x = factor_data(n, p, strength=40) + gamma_noise(n, p, 2, np.random.default_rng(1))
    answer = bema(RowsSpectrum.of(x), seed=3)
    assert answer.rank == 3
    assert "500 draws of the fitted noise, with seed 3" in str(answer.notes[1])


def test_huge_simulations_are_declined_at_once():
    with pytest.raises(CannotAnswer, match="too large"):
        bema(Spectrum(np.ones(699), 700, 78_000))
