"""`fit` and `compare` against R's psych, scikit-learn and plain formulas."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment, minimize
from scipy.stats import multivariate_normal, ncx2
from sklearn.decomposition import PCA

import rankgap
from rankgap.factor import incomplete, maximum_likelihood
from rankgap.factor.incomplete import incomplete_correlation
from rankgap.factor.indices import FitIndices
from rankgap.factor.notes import IndicesFromPearson, TooFewAnswers
from rankgap.prepare.polychoric import latent_correlation

PATTERN = np.kron(np.eye(3), np.linspace(0.8, 0.55, 5)[:, None])
PHI = 0.7 * np.eye(3) + 0.3


def items(n=600, seed=0):
    rng = np.random.default_rng(seed)
    factors = rng.multivariate_normal(np.zeros(3), PHI, n)
    noise = rng.standard_normal((n, 15)) * np.sqrt(1 - (PATTERN**2).sum(axis=1))
    return pd.DataFrame(factors @ PATTERN.T + noise).add_prefix("q")


def holed(frame, share):
    return frame.mask(np.random.default_rng(1).random(frame.shape) < share)


def matching(found, expected):
    """The signed permutation that takes the columns of `found` to those of `expected`."""
    found, expected = np.asarray(found), np.asarray(expected)
    products = (found / np.linalg.norm(found, axis=0)).T @ expected
    turn, chosen = np.zeros_like(products), linear_sum_assignment(-np.abs(products))
    turn[chosen] = np.sign(products[chosen])
    return turn


@pytest.mark.parametrize("rotation", ["oblimin", "varimax", "promax"])
@pytest.mark.parametrize("name", ["upps45", "epi57_binary", "gcbs15"])
def test_equals_psych(real, name, rotation):
    def theirs(what):
        return pd.read_csv(real / "psych" / f"{name}_{rotation}_{what}.csv", index_col=0)

    def assert_close(found, expected):
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-3)

    fit = pd.read_csv(real / "psych" / "fit.csv", index_col="set").loc[name]
    rows = pd.read_csv(real / "known" / f"{name}.csv.gz").dropna()
    ours = rankgap.fit(rows, k=fit.k, rotation=rotation, correlation="pearson")
    loadings = theirs("loadings")
    assert_close(ours.uniquenesses, loadings.pop("uniqueness"))
    turn = matching(ours.loadings, loadings)
    assert_close(ours.loadings.to_numpy() @ turn, loadings)
    if rotation != "varimax":
        assert_close(turn.T @ ours.factor_correlations.to_numpy() @ turn, theirs("phi"))
    if rotation == "oblimin":
        scores = theirs("scores5")
        if name == "gcbs15":
            # R's rotation stopped early: with eps=1e-8, psych moves this score by 0.0011, to here.
            scores.iloc[3, 3] = -1.137918
        assert_close(ours.scores.to_numpy()[:5] @ turn, scores)
    found = [ours.rmsea, *ours.rmsea_interval, ours.tli, ours.bic, ours.chi2, ours.df]
    expected = fit[["RMSEA", "RMSEA_lo90", "RMSEA_hi90", "TLI", "BIC", "chisq", "df"]]
    assert_close(found, expected.astype(float))


def test_the_design_is_recovered_at_the_recommended_rank():
    frame = items(5000)
    solution = rankgap.fit(frame)
    turn = matching(solution.loadings, PATTERN)
    assert np.abs(solution.loadings.to_numpy() @ turn - PATTERN).max() < 0.05
    assert np.abs(solution.factor_correlations - PHI).max(axis=None) < 0.05
    assert list(solution.loadings.index) == list(frame.columns)
    assert solution.variance_explained.sum() == pytest.approx(
        1 - solution.uniquenesses.mean(), 1e-4
    )
    assert np.allclose(solution.correlation, frame.corr())


@pytest.mark.parametrize("share", [0, 0.15])
def test_scores_are_regressions_on_the_cells_present_and_keep_their_dates(share):
    frame = holed(items(300), share).set_axis(pd.date_range("2001-01-01", periods=300))
    solution = rankgap.fit(frame, 3)
    pattern, phi = solution.loadings.to_numpy(), solution.factor_correlations.to_numpy()
    implied = pattern @ phi @ pattern.T + np.diag(solution.uniquenesses)
    assert solution.scores.index.equals(frame.index)
    for row, found in zip(
        ((frame - frame.mean()) / frame.std()).to_numpy(), solution.scores.to_numpy(), strict=True
    ):
        seen = ~np.isnan(row)
        expected = (pattern @ phi)[seen].T @ np.linalg.solve(implied[seen][:, seen], row[seen])
        assert np.allclose(found, expected)


def test_missing_cells_inflate_neither_the_loadings_nor_the_misfit():
    frame = items(3000)
    whole, partial = rankgap.fit(frame, 3), rankgap.fit(holed(frame, 0.3), 3)
    assert partial.uniquenesses.mean() == pytest.approx(whole.uniquenesses.mean(), abs=0.01)
    assert partial.chi2 < partial.df + 4 * np.sqrt(2 * partial.df)


def test_em_finds_the_maximum_of_the_likelihood():
    cells = items(200).to_numpy()[:, :2].copy()
    cells[cells[:, 0] > 0.3, 1] = np.nan  # missing at random, but not completely
    both = ~np.isnan(cells[:, 1])

    def deviance(x):
        sd, r = np.exp(x[2:4]), np.tanh(x[4])
        joint = multivariate_normal(x[:2], np.outer(sd, sd) * [[1, r], [r, 1]])
        alone = multivariate_normal(x[0], sd[0] ** 2)
        return -joint.logpdf(cells[both]).sum() - alone.logpdf(cells[~both, 0]).sum()

    expected = np.tanh(minimize(deviance, np.zeros(5)).x[4])
    assert incomplete_correlation(cells)[0][0, 1] == pytest.approx(expected, abs=1e-3)


def test_em_says_when_it_is_cut_short_and_is_not_begun_where_it_is_slow(monkeypatch):
    frame = holed(items(), 0.3)
    monkeypatch.setattr(incomplete, "MOST_STEPS", 2)
    assert "had not settled" in rankgap.fit(frame, 3).notes[-1]
    monkeypatch.setattr(incomplete, "MOST_WORK", 1)
    assert rankgap.fit(frame, 3).extraction == "pca"


def test_polychoric_loadings_undo_the_attenuation_of_yes_no_items():
    answers = (items(4000) > np.linspace(-1, 1, 15)).astype(int)
    errors = {}
    for kind in ("pearson", "polychoric"):
        loadings = rankgap.fit(answers, 3, correlation=kind).loadings.to_numpy()
        errors[kind] = np.abs(loadings @ matching(loadings, PATTERN) - PATTERN).max()
    assert errors["polychoric"] < 0.1 < errors["pearson"]


def test_ordinal_items_get_polychoric_loadings_and_pearson_indices_by_default():
    answers = holed(items().round().clip(-2, 2), 0.02).assign(
        age=items()["q0"] + items(seed=1)["q0"]
    )
    default = rankgap.fit(answers, 3)
    latent, plain = (rankgap.fit(answers, 3, correlation=c) for c in ("polychoric", "pearson"))
    pd.testing.assert_frame_equal(default.loadings, latent.loadings)
    assert np.allclose(default.correlation, latent_correlation(answers.to_numpy()).matrix)
    assert default.uniquenesses.mean() < plain.uniquenesses.mean() - 0.02
    assert default.rmsea == latent.rmsea == plain.rmsea
    assert IndicesFromPearson() in default.records


def test_the_default_stays_with_pearson_for_components_and_contradictory_items():
    answers = (items(40) > 0.8).astype(int)
    solution = rankgap.fit(answers, 2)
    assert TooFewAnswers() in solution.records
    assert np.allclose(solution.correlation, answers.corr())
    graded = items().round()
    assert np.allclose(rankgap.fit(graded, 2, extraction="pca").correlation, graded.corr())


def test_a_matrix_gives_what_its_rows_give():
    frame = items() * np.arange(1, 16)
    expected = rankgap.fit(frame, 3)
    for found in (rankgap.fit(cov=frame.cov(), n=600, k=3), rankgap.fit(frame.corr(), 3, n=600)):
        pd.testing.assert_frame_equal(found.loadings, expected.loadings, atol=1e-5)
        assert found.bic == pytest.approx(expected.bic)
        assert found.scores is None


@pytest.mark.parametrize("scale", [None, False])
@pytest.mark.parametrize(("n", "p", "extraction"), [(30, 80, "auto"), (80, 12, "pca")])
def test_components_are_scikit_learns(n, p, extraction, scale):
    rng = np.random.default_rng(0)
    x = (rng.standard_normal((n, p)) + rng.standard_normal((n, 1))) * rng.uniform(1, 3, p)
    solution = rankgap.fit(x, 3, extraction=extraction, scale=scale)
    pca = PCA(3, whiten=True)
    scores = pca.fit_transform(x if scale is False else x / x.std(axis=0))
    assert (solution.extraction, solution.rotation) == ("pca", "none")
    assert np.allclose(np.abs(solution.scores), np.abs(scores))
    assert np.allclose(solution.variance_explained, pca.explained_variance_ratio_)
    assert np.allclose(solution.loadings, np.corrcoef(x.T, solution.scores.T)[:p, p:])
    assert np.allclose(solution.correlation, np.corrcoef(x.T))


def test_wide_data_with_missing_cells_get_scores_for_every_row():
    rng = np.random.default_rng(0)
    factor = rng.standard_normal(40)
    x = holed(
        pd.DataFrame(np.outer(factor, rng.normal(size=200)) + rng.normal(size=(40, 200))), 0.2
    )
    assert abs(np.corrcoef(rankgap.fit(x, 1).scores["PC1"], factor)[0, 1]) > 0.98


def test_noise_gives_an_empty_solution():
    solution = rankgap.fit(np.random.default_rng(0).standard_normal((300, 12)))
    assert (solution.loadings.shape, solution.scores.shape) == ((12, 0), (300, 0))
    assert solution.uniquenesses.eq(1).all()
    assert repr(solution).startswith("0 factors")


def test_a_heywood_case_is_named():
    matrix = np.array(
        [[1, 0.8, 0.8, 0.3], [0.8, 1, 0.5, 0.2], [0.8, 0.5, 1, 0.2], [0.3, 0.2, 0.2, 1]]
    )
    solution = rankgap.fit(cov=pd.DataFrame(matrix, list("abcd"), list("abcd")), n=200, k=1)
    assert solution.heywood == ("a",)
    assert "Heywood case" in solution.warnings()[0]
    assert "column 'a'" in solution.warnings()[0]


def test_a_failed_fit_says_so_and_has_no_indices(monkeypatch):
    monkeypatch.setattr(maximum_likelihood, "MAX_STEPS", 0)
    solution = rankgap.fit(items(), 3)
    assert not solution.converged
    assert np.isnan(solution.rmsea)
    assert "failed" in repr(solution)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"k": -1}, "whole number"),
        ({"k": 16}, "rank 15"),
        ({"k": 12, "extraction": "ml"}, "identify at most 10"),
        ({"rotation": "geomin"}, "choose from"),
        ({"rotate": "varimax"}, "no option 'rotate'"),
    ],
)
def test_bad_requests_name_their_cause(keywords, message):
    with pytest.raises(rankgap.InputError, match=message):
        rankgap.fit(items(), **keywords)


@pytest.mark.parametrize("objective", [0.35, 3.0, 3000.0])
def test_the_rmsea_interval_inverts_the_noncentral_law(objective):
    found = FitIndices.of(objective, 2 * objective, 500, 20, 2)
    shifts = np.square(found.rmsea_interval) * found.df * 499
    for shift, share in zip(shifts, (0.95, 0.05), strict=True):
        below = ncx2.cdf(found.chi2, found.df, shift)
        assert below == pytest.approx(share, abs=1e-6) if shift else below < share


@given(st.integers(0, 9999), st.sampled_from(["oblimin", "varimax", "promax"]))
def test_units_and_order_do_not_matter(seed, rotation):
    frame, rng = items(200, seed), np.random.default_rng(seed)
    other = (frame * 10.0 ** rng.integers(-4, 5, 15) + 7).iloc[:, rng.permutation(15)]
    first, second = (rankgap.fit(x, 3, rotation=rotation) for x in (frame, other))
    assert np.allclose(first.loadings, second.loadings.loc[frame.columns], atol=1e-3)
    assert np.allclose(first.scores, second.scores, atol=5e-3)


def test_a_solution_is_a_plain_value():
    solution = rankgap.fit(items(), 2, extraction="pca")
    assert pickle.loads(pickle.dumps(solution)).to_dict() == solution.to_dict()
    assert json.loads(json.dumps(solution.to_dict(), allow_nan=False))["rmsea"] is None


def test_each_row_of_a_comparison_agrees_with_the_single_calls():
    frame = items()
    table, estimate = rankgap.compare(frame, range(5)), rankgap.estimate(frame)
    values = np.linalg.eigvalsh(frame.corr())[::-1]
    assert table["k"].tolist() == table.index.tolist() == [0, 1, 2, 3, 4]
    assert np.allclose(table["eigenvalue"][1:], values[:4])
    assert np.allclose(table["cumulative_variance"][1:], values.cumsum()[:4] / 15)
    assert table.loc[3, "probability"] == estimate.probabilities[3]
    for row in table.itertuples():
        solution = rankgap.fit(frame, row.k)
        assert (row.rmsea, row.tli, row.bic) == (solution.rmsea, solution.tli, solution.bic)
        assert row.pvalue == pytest.approx(rankgap.lrt(frame, row.k).pvalue, rel=1e-9, abs=0)
    assert table.loc[3, "fewest_salient"] == 5 > table.loc[4, "fewest_salient"]


def test_a_comparison_tests_the_complete_rows():
    frame = holed(items(), 0.02)
    assert rankgap.compare(frame, [3]).loc[3, "pvalue"] == pytest.approx(
        rankgap.lrt(frame, 3).pvalue
    )


def test_a_comparison_of_wide_data_has_components_and_no_indices():
    x = np.random.default_rng(0).standard_normal((20, 60))
    table = rankgap.compare(x, [1, 2, 19])
    assert table["rmsea"].isna().all()
    assert table.loc[19, "cumulative_variance"] == pytest.approx(1)
    with pytest.raises(rankgap.InputError, match="rank 19"):
        rankgap.compare(x, range(10**12))
