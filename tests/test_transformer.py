import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from rankgap import AutoPCA
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting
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
    np.testing.assert_allclose(
        AutoPCA(scale=True).fit(x).components_, scaled.components_, atol=1e-8
    )


def test_noise_keeps_one_component_and_reports_rank_0():
    model = AutoPCA().fit(factor_data(strength=0))
    assert (model.rank_, model.n_components_) == (0, 1)


def test_factors_on_a_few_columns_are_found_as_estimate_finds_them():
    setting = Setting(500, 200, 5, lambda_r0=6.0, blocks=20)
    assert [AutoPCA().fit(draw_rows(setting, 0, i)).rank_ for i in range(4)] == [5] * 4


def test_the_components_are_not_those_of_a_few_wild_rows():
    x, rng = factor_data(300, 60, 3), np.random.default_rng(1)
    clean = PCA(3).fit_transform(x)[6:]
    x[:6] = 40 * rng.standard_normal((6, 60))
    scores = AutoPCA().fit_transform(x)[6:]
    assert scores.shape[1] == 3
    assert np.linalg.lstsq(scores - scores.mean(0), clean)[1].sum() < 0.05 * np.sum(clean**2)


def test_counts_are_scored_on_the_scale_that_was_counted():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(300, 3))
    counts = rng.poisson(np.exp(2 + factors @ rng.normal(0, 0.5, (3, 100))))
    scores = AutoPCA().fit(counts[:200]).transform(counts[200:])
    design = np.column_stack([np.ones(100), scores])
    assert np.linalg.lstsq(design, factors[200:])[1].sum() < 0.03 * np.sum(factors[200:] ** 2)


def test_minor_components_are_kept_for_a_classifier():
    model = make_pipeline(AutoPCA(), LogisticRegression(max_iter=1000))
    assert cross_val_score(model, *load_digits(return_X_y=True), cv=3).mean() >= 0.85


@pytest.mark.parametrize(
    "keys", [{"min_components": None}, {"min_components": -1}, {"method": "all"}]
)
def test_a_wrong_option_is_named(keys):
    with pytest.raises(ValueError, match=next(iter(keys))):
        AutoPCA(**keys).fit(factor_data(40, 8))
