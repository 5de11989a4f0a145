"""Non-normal rows. Run this file as a script for the table in the documentation."""

import zlib

import numpy as np
import pytest

from rankgap.core.spectrum import RowsSpectrum
from rankgap.factor.maximum_likelihood import fit_factors
from rankgap.likelihood.laws import NullLaw
from rankgap.likelihood.ratio import likelihood_ratio_test
from rankgap.likelihood.sequence import sequential_test

KINDS = (
    "gaussian", "independent t5", "independent lognormal", "multivariate t10", "multivariate t5",
    "yes/no", "yes/no, uneven", "likert", "likert, uneven", "exponentiated",
)  # fmt: skip


def blocks(p, k, rng=None):
    """Loadings of 0.6 on one factor each, or from 0.4 to 0.8 given a generator."""
    sizes = 0.6 if rng is None else rng.uniform(0.4, 0.8, (p, 1))
    return sizes * (np.arange(p)[:, None] % max(k, 1) == np.arange(k))


def draw(kind, n, p, k, rng):
    """Rows with k factors behind them. Uneven items differ in their loadings and cut points."""
    uneven = kind.endswith("uneven")
    loadings = blocks(p, k, rng if uneven else None)
    if kind == "independent t5":
        parts = rng.standard_t(5, (n, k + p)) * np.sqrt(3 / 5)
    elif kind == "independent lognormal":
        parts = rng.lognormal(size=(n, k + p)) / np.sqrt(np.e * (np.e - 1))
    else:
        parts = rng.standard_normal((n, k + p))
    rows = parts[:, :k] @ loadings.T + parts[:, k:] * np.sqrt(1 - (loadings**2).sum(axis=1))
    offset = rng.uniform(-1.2, 1.2, p) if uneven else 0
    if kind.startswith("multivariate"):
        df = int(kind.partition(" t")[2])
        return rows / np.sqrt(rng.chisquare(df, (n, 1)) / df)
    if kind.startswith("yes/no"):
        return (rows > offset).astype(float)
    if kind.startswith("likert"):
        return np.digitize(rows + offset, [-1.5, -0.5, 0.5, 1.5]).astype(float)
    return np.exp(0.7 * rows) if kind == "exponentiated" else rows


def rates(kind, n, p, k, replicates, known=False):
    """The shares rejected if normality is assumed, rejected by default, and withheld."""
    rng = np.random.default_rng(zlib.crc32(f"{kind} {n} {p} {k}".encode()))
    options = {"k": k}
    if known:
        sigma = blocks(p, k) @ blocks(p, k).T
        np.fill_diagonal(sigma, 1)
        options = {"sigma": sigma * {"multivariate t10": 1.25}.get(kind, 1)}
    critical = NullLaw(n, p, 0 if known else k, known).critical()
    spectra = (RowsSpectrum.of(draw(kind, n, p, k, rng)) for _ in range(replicates))
    tests = [likelihood_ratio_test(spectrum, **options) for spectrum in spectra]
    return np.mean([(t.statistic > critical, t.pvalue < 0.05, t.withheld) for t in tests], axis=0)


def upper_limit(rate, replicates):
    return rate + 3 * np.sqrt(rate * (1 - rate) / replicates)


@pytest.mark.parametrize("kind", ["gaussian", "independent t5"])
def test_harmless_rows_keep_their_p_value(kind):
    _, rejected, withheld = rates(kind, 300, 12, 3, 100)
    assert rejected <= upper_limit(0.05, 100)
    assert withheld <= 0.02


@pytest.mark.parametrize(
    ("kind", "n", "p", "k"),
    [
        ("multivariate t10", 300, 12, 3),
        ("multivariate t10", 500, 100, 3),
        ("multivariate t10", 120, 100, 0),
        ("yes/no", 500, 100, 3),
        ("yes/no, uneven", 2000, 24, 3),
        ("exponentiated", 2000, 24, 3),
    ],
)
def test_harmful_rows_are_corrected_or_withheld(kind, n, p, k):
    naive, rejected, _ = rates(kind, n, p, k, 50)
    assert rejected <= upper_limit(0.05, 50) < naive


def test_a_known_covariance_is_harmed_even_by_independent_tails():
    naive, rejected, _ = rates("independent t5", 300, 12, 3, 100, known=True)
    assert rejected <= upper_limit(0.05, 100) < naive


@pytest.mark.parametrize("calibration", ["chi2", "bartlett", "saddlepoint"])
def test_every_calibration_withholds(calibration):
    spectrum = RowsSpectrum.of(draw("multivariate t10", 500, 60, 3, np.random.default_rng(0)))
    test = likelihood_ratio_test(spectrum, 3, calibration=calibration)
    assert np.isnan(test.pvalue)
    assert "normal" in test.reason
    assert test.to_dict()["pvalue"] is None
    assert test.statistic == likelihood_ratio_test(spectrum, 3, assume_normal=True).statistic
    assert sequential_test(spectrum, calibration=calibration).outcome == "withheld"


@pytest.mark.parametrize("kind", ["independent t5", "likert"])
def test_too_few_factors_are_still_rejected(kind):
    spectrum = RowsSpectrum.of(draw(kind, 500, 60, 3, np.random.default_rng(0)))
    assert all(likelihood_ratio_test(spectrum, k).pvalue < 1e-10 for k in range(3))


def test_scale_is_satorra_and_bentlers():
    """tr(U Gamma) / df, written out with Kronecker products."""
    n, p = 4000, 6
    rows = draw("multivariate t10", n, p, 1, np.random.default_rng(0))
    rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    test = likelihood_ratio_test(RowsSpectrum.of(rows), 1)
    loading, eye = test.fit.loadings[:, 0], np.eye(p)
    precision = np.linalg.inv(np.outer(loading, loading) + np.diag(test.fit.uniquenesses))
    weight = np.kron(precision, precision) / 2
    slopes = [np.kron(e, loading) + np.kron(loading, e) for e in eye] + [np.kron(e, e) for e in eye]
    delta = np.transpose(slopes)
    u = weight - weight @ delta @ np.linalg.solve(delta.T @ weight @ delta, delta.T @ weight)
    gamma = np.cov([np.kron(row, row) for row in rows], rowvar=False)
    assert test.distortion.scale == pytest.approx(np.trace(u @ gamma) / test.df, rel=0.01)


def test_shift_is_the_misfit_of_the_arcsine_law():
    """Cutting at the median turns rho into 2 arcsin(rho) / pi. These rows span several blocks."""
    n, rng = 100_000, np.random.default_rng(0)
    loading = np.linspace(0.3, 0.85, 8)
    rows = rng.standard_normal((n, 1)) * loading + rng.normal(0, np.sqrt(1 - loading**2), (n, 8))
    cut = 2 / np.pi * np.arcsin(np.outer(loading, loading) + np.diag(1 - loading**2))
    test = likelihood_ratio_test(RowsSpectrum.of((rows > 0).astype(float)), 1)
    assert test.distortion.shift == pytest.approx(n * fit_factors(cut, 1).objective, rel=0.3)


if __name__ == "__main__":
    for kind in KINDS:
        shapes = [(100, 6, 1), (300, 12, 3), (2000, 24, 3), (500, 100, 3), (120, 100, 1)]
        cells = ["{:.0f} / **{:.0f}** / {:.0f}".format(*100 * rates(kind, *s, 400)) for s in shapes]
        print("|", " | ".join([kind, *cells]), "|", flush=True)
