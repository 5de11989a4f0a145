"""What every registered method promises."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rankgap
from rankgap.core.spectrum import RowsSpectrum
from rankgap.methods.registry import METHODS, Method
from samples import factor_data

every_method = pytest.mark.parametrize("name", sorted(METHODS))


def run(name, data, **keywords):
    fewer = {"draws": 30} if "draws" in METHODS[name].options else {}
    return rankgap.estimate(data, methods=[name], options={name: fewer}, **keywords)


@every_method
@settings(max_examples=6)
@given(
    shape=st.sampled_from([(80, 12), (70, 30), (24, 60)]),
    strength=st.sampled_from([0, 3, 30]),
    power=st.integers(-12, 12),
    scale=st.sampled_from([None, False]),
    seed=st.integers(0, 9999),
)
def test_the_answer_ignores_scale_shifts_and_order(name, shape, strength, power, scale, seed):
    rng = np.random.default_rng(seed)
    x = factor_data(*shape, 2, strength=strength, seed=seed)
    same = [x.copy(), x * 10.0**power, x + rng.uniform(-1e4, 1e4, shape[1])]
    if name == "lrt" or not METHODS[name].random:
        same.append(x[rng.permutation(shape[0])][:, rng.permutation(shape[1])])
    expected = run(name, x, scale=scale).ranks
    assert [run(name, y, scale=scale).ranks for y in same] == [expected] * len(same)


def degenerate():
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((40, 10))
    yield from (noise[:3, :2], noise[:3], noise[:, :2], noise[:5, :4], noise[:10], noise[:11])
    yield np.outer(noise[:, 0], noise[0])
    yield noise[:, :2] @ noise[:2]
    yield np.tile(noise[:, :4], 2)
    yield np.tile(noise[:4], (5, 3))
    yield np.vstack([np.eye(8), -np.eye(8)])  # all eigenvalues tie
    yield np.eye(12)[:9]
    yield noise > 1.2
    yield noise * 10.0 ** np.arange(-20, 20, 4)
    yield np.vstack([noise, np.full(10, 1e12)])


@every_method
@pytest.mark.parametrize("scale", [None, False])
def test_degenerate_input_gives_an_answer_or_a_reason(name, scale):
    for data in degenerate():
        result = run(name, data, scale=scale)
        answer = result.answers[name]
        assert answer.refusal if answer.rank is None else 0 <= answer.rank <= min(data.shape)
        assert "nan" not in json.dumps(result.to_dict(), allow_nan=False).lower().split()


@every_method
def test_clear_factors_are_found_with_evidence(name):
    rng = np.random.default_rng(0)
    x = np.tile(rng.standard_normal((400, 3)), 27) + rng.standard_normal((400, 81))
    result = run(name, x, max_rank=8)
    assert result.ranks[name] == 3
    assert result.evidence[name].curve is not None


@every_method
def test_it_describes_itself(name):
    assert all([METHODS[name].summary, METHODS[name].assumes, METHODS[name].good_for])


@pytest.mark.parametrize("nonsense", [None, "two", -3, 1.5, np.inf, 999])
def test_an_answer_that_is_no_rank_is_refused(nonsense):
    broken = Method("broken", lambda spectrum, max_rank: nonsense)
    with pytest.raises(rankgap.InputError, match="broken returned"):
        broken.select(RowsSpectrum.of(factor_data(30, 8)))
