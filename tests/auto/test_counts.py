"""Counts keep their log scale through holes, covariates, fractions and normalising."""

import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import subspace_angles

import rankgap
from rankgap.prepare import size

N, P = 100, 1200


def counts(rng, effects=1.0):
    """Three factors that multiply. Their six products pass for more on the raw scale."""
    signal = rng.standard_normal((N, 3)) @ rng.normal(0, 0.45, (3, P))
    return rng.poisson(rng.lognormal(3, 1, P) * np.exp(signal) * effects).astype(float)


def with_holes(rng, x, share):
    return np.where(rng.random(x.shape) < share, np.nan, x)


def per_million(x):
    return 1e6 * x / x.sum(axis=1, keepdims=True)


# Dividing by a row's total can add a factor, since the total depends on the others.
FORMS = {
    "a few holes": ({3}, lambda rng, x: with_holes(rng, x, 1e-4)),
    "many holes": ({3}, lambda rng, x: with_holes(rng, x, 0.1)),
    "one fraction": ({3}, lambda rng, x: x + 0.5 * np.outer(np.eye(N)[0], np.eye(P)[0])),
    "estimated": ({3}, lambda rng, x: x + rng.random(x.shape) * (rng.random(P) < 0.3)),
    "per million": ({3, 4}, lambda rng, x: per_million(x)),
    "per kilobase": ({3, 4}, lambda rng, x: per_million(x) / rng.lognormal(1, 0.7, P)),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", FORMS)
def test_counts_in_other_forms(form, seed):
    rng, (right, changed) = np.random.default_rng(seed), FORMS[form]
    assert rankgap.estimate(changed(rng, counts(rng)), methods="auto").rank in right


@pytest.mark.parametrize("form", ["many holes", "estimated", "per million"])
def test_the_same_on_the_large_path(form, monkeypatch):
    monkeypatch.setattr(size, "LARGE_IF_DENSE", (0, 0))
    monkeypatch.setattr(size, "LARGE_IF_SPARSE", (0, 0))
    rng, (right, changed) = np.random.default_rng(3), FORMS[form]
    result = rankgap.estimate(changed(rng, counts(rng)))
    assert result.matrix == "equalised"
    assert result.rank in right


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_batches_are_taken_out_on_the_log_scale(stored, seed):
    rng, batch = np.random.default_rng(seed), np.arange(N) % 4
    x = counts(rng, rng.lognormal(0, 0.7, (4, P))[batch])
    result = rankgap.estimate(stored(x), covariates=[f"b{b}" for b in batch])
    assert (result.rank, result.n) == (3, N - 3)
    assert any("took logarithms" in note for note in result.notes)


@pytest.mark.parametrize("share", [0, 0.05])
@pytest.mark.parametrize("noise", ["poisson", "proportional"])
def test_amounts_that_add_up_stay_raw(noise, share):
    rng = np.random.default_rng(0)
    mean = rng.gamma(1, 3, (200, 4)) @ rng.gamma(0.5, 5, (4, 150))
    x = rng.poisson(mean) if noise == "poisson" else mean * rng.lognormal(0, 0.3, mean.shape)
    result = rankgap.estimate(with_holes(rng, x, share), methods="auto")
    assert result.rank == 4
    assert not any("took logarithms" in note for note in result.notes)


@pytest.mark.parametrize("k", [None, 3])
def test_the_solution_is_on_the_scale_that_was_counted(k):
    x = counts(np.random.default_rng(0))
    logs = np.log1p(x)
    expected = np.linalg.svd((logs - logs.mean(axis=0)) / logs.std(axis=0))[0][:, :3]
    assert np.cos(subspace_angles(rankgap.fit(x, k).scores, expected)).min() > 0.999


def test_a_solution_says_which_scale_it_is_on():
    x = counts(np.random.default_rng(0))
    for data, said in ((x, True), (np.log1p(x), False)):
        notes = rankgap.fit(data, transform="none").notes
        assert any("as they were recorded" in note for note in notes) == said
