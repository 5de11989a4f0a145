"""`run_study`, generators, sweeps and scores, without the workflow."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rankgap
from rankgap import InputError
from rankgap.methods.registry import METHODS
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.registry import GENERATORS
from rankgap.simulate.setting import Setting
from rankgap.study import monte_carlo
from rankgap.study.league import calibration_frame
from rankgap.study.outcomes import OUTCOME
from rankgap.study.read import read_design
from rankgap.theory.laws import PAPER_LAWS

STUDY = {"size": [50, 20], "r0": 2, "lambda_r0": 3, "methods": ["gic"], "replicates": 12}
OWN = {"model": "own", "size": [40, 10], "r0": 1, "methods": ["er"], "replicates": 3}


@pytest.fixture(autouse=True)
def _registries_are_restored():
    before = dict(METHODS), dict(GENERATORS)
    yield
    for registry, entries in zip((METHODS, GENERATORS), before, strict=True):
        registry.clear()
        registry.update(entries)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"methods": ["act"]}, "act needs .* set draws: matrices"),
        ({"scale": True}, "scale: true needs the rows"),
        ({"scale": "maybe"}, "true, false or auto"),
        ({"options": {"gic": {"x": 1}}}, "gic has no option 'x'"),
        ({"options": {"pc1": {"noise": [1, "true_means"]}}}, "not 'true_means'"),
        ({"options": {"pc1": {"noise": [1, 1.0]}}}, "distinct values"),
        ({"lambda_r0": [2, -1]}, "lambda_r0 is -1"),
        ({"lambda_r0": "big"}, "lambda_r0 is 'big'"),
        ({"lambda_r0": []}, "empty list"),
        ({"lambda_1": 2}, "lambda_1 = 2 must not be below"),
        ({"wild_cells": [5, 8]}, "share must be below 1"),
        ({"missing": 1}, "below 1"),
        ({"model": ["factor", "faktor"]}, "unknown model 'faktor'"),
        ({"depth": 1}, "depth does not apply to model spiked"),
        ({"noise": "H7"}, "unknown noise 'H7'"),
        ({"size": [50]}, "size takes two numbers"),
        ({"size": [50.5, 20]}, "n is 50.5"),
        ({"size": [10**6, 10**6], "noise": "H1"}, "GB of memory"),
        ({"replicates": 0}, "replicates is 0"),
        ({"seed": -1}, "seed is -1"),
        ({"baseline": "ed"}, "one of the study's methods: gic"),
    ],
)
def test_a_bad_study_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        rankgap.run_study(STUDY | keys)


def test_a_generators_keys_are_checked_and_crossed():
    seen = []

    @rankgap.generator("own")
    def own(rng, *, n, p, r0, noise=1.0, lags=2, weights=(1, 2), missing="none"):
        seen.append((noise, lags, weights, missing))
        return rng.standard_normal((n, p))

    keys = {"noise": [1, 3], "lags": [1, 2], "weights": [3, 4], "missing": "some"}
    cells = rankgap.run_study(OWN | keys)
    assert cells[["noise", "lags"]].to_numpy().tolist() == [[1, 1], [1, 2], [3, 1], [3, 2]]
    assert repr(seen[0]) == "(1.0, 1, (3, 4), 'some')"
    assert len(rankgap.run_study(OWN | {"weights": [[1], [2, 3]]})) == 2
    both = rankgap.run_study(OWN | {"model": ["own", "counts"], "lags": [1, 2]})
    assert list(both["variant"]) == ["model=own; lags=1", "model=own; lags=2", "model=counts"]
    with pytest.raises(InputError, match="did you mean lags"):
        rankgap.run_study(OWN | {"lag": 1})


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda rng, n, p, r0: np.ones((p, n)), r"shape \(10, 40\).*shape \(40, 10\)"),
        (lambda rng, n, p, r0: None, "returned NoneType"),
        (lambda rng, n, p, r0: np.random.default_rng().random((n, p)), "randomness from rng"),
        (lambda rng, n, p, r0, beta: None, "no default for beta"),
        (lambda rng, n, p, r0, scale=1: None, "scale is a key of every study"),
        (lambda rng, n, p: None, r"must take \(rng"),
    ],
)
def test_a_bad_generator_is_named(function, message):
    with pytest.raises(InputError, match=message):  # noqa: PT012
        rankgap.generator("own")(function)
        rankgap.run_study(OWN)


def test_a_sweep_scores_each_value_on_the_same_draws():
    @rankgap.method("above")
    def above(spectrum, max_rank, *, cut=1.0, skip=(), among: list[int] | None = None):
        assert (skip, among) == ([7, 8], [1, 2])
        return int(np.sum(spectrum.leading(max_rank) > cut))

    def run(cut):
        options = {"above": {"cut": cut, "skip": [7, 8], "among": [1, 2]}}
        return rankgap.run_study(STUDY | {"methods": ["above"], "options": options})

    swept = run([2.5, 3.5])
    assert list(swept["method"]) == ["above(cut=2.5)", "above(cut=3.5)"]
    assert list(swept["mean_rank"]) == [run(cut)["mean_rank"][0] for cut in (2.5, 3.5)]
    assert swept["mean_rank"].is_unique


def test_an_estimator_cannot_change_the_others_answers():
    @rankgap.method("vandal")
    def vandal(spectrum, max_rank):
        with pytest.raises(ValueError, match="read-only"):
            spectrum.values[0] = 0
        spectrum.values = np.ones(20)
        return 0

    after = rankgap.run_study(STUDY | {"methods": ["vandal", "gic"]})
    assert after["mean_rank"][1] == rankgap.run_study(STUDY)["mean_rank"][0] > 0


def test_the_scores_are_those_of_a_hand_written_loop():
    fields = {"model": "factor", "n": 40, "p": 15, "r0": 3, "lambda_r0": 2, "units": 0.3}
    keys = {"methods": ["bic", "ed"], "baseline": "ed", "replicates": 25, "seed": 5}
    row = rankgap.run_study(fields | keys).iloc[0]
    draws = [draw_rows(Setting.from_spec(fields), 5, i) for i in range(25)]
    answers = [rankgap.estimate(x, methods=keys["methods"], scale=False).ranks for x in draws]
    bic, ed = (np.array([own[name] for own in answers]) for name in keys["methods"])
    gain = 1.0 * (bic == 3) - (ed == 3)
    expected = {
        "accuracy": np.mean(bic == 3),
        "share_under": np.mean(bic < 3),
        "mean_rank_se": stats.sem(bic),
        "rmse": np.sqrt(np.mean((bic - 3) ** 2)),
        "gain": gain.mean(),
        "gain_se": stats.sem(gain),
    }
    assert gain.any()
    assert dict(row[list(expected)]) == pytest.approx(expected, abs=1e-6)


def test_replicates_that_lose_columns_in_preparation_are_scored():
    @rankgap.generator("own")
    def own(rng, *, n, p, r0):
        rows = rng.standard_normal((n, 1)) * 3 + rng.standard_normal((n, p))
        rows[:, : rng.integers(3)] = 1
        return rows

    cells = rankgap.run_study(
        OWN | {"draws": "matrices", "methods": ["er", "act"], "replicates": 9}
    )
    assert list(cells["accuracy"]) == [1, 1]


@given(st.integers(0, 999))
def test_the_error_of_an_rmse_is_near_the_jackknifes(seed):
    errors = np.random.default_rng(seed).integers(-2, 4, 400)
    left_out = np.sqrt((np.sum(errors**2) - errors**2) / 399)
    jackknife = np.sqrt(399 * left_out.var())
    assert monte_carlo.root_mean_square(errors).error == pytest.approx(jackknife, rel=0.01)


def test_calibration_sets_the_stated_probability_beside_the_share_right():
    own = np.zeros(6, OUTCOME)
    own["rank"], own["probability"] = [2, 2, 1, 2, 2, 0], [0.52, 0.56, 0.54, 1, 0.995, np.nan]
    bins = calibration_frame([(read_design("s", "1", STUDY, PAPER_LAWS), [own])])
    found = bins[bins["study"] == "s"][["from", "replicates", "stated", "right"]]
    assert found.to_numpy().tolist() == [[0.5, 3, 0.54, 0.6667], [0.99, 2, 0.9975, 1]]


def test_the_planner_simulates_where_numba_has_nowhere_to_keep_its_cache():
    code = (
        "from numba.core.caching import CacheImpl; CacheImpl._locator_classes = [];"
        "from rankgap import gaps;"
        "print(gaps(60, 20, spike=30, replicates=3).methods['bic'].accuracy)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1.0\n"


@pytest.mark.parametrize("units", [0, 2])
def test_under_scale_auto_each_method_reads_what_it_reads_in_estimate(units):
    fields = {"model": "panel", "n": 200, "p": 40, "r0": 3, "units": units}
    study = fields | {"draws": "matrices", "scale": "auto", "replicates": 4, "seed": 1}
    methods = ["minka", "gic", "ic2", "edge"]
    found = rankgap.run_study(study | {"methods": methods}).set_index("method")["mean_rank"]
    draws = [draw_rows(Setting.from_spec(fields), 1, i) for i in range(4)]
    expected = pd.DataFrame([rankgap.estimate(x, methods=methods).ranks for x in draws]).mean()
    assert dict(found) == dict(expected)
    assert (found["minka"] == 3) == (units == 0)
