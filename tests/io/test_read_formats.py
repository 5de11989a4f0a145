"""Workbooks, Parquet, .npy, Matrix Market, standard input, damaged files and limits."""

import gzip
import io
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

from rankgap.errors import InputError
from rankgap.io import limits
from rankgap.io.read import read_table

VALUES = np.random.default_rng(0).normal(size=(12, 3)).round(3)
FRAME = pd.DataFrame(VALUES, columns=["a", "b", "c"], index=pd.date_range("2020", periods=12))
MARKET = b"%%MatrixMarket matrix coordinate real general\n"


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data"


def test_workbook(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["About these data"]).to_excel(book, sheet_name="About", header=False)
        FRAME.to_excel(book, sheet_name="Data", startrow=2, startcol=1)
        typed = FRAME.assign(b=[f"{x:.4f}".replace(".", ",") for x in FRAME.b])
        typed.to_excel(book, sheet_name="Typed")
        FRAME.corr().to_excel(book, sheet_name="Correlations")
    for sheet, said in ((None, "Data"), ("Typed", "Typed"), ("3", "Typed")):
        table = read_table(path, sheet=sheet)
        np.testing.assert_array_equal(table.values, VALUES)
        assert table.names == ("a", "b", "c")
        assert f"Read sheet '{said}'" in str(table.notes[0])
    matrix = read_table(path, sheet="Correlations", square=True)
    np.testing.assert_allclose(matrix.values, FRAME.corr())
    with pytest.raises(InputError, match="--sheet one of 'About', 'Data'"):
        read_table(path, sheet="Other")


def test_parquet(path):
    FRAME.astype("float32").assign(name=list("abcdefghijkl")).to_parquet(path)
    table = read_table(path, drop=["c"])
    np.testing.assert_array_equal(table.values, VALUES[:, :2].astype("float32"), strict=True)
    assert read_table(path, transpose=True).names == tuple("abcdefghijkl")


@pytest.mark.parametrize("transpose", [False, True])
def test_npy_is_mapped_read_only(path, transpose):
    path.write_bytes(saved(lambda file: np.save(file, VALUES)))
    values = read_table(path, transpose=transpose).values
    assert isinstance(values, np.memmap)
    assert not values.flags.writeable
    np.testing.assert_array_equal(values, VALUES.T if transpose else VALUES)


def test_npy_of_eigenvalues(path):
    path.write_bytes(saved(lambda file: np.save(file, [3.0, 2.0, 1.0])))
    assert read_table(path, square=True).values.shape == (3, 1)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_matrix_market_stays_sparse(path, pack):
    path.write_bytes(pack(saved(lambda file: mmwrite(file, sparse.coo_array(VALUES)))))
    np.testing.assert_array_equal(read_table(path, transpose=True).values.toarray(), VALUES.T)


@pytest.mark.parametrize("write", [FRAME.to_csv, FRAME.to_parquet, lambda f: np.save(f, VALUES)])
def test_standard_input(monkeypatch, write):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved(write))))
    np.testing.assert_array_equal(read_table("-").values, VALUES)


DAMAGED = {
    "empty": (b"", "is empty"),
    "junk": (np.random.default_rng(0).bytes(2000), "not text"),
    "zeros": (bytes(100), "not text"),
    "gzip": (gzip.compress(saved(FRAME.to_csv))[:-20], "readable gzip"),
    "workbook": (saved(FRAME.to_excel)[:-300], "readable workbook"),
    "old workbook": (b"\xd0\xcf\x11\xe0" + bytes(20), "readable workbook"),
    "parquet": (saved(FRAME.to_parquet)[:-50], "readable Parquet"),
    "npy": (saved(lambda file: np.save(file, VALUES))[:-8], "readable .npy"),
    "pickle": (saved(lambda file: np.save(file, np.array([[{}]]))), "readable .npy"),
    "cube": (saved(lambda file: np.save(file, np.ones((2, 2, 2)))), "3-dimensional"),
    "market": (MARKET + b"3 3 2\n1 1 1.0\n", "readable Matrix Market"),
    "market entries": (MARKET + b"90000 90000 400000000\n1 1 1.0\n", "promises"),
    "market size": (MARKET + b"9000000000 3 1\n1 1 1.0\n", "limit is"),
}


@pytest.mark.parametrize("fault", DAMAGED)
def test_damaged_file(path, fault):
    content, message = DAMAGED[fault]
    path.write_bytes(content)
    with pytest.raises(InputError, match=message) as caught:
        read_table(path)
    assert "\n" not in str(caught.value)


def test_missing_file_and_directory(path):
    for wrong in (path, path.parent):
        with pytest.raises(InputError, match="Cannot read"):
            read_table(wrong)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS"])
def test_limits(monkeypatch, path, pack, limit):
    monkeypatch.setattr(limits, limit, 1000)
    path.write_bytes(pack(b"1,2,3\n" * 500))
    with pytest.raises(InputError, match="limit is"):
        read_table(path)


def test_public_data_match_pandas(real):
    for name in ("fred_md_full", "fred_qd", "nci60", "holzinger9", "harman74_cor_n145"):
        table = read_table(real / f"{name}.csv", square="_cor_" in name)
        frame = pd.read_csv(real / f"{name}.csv")
        np.testing.assert_allclose(table.values, frame, rtol=1e-12)
        assert (table.names, table.notes) == (tuple(frame), ())
