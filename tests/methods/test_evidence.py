import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.decomposition._pca import _assess_dimension

from rankgap.core.spectrum import RowsSpectrum, Spectrum
from rankgap.methods.registry import find
from samples import factor_data

minka = find("minka").select


@pytest.mark.parametrize(("n", "p"), [(200, 70), (30, 30), (20, 60)])
def test_evidence_is_scikit_learns(n, p):
    spectrum = RowsSpectrum.of(factor_data(n, p, strength=40))
    answer = minka(spectrum)
    padded = np.pad(spectrum.values, (0, p - len(spectrum.values)))
    expected = [_assess_dimension(padded, k, n) for k in range(1, answer.bound + 1)]
    np.testing.assert_allclose(answer.curve[1:], expected, rtol=1e-10)
    assert answer.rank == 3


@pytest.mark.parametrize("strength", [1, 2, 12])
def test_rank_is_scikit_learns(strength):
    x = factor_data(200, 25, 4, strength=strength)
    assert minka(RowsSpectrum.of(x)).rank == PCA("mle", svd_solver="full").fit(x).n_components_


@pytest.mark.parametrize(("values", "rank"), [([1] * 12, 0), ([5] * 3 + [1] * 9, 3)])
def test_a_tie_is_never_split(values, rank):
    assert minka(Spectrum(np.array(values, dtype=float), 300, 12)).rank == rank
