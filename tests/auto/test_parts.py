"""The parts of `auto`, each against a slow and obvious version."""

import numpy as np
import pytest

from rankgap.auto import shapes
from rankgap.auto.components import Decomposition
from rankgap.auto.counts import Logarithm, as_amounts
from rankgap.auto.leverage import long_leverages, whitener
from rankgap.core.rows import Rows
from rankgap.core.spectrum import RowsSpectrum
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting
from samples import factor_data


@pytest.mark.parametrize("shape", [(60, 20), (20, 60), (5, 2), (3, 9)])
def test_components_are_those_of_the_svd(shape):
    x = factor_data(*shape, 1)
    left, singular, right = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    found = Decomposition(RowsSpectrum.of(x))
    vectors, scores = found.components(2)
    np.testing.assert_allclose(found.spectrum.values[:2], singular[:2] ** 2 / (len(x) - 1))
    np.testing.assert_allclose(np.abs(vectors), np.abs(right[:2].T), atol=1e-9)
    np.testing.assert_allclose(np.abs(scores), np.abs(left[:, :2]), atol=1e-9)


def test_a_score_that_is_a_product_of_earlier_ones_is_seen():
    a, b, c = np.random.default_rng(0).normal(size=(3, 400))
    scores = np.column_stack([a, b, a * b + c, c - a * b / 2])
    scores = np.linalg.qr(scores - scores.mean(axis=0))[0]
    x, y = scores[:, 0], scores[:, 1]
    design = np.column_stack([np.ones(400), x**3, x * x, x * y, y * y])
    explained = 1 - np.linalg.lstsq(design, scores[:, 2])[1][0]
    assert np.sinh(shapes.repeats_scores(scores)[0, 2]) / 10 == pytest.approx(
        explained - 0.01, 0.01
    )


def test_rotation_finds_the_smallest_group():
    groups = np.eye(3)[np.repeat([0, 1, 2], [8, 5, 3])] / np.sqrt([8, 5, 3])
    mixed = groups @ np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    smallest, _, crossing, *_ = shapes.simple_structure(mixed, np.ones(3))[:, 2]
    assert (np.exp(smallest + 1) - 0.5, crossing) == pytest.approx((3, 0), abs=1e-9)


def test_counts_are_told_from_answers_and_measurements():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(0, 1, 40), (200, 40)).astype(float)
    found = as_amounts(RowsSpectrum.of(counts))
    assert found.counts
    np.testing.assert_array_equal(found.cells.dense(), counts)
    symptoms = np.minimum(rng.geometric(0.5, (200, 40)) - 1.0, 4)
    with_age = np.column_stack([symptoms, rng.integers(18, 90, 200)])
    for other in (symptoms, with_age, counts + 0.5, counts - 1):
        assert as_amounts(RowsSpectrum.of(other)) is None


def test_the_logarithm_of_deep_counts_is_the_plain_one():
    rng = np.random.default_rng(0)
    counts = Rows(rng.poisson(rng.lognormal(8, 0.5, (50, 1)) * rng.lognormal(0, 1, 30)))
    logged = Logarithm.fitted(counts)[1].dense()
    np.testing.assert_allclose(logged, np.log1p(counts.dense()), atol=0.01)


def test_a_panel_has_the_noise_that_it_states():
    setting = Setting(20000, 12, 0, "panel", theta=3, rho=0.5, beta=0.2, neighbours=2)
    x = draw_rows(setting, 0, 0)
    kernel = np.array([0.2, 0.2, 1, 0.2, 0.2])
    across = np.correlate(kernel, kernel, "full")[4:] / (kernel @ kernel)
    np.testing.assert_allclose(np.cov(x.T)[3, 3:9], 3 * np.append(across, 0), atol=0.15)
    assert np.mean(x[1:] * x[:-1]) == pytest.approx(1.5, abs=0.1)


def test_a_questionnaire_has_the_correlations_that_it_states():
    keys = {"loadings": [0.6, 0.6], "factor_correlation": 0.5}
    found = np.corrcoef(draw_rows(Setting(20000, 6, 2, "questionnaire", **keys), 0, 0).T)
    expected = 0.36 * np.kron([[1, 0.5], [0.5, 1]], np.ones((3, 3))) + 0.64 * np.eye(6)
    np.testing.assert_allclose(found, expected, atol=0.03)


@pytest.mark.parametrize("keys", [{}, {"links": "rotated", "variances": "uniform"}])
def test_a_composite_factor_lands_at_its_margin(keys):
    setting = Setting(600, 200, 1, "composite", margin=2, **keys)
    tops = [np.linalg.svd(draw_rows(setting, 0, i), compute_uv=False)[:2] for i in range(8)]
    assert np.mean([(first / second) ** 2 for first, second in tops]) == pytest.approx(2, rel=0.08)


@pytest.mark.parametrize("shape", [(300, 70), (70, 300), (700, 520), (520, 700)])
def test_leverages_are_the_diagonal_of_the_ridge_hat_matrix(shape):
    spectrum = RowsSpectrum.of(factor_data(*shape, 2))
    x = spectrum.rows.dense() / np.sqrt(shape[0] - 1)
    x = x if spectrum.rows.tall else x.T
    expected = np.sum(x.T * np.linalg.solve(x.T @ x + 0.7 * np.eye(x.shape[1]), x.T), axis=0)
    found = long_leverages(spectrum.rows, whitener(spectrum.gram, 0.7))
    np.testing.assert_allclose(found, expected, rtol=1e-4 if min(shape) > 512 else 1e-9)
