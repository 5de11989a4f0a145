import numpy as np
import pytest
from dyson_equalizer.algorithm import compute_scaling_factors
from dyson_equalizer.dyson_equalizer import DysonEqualizer
from scipy import sparse

from rankgap.core.rows import Rows
from rankgap.core.spectrum import RowsSpectrum
from rankgap.errors import CannotAnswer
from rankgap.methods.dyson import _noise_factors
from rankgap.methods.registry import find
from samples import factor_data

dyson = find("dyson").select
SHAPES = [(300, 80), (120, 120), (80, 400)]


def uneven(x):
    rng = np.random.default_rng(1)
    return x * rng.lognormal(0, 0.7, (len(x), 1)) * rng.lognormal(0, 0.7, x.shape[1])


def counts(n, p, k):
    rng = np.random.default_rng(0)
    rates = rng.exponential(size=(n, k)) @ rng.exponential(size=(k, p))
    return rng.poisson(rng.lognormal(0, 1, (n, 1)) * rates).astype(float)


@pytest.mark.parametrize(("n", "p"), SHAPES)
def test_noise_factors_are_the_references(n, p):
    data = uneven(factor_data(n, p))
    data -= data.mean(axis=0)
    x, y = _noise_factors(RowsSpectrum.of(data), np.full(n, 1 / n))
    by_row, by_column = compute_scaling_factors(np.linalg.svd(data, full_matrices=False))
    np.testing.assert_allclose(y, by_column, rtol=1e-8)
    # The rows differ only by the correction for centring, which vanishes as n grows.
    assert np.median(np.abs(x / by_row - 1)) < 4 / n


@pytest.mark.parametrize(("n", "p"), SHAPES)
def test_counts_with_uneven_depth(n, p):
    x = counts(n, p, 4)
    spectrum = RowsSpectrum.of(x)
    assert dyson(spectrum).rank == dyson(spectrum.correlation).rank == 4
    assert DysonEqualizer(x).compute().r_hat == 4


@pytest.mark.parametrize("k", [0, 3])
@pytest.mark.parametrize(("n", "p"), SHAPES)
def test_centring_uneven_rows_adds_no_component(n, p, k):
    assert dyson(RowsSpectrum.of(uneven(factor_data(n, p, k, strength=40)) + 5)).rank == k


@pytest.mark.parametrize(("n", "p"), [(9000, 40), (40, 9000)])
def test_sparse_blocks_give_the_dense_answer(n, p):
    x = counts(n, p, 2)
    rows = Rows((sparse.csr_array if n > p else sparse.csc_array)(x))
    blocked = dyson(RowsSpectrum(rows.rescaled(centre=x.mean(axis=0))))
    np.testing.assert_allclose(blocked.curve, dyson(RowsSpectrum.of(x[::-1, ::-1])).curve, 1e-6)


def test_noiseless_data_are_declined():
    with pytest.raises(CannotAnswer, match="needs noise"):
        dyson(RowsSpectrum.of(factor_data(50, 3, 1) @ factor_data(3, 20)))
