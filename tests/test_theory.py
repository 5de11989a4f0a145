import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from rankgap.errors import InputError
from rankgap.theory.gaps import CRITERIA, Regime
from rankgap.theory.laws import PAPER_LAWS, NoiseLaw
from rankgap.theory.white import bulk_quantiles, tracy_widom_quantile


@pytest.mark.parametrize(
    ("law", "n", "p", "expected"),
    [
        ("H1", 1000, 250, [3.155213, 1.019795, 1.371253, 0.549497, 1.201060]),
        ("H2", 1000, 250, [3.151400, 1.001409, 1.275264, 0.535230, 0.848046]),
        ("H3", 400, 600, [4.015693, 1.663470, 3.149024, 4.748352, 9.436316]),
        ("H1", 1000, 100, [3.062085, 1.0, 1.150000, 0.212090, 0.39]),  # psi' has no root
    ],
)
def test_gap_values_match_independent_ones(law, n, p, expected):
    regime = Regime(PAPER_LAWS[law], n, p)
    kappas = 2 * regime.component(3).kappa, 2 * regime.edge.kappa
    found = [regime.psi(3), regime.lambda_b, regime.b, *kappas]
    assert found == pytest.approx(expected, abs=1e-5)


@given(st.integers(3, 5000), st.integers(2, 5000), st.floats(1e-6, 1e6))
def test_white_noise_has_its_closed_forms(n, p, level):
    regime = Regime(NoiseLaw(atoms=(level,)), n, p)
    assert regime.lambda_b == pytest.approx(level * (1 + np.sqrt(p / n)))
    assert regime.b == pytest.approx(level * (1 + np.sqrt(p / n)) ** 2)


def test_atoms_and_a_density_mix():
    spec = {"atoms": [0.2], "weights": [0.3], "distribution": "uniform", "scale": 2}
    law = NoiseLaw.from_spec(spec)
    integral = 0.3 * 0.2 / 4.8 + 0.7 * integrate.quad(lambda t: t / (5 - t) / 2, 0, 2)[0]
    assert Regime(law, 100, 50).psi(5) == pytest.approx(5 * (1 + integral / 2))
    drawn = law.sample(40_000, np.random.default_rng(0))
    assert np.mean(drawn == 0.2) == pytest.approx(0.3, abs=0.01)
    assert drawn.mean() == pytest.approx(law.mean, abs=0.01)


def test_kappa_equals_its_integral():
    c, regime = 0.25, Regime(PAPER_LAWS["H4"], 1000, 250)
    u = float(regime.psi(3))

    def integrand(t):
        return t / (u - t) * np.sqrt((2.25 - t) * (t - 0.25)) / (2 * np.pi * c * t)

    expected = c * (u - 1) * integrate.quad(integrand, 0.25, 2.25)[0]
    assert regime.component(3).kappa == pytest.approx(expected)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_verdict_turns_at_the_weakest_spike(criterion):
    regime = Regime(PAPER_LAWS["H4"], 600, 300)
    weakest = regime.weakest_spike(criterion)
    assert regime.verdict(criterion, weakest * 1.001).holds
    assert regime.verdict(criterion, weakest / 1.001).outcome == "undercount"


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("law", PAPER_LAWS)
def test_an_unidentifiable_spike_fails(law, criterion):
    regime = Regime(PAPER_LAWS[law], 400, 600)
    assert not regime.verdict(criterion, 0.9 * regime.lambda_b).holds


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"atoms": [1, -1]}, "negative"),
        ({"distribution": "norm"}, "negative"),
        ({"distribution": "betta"}, "betta"),
        ({"distribution": "beta", "args": [1]}, "a, b"),
        ({"atoms": [1, 2], "weights": [0.5, 0.6]}, "sum to 1"),
        ({"atoms": [0]}, "not positive"),
        ({}, "atoms or a distribution"),
    ],
)
def test_a_bad_law_is_named(spec, message):
    with pytest.raises(InputError, match=message):
        NoiseLaw.from_spec(spec)


def test_an_unbounded_law_has_no_gap_conditions():
    with pytest.raises(InputError, match="cap"):
        Regime(NoiseLaw(distribution="expon"), 100, 50)


@pytest.mark.parametrize("ratio", [1e-4, 0.3, 0.9, 1.0])
def test_bulk_quantiles_invert_the_density(ratio):
    low, high = (1 - ratio**0.5) ** 2, (1 + ratio**0.5) ** 2

    def density(t):
        return np.sqrt((high - t) * (t - low)) / (2 * np.pi * ratio * t)

    shares = [1e-4, 0.1, 0.5, 0.9]
    found = [integrate.quad(density, x, high)[0] for x in bulk_quantiles(shares, ratio)]
    assert found == pytest.approx(shares, abs=1e-7)


def test_tracy_widom_quantiles_match_the_published_ones():
    assert [tracy_widom_quantile(a) for a in (0.05, 0.01)] == pytest.approx(
        [0.9793, 2.0234], abs=0.015
    )


def test_the_papers_laws_are_as_it_defines_them():
    poisson = stats.poisson(24).expect(lambda x: np.minimum((x + 1) / 50, 1))
    means = [PAPER_LAWS[name].mean for name in ("H1", "H2", "H3")]
    assert means == pytest.approx([0.5, poisson, 0.63 * (1 - np.exp(-1 / 0.63))])
