"""Dummy coding makes no factors, and hides none."""

import numpy as np
import pytest
from scipy import sparse

import rankgap
from rankgap.pipeline import prepare


def dummies(rng, levels, count, first=0, classes=1, n=500):
    group = rng.integers(classes, size=n)
    odds = rng.dirichlet([5 if classes == 1 else 1] * levels, (count, classes))
    return np.hstack([rng.multinomial(1, each[group])[:, first:] for each in odds]).astype(float)


def rank(data):
    return rankgap.estimate(data, methods=["auto"]).rank


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("levels", [3, 5, 8])
def test_unrelated_categories_have_no_factors(levels, first):
    assert rank(dummies(np.random.default_rng(0), levels, 10, first)) == 0


@pytest.mark.parametrize("first", [0, 1])
def test_three_classes_behind_the_categories_are_two_factors(first):
    assert rank(dummies(np.random.default_rng(0), 5, 20, first, classes=3)) == 2


@pytest.mark.parametrize("holes", [0, 0.03])
@pytest.mark.parametrize("first", [0, 1])
def test_categories_beside_measures_add_nothing(first, holes):
    rng = np.random.default_rng(0)
    measures = np.repeat(rng.normal(size=(500, 3)), 5, axis=1) + rng.normal(size=(500, 15))
    data = np.c_[measures, dummies(rng, 3, 2, first)]
    data[rng.random(data.shape) < holes] = np.nan
    assert rank(data) == 3


def test_sparse_and_wide_dummies_have_no_factors():
    rng = np.random.default_rng(0)
    assert rank(sparse.csr_array(dummies(rng, 3, 10, 1))) == 0
    assert rank(dummies(rng, 3, 100, n=100)) == 0


def test_the_eigenvalues_are_those_of_correspondence_analysis():
    indicators = dummies(np.random.default_rng(0), 4, 6, classes=3)
    residuals = (indicators - indicators.mean(axis=0)) / np.sqrt(indicators.sum(axis=0))
    expected = np.linalg.svd(residuals, compute_uv=False)[:18] ** 2
    assert prepare(indicators).counted.correlation.values == pytest.approx(expected)


def test_rare_items_that_never_meet_by_chance_are_no_category():
    assert prepare((np.random.default_rng(0).random((300, 40)) < 0.03) * 1.0).counted is None
