import numpy as np
import pytest

import rankgap
from rankgap.core.rows import Rows
from rankgap.core.spectrum import CovarianceSpectrum, RowsSpectrum, Spectrum
from rankgap.errors import CannotAnswer
from rankgap.methods.monte_carlo import Borderline, Simulated
from rankgap.methods.registry import find
from rankgap.prepare.polychoric import latent_correlation
from samples import factor_data

parallel, signflip = find("parallel").select, find("signflip").select
SHAPES = [(120, 12), (12, 120)]


def eigenvalues(x):
    return np.linalg.svd(x - x.mean(axis=0), compute_uv=False)[:3] ** 2 / (len(x) - 1)


def assert_is_upper_decile(threshold, draw):
    """Of 1,000 naive draws, a tenth exceed it, to within 4 standard errors of the two samples."""
    rng = np.random.default_rng(1)
    share = np.mean([draw(rng) > threshold for _ in range(1000)], axis=0)
    np.testing.assert_allclose(share, 0.1, atol=4 * np.sqrt(2 * 0.09 / 1000))


def with_variances(z, x):
    return z / z.std(axis=0) * x.std(axis=0)


def skewed(n, p):
    return np.random.default_rng(0).exponential(size=(n, p)) ** 2 * np.linspace(1, 2, p)


@pytest.mark.parametrize(("n", "p"), SHAPES)
def test_shuffled_null_has_the_naive_law(n, p):
    x = skewed(n, p)
    answer = parallel(RowsSpectrum.of(x), 3, draws=1000, quantile=0.9)
    assert_is_upper_decile(answer.threshold, lambda rng: eigenvalues(rng.permuted(x, axis=0)))


@pytest.mark.parametrize(("n", "p"), SHAPES)
def test_gaussian_null_has_the_naive_law(n, p):
    x = skewed(n, p)
    answer = parallel(CovarianceSpectrum(np.cov(x.T), n), 3, draws=1000, quantile=0.9)
    assert_is_upper_decile(
        answer.threshold, lambda rng: eigenvalues(with_variances(rng.standard_normal((n, p)), x))
    )


@pytest.mark.parametrize(("n", "p"), SHAPES)
def test_null_for_bare_eigenvalues_is_white_with_their_trace(n, p):
    values = RowsSpectrum.of(factor_data(n, p)).values

    def draw(rng):
        z = rng.standard_normal((n, p))
        return eigenvalues(z) * values.sum() / z.var(axis=0, ddof=1).sum()

    answer = parallel(Spectrum(values, n, p), 3, draws=1000, quantile=0.9)
    assert_is_upper_decile(answer.threshold, draw)


@pytest.mark.parametrize(("n", "p"), SHAPES)
def test_signflip_null_has_the_naive_law(n, p):
    x = skewed(n, p)
    x -= x.mean(axis=0)
    answer = signflip(RowsSpectrum.of(x), draws=1000, quantile=0.9)
    assert_is_upper_decile(
        answer.threshold[0],
        lambda rng: eigenvalues(with_variances(x * rng.choice([-1, 1], x.shape), x))[0],
    )


@pytest.mark.parametrize("select", [parallel, signflip])
def test_yes_no_items(select):
    x = (factor_data(400, 24) > np.linspace(0, 2, 24)).astype(float)
    assert select(RowsSpectrum.of(x).correlation).rank == 3


def test_a_run_goes_on_past_the_first_look():
    assert parallel(RowsSpectrum.of(factor_data(400, 100, 12)).correlation, draws=20).rank == 12


@pytest.mark.parametrize("select", [parallel, signflip])
@pytest.mark.parametrize(("n", "p"), [(14_000, 40), (40, 14_000)])
def test_sorted_rows_in_several_blocks(select, n, p):
    x = np.random.default_rng(0).standard_normal((n, p))
    x[: n // 2] += 0.5
    answer = select(RowsSpectrum.of(x).correlation, draws=10)
    assert answer.rank == 1
    assert answer.threshold[0] == pytest.approx((1 + np.sqrt(p / (n - 1))) ** 2, rel=0.02)


def test_notes_give_the_seed_and_call_a_close_case_borderline():
    values = np.r_[5, np.ones(19)]
    clear = parallel(Spectrum(values, 200, 20), seed=7)
    assert clear.notes == (Simulated(100, "Gaussian columns", 7),)
    assert str(clear.notes[0]) == "threshold from 100 draws of Gaussian columns, with seed 7"
    values[1] = clear.threshold[1]
    values[2:] = (19 - values[1]) / 18
    assert parallel(Spectrum(values, 200, 20), seed=7).notes[1] == Borderline(1, 2)


@pytest.mark.parametrize("select", [parallel, signflip])
def test_hours_of_work_are_declined_at_once(select):
    spectrum = RowsSpectrum(Rows(np.broadcast_to(0.0, (100_000, 10_000))))
    spectrum.values = np.ones(10_000)
    with pytest.raises(CannotAnswer, match="too long"):
        select(spectrum)


def test_shuffling_needs_rows():
    with pytest.raises(CannotAnswer, match="rows"):
        parallel(Spectrum(np.ones(5), 50, 5), null="shuffle")


def test_the_authors_signflip_neither_centres_nor_rescales():
    x = skewed(12, 120)
    x -= x.mean(axis=0)
    spectrum = RowsSpectrum.of(x)
    answer = signflip(spectrum, 3, draws=1000, quantile=0.9, recentre=False, pairwise=True)
    assert_is_upper_decile(
        answer.threshold,
        lambda rng: np.linalg.svdvals(x * rng.choice([-1, 1], x.shape))[:3] ** 2 / 11,
    )
    largest = signflip(spectrum, draws=1000, quantile=1, recentre=False)
    assert largest.threshold[0] > answer.threshold[0]


@pytest.mark.parametrize("null", ["shuffle", "gaussian"])
def test_common_factor_null_has_the_naive_law(null):
    x = np.random.default_rng(0).standard_normal((120, 12))

    def reduced_eigenvalues(z):
        r = np.corrcoef(z.T)
        return np.linalg.eigvalsh(r - np.diag(1 / np.linalg.inv(r).diagonal()))[:-4:-1]

    options = {"draws": 1000, "quantile": 0.9, "communalities": "smc", "null": null}
    answer = find("parallel_fa").select(RowsSpectrum.of(x), 3, **options)
    np.testing.assert_allclose(answer.curve, reduced_eigenvalues(x))
    assert_is_upper_decile(
        answer.threshold, lambda rng: reduced_eigenvalues(rng.permuted(x, axis=0))
    )


def test_parallel_analysis_runs_unasked_where_it_is_cheap():
    assert rankgap.estimate(factor_data(240, 40)).ranks["parallel"] == 3
    assert not find("parallel").default(2000, 1000)


@pytest.mark.parametrize("name", ["parallel", "parallel_fa"])
def test_polychoric_noise_is_compared_with_polychoric_draws(name):
    """Against Gaussian draws, these rare answers show several factors."""
    answers = np.random.default_rng(0).random((300, 12)) < 0.15

    def rank(**options):
        given = {name: {"draws": 40, **options}}
        return rankgap.estimate(
            answers, methods=name, correlation="polychoric", options=given
        ).ranks[name]

    assert rank() == 0
    assert rank(null="gaussian") > 1


def test_many_polychoric_draws_are_declined_at_once():
    spectrum = latent_correlation(np.random.default_rng(0).integers(5, size=(200, 20))).spectrum
    with pytest.raises(CannotAnswer, match="set draws to"):
        parallel(spectrum, draws=10**6)
