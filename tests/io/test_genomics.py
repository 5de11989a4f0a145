"""AnnData, 10x, PLINK, matrices that are not loaded, and the memory limit."""

import gzip
import sys

import anndata
import bed_reader
import dask.array
import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import mmwrite

from rankgap.errors import InputError
from rankgap.io import limits, stored
from rankgap.io.objects import as_table
from rankgap.io.read import read_table
from rankgap.io.stored import Stored

# anndata 0.12.6 sets options that pandas 3 has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:The .* option is deprecated")

COUNTS = np.random.default_rng(0).poisson(0.7, (12, 7)).astype("float32")
CELLS, GENES = tuple(f"cell{i}" for i in range(12)), tuple(f"gene{j}" for j in range(7))


def dense(values):
    values = values[:] if isinstance(values, Stored) else values
    return values.toarray() if sparse.issparse(values) else values


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(stored, "memory_limit", lambda: 100)


@pytest.fixture(params=[sparse.csr_matrix, sparse.csc_matrix, np.array])
def h5ad(request, tmp_path):
    # anndata 0.12.6 cannot write the strings of pandas 3.
    with pd.option_context("future.infer_string", False):
        obs = pd.DataFrame(
            {"batch": pd.Categorical([1, 2] * 6), "depth": COUNTS.sum(1)}, list(CELLS)
        )
        data = anndata.AnnData(request.param(COUNTS), obs, pd.DataFrame(index=list(GENES)))
        data.raw = data.copy()
        data = data[:, :5].copy()
        data.layers["double"] = data.X * 2
        data.write_h5ad(tmp_path / "cells.h5ad")
    return tmp_path / "cells.h5ad", request.param is not np.array


LAYERS = {None: COUNTS[:, :5], "double": 2 * COUNTS[:, :5], "raw": COUNTS}


@pytest.mark.parametrize("layer", LAYERS)
def test_anndata_in_memory_and_on_disk(h5ad, layer):
    path, is_sparse = h5ad
    for table in (read_table(path, layer=layer), as_table(anndata.read_h5ad(path), layer=layer)):
        assert sparse.issparse(table.values) == is_sparse
        np.testing.assert_array_equal(dense(table.values), LAYERS[layer], strict=True)
        assert (table.names, tuple(table.labels)) == (GENES[: LAYERS[layer].shape[1]], CELLS)
        assert table.others["batch"][:2].tolist() == ["1", "2"]
    with pytest.raises(InputError, match="--layer one of 'X', 'double', 'raw'"):
        read_table(path, layer="counts")


def test_backed_anndata_is_not_loaded(h5ad, little_memory):
    path, is_sparse = h5ad
    backed = anndata.read_h5ad(path, backed="r")
    for layer in (None, "raw"):
        for table in (as_table(backed, layer=layer), read_table(path, layer=layer)):
            assert isinstance(table.values, Stored)
            assert sparse.issparse(table.values[3:8]) == is_sparse
            np.testing.assert_array_equal(dense(table.values[3:8]), LAYERS[layer][3:8])
    chosen = as_table(backed, columns="gene1,gene4").values
    np.testing.assert_array_equal(dense(chosen[2:]), COUNTS[2:, [1, 4]])


def test_a_dask_array_is_computed_only_where_it_is_sliced():
    seen = []

    def watch(block, block_id=None):
        seen.append(block_id)
        return block

    array = dask.array.from_array(COUNTS, chunks=(4, 7)).map_blocks(watch, meta=COUNTS[:0, :0])
    values = as_table(array, columns="2-4", missing=1).values
    assert (values.shape, seen) == ((12, 3), [])
    np.testing.assert_array_equal(values[4:7], np.where(COUNTS == 1, np.nan, COUNTS)[4:7, 1:4])
    assert seen == [(1, 0)]


@given(st.lists(st.integers(0, 11), max_size=9) | st.slices(12), st.slices(7), st.booleans())
def test_a_stored_matrix_slices_as_an_array_does(rows, columns, is_sparse):
    matrix = Stored.of(sparse.csr_array(COUNTS) if is_sparse else COUNTS)
    rows = rows if isinstance(rows, slice) else np.array(rows, int)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stored, "_RUN_ENTRIES", 21)
        np.testing.assert_array_equal(dense(matrix[rows, columns]), COUNTS[rows][:, columns])


def test_codes_do_not_load_a_large_npy(tmp_path, little_memory):
    np.save(tmp_path / "x.npy", COUNTS)
    values = read_table(tmp_path / "x.npy", missing=2, drop="3").values
    assert isinstance(values, Stored)
    np.testing.assert_array_equal(values[:], np.delete(np.where(COUNTS == 2, np.nan, COUNTS), 2, 1))


KINDS = ["Gene Expression"] * 6 + ["Antibody Capture"]


@pytest.mark.parametrize(("prefix", "newer"), [("", True), ("", False), ("GSM1_", True)])
def test_10x_folder_has_cells_as_rows(tmp_path, prefix, newer):
    end, opener, p = (".gz", gzip.open, 6) if newer else ("", open, 7)
    features = [f"ENSG{j}\t{GENES[j]}" + f"\t{KINDS[j]}" * newer for j in range(7)]
    for name, lines in (("barcodes", CELLS), ("features" if newer else "genes", features)):
        with opener(tmp_path / f"{prefix}{name}.tsv{end}", "wt") as file:
            file.write("\n".join(lines) + "\n")
    with opener(matrix := tmp_path / f"{prefix}matrix.mtx{end}", "wb") as file:
        mmwrite(file, sparse.coo_array(COUNTS.T))
    for table in (read_table(tmp_path), read_table(matrix), read_table(matrix, transpose=True)):
        np.testing.assert_array_equal(table.values.toarray(), COUNTS[:, :p])
        assert (table.names, table.labels) == (GENES[:p], CELLS)


@pytest.mark.parametrize("newer", [True, False])
def test_10x_h5_has_cells_as_rows(tmp_path, newer):
    matrix = sparse.csc_array(COUNTS.T)
    parts = {name: getattr(matrix, name) for name in ("data", "indices", "indptr", "shape")}
    names = (
        {"features/name": GENES, "features/feature_type": KINDS} if newer else {"gene_names": GENES}
    )
    with h5py.File(tmp_path / "cells.h5", "w") as file:
        group = file.create_group("matrix" if newer else "GRCh38")
        group.update(
            parts | {k: np.array(v, "S") for k, v in (names | {"barcodes": CELLS}).items()}
        )
    table = read_table(tmp_path / "cells.h5")
    np.testing.assert_array_equal(table.values.toarray(), COUNTS[:, : 7 - newer])
    assert (table.names, table.labels) == (GENES[: 7 - newer], CELLS)


def test_other_hdf5_is_named(tmp_path):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file["x"] = COUNTS
    with pytest.raises(InputError, match="HDF5, but neither"):
        read_table(tmp_path / "x.h5")


def test_blood_cells(real):
    table = read_table(real / "pbmc1k")
    assert (table.values.shape, table.values.nnz) == ((996, 33538), 1102741)
    assert (table.names[0], table.labels[0]) == ("MIR1302-2HG", "AAACCTGAGCGCTCCA-1")


@pytest.fixture
def bed(tmp_path):
    genotypes = np.where(COUNTS > 2, np.nan, COUNTS)
    bed_reader.to_bed(tmp_path / "people.bed", genotypes, {"iid": CELLS, "sid": GENES})
    return tmp_path / "people.bed", genotypes


def test_plink(bed, request):
    path, genotypes = bed
    table = read_table(path)
    np.testing.assert_array_equal(table.values, genotypes, strict=True)
    assert (table.names, table.labels) == (GENES, CELLS)
    request.getfixturevalue("little_memory")
    np.testing.assert_array_equal(read_table(path).values.read(slice(2, 9)), genotypes[2:9])
    path.with_suffix(".fam").unlink()
    with pytest.raises(InputError, match=r"needs its \.fam"):
        read_table(path)


def test_a_missing_extra_is_named(bed, h5ad, monkeypatch):
    for module, path, extra in (("bed_reader", bed[0], "plink"), ("h5py", h5ad[0], "single-cell")):
        monkeypatch.setitem(sys.modules, module, None)
        with pytest.raises(InputError, match=rf"needs {module}.*rankgap\[{extra}\]"):
            read_table(path)


GB = 10**9
JOBS = {
    "container": ("0::/\n", {"memory.max": GB}, {}),
    "job above its step": (
        "0::/job/step\n",
        {"job/memory.max": GB, "job/step/memory.max": "max"},
        {},
    ),
    "version 1": ("5:cpu:/x\n4:memory:/job\n", {"memory/job/memory.limit_in_bytes": GB}, {}),
    "version 1 in Docker": ("4:memory:/docker/abc\n", {"memory/memory.limit_in_bytes": GB}, {}),
    "Slurm by node": ("", {}, {"SLURM_MEM_PER_NODE": "954"}),
    "Slurm by CPU": ("", {}, {"SLURM_MEM_PER_CPU": "477", "SLURM_CPUS_ON_NODE": "2"}),
}


@pytest.mark.parametrize("job", JOBS)
def test_the_memory_check_respects_a_limit(tmp_path, monkeypatch, job):
    own, files, environment = JOBS[job]
    for name, content in {"own": own, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}".strip() + "\n" * bool(content))
    monkeypatch.setattr(limits, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(limits, "_GROUPS", tmp_path)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    limits.check_decomposition(10_000, 4000)
    with pytest.raises(InputError, match=r"need 1\.4 GB.*may use 1\.0 GB"):
        limits.check_decomposition(10_000, 5000)
