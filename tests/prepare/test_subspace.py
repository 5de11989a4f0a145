"""Data that fill only part of their space are counted within it, unless they have no noise."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rankgap
from rankgap.core.spectrum import RowsSpectrum
from rankgap.pipeline import prepare
from rankgap.prepare.restating import in_fewer_columns, in_fewer_rows
from samples import items, loaded, right_in


def residuals(rng, n, p, q, k=2):
    y, design = loaded(rng, n, p, k), np.c_[np.ones(n), rng.standard_normal((n, q))]
    return y - design @ np.linalg.lstsq(design, y)[0]


def paired(rng, n, p):
    y, design = loaded(rng, n, p, 2), np.c_[np.eye(n // 2)[np.arange(n) // 2], np.arange(n) % 2]
    return y - design @ np.linalg.lstsq(design, y)[0]


def cleaned(rng, n, p, q):
    x, removed = loaded(rng, n, p), np.linalg.qr(rng.standard_normal((p, q)))[0]
    return x - x @ removed @ removed.T


def finer(x, points):
    grid = np.arange(x.shape[1])
    return np.array([np.interp(np.linspace(0, grid[-1], points), grid, row) for row in x])


def holed(rng, x):
    return np.where(rng.random(x.shape) < 0.002, np.nan, x)


CASES = {
    "a paired design": (2, lambda rng: paired(rng, 40, 1000)),
    "a few covariates": (2, lambda rng: residuals(rng, 40, 500, 4)),
    "many covariates, tall": (2, lambda rng: residuals(rng, 100, 80, 50)),
    "residuals of noise": (0, lambda rng: residuals(rng, 40, 500, 20, k=0)),
    "residuals saved with 3 decimals": (2, lambda rng: residuals(rng, 40, 500, 20).round(3)),
    "residuals with holes": (2, lambda rng: holed(rng, residuals(rng, 40, 500, 20))),
    "components removed": (3, lambda rng: cleaned(rng, 300, 32, 8)),
    "the same in single precision": (3, lambda rng: cleaned(rng, 300, 32, 8).astype("f4")),
    "the same with holes": (3, lambda rng: holed(rng, cleaned(rng, 300, 32, 8))),
    "rows twice": (3, lambda rng: np.tile(loaded(rng, 60, 100), (2, 1))),
    "rows five times, tall": (3, lambda rng: np.repeat(loaded(rng, 100, 40), 5, axis=0)),
    "respondents three times": (4, lambda rng: np.tile(items(rng), (3, 1))),
    "columns twice": (3, lambda rng: np.tile(loaded(rng, 50, 30), (1, 2))),
    "columns twice, in other units": (3, lambda rng: np.kron([1, -2.5], loaded(rng, 50, 30))),
    "a finer grid": (3, lambda rng: finer(loaded(rng, 150, 100), 200)),
    "a much finer grid, tall": (3, lambda rng: finer(loaded(rng, 400, 40), 300)),
    "finer steps in time": (3, lambda rng: finer(loaded(rng, 100, 40), 1000).T),
}


@pytest.mark.parametrize("name", CASES)
def test_the_count_is_within_the_space_that_is_left(name):
    assert right_in(*CASES[name]) >= 9


def test_the_numerical_rank_and_the_size_that_counts_are_given():
    result = rankgap.estimate(paired(np.random.default_rng(0), 40, 1000))
    assert (result.numerical_rank, result.n, result.p) == (19, 20, 1000)
    assert "span only 19 dimensions" in result.notes[0]


def test_a_matrix_or_eigenvalues_are_counted_within_it_too():
    covariance = np.cov(cleaned(np.random.default_rng(0), 300, 32, 8).T)
    assert rankgap.estimate(cov=covariance, n=300).rank == 3
    assert rankgap.estimate(eigenvalues=np.linalg.eigvalsh(covariance), n=300, p=32).rank == 3


@pytest.mark.parametrize("shape", [(100, 30), (50, 200), (100, 100), (1000, 40), (40, 1000)])
@pytest.mark.parametrize("k", [1, 4, 7, 12, 20])
def test_exact_low_rank_is_the_numerical_rank(shape, k):
    def draw(rng):
        return rng.standard_normal((shape[0], k)) @ rng.standard_normal((k, shape[1]))

    assert right_in(k, draw) == 10


def test_many_equal_noiseless_factors_are_called_noise_beside_their_rank():
    rng = np.random.default_rng(0)
    frame = np.linalg.qr(rng.standard_normal((40, 20)))[0]
    result = rankgap.estimate(rng.standard_normal((500, 20)) @ frame.T)
    assert (result.rank, result.numerical_rank) == (0, 20)
    assert "their rank is 20" in result.notes[0]


def test_strong_factors_over_faint_noise_are_not_taken_for_a_subspace():
    rng = np.random.default_rng(0)
    frame = np.linalg.qr(rng.standard_normal((20, 15)))[0]
    x = 1e3 * rng.standard_normal((500, 15)) @ frame.T + rng.standard_normal((500, 20))
    assert prepare(x).notes == prepare(x.round(2)).notes == ()


@pytest.mark.parametrize(("p", "share"), [(5, 0.5), (12, 0.5), (30, 0.02), (60, 0.005)])
def test_answers_that_repeat_by_chance_stay(p, share):
    x = np.random.default_rng(p).random((3000, p)) < share
    assert prepare(x).spectrum.n == 3000


@given(seed=st.integers(0, 999), q=st.integers(1, 12))
def test_restating_keeps_the_sums_of_products(seed, q):
    rng = np.random.default_rng(seed)
    lacking = np.linalg.qr(np.c_[np.ones(20), rng.standard_normal((20, q))])[0]
    x = rng.standard_normal((20, 30))
    x -= lacking @ (lacking.T @ x)
    rows = in_fewer_rows(RowsSpectrum.of(x), lacking).rows.dense()
    assert rows.shape == (20 - q, 30)
    assert np.allclose(rows.sum(axis=0), 0)
    assert np.allclose(rows.T @ rows, x.T @ x)
    tall = RowsSpectrum.of(x.T)
    assert np.allclose(in_fewer_columns(tall, lacking)[0].values, tall.values[: 19 - q])
