"""Polychoric correlations against lavaan's, and against a slow search of each likelihood."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.optimize import minimize_scalar
from scipy.stats import norm

from rankgap.errors import InputError
from rankgap.prepare.polychoric import (
    EmptyCells,
    LatentKinds,
    Smoothed,
    UnseenPairs,
    latent_correlation,
)


def normal_pair(rng, n, rho):
    return rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], n)


def bounds(item):
    shares = np.unique(item[~np.isnan(item)], return_counts=True)[1].cumsum()
    return norm.ppf(np.r_[0, shares] / shares[-1]).clip(-9, 9)


def best(log_likelihood):
    return minimize_scalar(lambda rho: -log_likelihood(rho), bounds=(-0.99, 0.99)).x


def from_table(table):
    cells = np.argwhere(np.ones_like(table))
    return np.repeat(cells, np.ravel(table), axis=0).astype(float)


@pytest.mark.parametrize("name", ["upps45", "epi57_binary", "gcbs15"])
def test_equals_lavaan(real, name):
    rows = pd.read_csv(real / "known" / f"{name}.csv.gz").dropna()
    expected = pd.read_csv(real / "psych" / f"{name}_poly_lavaan.csv", index_col=0)
    assert np.abs(latent_correlation(rows.to_numpy()).matrix - expected.to_numpy()).max() < 1e-5


@pytest.mark.parametrize("rho", [-0.8, 0.1, 0.93])
def test_polychoric_maximises_the_likelihood(rho):
    rng = np.random.default_rng(1)
    latent = normal_pair(rng, 400, rho)
    x, y = np.digitize(latent[:, 0], [-0.4, 0.9]) * 1.0, np.digitize(latent[:, 1], [-1, 0, 1]) * 1.0
    x[:30] = np.nan
    h, k, table = bounds(x), bounds(y), pd.crosstab(x, y).to_numpy()

    def cell(a, b, r):
        def strip(t):
            low, high = norm.cdf((k[b : b + 2] - r * t) / np.sqrt(1 - r * r))
            return norm.pdf(t) * (high - low)

        return quad(strip, h[a], h[a + 1], epsabs=1e-7)[0]

    expected = best(
        lambda r: sum(table[a, b] * np.log(cell(a, b, r)) for a, b in np.argwhere(table))
    )
    assert latent_correlation(np.c_[x, y]).matrix[0, 1] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("rho", [-0.6, 0.9])
def test_polyserial_maximises_the_likelihood(rho):
    latent = normal_pair(np.random.default_rng(2), 500, rho)
    x, item = 50 + 7 * latent[:, 0], np.digitize(latent[:, 1], [-0.2, 1.1])
    z, cuts = (x - x.mean()) / x.std(), bounds(item * 1.0)

    def log_likelihood(r):
        low, high = (norm.cdf((cuts[item + up] - r * z) / np.sqrt(1 - r * r)) for up in (0, 1))
        return np.log(high - low).sum()

    found = latent_correlation(np.c_[x, item])
    assert found.matrix[0, 1] == pytest.approx(best(log_likelihood), abs=1e-4)
    assert found.notes == (LatentKinds(0, 1, 1),)


def test_median_splits_follow_sheppards_formula():
    found = latent_correlation(from_table([[40, 10], [10, 40]]))
    assert found.matrix[0, 1] == pytest.approx(np.sin(2 * np.pi * (0.4 - 0.25)), abs=1e-7)


def test_continuous_columns_get_pairwise_pearson():
    rng = np.random.default_rng(3)
    rows = rng.standard_normal((200, 4)) + rng.standard_normal((200, 1))
    rows[rng.random(rows.shape) < 0.1] = np.nan
    assert np.allclose(latent_correlation(rows).matrix, pd.DataFrame(rows).corr())


def test_an_empty_cell_gets_half_an_observation_and_the_margins_stay():
    found = latent_correlation(from_table([[50, 20], [0, 30]]))
    doubled = latent_correlation(from_table([[99, 41], [1, 59]]))
    assert found.matrix[0, 1] == pytest.approx(doubled.matrix[0, 1])
    assert EmptyCells(1) in found.notes


def test_rare_answers_that_never_meet_are_not_made_to_agree():
    assert -0.3 < latent_correlation(from_table([[290, 5], [5, 0]])).matrix[0, 1] < 0


def test_columns_that_are_never_seen_together_are_counted():
    rows = np.random.default_rng(4).integers(3, size=(100, 3)).astype(float)
    rows[:50, 0] = rows[50:, 1] = np.nan
    found = latent_correlation(rows)
    assert found.matrix[0, 1] == 0
    assert UnseenPairs(1) in found.notes


def test_an_indefinite_matrix_is_mended_and_says_so():
    rng = np.random.default_rng(5)
    rows = rng.standard_normal((60, 25)) + rng.standard_normal((60, 1)) > 0.8
    found = latent_correlation(rows)
    assert isinstance(found.notes[-1], Smoothed)
    assert found.notes[-1].lowest < 0 < np.linalg.eigvalsh(found.matrix)[0]


@given(st.integers(0, 2**32), st.integers(25, 80))
def test_order_and_reversal_of_items_carry_over(seed, n):
    rng = np.random.default_rng(seed)
    latent = rng.standard_normal((n, 6)) + rng.standard_normal((n, 1))
    rows = np.c_[latent[:, :2] > 0.5, latent[:, 2:5].round().clip(-2, 2), latent[:, 5]]
    rows[rng.random(rows.shape) < 0.05] = np.nan
    order, signs = rng.permutation(6), rng.choice([-1, 1], 6)
    matrix = latent_correlation(rows).matrix
    changed = latent_correlation((rows * signs)[:, order]).matrix
    assert np.allclose(changed, (matrix * np.outer(signs, signs))[np.ix_(order, order)], atol=1e-4)
    assert np.allclose(matrix.diagonal(), 1)
    assert np.linalg.eigvalsh(matrix)[0] > 0


def test_too_many_columns_are_refused():
    with pytest.raises(InputError, match="too long"):
        latent_correlation(np.zeros((5, 1001)))
