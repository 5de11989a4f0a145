"""The learnt part of `auto`: its accuracy, its probabilities, and its two numbers."""

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import savgol_filter
from scipy.special import ndtri
from sklearn.datasets import load_digits

import rankgap
from projects import ROOT
from rankgap.auto import network
from rankgap.auto.features import WIDTH
from rankgap.auto.recommend import summarise
from rankgap.core.streams import digest
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting
from rankgap.train.checks import probe, scores
from rankgap.train.examples import Examples, draw_examples
from rankgap.train.prior import read_families
from samples import factor_data

PRIOR = yaml.safe_load((ROOT / "config/prior.yaml").read_text())


def auto(x, **keywords):
    return rankgap.estimate(x, methods=["auto"], **keywords)


def test_the_weights_belong_to_these_features_and_this_prior():
    """If this fails after a change that you meant, run `make train`."""
    with np.load(network.SHIPPED) as stored:
        np.testing.assert_allclose(probe(), stored["probe"], atol=0.02)
        assert stored["prior"] == digest(PRIOR)
    assert network.SHIPPED.stat().st_size < 1e6


def test_fresh_draws_from_the_prior_are_mostly_right_and_in_range():
    families = read_families(PRIOR | {"data_sets": 400})
    seed = PRIOR["seed"] + 1
    fresh = Examples.joined(draw_examples(own, seed, range(own.count)) for own in families)
    found = scores(network.load(), fresh)
    assert found["accuracy"] > 0.8
    assert found["coverage"] > 0.94
    assert found["width"] < 2.6  # the prior has factors too weak to see, and disputed ones


def drawn(**keys):
    return lambda seed: (draw_rows(Setting.from_spec(keys), seed, 0), keys["r0"])


def rare_answers(seed):
    rng = np.random.default_rng(seed)
    latent = 0.7 * rng.normal(size=(3000, 2))[:, np.arange(20) % 2] + rng.normal(
        0, 0.71, (3000, 20)
    )
    return latent > ndtri(1 - rng.uniform(0.02, 0.1, 20)), 2


def items_of_unequal_difficulty(seed):
    rng = np.random.default_rng(seed)
    return rng.logistic(size=(1500, 30)) < 2 * (
        rng.normal(size=(1500, 1)) - np.linspace(-2, 2, 30)
    ), 1


def more_factors_than_noise(seed):
    return factor_data(400, 24, 18, strength=500, seed=seed), 18


def smoothed_noise(seed):
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(200, 2)) @ np.cos(np.outer([4, 9], np.linspace(0, 1, 300)))
    return savgol_filter(signal + rng.normal(0, 0.02, signal.shape), 11, 2), 2


def log_linear_counts(seed):
    rng = np.random.default_rng(seed)
    logs = 2 + rng.normal(size=200) + rng.normal(0, 0.3, (150, 4)) @ rng.normal(size=(4, 200))
    return rng.poisson(np.exp(logs + rng.normal(0, 0.5, (150, 1)))), 5


ITEMS = {"model": "questionnaire", "n": 2000, "p": 32, "r0": 4, "factor_correlation": 0.3}
HARD = {
    "banded noise": drawn(model="panel", n=100, p=100, r0=3, beta=0.5),
    "minor factors": drawn(**ITEMS, minor=0.2),
    "doublets": drawn(**ITEMS, doublets=3),
    "skewed items": drawn(**ITEMS, categories=5, skew=1),
    "close factors": drawn(**ITEMS | {"n": 500, "factor_correlation": 0.7}),
    "one huge spike": drawn(n=500, p=200, r0=5, lambda_r0=6, lambda_1=1e6),
    "rare answers": rare_answers,
    "unequal difficulty": items_of_unequal_difficulty,
    "more factors than noise": more_factors_than_noise,
    "smoothed noise": smoothed_noise,
    "log-linear counts": log_linear_counts,
    "counts of low rank": drawn(model="counts", n=300, p=120, r0=4, depth=0.8, mean_count=30),
}


@pytest.mark.parametrize("name", HARD)
def test_designs_on_which_counting_above_the_edge_misleads(name):
    assert sum(auto(x).rank == r0 for x, r0 in map(HARD[name], range(10))) >= 9


def test_weak_equal_factors_are_found_more_often_than_not():
    draw = drawn(model="questionnaire", n=120, p=12, r0=3, loadings=[0.45, 0.45])
    assert np.mean([auto(draw(seed)[0]).rank == 3 for seed in range(60)]) >= 0.6


def test_there_is_no_cap_on_the_rank():
    assert auto(factor_data(700, 300, 140, strength=40)).rank == 140


def test_minor_components_are_detectable_and_named():
    result = rankgap.estimate(HARD["minor factors"](0)[0], methods=["auto", "edge"])
    assert result.rank == 4 < result.ranks["edge"] <= result.detectable
    assert f"{result.detectable - 4} minor components also stand above the noise" in result.reason
    assert f"Eigenvalue 4 is {result.eigenvalues[3]:.3g}" in result.reason


def test_correlated_data_are_never_called_noise():
    digits = auto(load_digits().data)
    assert digits.detectable >= 10
    assert "no noise floor" in digits.reason
    for seed in range(5):
        chain = auto(drawn(model="factor", n=300, p=80, r0=0, column_correlation=0.6)(seed)[0])
        assert "what noise gives" not in chain.reason
    assert "what noise gives" in auto(factor_data(strength=0)).reason


@given(st.sampled_from(["doublets", "skewed items", "banded noise"]), st.integers(0, 999))
def test_order_signs_and_units_of_columns_do_not_matter(name, seed):
    x, rng = HARD[name](seed)[0][:300], np.random.default_rng(seed)
    p = x.shape[1]
    other = x[:, rng.permutation(p)] * rng.choice([-1, 1], p) * rng.lognormal(0, 3, p)
    ours, theirs = (auto(y, scale=True).probabilities for y in (x, other))
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_leading_eigenvalues_are_enough():
    values = np.linalg.eigvalsh(np.cov(factor_data(400, 200, 4).T))[::-1]
    assert auto(None, eigenvalues=values[:20], n=400, p=200).rank == 4


@given(st.integers(0, 9999), st.floats(0.05, 2))
def test_the_summary_follows_from_the_probabilities(seed, flatness):
    chances = np.random.default_rng(seed).dirichlet(np.full(8, flatness))
    rank, (low, high) = summarise(chances)
    subsets = [[k for k in range(8) if bits >> k & 1] for bits in range(256)]
    enough = [own for own in subsets if chances[own].sum() >= 0.9]
    smallest = min(enough, key=lambda own: (len(own), -chances[own].sum()))
    assert (low, high) == (smallest[0], smallest[-1])
    assert low <= rank <= high
    assert chances.max() < 0.5 or rank == chances.argmax()


@pytest.mark.parametrize("count", [5, 12, 15, 30])
def test_the_network_answers_as_it_did_in_training(count):
    features = np.random.default_rng(0).normal(size=(count, WIDTH)).astype(np.float32)
    features[:, -1] = 1
    example = Examples(features, np.zeros(count), *np.array([[count], [0], [0]]))
    length = network.LENGTHS[np.searchsorted(network.LENGTHS, count)]
    batch, (first, *_) = example.padded(np.array([0]), length)[0], network.load()
    trained = np.exp(network.log_probabilities(first, batch))[0, :count]
    found = network.probabilities([first], features)
    np.testing.assert_allclose(found, trained, atol=1e-4)


@pytest.mark.parametrize(("p", "k"), [(8, 4), (10, 6), (20, 12)])
def test_crowded_factors_are_never_called_none(p, k):
    results = [auto(drawn(model="panel", n=500, p=p, r0=k)(seed)[0]) for seed in range(15)]
    assert min(result.rank for result in results) > 0
    assert sum(abs(result.rank - k) <= 2 for result in results) >= 12


def test_a_textbook_matrix_of_one_factor():
    assert auto(None, cov=0.8 + 0.2 * np.eye(50), n=100).plausible == (1, 1)


def test_serially_dependent_noise_has_no_factor():
    draw = drawn(model="panel", n=150, p=60, r0=0, rho=0.7)
    assert sum(auto(draw(seed)[0]).rank == 0 for seed in range(20)) >= 17


def test_a_file_that_holds_no_weights_is_named(tmp_path):
    (tmp_path / "text").write_text("no weights")
    np.savez(tmp_path / "other.npz", x=[1])
    np.savez(tmp_path / "narrow.npz", **dict.fromkeys(network.LAYERS, np.ones((1, 3, 4))))
    for name in ("absent.npz", "text", "other.npz", "narrow.npz", ""):
        with pytest.raises(rankgap.InputError, match="snakemake train"):
            auto(factor_data(40, 8), options={"auto": {"weights": tmp_path / name}})
