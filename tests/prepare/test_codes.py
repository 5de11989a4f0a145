"""Missing-value codes that nobody declared."""

import numpy as np
import pandas as pd
import pytest

import rankgap
from rankgap import InputError
from rankgap.pipeline import Request, prepare
from rankgap.prepare.codes import _is_customary
from samples import items, loaded, right_in


def coded(x, codes, share, seed=1):
    rng = np.random.default_rng(seed)
    hit = rng.random(x.shape) < share
    return np.where(hit, rng.choice(codes, x.shape), x).astype(x.dtype), hit


def holes(data, **keywords):
    return np.isnan(prepare(data, Request(**keywords)).observed.dense())


@pytest.mark.parametrize("share", [0.003, 0.1])
@pytest.mark.parametrize("codes", [[-99], [9], [99], [-9], [8, 9], [97, 98, 99], [-99, 999]])
def test_a_code_on_a_rating_scale_is_missing_and_named(codes, share):
    x, hit = coded(items(np.random.default_rng(0)), codes, share)
    assert np.array_equal(holes(x), hit)
    assert f"Took {', '.join(map(str, codes))} for a missing-value code" in str(prepare(x).notes[0])


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("code", [-99.99, -999, 9999, 1e20, -999.25])
def test_a_code_among_measurements_is_missing(code, dtype):
    x, hit = coded((3 * loaded(np.random.default_rng(0), 240, 30)).astype(dtype), [code], 0.02)
    assert np.array_equal(holes(x), hit)


def test_the_answer_is_that_of_the_other_cells():
    assert right_in(4, lambda rng: coded(items(rng), [-99], 0.1)[0]) >= 9


def test_the_same_number_stays_where_it_is_an_ordinary_value():
    x, hit = coded(items(np.random.default_rng(0)), [99], 0.05)
    frame = pd.DataFrame(x).assign(seconds=np.random.default_rng(2).permutation(400) // 2 + 20)
    assert np.array_equal(holes(frame, columns="*"), np.c_[hit, np.zeros(400, bool)])


@pytest.mark.parametrize("code", [-1, 7, 55])
def test_a_doubtful_code_is_refused_with_both_remedies(code):
    x, hit = coded(items(np.random.default_rng(0)), [code], 0.05)
    with pytest.raises(InputError, match=f"missing={code} if it does, or missing='keep'"):
        rankgap.estimate(x)
    assert np.array_equal(holes(x, missing=code), hit)
    assert not holes(x, missing="keep").any()


def test_zeros_far_below_all_other_values_are_doubtful():
    x, _ = coded(25 + loaded(np.random.default_rng(0), 100, 50), [0], 0.1)
    with pytest.raises(InputError, match="value 0 stands apart"):
        rankgap.estimate(x)


def test_keep_turns_the_guess_off():
    assert not holes(coded(items(np.random.default_rng(0)), [-99], 0.1)[0], missing="keep").any()


CLEAN = {
    "nine points": lambda rng: rng.binomial(8, rng.uniform(0.2, 0.9, 20), (100, 20)) + 1,
    "odd numbers only": lambda rng: 2 * rng.integers(0, 5, (200, 10)) + 1,
    "plus or minus one": lambda rng: rng.choice([-1, 1], (200, 20)),
    "small counts": lambda rng: rng.negative_binomial(1, rng.uniform(0.1, 0.9, 30), (60, 30)),
    "wide counts": lambda rng: rng.poisson(rng.lognormal(0, 2, 900) * rng.gamma(1, 1, (30, 900))),
    "rounded heavy tails": lambda rng: np.round(5 * rng.standard_t(1.5, (200, 50))),
    "a sensor that saturates": lambda rng: np.minimum(900 + 40 * loaded(rng, 200, 20), 999).round(),
    "logarithms of sparse counts": lambda rng: np.log1p(
        20 * rng.poisson(0.3, (200, 50)) * rng.lognormal(0, 0.2, (200, 1))
    ),
}


@pytest.mark.parametrize("name", CLEAN)
def test_no_code_is_seen_where_there_is_none(name):
    assert not any(holes(CLEAN[name](np.random.default_rng(seed))).any() for seed in range(10))


def test_fractions_near_a_large_code_are_not_that_code():
    near = np.array([99_999_999.3, 1e8 + 0.7, 99_999_999, 1e8, 999_999.99, -99.989998])
    assert _is_customary(near).tolist() == [False, False, True, True, True, True]
    x = loaded(np.random.default_rng(0), 100, 400)
    assert rankgap.estimate(x + 1e8).rank == rankgap.estimate(x).rank == 3


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("mean", "spread", "n"), [(25, 3, 300), (100, 15, 2000), (-60, 9, 100)])
def test_zeros_past_the_tail_of_measurements_are_refused(mean, spread, n, seed):
    x, _ = coded(np.random.default_rng(seed).normal(mean, spread, (n, 12)).round(1), [0], 0.1)
    with pytest.raises(InputError, match="value 0 stands apart"):
        prepare(x)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("level", "total"), [(1, 1e4), (1, 1e6), (2, 1e6)])
def test_zeros_among_logarithms_of_normalised_counts_are_real(level, total, seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.lognormal(level, 1.2, 300) * rng.lognormal(0, 0.3, (300, 1)))
    assert not holes(np.log1p(total * counts / counts.sum(axis=1, keepdims=True))).any()


@pytest.mark.parametrize("seed", range(5))
def test_so_are_zeros_among_logarithms_of_counts_per_kilobase(seed):
    rng = np.random.default_rng(seed)
    means = rng.lognormal(3, 1.7, 300) * rng.lognormal(0, 0.6, (200, 300))
    rates = rng.poisson(means) / rng.uniform(0.5, 5, 300)
    assert not holes(np.log2(1 + 1e6 * rates / rates.sum(axis=1, keepdims=True))).any()
