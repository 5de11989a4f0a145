import numpy as np
import pytest

from rankgap.core.spectrum import RowsSpectrum
from rankgap.methods.registry import find
from rankgap.theory.white import tracy_widom_quantile
from samples import factor_data

kn = find("kn").select


def naive_threshold(values, df, p, k):
    top, tail = values[:k], values[k:].sum()
    noise = tail / (p - k) / (1 - k / df)
    for _ in range(30):
        b = top + noise - noise * (p - k) / df
        if np.any(b**2 < 4 * top * noise):
            break
        rho = (b + np.sqrt(b**2 - 4 * top * noise)) / 2
        update = (tail + np.sum(top - rho)) / (p - k)
        if abs(update - noise) < 1e-5 * noise:
            break
        noise = update
    a, b = np.sqrt(df - 0.5), np.sqrt(p - k - 0.5)
    scale = (a + b) * (1 / a + 1 / b) ** (1 / 3)
    return noise * ((a + b) ** 2 + tracy_widom_quantile(0.005) * scale) / df


@pytest.mark.parametrize(("n", "p", "k"), [(200, 60, 3), (60, 60, 3), (40, 300, 3), (400, 90, 30)])
def test_thresholds_are_the_formula(n, p, k):
    spectrum = RowsSpectrum.of(factor_data(n, p, k, strength=30))
    answer = kn(spectrum)
    expected = [naive_threshold(spectrum.values, n - 1, p, j) for j in range(1, k + 2)]
    np.testing.assert_allclose(answer.threshold[: k + 1], expected)
    assert answer.rank == k


def test_a_dominant_factor_hides_nothing():
    x = factor_data(k=3) + 1e5 * np.outer(np.sin(np.arange(200)), np.ones(60))
    assert kn(RowsSpectrum.of(x)).rank == 4
