"""AnnData, 10x Genomics' matrices and PLINK's genotypes, with cells or people as rows."""

import importlib
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from rankgap.core.words import listing, quoted
from rankgap.errors import InputError, option
from rankgap.io.limits import check_cells
from rankgap.io.notes import CellsAsRows, ChosenLayer
from rankgap.io.source import Source, beside
from rankgap.io.stored import Stored, compressed, matrix_of
from rankgap.io.table import Table, checked

_GENES = "Gene Expression"  # the other features are antibodies, guides and peaks


def anndata_table(data: Any, layer: str | None) -> Table:
    """An AnnData object's X, a layer, or "raw". A backed matrix is not loaded."""
    layers = [name for name in data.layers if name is not None]
    has_x = data.isbacked or data.X is not None
    name, notes = _layer(layer, ["X"] * has_x + layers + ["raw"] * (data.raw is not None))
    owner = data.raw if name == "raw" and name not in layers else data
    matrix = data.layers[name] if name in layers else owner.X
    return _annotated(matrix_of(matrix), owner.var_names, data.obs, notes)


def hdf5_table(source: Source, layer: str | None) -> Table:
    """An .h5ad file or Cell Ranger's .h5. A matrix too large to load stays in its open file."""
    file = _extra("h5py", "single-cell", "an HDF5 file").File(source.file, "r")
    if "obs" in file and "var" in file:
        table = _h5ad_table(file, layer)
        if not isinstance(table.values, Stored):
            file.close()
        return table
    with file:
        groups = [g for g in file.values() if isinstance(g, Mapping) and "barcodes" in g]
        if len(groups) != 1:
            kind = "a loom file" if "row_attrs" in file else "HDF5, but neither .h5ad nor from 10x"
            raise InputError(f"The file is {kind}, and is not read; save it as .h5ad or .npy.")
        if layer is not None:
            raise InputError(f"A 10x file has no layers; leave out {option('layer')}.")
        return _tenx_h5_table(groups[0])


def tenx_table(source: Source) -> Table:
    """Cell Ranger's matrix.mtx, with the barcodes and features beside it."""
    import pandas as pd
    from scipy.io import mminfo, mmread

    assert source.path is not None
    check_cells(max(mminfo(source.path)[:3]))
    lists = beside(source.path, "barcodes"), beside(source.path, "features", "genes")
    if lists[1] is None:
        raise InputError("The 10x folder has no features.tsv or genes.tsv; copy it there.")
    barcodes, features = (
        pd.read_csv(path, sep="\t", header=None, dtype=str, na_filter=False).to_numpy()
        for path in lists
    )
    kinds = features[:, 2] if features.shape[1] > 2 else None
    return _cells(mmread(source.path).T.tocsr(), barcodes[:, 0], features[:, :2][:, -1], kinds)


def plink_table(source: Source) -> Table:
    """The count of each variant's first allele, for each person."""
    path = source.path or Path("-")
    if absent := [end for end in (".bim", ".fam") if not path.with_suffix(end).is_file()]:
        raise InputError(
            f"PLINK's .bed needs its {' and '.join(absent)} beside it; give the unpacked files."
        )
    bed = _extra("bed_reader", "plink", "PLINK's .bed").open_bed(path)

    def read(rows: slice) -> np.ndarray:
        return np.asarray(bed.read(np.s_[rows, :], dtype="float32", order="C"))

    values = Stored(bed, bed.shape, np.dtype(np.float32), read)
    sex = np.where(bed.sex == 0, np.nan, bed.sex)  # 0 is unknown
    return Table(
        values if Stored.needed(4 * bed.iid_count * bed.sid_count) else read(slice(None)),
        tuple(bed.sid.tolist()),
        labels=tuple(bed.iid.tolist()),
        others={"fid": bed.fid.astype(object), "sex": sex},
    )


def _extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"Reading {purpose} needs {module.partition('.')[0]}; "
            f"install it with pip install 'rankgap[{extra}]'."
        ) from None


def _layer(wanted: str | None, known: list[str]) -> tuple[str, tuple[ChosenLayer, ...]]:
    name = "X" if wanted is None else wanted
    if name not in known:
        raise InputError(
            f"There is no layer {quoted(name)}; "
            f"give {option('layer')} one of {listing([quoted(other) for other in known])}."
        )
    return name, (ChosenLayer(name, tuple(known)),) * (len(known) > 1)


def _annotated(values: Any, names: Any, obs: Any, notes: tuple[ChosenLayer, ...]) -> Table:
    from rankgap.io.frames import frame_columns

    names = tuple(map(str, names))
    return Table(checked(values), names, notes, obs.index, others=frame_columns(obs))


def _h5ad_table(file: Any, layer: str | None) -> Table:
    """Element by element, because `anndata.read_h5ad` loads every layer even when backed."""
    io = _extra("anndata.io", "single-cell", "an .h5ad file")
    paths = {"X": "X", **{name: f"layers/{name}" for name in file.get("layers", ())}}
    paths = {name: path for name, path in ({"raw": "raw/X"} | paths).items() if path in file}
    name, notes = _layer(layer, sorted(paths, key=lambda name: (name != "X", name == "raw")))
    element = file[paths[name]]
    sparse = isinstance(element, Mapping)
    if Stored.needed(sum(part.nbytes for part in (element.values() if sparse else [element]))):
        values = compressed(element) if sparse else Stored.of(element)
    else:
        values = io.read_elem(element)
    var = io.read_elem(file["raw/var" if paths[name] == "raw/X" else "var"])
    return _annotated(values, var.index, io.read_elem(file["obs"]), notes)


def _tenx_h5_table(group: Any) -> Table:
    from scipy import sparse

    check_cells(len(group["data"]))
    # Genes by cells in compressed columns is cells by genes in compressed rows.
    parts = tuple(group[name][:] for name in ("data", "indices", "indptr"))
    matrix = sparse.csr_array(parts, shape=tuple(group["shape"][:][::-1]))
    matrix.check_format()
    newer = "features" in group
    names = group["features/name" if newer else "gene_names"].asstr()[:]
    kinds = group["features/feature_type"].asstr()[:] if newer else None
    return _cells(matrix, group["barcodes"].asstr()[:], names, kinds)


def _cells(matrix: Any, barcodes: np.ndarray, names: np.ndarray, kinds: np.ndarray | None) -> Table:
    if matrix.shape != (len(barcodes), len(names)):
        raise InputError(
            f"The matrix has {matrix.shape[1]:,} rows and {matrix.shape[0]:,} columns, beside "
            f"{len(names):,} features and {len(barcodes):,} barcodes; "
            "give files that belong together."
        )
    genes = np.ones(len(names), bool) if kinds is None or _GENES not in kinds else kinds == _GENES
    values = checked(matrix if genes.all() else matrix[:, genes])
    return Table(values, tuple(names[genes]), (CellsAsRows(int((~genes).sum())),), tuple(barcodes))
