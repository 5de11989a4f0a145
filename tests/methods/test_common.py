import numpy as np
import pytest

from rankgap.core.spectrum import CovarianceSpectrum, RowsSpectrum, Spectrum
from rankgap.errors import CannotAnswer
from rankgap.methods.registry import find
from samples import factor_data

DATA = factor_data(150, 20) * np.arange(1, 21)


def test_ekc_is_its_formula():
    n, p = DATA.shape
    values = np.linalg.eigvalsh(np.corrcoef(DATA.T))[::-1]
    expected = [
        max(1, (1 + np.sqrt(p / n)) ** 2 * (p - values[:j].sum()) / (p - j)) for j in range(p)
    ]
    answer = find("ekc").select(RowsSpectrum.of(DATA))
    np.testing.assert_allclose(answer.threshold, expected)
    assert answer.rank == 3


def test_ekc_takes_replicates():
    each = [RowsSpectrum.of(factor_data(k=k)) for k in (1, 2, 3)]
    both = Spectrum(
        np.array([s.values for s in each]),
        200,
        60,
        variances=np.array([s.variances for s in each]),
        correlation=np.array([s.correlation.values for s in each]),
    )
    together, apart = find("ekc").select(both), [find("ekc").select(s) for s in each]
    np.testing.assert_allclose(together.threshold, [answer.threshold for answer in apart])
    assert together.rank.tolist() == [answer.rank for answer in apart]


def test_map_is_its_formula():
    correlation = np.corrcoef(DATA.T)
    values, vectors = np.linalg.eigh(correlation)
    loadings = (vectors * np.sqrt(values))[:, ::-1]
    expected = []
    for k in range(9):
        residual = correlation - loadings[:, :k] @ loadings[:, :k].T
        partial = residual / np.sqrt(np.outer(residual.diagonal(), residual.diagonal()))
        expected.append(np.mean(partial[~np.eye(20, dtype=bool)] ** 2))
    answer = find("map").select(RowsSpectrum.of(DATA), 8)
    np.testing.assert_allclose(answer.curve, expected)
    assert answer.rank == 3


@pytest.mark.parametrize("name", ["ekc", "map"])
@pytest.mark.parametrize(("shared", "rank"), [(0.0, 0), (0.5, 2)])
def test_exact_correlations_with_ties(name, shared, rank):
    matrix = shared * np.kron(np.eye(2), np.ones((6, 6))) + (1 - shared) * np.eye(12)
    assert find(name).select(CovarianceSpectrum(matrix, 200)).rank == rank


@pytest.mark.parametrize("name", ["ekc", "map"])
def test_wide_data_are_declined(name):
    with pytest.raises(CannotAnswer, match="more observations"):
        find(name).select(RowsSpectrum.of(factor_data(20, 60)))
