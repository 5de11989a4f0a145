"""Dependent rows, and long sequences of tests."""

import numpy as np
import pytest
from scipy.signal import lfilter

import rankgap
from rankgap.likelihood import sequence
from samples import loaded


def series(seed, n, p, rho):
    return lfilter([1], [1, -rho], loaded(np.random.default_rng(seed), n, p, 2), axis=0)


@pytest.mark.parametrize("rho", [0.3, -0.3])
def test_autocorrelation_is_corrected_by_bartletts_factor(rho):
    draws = [series(seed, 500, 20, rho) for seed in range(60)]
    tests = [rankgap.lrt(x, 2) for x in draws]
    assert np.mean([rankgap.lrt(x, 2, assume_normal=True).pvalue < 0.05 for x in draws]) > 0.3
    assert np.mean([test.pvalue < 0.05 for test in tests]) < 0.13
    assert not any(test.withheld or test.bartlett_trusted for test in tests)
    factor = np.mean([test.distortion.dependence for test in tests])
    assert factor == pytest.approx((1 + rho**2) / (1 - rho**2), abs=0.025)
    assert "can be trusted" not in str(tests[0])


def test_strong_dependence_withholds_the_pvalue_but_not_a_gross_rejection():
    x = series(0, 500, 20, 0.7)
    assert "not independent" in rankgap.lrt(x, 2).reason
    assert rankgap.lrt(x, 0).pvalue < 1e-6


def test_repeated_measures_count_as_dependent_rows():
    rng = np.random.default_rng(0)
    x = np.repeat(loaded(rng, 100, 20, 2), 5, axis=0) + rng.standard_normal((500, 20))
    assert not rankgap.lrt(x, 2).pvalue < 0.05


def test_independent_rows_are_left_alone():
    assert {rankgap.lrt(series(s, 200, 12, 0), 2).distortion.dependence for s in range(30)} == {1}


def neighbours(n, p, rho):
    rng = np.random.default_rng(0)
    noise = lfilter([1], [1, -rho], rng.standard_normal((n, p)), axis=1)
    return rng.standard_normal((n, 3)) @ rng.standard_normal((3, p)) + noise


def test_correlated_noise_in_many_columns_ends_at_the_bound_after_a_few_fits():
    result = rankgap.lrt(neighbours(1500, 160, 0.5))
    assert (result.outcome, result.tests[-1].k) == ("at_bound", 25)
    assert len(result.tests) < 10


def test_striding_finds_the_k_that_single_steps_find(monkeypatch):
    x = neighbours(1000, 60, 0.2)
    stepped = rankgap.lrt(x)
    monkeypatch.setattr(sequence, "MANY_COLUMNS", 10)
    strode = rankgap.lrt(x, max_rank=40)
    assert strode.k == stepped.k == len(stepped.tests) - 1 > len(strode.tests)


if __name__ == "__main__":  # the table in docs/likelihood-ratio-test.md
    for rho in (0, 0.15, 0.3, 0.6):
        cells = []
        for n, p in ((100, 8), (500, 20), (200, 40)):
            outcomes = []
            for x in (series(seed, n, p, rho) for seed in range(400)):
                test, naive = rankgap.lrt(x, 2), rankgap.lrt(x, 2, assume_normal=True)
                outcomes.append((naive.pvalue < 0.05, test.pvalue < 0.05, test.withheld))
            cells.append("{:.0f} / **{:.0f}** / {:.0f}".format(*100 * np.mean(outcomes, axis=0)))
        print(f"| {rho} | {' | '.join(cells)} |")
