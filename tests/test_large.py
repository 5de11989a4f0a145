"""The path for large data, on small data that are declared large."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from typer.testing import CliRunner

import rankgap
from rankgap import pipeline
from rankgap.cli.main import app
from rankgap.core.rows import Rows
from rankgap.io import limits, stored
from rankgap.prepare import size
from rankgap.prepare.large import runs
from rankgap.simulate.counts import counts
from rankgap.simulate.genomics import cell_types, genotypes

pytestmark = pytest.mark.filterwarnings("ignore:The .* option is deprecated")


@pytest.fixture
def large(monkeypatch):
    """From here on all data are large, and come in several runs."""

    def declare():
        monkeypatch.setattr(size, "LARGE_IF_SPARSE", (50, 0))
        monkeypatch.setattr(size, "LARGE_IF_DENSE", (50, 0))
        monkeypatch.setattr(runs, "RUN_ENTRIES", 2**15)
        monkeypatch.setattr(stored, "_RUN_ENTRIES", 2**16)

    return declare


def factors(rng, n, p, k, strength=0.4):
    noise = rng.normal(size=(n, p))
    return noise + rng.normal(size=(n, k)) @ rng.normal(0, strength, (k, p))


def panel(rng):
    noise = rng.standard_t(5, (300, 500))
    noise += 0.3 * np.roll(noise, 1, axis=1)
    return (noise + rng.normal(size=(300, 4)) @ rng.normal(size=(4, 500))) * rng.lognormal(
        0, 3, 500
    )


def wild(rng):
    x = factors(rng, 500, 300, 5)
    return np.where(rng.random(x.shape) < 0.002, 100 * x, x) + 2.5e7


def cells(seed=0, n=600, p=500):
    rng = np.random.default_rng(seed)
    return sparse.csr_array(cell_types(rng, n=n, p=p, r0=10, fold=1.5, level=-1.0))


KINDS = {
    "noise": (0, lambda rng: rng.normal(size=(500, 300))),
    "tall": (5, lambda rng: factors(rng, 600, 300, 5)),
    "wide": (5, lambda rng: factors(rng, 300, 600, 5)),
    "panel in mixed units": (4, panel),
    "wild cells far from zero": (5, wild),
    "genotypes": (3, lambda rng: genotypes(rng, n=300, p=900, r0=3, fst=0.05)),
    "cell types": (10, lambda rng: cells(rng)),
    "counts of low rank": (4, lambda rng: counts(rng, n=400, p=300, r0=4, depth=0.5)),
    "no noise": (7, lambda rng: rng.normal(size=(300, 7)) @ rng.normal(size=(7, 200))),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_both_paths_find_the_true_rank(large, kind, seed):
    rank, draw = KINDS[kind]
    x = draw(np.random.default_rng(seed))
    exact = rankgap.estimate(x, methods="auto")
    large()
    found = rankgap.estimate(x)
    assert (exact.matrix, found.matrix) == ("correlation", "equalised")
    assert (exact.rank, found.rank, found.detectable) == (rank, rank, rank)


@pytest.mark.parametrize("even", [False, True])
def test_it_finds_more_eigenvalues_until_it_reaches_the_noise(large, even):
    large()
    rng = np.random.default_rng(0)
    scores, loadings = rng.normal(size=(900, 70)), rng.normal(size=(600, 70))
    if even:  # their eigenvalues lie as close together as those of noise
        scores, loadings = (np.linalg.qr(x)[0] * np.sqrt(len(x)) for x in (scores, loadings))
    result = rankgap.estimate(scores @ loadings.T + 2 * rng.normal(size=(900, 600)))
    assert (result.rank, result.detectable) == (70, 70)


@pytest.mark.parametrize("shape", [(400, 150), (150, 400)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_matrix])
def test_leading_components_are_those_of_the_dense_matrix(large, shape, form):
    large()
    rng = np.random.default_rng(0)
    x = factors(rng, *shape, 3) * (rng.random(shape) < 0.5) * rng.lognormal(0, 0.5, shape[1])
    x[:, 5], x[:, 9] = 0, 3
    spectrum = pipeline.prepare(form(x)).large
    live = np.delete(x, [5, 9], axis=1)
    for own, matrix in ((spectrum, np.cov(live.T)), (spectrum.correlation, np.corrcoef(live.T))):
        values, vectors = np.linalg.eigh(matrix)
        np.testing.assert_allclose(own.leading(20), values[:-21:-1], rtol=1e-3)
        assert abs(own.components(1)[:, 0] @ vectors[:, -1]) == pytest.approx(1, abs=1e-4)


def test_tied_eigenvalues_are_no_factors():
    assert rankgap.estimate(sparse.eye_array(3000, 2000)).detectable == 0


def test_size_chooses_the_path():
    def chosen(n, p, filled):
        data = sparse.csr_array((n, p)) if not filled else np.broadcast_to(1.0, (n, p))
        return size.is_large(Rows(data))

    assert all([chosen(996, 16_000, False), chosen(5000, 3000, True), chosen(10**5, 10**5, False)])
    assert not any(chosen(*shape, True) for shape in [(2000, 1000), (200, 20_000), (20_000, 1000)])
    assert size.is_large(Rows(np.broadcast_to(0.0, (996, 16_000))))


def test_sparse_input_is_never_made_dense_or_changed(large, monkeypatch):
    large()
    x = cells()
    # Each count is stored in two parts, as SciPy allows.
    halves = np.column_stack([x.data - 1, np.ones(x.nnz)]).ravel()
    split = sparse.csr_array((halves, np.repeat(x.indices, 2), 2 * x.indptr), shape=x.shape)
    monkeypatch.delattr(Rows, "_cuts")
    np.testing.assert_array_equal(*(rankgap.estimate(own).eigenvalues for own in (x, split)))
    assert rankgap.AutoPCA().fit_transform(x).shape == (600, 10)
    assert split.nnz == 2 * x.nnz


def test_the_limit_on_the_smaller_side_is_only_for_the_whole_spectrum(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SIDE", 100)
    result = rankgap.estimate(cells(), methods=["auto", "edge", "bic"])
    assert result.ranks == {"auto": 10, "edge": 10, "bic": None}
    assert "the limit on its smaller side is 100" in result.answers["bic"].refusal
    with pytest.raises(rankgap.InputError, match="limit on its smaller side"):
        rankgap.lrt(cells())


def test_other_methods_are_skipped_unless_they_are_named(large):
    x = factors(np.random.default_rng(0), 400, 200, 3)
    exact = rankgap.estimate(x, methods=["ic2", "ed"])
    large()
    default, named = rankgap.estimate(x), rankgap.estimate(x, methods=["auto", "ic2", "ed"])
    assert default.answers["ic2"].skipped
    assert default.ranks["ic2"] is None
    assert "They run when named in methods=" in default.notes[-1]
    assert named.ranks == exact.ranks | {"auto": 3}
    np.testing.assert_allclose(named.eigenvalues, exact.eigenvalues)
    assert rankgap.estimate(x, options={"pc1": {"noise": 1.0}}).ranks["pc1"] == 3
    assert rankgap.estimate(x, methods="edge").rank == 3


def test_kept_units_count_a_column_of_large_variance(large):
    large()
    x = 1e30 * factors(np.random.default_rng(0), 400, 200, 3)
    x[:, 0] *= 10
    assert [rankgap.estimate(x, scale=scale).detectable for scale in (None, False)] == [3, 4]


def test_covariates_and_missing_cells(large):
    large()
    rng = np.random.default_rng(0)
    batch = np.arange(600) % 2
    x = factors(rng, 600, 200, 3, 1.0) + np.outer(batch, rng.normal(size=200))
    holed = x.copy()
    holed[:100, :40] = np.nan  # filling these with means would make a factor
    for data in (x, holed):
        assert rankgap.estimate(data).detectable == 4
        result = rankgap.estimate(data, covariates=batch, methods=["auto", "ic2"])
        assert (result.detectable, result.ranks["ic2"], result.n) == (3, 3, 599)
    types = cells().toarray()
    types[batch == 1, :100] += rng.poisson(2, (300, 100))
    assert rankgap.estimate(sparse.csr_array(types), covariates=batch).rank == 10


def stored_forms(x, folder):
    anndata = pytest.importorskip("anndata")
    np.save(folder / "x.npy", x.toarray())
    yield rankgap.read_table(folder / "x.npy")
    for name, matrix in {"rows": x, "columns": x.tocsc(), "dense": x.toarray()}.items():
        with pd.option_context("future.infer_string", False):  # which anndata cannot write
            anndata.AnnData(matrix).write_h5ad(folder / f"{name}.h5ad")
        yield anndata.read_h5ad(folder / f"{name}.h5ad", backed="r")


@pytest.mark.parametrize("shape", [(600, 500), (500, 500), (400, 700)])
def test_files_are_read_in_runs_with_the_answer_from_memory(large, tmp_path, monkeypatch, shape):
    large()
    x = cells(0, *shape)
    expected = rankgap.estimate(x)
    monkeypatch.setattr(stored, "_LOADED_SHARE", 0)
    for data in stored_forms(x, tmp_path):
        steps = []
        result = rankgap.estimate(data, progress=steps.append)
        assert (result.rank, result.detectable) == (expected.rank, expected.detectable) == (10, 10)
        np.testing.assert_allclose(result.eigenvalues[:10], expected.eigenvalues[:10], rtol=0.02)
        assert any(step.startswith("pass 2 over the data |") for step in steps)


def test_a_file_is_not_loaded(large, tmp_path, monkeypatch):
    large()
    np.save(tmp_path / "x.npy", factors(np.random.default_rng(0), 4000, 1500, 3))
    monkeypatch.setattr(stored, "_LOADED_SHARE", 0)
    table = rankgap.read_table(tmp_path / "x.npy")
    tracemalloc.start()
    rank, peak = rankgap.estimate(table).rank, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rank == 3
    assert peak < table.values.nbytes


def test_a_dask_array_is_worked_on_by_the_users_cluster(large):
    distributed, array = pytest.importorskip("distributed"), pytest.importorskip("dask.array")
    large()
    dense, x = factors(np.random.default_rng(0), 500, 200, 3), cells()
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(
        processes=False, protocol="tcp://", host="127.0.0.1", **options
    ) as client:
        with distributed.get_task_stream(client) as stream:
            assert rankgap.estimate(array.from_array(dense, chunks=(250, 100))).rank == 3
        assert any("_call" in str(task["key"]) for task in stream.data)
        chunked = array.from_array(sparse.csr_matrix(x), chunks=(300, -1), asarray=False)
        assert rankgap.estimate(chunked).rank == 10


@pytest.mark.parametrize("scale", [None, True, False])
def test_the_transformer_gives_the_same_scores_for_any_rows(large, scale):
    large()
    x = cells()
    pca = rankgap.AutoPCA(scale=scale)
    scores = pca.fit_transform(x)
    np.testing.assert_allclose(pca.transform(x[:7].toarray()), scores[:7], atol=1e-2)
    if scale is None:
        assert scores.shape == (600, 10)
        return
    dense = x.toarray()[:, x.sum(axis=0) > 0]
    values = np.linalg.eigvalsh(np.corrcoef(dense.T) if scale else np.cov(dense.T))[::-1]
    np.testing.assert_allclose(pca.explained_variance_, values[: pca.n_components_], rtol=1e-3)


@pytest.mark.parametrize("declared", [False, True])
@pytest.mark.parametrize("scale", [None, False])
def test_the_transformer_takes_what_estimate_takes(large, tmp_path, monkeypatch, declared, scale):
    anndata, array = pytest.importorskip("anndata"), pytest.importorskip("dask.array")
    if declared:
        large()
    x = cells(0, 300, 200)
    expected = rankgap.AutoPCA(scale=scale).fit_transform(x)[:, :5]
    monkeypatch.setattr(stored, "_LOADED_SHARE", 0)
    chunked = array.from_array(sparse.csr_matrix(x), chunks=(150, -1), asarray=False)
    forms = [anndata.AnnData(x), rankgap.as_table(x), chunked, *stored_forms(x, tmp_path)]
    for data in forms:
        scores = rankgap.AutoPCA(scale=scale).fit_transform(data)[:, :5]
        np.testing.assert_allclose(scores, expected, atol=0.02 * expected.std())


def test_the_transformer_refuses_missing_cells_that_it_has_not_loaded():
    array = pytest.importorskip("dask.array")
    x = factors(np.random.default_rng(0), 100, 20, 2)
    pca = rankgap.AutoPCA().fit(x)
    x[3, 4] = np.nan
    for call in (pca.transform, pca.fit):
        with pytest.raises(rankgap.InputError, match="no missing"):
            call(array.from_array(x))


def test_solutions_match_the_exact_ones(large, tmp_path):
    x = factors(np.random.default_rng(0), 300, 600, 3)
    exact, table = rankgap.fit(x), rankgap.compare(x, range(1, 5))
    large()
    np.testing.assert_allclose(rankgap.fit(x).loadings, exact.loadings, atol=1e-3)
    for name in ("eigenvalue", "cumulative_variance"):
        np.testing.assert_allclose(rankgap.compare(x, range(1, 5))[name], table[name], rtol=1e-3)


def test_the_command_plots_reports_and_gives_json(large, tmp_path):
    large()
    sparse.save_npz(tmp_path / "x.npz", cells())
    outputs = ["--plot", str(tmp_path / "x.png"), "--report", str(tmp_path / "x.html")]
    done = CliRunner().invoke(app, ["estimate", str(tmp_path / "x.npz"), "--json", *outputs])
    assert json.loads(done.stdout)["rank"] == 10
    assert min((tmp_path / name).stat().st_size for name in ("x.png", "x.html")) > 10_000


def test_work_that_cannot_finish_is_refused_at_once():
    x = sparse.random_array((9000, 5000), density=0.002, rng=0)
    with pytest.raises(rankgap.InputError, match="would take hours"):
        rankgap.lrt(x)
    with pytest.raises(rankgap.InputError, match="GB of memory"):
        rankgap.estimate(sparse.coo_array((10**10, 10**10)))


@pytest.mark.parametrize("normalised", [False, True])
def test_blood_cells(real, normalised):
    x = rankgap.read_table(real / "pbmc1k").values.astype(np.float32)
    x = x[:, np.unique(x.tocsr().indices)].toarray()
    x = np.log1p(1e4 * x / x.sum(axis=1, keepdims=True)) if normalised else x
    pca = rankgap.AutoPCA()
    squares = pca.fit_transform(sparse.csr_array(x)) ** 2
    assert pca.result_.matrix == "equalised"
    assert 10 <= pca.result_.detectable <= 20
    assert np.all(np.sort(squares, axis=0)[-3:].sum(axis=0) < 0.5 * squares.sum(axis=0))
    assert rankgap.estimate(np.random.default_rng(0).permuted(x, axis=0)).detectable == 0
