"""Common-factor parallel analysis, the Hull method and EGA, against R's answers and plain code."""

import sys

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import ConvexHull
from sklearn.covariance import graphical_lasso

from rankgap.core.spectrum import CovarianceSpectrum, RowsSpectrum
from rankgap.errors import CannotAnswer
from rankgap.factor.network import lasso_path
from rankgap.factor.principal_axes import principal_axes
from rankgap.methods.hull import _upper_hull
from rankgap.methods.registry import find
from rankgap.prepare.polychoric import latent_correlation


def population(factors, items, phi):
    loadings = np.kron(np.eye(factors), np.linspace(0.55, 0.8, items)[:, None])
    common = loadings @ ((1 - phi) * np.eye(factors) + phi) @ loadings.T
    return common + np.diag(1 - common.diagonal())


def sample(factors, items=6, phi=0.3, n=600):
    rng, truth = np.random.default_rng(0), population(factors, items, phi)
    return RowsSpectrum.of(rng.multivariate_normal(np.zeros(len(truth)), truth, n))


@pytest.mark.parametrize("name", ["parallel_fa", "hull", "ega"])
@pytest.mark.parametrize("factors", [1, 2, 4])
def test_designed_factors_are_found(name, factors):
    assert find(name).select(sample(factors)).rank == factors


@pytest.mark.parametrize("name", ["parallel_fa", "ega"])
def test_noise_has_no_factor(name):
    noise = np.random.default_rng(0).standard_normal((400, 20))
    assert find(name).select(RowsSpectrum.of(noise)).rank == 0


@pytest.mark.parametrize(
    ("name", "peer"),
    [("parallel", "PA_pc"), ("parallel_fa", "PA_fa"), ("hull", "Hull"), ("ega", "EGA")],
)
def test_most_answers_equal_those_of_r(real, name, peer):
    """R uses pairwise correlations; EGAnet's are polychoric."""
    answers = pd.read_csv(real / "psych" / "peer_answers.csv").query("method == @peer")
    sizes = pd.read_csv(real / "known" / "index.csv", index_col="file")["n_for_matrix"]
    same = []
    for case in answers.query("answer != 'error' and set != 'spi135'").itertuples():
        frame = pd.read_csv(real / "known" / f"{case.set}.csv.gz").select_dtypes("number")
        if (n := sizes[f"{case.set}.csv.gz"]) > 0:
            matrix = frame.to_numpy()
        elif name == "ega":
            matrix, n = latent_correlation(frame.to_numpy()).matrix, len(frame)
        else:
            matrix, n = frame.corr().to_numpy(), len(frame)
        same.append(find(name).select(CovarianceSpectrum(matrix, int(n))).rank == int(case.answer))
    assert np.mean(same) >= 0.8


def test_principal_axes_recover_an_exact_model():
    truth = population(3, 5, 0.4)
    loadings = principal_axes(truth, 3)
    assert np.abs(np.triu(truth - loadings @ loadings.T, 1)).max() < 1e-3


def test_the_hull_is_qhulls():
    rng = np.random.default_rng(0)
    for _ in range(20):
        x, y = np.arange(12.0), np.r_[0, rng.random(11).cumsum() ** 0.5]
        corners = ConvexHull(np.c_[np.r_[x, 11], np.r_[y, -1]]).vertices
        assert _upper_hull(x, y) == sorted(set(corners) - {12})


def test_the_lasso_path_is_scikit_learns():
    correlation = np.array(sample(3, 4).correlation.covariance)
    for penalty, precision in list(lasso_path(correlation))[20::39]:
        expected = graphical_lasso(correlation, penalty, tol=1e-6, enet_tol=1e-8)[1]
        np.testing.assert_allclose(precision, expected, atol=1e-3)


def test_ega_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "igraph", None)
    with pytest.raises(CannotAnswer, match="'ega' extra"):
        find("ega").select(sample(2))


@pytest.mark.parametrize("name", ["parallel_fa", "hull", "ega"])
def test_slow_work_is_declined(name):
    with pytest.raises(CannotAnswer, match="too long"):
        find(name).select(CovarianceSpectrum(np.eye(201), 1000))
