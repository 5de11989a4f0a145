import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rankgap.core.spectrum import CovarianceSpectrum, RowsSpectrum, Spectrum
from rankgap.errors import CannotAnswer, InputError
from rankgap.factor import maximum_likelihood as fitting
from rankgap.likelihood.ratio import likelihood_ratio_test
from rankgap.likelihood.sequence import sequential_test
from rankgap.methods.registry import find
from samples import factor_data

DATA = factor_data(300, 12, 2)
ROWS = RowsSpectrum.of(DATA)
CHAIN = CovarianceSpectrum(0.7 ** np.abs(np.subtract.outer(range(6), range(6))), 100_000)


def exact(k, p=30, n=500):
    """A covariance that k factors fit exactly."""
    loadings = np.random.default_rng(0).standard_normal((p, k))
    return CovarianceSpectrum(loadings @ loadings.T + np.eye(p), n)


def test_independence_is_bartletts_test():
    rows = factor_data(300, 12, 0)
    statistic = -299 * np.linalg.slogdet(np.corrcoef(rows.T))[1]
    test = likelihood_ratio_test(RowsSpectrum.of(rows), calibration="bartlett", assume_normal=True)
    assert (test.statistic, test.df) == (pytest.approx(statistic), 66)
    assert test.pvalue == pytest.approx(stats.chi2.sf((1 - 29 / (6 * 299)) * statistic, 66))


def test_known_covariance_in_any_units():
    sigma = np.cov(factor_data(300, 12, 2, seed=1).T)
    ratio = np.linalg.solve(sigma, np.cov(DATA.T))
    expected = 299 * (np.trace(ratio) - np.linalg.slogdet(ratio)[1] - 12)
    units = np.logspace(-12, 12, 12)
    spectrum = RowsSpectrum.of(DATA * units)
    test = likelihood_ratio_test(spectrum, sigma=sigma * np.outer(units, units))
    assert (test.statistic, test.df, test.k) == (pytest.approx(expected), 78, None)
    assert "known covariance" in str(test)


def test_rows_and_matrices_agree_in_any_units():
    expected = likelihood_ratio_test(ROWS, 2).statistic
    for spectrum in (
        RowsSpectrum.of(DATA * np.logspace(-12, 12, 12)),
        CovarianceSpectrum(np.cov(DATA.T), 300),
        CovarianceSpectrum(np.corrcoef(DATA.T), 300),
    ):
        assert likelihood_ratio_test(spectrum, 2).statistic == pytest.approx(expected)


@pytest.mark.parametrize(
    ("p", "trusted"), [(20, (True, True)), (100, (False, True)), (300, (False, False))]
)
def test_trust_follows_the_papers_first_figure(p, trusted):
    test = likelihood_ratio_test(CovarianceSpectrum(np.eye(p), 1000), calibration="chi2")
    assert (test.chi2_trusted, test.bartlett_trusted) == trusted
    assert any("use saddlepoint" in note for note in test.notes) != trusted[0]
    assert any("not checked" in note for note in test.notes)


def test_a_failed_fit_gives_no_p_value(monkeypatch):
    monkeypatch.setattr(fitting, "MAX_STEPS", 1)
    test = likelihood_ratio_test(ROWS, 2)
    assert test.withheld
    assert not test.fit.converged
    assert "did not converge" in str(test)
    json.dumps(test.to_dict(), allow_nan=False)
    with pytest.raises(CannotAnswer, match="did not converge"):
        find("lrt").select(ROWS)


@pytest.mark.parametrize(
    ("spectrum", "options", "message"),
    [
        (RowsSpectrum.of(DATA[:12]), {}, "more observations than variables"),
        (RowsSpectrum.of(np.c_[DATA, DATA.sum(axis=1)]), {}, "singular"),
        (RowsSpectrum.of(np.c_[DATA, np.ones(300)]), {}, "constant"),
        (RowsSpectrum.of(DATA[:, :1]), {}, "two columns"),
        (Spectrum(np.ones(5), 100, 5), {}, "give the rows"),
        (ROWS, {"k": 8}, "at most 7"),
        (ROWS, {"k": -1}, "whole number"),
        (ROWS, {"k": 1.5}, "whole number"),
        (ROWS, {"calibration": "exact"}, "choose from"),
        (ROWS, {"sigma": np.eye(3)}, "12 x 12"),
        (ROWS, {"sigma": np.ones((12, 12))}, "positive definite"),
        (ROWS, {"sigma": np.tri(12)}, "symmetric"),
        (ROWS, {"sigma": np.full((12, 12), np.nan)}, "missing"),
        (ROWS, {"sigma": np.eye(12), "k": 1}, "not both"),
    ],
)
def test_bad_input(spectrum, options, message):
    with pytest.raises(InputError, match=message):
        likelihood_ratio_test(spectrum, **options)


@pytest.mark.parametrize("k", [0, 1, 4])
def test_sequence_stops_at_the_first_fit(k):
    result = sequential_test(exact(k))
    assert (result.k, result.reason) == (k, None)
    assert [test.k for test in result.tests] == list(range(k + 1))
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["k"] == k
    assert find("lrt").select(exact(k)).rank == k


def test_sequence_says_when_nothing_fits():
    result = sequential_test(CHAIN)
    assert (result.k, result.outcome) == (None, "none_fits")
    assert "every admissible k" in str(result)
    with pytest.raises(CannotAnswer, match="every admissible k"):
        find("lrt").select(CHAIN)


def test_method_returns_the_bound_that_it_meets():
    selection = find("lrt").select(exact(4), 2)
    assert selection.rank == selection.bound == 2


def test_method_declines_wide_data_but_not_a_bad_option():
    with pytest.raises(CannotAnswer, match="more observations"):
        find("lrt").select(RowsSpectrum.of(DATA[:10]))
    with pytest.raises(InputError, match="level"):
        find("lrt").select(ROWS, level=5)


def test_restarts_overturn_a_rejection_by_a_local_optimum(real):
    spectrum = CovarianceSpectrum(pd.read_csv(real / "harman74_cor_n145.csv").to_numpy(), 145)
    first, best = (likelihood_ratio_test(spectrum, 7, restarts=count) for count in (0, 10))
    level = (first.pvalue + best.pvalue) / 2
    assert sequential_test(spectrum, level=level, restarts=0).k == 8
    assert sequential_test(spectrum, level=level).k == 7


@pytest.mark.parametrize(
    ("name", "equal", "no_higher"),
    [
        ("holzinger9", [1, 2, 3, 5], [4]),
        ("harman74_cor_n145", [*range(1, 11), *range(12, 17)], [11]),
        ("fred_md", [], range(1, 6)),
    ],
)
def test_against_factanal(real, name, equal, no_higher):
    """Overfactored fits have local optima, at which factanal can stop."""
    answers = pd.read_csv(real / "peer_answers.csv").query("dataset == @name and method == 'LRT'")
    answers["k"] = answers["arguments"].str.extract(r"factors=(\d+)").astype(int)
    peer = answers.pivot(index="k", columns="quantity", values="value").astype(float)
    table = pd.read_csv(real / f"{name}.csv").to_numpy()
    spectrum = CovarianceSpectrum(table, 145) if "cor" in name else RowsSpectrum.of(table)
    for k in equal:
        test = likelihood_ratio_test(spectrum, k, calibration="bartlett", assume_normal=True)
        rho = 1 - (2 * test.p + 5 + 4 * k) / (6 * (test.n - 1))
        assert rho * test.statistic == pytest.approx(peer.statistic[k], abs=1e-3)
        assert test.pvalue == pytest.approx(peer.p_value[k], rel=1e-3)
        assert (test.df, len(test.fit.heywood)) == (peer.df[k], peer.n_heywood[k])
    for k in no_higher:
        assert likelihood_ratio_test(spectrum, k).fit.objective <= peer.objective[k]
