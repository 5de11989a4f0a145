"""Rotations against statsmodels, and what any rotation must keep."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.multivariate.factor_rotation import rotate_factors

from rankgap.factor.rotation import ROTATIONS, rotate


def clustered(rng, k=3, items=5):
    pattern = np.kron(np.eye(k), np.full((items, 1), 0.6)) + rng.normal(0, 0.1, (k * items, k))
    return pattern @ np.linalg.cholesky(0.6 * np.eye(k) + 0.4)


def distance(found, expected):
    """The largest difference, up to the order and signs of the columns."""
    gaps = [np.abs(found[:, :, None] - s * expected[:, None]).max(axis=0) for s in (1, -1)]
    return np.min(gaps, axis=(0, 1)).max()


def test_oblimin_is_statsmodels_quartimin():
    loadings = clustered(np.random.default_rng(0))
    expected = rotate_factors(loadings, "quartimin", tol=1e-7, max_tries=5000)[0]
    assert distance(rotate(loadings, "oblimin").loadings, expected) < 1e-5


def test_varimax_is_statsmodels_on_rows_of_unit_length():
    loadings = clustered(np.random.default_rng(0))
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    expected = rotate_factors(loadings / lengths, "varimax")[0] * lengths
    assert distance(rotate(loadings, "varimax").loadings, expected) < 5e-3  # it stops as R does


@pytest.mark.parametrize("rotation", ["oblimin", "varimax", "promax"])
def test_restarts_leave_a_start_where_the_gradient_vanishes(rotation):
    simple = np.kron(np.eye(2), np.full((4, 1), 0.7))
    halfway = simple @ np.array([[1, 1], [1, -1]]) / np.sqrt(2)
    assert distance(rotate(halfway, rotation).loadings, simple) < 0.01


@given(st.integers(0, 2**32), st.integers(0, 6), st.sampled_from(ROTATIONS), st.booleans())
def test_the_common_part_is_kept(seed, k, rotation, empty):
    loadings = np.random.default_rng(seed).normal(0, 0.3, (20, k))
    loadings[:, -1:] *= not empty
    found = rotate(loadings, rotation, seed=seed)
    common = found.loadings @ found.correlations @ found.loadings.T
    assert found.converged
    assert np.allclose(common, loadings @ loadings.T)
    assert np.allclose(found.loadings @ found.axes.T, loadings)
    assert np.allclose(found.correlations.diagonal(), 1)
    assert found.variances().sum() == pytest.approx(common.trace())
