"""The options that give `on` and `dpa` in their authors' forms."""

import numpy as np
import pytest
from scipy.linalg import eigvalsh_tridiagonal
from scipy.optimize import minimize_scalar

from rankgap.core.spectrum import RowsSpectrum, Spectrum
from rankgap.errors import CannotAnswer, InputError
from rankgap.methods.ratios import ONATSKI_CRITICAL
from rankgap.methods.registry import find
from samples import factor_data

on, dpa = find("on").select, find("dpa").select


def test_onatskis_critical_values_are_quantiles_at_the_edge_of_the_gue():
    """The top corner of Dumitriu and Edelman's tridiagonal model holds the largest eigenvalues."""
    rng, draws, largest = np.random.default_rng(0), 2000, []
    for _ in range(draws):
        beside = np.sqrt(rng.gamma(np.arange(999, 880, -1)))
        gaps = -np.diff(eigvalsh_tridiagonal(rng.standard_normal(120), beside)[:-11:-1])
        largest.append(np.maximum.accumulate(gaps[:-1] / gaps[1:]))
    for level, critical in ONATSKI_CRITICAL.items():
        share = (np.array(largest) > critical).mean(axis=0)
        np.testing.assert_allclose(share, level, atol=4 * np.sqrt(level / draws))


def test_onatskis_test_keeps_its_level_and_finds_clear_factors():
    rng = np.random.default_rng(0)
    ranks = [
        on(RowsSpectrum.of(rng.standard_normal((120, 60))), alpha=0.1).rank for _ in range(300)
    ]
    assert np.mean(np.array(ranks) > 0) == pytest.approx(0.1, abs=4 * np.sqrt(0.09 / 300))
    answer = on(RowsSpectrum.of(factor_data(400, 100, strength=50)), alpha=0.01)
    assert (answer.rank, answer.bound) == (3, 8)


def test_onatskis_test_needs_rows_and_a_tabulated_level():
    spectrum = RowsSpectrum.of(factor_data(60, 20))
    with pytest.raises(CannotAnswer, match="rows"):
        on(Spectrum(spectrum.values, 60, 20), alpha=0.05)
    with pytest.raises(InputError, match="levels"):
        on(spectrum, alpha=0.2)


def shadowed(n, p):
    """A huge factor over two ordinary ones."""
    rng = np.random.default_rng(1)
    scores = rng.standard_normal((n, 3)) * [20, 1, 0.8]
    x = scores @ rng.standard_normal((3, p)) + rng.standard_normal((n, p))
    return x - x.mean(axis=0)


@pytest.mark.parametrize(("n", "p"), [(200, 60), (60, 200)])
def test_deflation_follows_the_authors_loop(n, p):
    x = shadowed(n, p)
    spectrum = RowsSpectrum.of(x)
    answer = dpa(spectrum, form="ddpa", margin=0.05)
    assert (dpa(spectrum).rank, answer.rank) == (1, 3)
    for threshold in answer.threshold:
        t = x.var(axis=0, ddof=1)
        edge = minimize_scalar(
            lambda s, t=t: s * (1 + p / n * np.mean(t / (s - t))), bounds=(t.max(), 9 * t.max())
        )
        assert threshold == pytest.approx(1.05**2 * edge.fun, rel=1e-6)
        u, d, vt = np.linalg.svd(x, full_matrices=False)
        x = x - d[0] * np.outer(u[:, 0], vt[0])


@pytest.mark.parametrize(("n", "p"), [(200, 60), (60, 200)])
def test_ddpa_plus_equals_the_long_form_of_its_rule(n, p):
    spectrum, gamma = RowsSpectrum.of(shadowed(n, p)), min(p / n, n / p)
    answer = dpa(spectrum, form="ddpa+")
    assert answer.rank == 3
    for j, found in enumerate(answer.curve):
        top, rest = spectrum.values[j], spectrum.values[j + 1 :]
        m, dm = np.mean(1 / (rest - top)), np.mean((rest - top) ** -2.0)
        v, dv = gamma * m - (1 - gamma) / top, gamma * dm + (1 - gamma) / top**2
        spike, slope = 1 / (top * m * v), m * v + top * (m * dv + dm * v)
        assert found**2 == pytest.approx(
            4 * spike * (m / slope / spike) * (v / slope / spike) / top
        )
