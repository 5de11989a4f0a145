import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from rankgap.likelihood.laws import CALIBRATIONS, NullLaw


@pytest.mark.parametrize(
    ("law", "mean", "variance", "critical"),
    [
        (NullLaw(1000, 100), 5128.3616, 10632.7631, 5299.142),
        (NullLaw(1000, 100, known=True), 5228.3949, 10832.8965, 5400.764),
        (NullLaw(1000, 100, 3), 4830.5114, 10035.3461, 4996.461),
    ],
)
def test_check_values(law, mean, variance, critical):
    assert (law.mean, law.variance) == pytest.approx((mean, variance), abs=1e-4)
    assert law.critical() == pytest.approx(critical, abs=1e-3)


def test_sizes_of_the_classical_tests():
    law = NullLaw(1000, 100)
    assert (law.size("chi2"), law.size("bartlett")) == pytest.approx((0.54975, 0.05324), abs=1e-5)


@pytest.mark.parametrize(("N", "p"), [(30, 5), (50, 49), (200, 100)])
@pytest.mark.parametrize("z", [-1.5, 0.5, 2, 8])
def test_saddlepoint_against_a_naive_transcription(N, p, z):
    n = N - 1
    a = (n - np.arange(1, p)) / 2

    def cgf(t, order):
        g = special.gammaln if order == 0 else lambda x: special.polygamma(order - 1, x)
        return (-n) ** order * (g(a - n * t) - g(n / 2 - n * t)).sum()

    x = cgf(0, 1) + z * np.sqrt(cgf(0, 2))
    t = optimize.brentq(lambda t: cgf(t, 1) - x, -50, (N - p) / (2 * n) - 1e-9, xtol=1e-15)
    w = np.sign(t) * np.sqrt(2 * (t * x - cgf(t, 0) + cgf(0, 0)))
    expected = stats.norm.sf(w + np.log(t * np.sqrt(cgf(t, 2)) / w) / w)
    assert NullLaw(N, p).pvalue(x) == pytest.approx(expected, rel=1e-6)


def test_one_degree_of_freedom_is_within_a_tenth_of_the_exact_law():
    """The hardest case for a saddlepoint, which is accurate for sums of many terms."""
    for x in (0.5, 4, 10):
        exact = stats.beta.cdf(np.exp(-x / 19), 9, 0.5)
        assert NullLaw(20, 2).pvalue(x) == pytest.approx(exact, rel=0.1)


@pytest.mark.parametrize("known", [False, True])
def test_a_huge_sample_gives_chi_square(known):
    law = NullLaw(10**12, 10, known=known)
    for x in (20, law.df, 60, 300):
        assert law.pvalue(x) == pytest.approx(stats.chi2.sf(x, law.df), rel=1e-3)


@given(p=st.integers(2, 300), spare=st.integers(1, 10**4), known=st.booleans())
def test_p_values_fall_from_one_to_zero(p, spare, known):
    law = NullLaw(p + spare, p, known=known)
    near = law.mean + np.sqrt(law.variance) * np.array([-0.06, -0.04, 0, 0.04, 0.06, 3])
    pvalues = [law.pvalue(x) for x in (0, 1e-14, *near, 1e6 * law.mean, 1e200)]
    assert (pvalues[0], pvalues[-1]) == (1, 0)
    assert np.all(np.diff(pvalues) <= 0)
    for calibration in CALIBRATIONS:
        assert law.pvalue(law.critical(calibration, 0.01), calibration) == pytest.approx(0.01)
