import numpy as np
import pytest
from optht import optht
from screenot import adaptiveHardThresholding

from rankgap.core.spectrum import RowsSpectrum, Spectrum
from rankgap.methods.registry import find
from samples import factor_data

SHAPES = [(200, 60), (60, 60), (41, 300)]
NAMES = ["gavish_donoho", "screenot"]


def graded(n, p):
    """Centred data with no gap in the spectrum, so that the rank depends on the exact threshold."""
    x = np.random.default_rng(0).standard_normal((n, p)) * (1 + 30 / np.arange(1, p + 1))
    return x - x.mean(axis=0)


@pytest.mark.parametrize(("n", "p"), SHAPES)
def test_gavish_donoho_is_optht(n, p):
    x = graded(n, p)
    expected = optht(x, np.linalg.svd(x, compute_uv=False))
    assert find("gavish_donoho").select(RowsSpectrum.of(x)).rank == expected


def test_square_threshold_is_2_858_times_the_median():
    x = graded(60, 60)
    threshold = find("gavish_donoho").select(RowsSpectrum.of(x)).threshold[0]
    median = np.median(np.linalg.svd(x, compute_uv=False))
    assert np.sqrt(59 * threshold) / median == pytest.approx(2.858, abs=5e-4)


@pytest.mark.parametrize("k", [1, 8, 19])
@pytest.mark.parametrize(("n", "p"), SHAPES)
def test_screenot_is_the_reference(n, p, k):
    x = graded(n, p)
    _, threshold, rank = adaptiveHardThresholding(x, k)
    answer = find("screenot").select(RowsSpectrum.of(x), k)
    assert answer.rank == rank
    assert np.sqrt((n - 1) * answer.threshold[0]) == pytest.approx(threshold, abs=1e-5)


def test_screenot_lowers_a_bound_that_leaves_too_little_noise():
    assert find("screenot").select(RowsSpectrum.of(factor_data(100, 9)), 8).bound == 3


@pytest.mark.parametrize("name", NAMES)
def test_noiseless_data_give_their_rank(name):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((50, 3)) @ rng.standard_normal((3, 20))
    assert find(name).select(RowsSpectrum.of(x)).rank == 3


@pytest.mark.parametrize("name", NAMES)
def test_replicates(name):
    values = [RowsSpectrum.of(factor_data(40, 60, k, strength=60)).values for k in range(4)]
    assert find(name).select(Spectrum(np.array(values), 40, 60)).rank.tolist() == [0, 1, 2, 3]
