import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.multivariate.factor import Factor

from rankgap.errors import InputError
from rankgap.factor import maximum_likelihood as fitting
from rankgap.factor.maximum_likelihood import FactorProblem, fit_factors, max_factors
from samples import factor_data


def correlation_of(*shape, **options):
    return np.corrcoef(factor_data(*shape, **options), rowvar=False)


def discrepancy(correlation, loadings, uniquenesses):
    ratio = np.linalg.solve(loadings @ loadings.T + np.diag(uniquenesses), correlation)
    return np.trace(ratio) - np.linalg.slogdet(ratio)[1] - len(correlation)


@pytest.mark.parametrize(("k", "objective"), [(0, 1.4384104), (1, 0.5909398), (2, 0.1376115)])
def test_check_values(k, objective):
    correlation = 0.5 ** np.abs(np.subtract.outer(range(6), range(6)))
    assert fit_factors(correlation, k).objective == pytest.approx(objective, abs=1e-7)


def test_max_factors_is_the_last_k_with_degrees_of_freedom():
    for p in range(2, 200):
        assert max_factors(p) == max(k for k in range(p) if (p - k) ** 2 > p + k)


@given(p=st.integers(6, 160), true=st.integers(0, 3), k=st.integers(1, 5), seed=st.integers(0, 99))
def test_fit_solves_the_likelihood_equations(p, true, k, seed):
    correlation = correlation_of(200, p, true, seed=seed)
    fit = fit_factors(correlation, min(k, max_factors(p)))
    assert fit.converged
    assert fit.objective == pytest.approx(discrepancy(correlation, fit.loadings, fit.uniquenesses))
    sigma = fit.loadings @ fit.loadings.T + np.diag(fit.uniquenesses)
    assert correlation @ np.linalg.solve(sigma, fit.loadings) == pytest.approx(
        fit.loadings, abs=1e-4
    )
    assert np.delete(sigma.diagonal(), fit.heywood) == pytest.approx(1, abs=1e-4)


def test_agrees_with_statsmodels():
    correlation = correlation_of(300, 12, 2, strength=6)
    peer = Factor(corr=correlation, n_factor=2, method="ml").fit()
    assert fit_factors(correlation, 2).uniquenesses == pytest.approx(peer.uniqueness, abs=1e-4)


def test_hessian_is_the_derivative_of_the_gradient():
    problem = FactorProblem(correlation_of(100, 8, 2))
    x = np.log(np.linspace(0.2, 0.9, 8))
    slopes = [
        (problem._evaluate(x + h, 2).gradient - problem._evaluate(x - h, 2).gradient) / 2e-6
        for h in 1e-6 * np.eye(8)
    ]
    assert fitting._hessian(problem._evaluate(x, 2), 2) == pytest.approx(np.array(slopes), abs=1e-6)


@pytest.mark.parametrize("p", [9, 120])
def test_exact_models_with_tied_eigenvalues(p):
    blocks = np.kron(np.eye(3), np.full((p // 3, p // 3), 0.36)) + 0.64 * np.eye(p)
    assert fit_factors(blocks, 3).uniquenesses == pytest.approx(0.64, abs=1e-4)
    assert fit_factors(blocks, 4).objective == pytest.approx(0, abs=1e-7)
    assert fit_factors(np.eye(p), 2).objective == pytest.approx(0, abs=1e-7)


def test_heywood_case_is_reported():
    # One factor would need a first loading of sqrt(0.8 * 0.8 / 0.5) > 1.
    correlation = np.full((4, 4), 0.5) + 0.5 * np.eye(4)
    correlation[0, 1:] = correlation[1:, 0] = 0.8
    fit = fit_factors(correlation, 1)
    assert fit.converged
    assert fit.heywood.tolist() == [0]


def test_restarts_are_seeded_and_never_worse():
    correlation = correlation_of(100, 14, 0)
    first, second = (fit_factors(correlation, 4, restarts=6, seed=1) for _ in range(2))
    assert np.array_equal(first.loadings, second.loadings)
    assert first.objective <= fit_factors(correlation, 4).objective


def test_bad_input():
    with pytest.raises(InputError, match="positive definite"):
        fit_factors(np.ones((4, 4)), 1)
    with pytest.raises(InputError, match="choose k"):
        fit_factors(np.eye(4), 4)


@pytest.mark.parametrize("k", range(6, 11))
def test_converges_where_factanal_fails(real, k):
    assert fit_factors(pd.read_csv(real / "fred_md.csv").corr().to_numpy(), k).converged
