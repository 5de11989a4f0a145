import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from rankgap import AutoPCA
from samples import factor_data


@parametrize_with_checks([AutoPCA()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("shape", [(200, 40), (40, 120)])
def test_equals_pca_with_the_right_number_of_components(shape):
    x = factor_data(*shape, strength=40)
    ours, theirs = AutoPCA(scale=False).fit(x), PCA(3, svd_solver="full").fit(x)
    np.testing.assert_allclose(ours.transform(x), theirs.transform(x), atol=1e-8)
    restored = ours.inverse_transform(ours.transform(x))
    np.testing.assert_allclose(restored, theirs.inverse_transform(theirs.transform(x)), atol=1e-8)
    scaled = PCA(3, svd_solver="full").fit(StandardScaler().fit_transform(x))
    np.testing.assert_allclose(AutoPCA().fit(x).components_, scaled.components_, atol=1e-8)


def test_noise_keeps_one_component_and_reports_rank_0():
    model = AutoPCA().fit(factor_data(strength=0))
    assert (model.rank_, model.n_components_) == (0, 1)
