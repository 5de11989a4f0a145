from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats

from rankgap.errors import InputError
from rankgap.simulate.entries import entry_sampler
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting
from rankgap.simulate.spectra import add_spikes, draw_noise
from rankgap.simulate.strengths import Strengths
from rankgap.theory.laws import PAPER_LAWS, NoiseLaw
from rankgap.theory.secular import rank_one_update

DRAWS = 500


def literal(setting, rng):
    """The paper's Steps 1-3, word for word."""
    n, p, r0, blocks, weakest, entries = map(
        setting.arguments.get, ("n", "p", "r0", "blocks", "lambda_r0", "entries")
    )
    size = p // blocks
    spikes = [*sorted(weakest + rng.random(r0 - 1), reverse=True), weakest]
    values = np.append(spikes, setting.noise.sample(p - r0, rng))
    sizes = [size] * (blocks - 1) + [p - size * (blocks - 1)]
    gamma = linalg.block_diag(*(stats.ortho_group.rvs(k, random_state=rng) for k in sizes))
    z = entry_sampler(entries)(rng, (n, p))
    return z @ gamma @ np.diag(np.sqrt(values)) @ gamma.T


def spectrum_of(x):
    return np.linalg.eigvalsh(np.cov(x.T))[::-1][: min(len(x) - 1, x.shape[1])]


def assert_same_law(ours, theirs):
    """Each column passes a Kolmogorov-Smirnov test, at 0.1% for all of them together."""
    p_values = stats.ks_2samp(ours, theirs, axis=0).pvalue
    assert p_values.min() > 0.001 / len(p_values)


@pytest.mark.parametrize(
    ("law", "n", "p"),
    [
        (PAPER_LAWS["H1"], 30, 10),  # Bartlett factor
        (PAPER_LAWS["H2"], 12, 12),  # the spikes use up the zero eigenvalues
        (PAPER_LAWS["H3"], 9, 20),  # a wide factor
        (PAPER_LAWS["H4"], 25, 10),  # bidiagonal model
        (NoiseLaw(atoms=(2.0,)), 8, 24),
    ],
)
def test_fast_spectra_have_the_literal_law(law, n, p):
    setting, rng = Setting(n, p, 3, noise=law, lambda_r0=3.0), np.random.default_rng(0)
    fast = np.array([add_spikes(setting, draw_noise(setting, 0, i), 0, i) for i in range(DRAWS)])
    slow = np.array([spectrum_of(literal(setting, rng)) for _ in range(DRAWS)])
    assert_same_law(*(np.column_stack([v, v.sum(1), v[:, 0] / v[:, 3]]) for v in (fast, slow)))


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"blocks": 3},
        {"blocks": 5},  # the spikes spill into a second block
        {"entries": "lognormal"},
        {"entries": "lognormal", "noise": PAPER_LAWS["H1"]},
        {"literal": True, "noise": PAPER_LAWS["H3"]},
    ],
)
def test_drawn_rows_have_the_literal_law(fields):
    setting, rng = Setting(30, 11, 3, lambda_r0=6.0, **fields), np.random.default_rng(0)

    def features(x):
        correlation = np.linalg.eigvalsh(np.corrcoef(x.T))
        return [*spectrum_of(x)[[0, 2, 3, -1]], *x.var(0)[[0, 3, -1]], correlation[-1], x.max()]

    fast = [features(draw_rows(setting, 0, i)) for i in range(DRAWS)]
    assert_same_law(fast, [features(literal(setting, rng)) for _ in range(DRAWS)])


@given(st.integers(1, 120), st.floats(-6, 4), st.integers(0, 999))
def test_the_secular_solver_matches_lapack(size, strength, seed):
    rng = np.random.default_rng(seed)
    poles, z = np.sort(rng.random(size) ** 3), rng.standard_normal(size) * 10**strength
    expected = np.linalg.eigvalsh(np.diag(poles) + np.outer(z, z))
    found = rank_one_update(poles, z**2)
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-14 * expected[-1])


def test_the_secular_solver_takes_ties():
    poles, z = np.array([0.0, 1, 1, 1, 2]), np.array([0.3, 1, 2, 0.5, 1])
    expected = np.linalg.eigvalsh(np.diag(poles) + np.outer(z, z))
    np.testing.assert_allclose(rank_one_update(poles, z**2), expected, rtol=1e-6)


@pytest.mark.parametrize("name", ["t5", "pareto", "lognormal", "gamma(2)", "uniform"])
def test_entries_have_mean_0_and_variance_1(name):
    z = entry_sampler(name)(np.random.default_rng(0), (1000, 1000))
    assert (z.mean(), z.var()) == pytest.approx((0, 1), abs=0.04)


def test_streams_follow_content():
    spec = {"n": 20, "p": 8, "r0": 2, "lambda_r0": 3}
    setting = Setting.from_spec(spec)
    assert setting.key == Setting.from_spec(spec | {"lambda_r0": 3.0, "blocks": 1}).key
    stronger = Setting.from_spec(spec | {"lambda_r0": 4})
    assert stronger.key != setting.key
    assert np.array_equal(draw_noise(setting, 1, 7), draw_noise(stronger, 1, 7))
    assert not np.array_equal(draw_noise(setting, 1, 7), draw_noise(setting, 2, 7))


def test_spikes_follow_the_paper():
    rng = np.random.default_rng(0)
    assert list(Strengths(3, 6.0, ratio=2.0).draw(rng)) == [24, 12, 6]
    first, second, third = Strengths(3, 6.0, lambda_1=100.0).draw(rng)
    assert (first, third) == (100, 6)
    assert 6 < second < 7


def test_flaws_are_as_described():
    base = partial(Setting, 4000, 30, 0, model="factor")
    across = draw_rows(base(column_correlation=0.6), 0, 0)
    assert np.corrcoef(across[:, 4], across[:, 5])[0, 1] == pytest.approx(0.6, abs=0.05)
    down = draw_rows(base(row_correlation=0.6), 0, 0)
    assert np.mean(down[1:] * down[:-1]) == pytest.approx(0.6, abs=0.05)
    assert np.isnan(draw_rows(base(missing=0.2), 0, 0)).mean() == pytest.approx(0.2, abs=0.01)
    survey = draw_rows(Setting(500, 9, 3, model="survey", categories=4), 0, 0)
    assert set(survey.flat) == {1, 2, 3, 4}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"r0": 8, "lambda_r0": 2}, "below both p = 8"),
        ({"r0": 2}, "lambda_r0"),
        ({"r0": 1, "spikes": [3, 2]}, "2 spikes"),
        ({"r0": 2, "lambda_r0": 2, "depth": 1}, "depth does not apply"),
        ({"r0": 2, "lambda_r0": 2, "entries": "cauchy"}, "finite variance"),
    ],
)
def test_a_bad_setting_is_named(spec, message):
    with pytest.raises(InputError, match=message):
        Setting.from_spec({"n": 20, "p": 8} | spec)
