"""Arrays and DataFrames as tables."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from rankgap.errors import InputError
from rankgap.io.objects import as_table

VALUES = np.random.default_rng(0).normal(size=(12, 3))


@pytest.mark.parametrize("dtype", ["float64", "float32", "int16", "bool"])
def test_numbers_are_not_copied(dtype):
    values = (VALUES * 9).astype(dtype)
    for data in (values, pd.DataFrame(values, copy=False)):
        table = as_table(data)
        assert table.values.dtype == dtype
        assert np.shares_memory(table.values, values)
    assert as_table(table) is table


def test_sparse_data_stay_sparse():
    matrix = sparse.csr_array(VALUES)
    assert as_table(matrix).values is matrix
    frame = pd.DataFrame(VALUES).astype(pd.SparseDtype(float, 0))
    np.testing.assert_array_equal(as_table(frame).values.toarray(), VALUES)


@pytest.mark.parametrize(
    "data",
    [np.ma.masked_equal([[1, 9], [3, 4]], 9), [[1, None], [3, 4]], [["1", "nan"], ["3", "4"]]],
)
def test_missing_cells_become_nan(data):
    np.testing.assert_array_equal(as_table(data).values, [[1, np.nan], [3, 4]])


def test_arrays_do_not_import_pandas():
    code = "import sys, rankgap.io.objects as t; t.as_table([[1]]); print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (VALUES * 1j, "complex"),
        (pd.DataFrame(VALUES * 1j), "complex"),
        (sparse.csr_array(VALUES * 1j), "complex"),
        (VALUES[0], "1-dimensional"),
        (pd.Series([1.0, 2.0]), "1-dimensional"),
        (VALUES[None], "3-dimensional"),
        ([[1, 2], [3]], "differ in length"),
        ([], "empty"),
        (pd.DataFrame(columns=["a"]), "empty"),
        ("data.csv", "single str"),
        ([[1, "x"]], "not all real numbers"),
        (pd.DataFrame({"a": ["x", "y"]}), "No column holds variables"),
        (pd.DataFrame({"a": [1, "x", 3], "b": 1.5}), "Row 2, column 'a': 'x'"),
    ],
)
def test_unusable_input(data, message):
    with pytest.raises(InputError, match=message):
        as_table(data)


def test_column_types():
    frame = pd.DataFrame(
        {
            "nullable": pd.array([1, None, 7], dtype="Int64"),
            "flag": pd.array([True, False, None], dtype="boolean"),
            "plain flag": [True, False, True],
            "arrow": pd.array([0.5, None, 2], dtype="double[pyarrow]"),
            "strings": ["1.5", " 2,000.5", "NA"],
            "objects": [1, None, 0.1],
            "category": pd.Categorical([5, 1, None]),
            "rating": pd.Categorical(["high", None, "low"], ["low", "high"], ordered=True),
            "answer": ["yes", "No", None],
        },
        index=[4, 4, 2],
    )
    before, nan = frame.copy(), np.nan
    table = as_table(frame)
    expected = [
        [1, 1, 1, 0.5, 1.5, 1, 5, 2, 1],
        [nan, 0, 0, nan, 2000.5, nan, 1, nan, 0],
        [7, nan, 1, 2, nan, 0.1, nan, 1, nan],
    ]
    np.testing.assert_array_equal(table.values, expected)
    assert table.names == tuple(frame)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    "labels",
    [
        pd.date_range("2020", periods=12, tz="UTC"),
        pd.period_range("2020-01", periods=12, freq="M"),
        pd.date_range("2020", periods=12).date,
        list("abcdefghijkl"),
        pd.Categorical(list("ab") * 6),
        range(1, 13),
        range(196001, 196013),
    ],
)
def test_labels_are_set_aside(labels):
    frame = pd.DataFrame(VALUES.astype("float32"), columns=["a", "a", "b"])
    frame.insert(1, "which", labels)
    table = as_table(frame)
    np.testing.assert_array_equal(table.values, VALUES.astype("float32"), strict=True)
    assert table.names == ("a", "a", "b")
    assert "'which'" in str(table.notes[0])


def test_a_single_column_of_answers():
    assert as_table(pd.DataFrame({"a": ["yes", "no", "yes"]})).values.tolist() == [[1], [0], [1]]


def test_row_of_transformation_codes_is_skipped():
    frame = pd.DataFrame(np.vstack([[5, 5, 2], VALUES]), columns=["a", "b", "c"])
    frame.insert(0, "sasdate", ["Transform:", *(f"{i}/1/1959" for i in range(1, 13))])
    table = as_table(frame)
    np.testing.assert_array_equal(table.values, VALUES)
    assert "Transform:" in str(table.notes[0])


@pytest.mark.parametrize("wrap", [list, tuple])
def test_rows_keep_their_masks(wrap):
    rows = wrap([np.ma.masked_equal([1, 9999], 9999), [3, 4], np.ma.masked_equal([9999, 6], 9999)])
    np.testing.assert_array_equal(as_table(rows).values, [[1, np.nan], [3, 4], [np.nan, 6]])


def test_polars_and_arrow():
    frame = pl.DataFrame(
        {
            "name": ["x", "y", "z"],
            "a": [1, None, 7],
            "b": [0.5, 2.5, 1.0],
            "size": pl.Series(["big", "small", "big"], dtype=pl.Enum(["small", "big"])),
        }
    )
    for data in (frame, frame.lazy(), frame.to_arrow()):
        table = as_table(data)
        np.testing.assert_array_equal(table.values, [[1, 0.5, 2], [np.nan, 2.5, 1], [7, 1, 2]])
        assert (table.names, table.labels) == (("a", "b", "size"), ("x", "y", "z"))


def test_row_labels_and_other_columns():
    frame = pd.DataFrame(VALUES).assign(sex=[None, *"FM" * 5, "F"], batch=[1, 2, 2] * 4)
    frame.index = pd.date_range("2020", periods=12)
    table = as_table(frame)
    assert table.labels.equals(frame.index)
    assert table.others["sex"][:3].tolist() == [None, "F", "M"]
    np.testing.assert_array_equal(table.others["batch"], [1.0, 2, 2] * 4, strict=True)
    assert as_table(pd.DataFrame(VALUES)).labels is None
