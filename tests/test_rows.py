import numpy as np
import pytest
from scipy import sparse

from rankgap.core import rows as rows_module
from rankgap.core.rows import Rows
from rankgap.core.spectrum import RowsSpectrum
from rankgap.pipeline import prepare


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(rows_module, "BLOCK_CELLS", 1)
    monkeypatch.setattr(rows_module, "BLOCK_DEPTH", 7)


@pytest.mark.parametrize("shape", [(60, 25), (25, 60), (30, 30)])
@pytest.mark.parametrize(
    "store", [np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_matrix]
)
def test_blocks_give_what_the_whole_matrix_gives(shape, store):
    rng = np.random.default_rng(0)
    x = rng.standard_normal(shape) * (rng.random(shape) < 0.05)
    kept = np.arange(1, shape[1])
    first, second, scale = rng.random((3, len(kept))) + 0.5
    weights = rng.random(shape[0]) + 0.5
    rows = Rows(store(x), kept).rescaled(centre=first, scale=scale)
    rows = rows.rescaled(centre=second, row_scale=weights)
    y = ((x[:, kept] - first) / scale - second) / weights[:, None]

    np.testing.assert_allclose(rows.dense(), y)
    np.testing.assert_allclose(rows.gram(), y.T @ y if rows.tall else y @ y.T)
    np.testing.assert_allclose(rows.rescaled(centre=first).dense(), y - first)
    np.testing.assert_allclose(rows.means(), y.mean(0))
    np.testing.assert_allclose(rows.times(y.T), y @ y.T)
    np.testing.assert_allclose(rows.transposed_times(y), y.T @ y)
    np.testing.assert_allclose(rows.subset(np.array([2, 5])).dense(), y[:, [2, 5]])


def test_a_sparse_matrix_keeps_the_digits_of_a_column_with_an_offset():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((200, 40)) * (rng.random((200, 40)) < 0.03)
    x[:, 0] = 1e8 + rng.standard_normal(200)
    gram = Rows(sparse.csr_array(x)).rescaled(centre=x.mean(0)).gram()
    np.testing.assert_allclose(gram / 199, np.cov(x.T), atol=1e-9)


@pytest.mark.parametrize("shape", [(40, 12), (12, 40)])
def test_spectra_match_numpy(shape):
    x = np.random.default_rng(0).standard_normal(shape) * np.arange(1, shape[1] + 1)
    spectrum, m = RowsSpectrum.of(x), min(shape[0] - 1, shape[1])
    values, vectors = np.linalg.eigh(np.cov(x.T))
    np.testing.assert_allclose(spectrum.values, values[::-1][:m])
    np.testing.assert_allclose(np.abs(spectrum.components(2)), np.abs(vectors[:, :-3:-1]))
    expected = np.linalg.eigvalsh(np.corrcoef(x.T))[::-1][:m]
    np.testing.assert_allclose(spectrum.correlation.values, expected)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(700, 45), (45, 700)])
def test_a_wide_gram_matrix_is_built_in_panels_without_syrk(shape, order, monkeypatch):
    monkeypatch.setattr("rankgap.core.rows.WIDEST_SYRK", 40)
    monkeypatch.setattr("rankgap.core.rows.PANEL", 16)
    monkeypatch.setattr("rankgap.core.rows.dsyrk", None)
    x = np.random.default_rng(0).standard_normal(shape).copy(order)
    assert np.allclose(Rows(x).gram(), x.T @ x if shape[0] > shape[1] else x @ x.T)


def test_a_memory_map_is_never_read_from_end_to_end_at_once(tmp_path, monkeypatch):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).standard_normal((20_000, 6)))
    monkeypatch.setattr(rows_module, "BLOCK_DEPTH", 1000)
    block, touched = Rows._block, []

    def watched(self, i, j, out=None):
        found = block(self, i, j, out)
        touched.append(len(found) * isinstance(self.data, np.memmap))
        return found

    monkeypatch.setattr(Rows, "_block", watched)
    prepare(np.load(tmp_path / "x.npy", mmap_mode="r"))
    assert 0 < max(touched) < 20_000
