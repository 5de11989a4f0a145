"""Choosing columns, and naming the codes of missing cells."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from rankgap.errors import InputError
from rankgap.io.objects import as_table
from rankgap.io.read import read_table

NAMES = ["Q1", "Q2", "Q3", "B[1]", "B[2]", "a-b", "x, y", "age"]
FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 8)).round(2), columns=NAMES)
CHOICES = [
    ("Q1,age", ["Q1", "age"]),
    (["age", "Q2"], ["Q2", "age"]),
    ("Q2:B[1]", ["Q2", "Q3", "B[1]"]),
    ("Q1-Q3, age", ["Q1", "Q2", "Q3", "age"]),
    ("Q3..Q2", ["Q2", "Q3"]),
    ("2-4", ["Q2", "Q3", "B[1]"]),
    ([1, 8], ["Q1", "age"]),
    ("Q?,B[*", NAMES[:5]),
    (["a-b", "x, y"], ["a-b", "x, y"]),
    ("B[2]-a-b", ["B[2]", "a-b"]),
]


@pytest.mark.parametrize(("wanted", "names"), CHOICES)
def test_names_positions_ranges_and_patterns(read, wanted, names):
    content = FRAME.to_csv(index=False)
    tables = as_table(FRAME, columns=wanted), as_table(read(content), columns=wanted)
    for table in (*tables, read(content, columns=wanted)):
        np.testing.assert_array_equal(table.values, FRAME[names])
        assert table.names == tuple(names)
        assert set(table.others) == set(NAMES) - set(names)
    assert read(content, drop=wanted).names == tuple(name for name in NAMES if name not in names)


@pytest.mark.parametrize("wanted", ["Q9", "Z*", "Q1:Q9", "9", "0"])
def test_a_choice_that_matches_nothing(read, wanted):
    for keyword in ("columns", "drop"):
        with pytest.raises(InputError, match=f"no column.*--{keyword} one of 'Q1'"):
            read(FRAME.to_csv(index=False), **{keyword: wanted})


def test_a_label_is_a_variable_only_when_named(read):
    frame = FRAME.assign(group=np.arange(12) % 3, note=["oops", *range(11)])
    content = frame.to_csv(index=False)
    assert read(content, columns="age:group").names == ("age",)
    assert read(content, columns="age,group").names == ("age", "group")
    for wanted in ("age,group", ["age", "group"]):
        table = as_table(read(content, drop="note"), columns=wanted)
        np.testing.assert_array_equal(table.values, frame[["age", "group"]])


def test_columns_of_bare_matrices(tmp_path):
    values = FRAME.to_numpy()
    np.save(tmp_path / "x.npy", values)
    np.testing.assert_array_equal(
        read_table(tmp_path / "x.npy", drop="1,3-7").values, values[:, [1, 7]]
    )
    assert as_table(values, columns="*").values is values
    table = as_table(sparse.coo_array(values), columns="2-3,8")
    np.testing.assert_array_equal(table.values.toarray(), values[:, [1, 2, 7]])
    assert table.names == ("column 2", "column 3", "column 8")


CODED, EXPECTED = (
    [[1, -99.99, 3], [9, 5, 0], [2, 4, 7]],
    [[1, np.nan, 3], [np.nan, 5, 0], [2, 4, 7]],
)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("form", [np.array, pd.DataFrame, sparse.csc_array, as_table])
def test_numeric_codes(form, dtype):
    values = np.array(CODED, dtype)
    table = as_table(form(values), missing=["-99.99", 9])
    found = table.values.toarray() if sparse.issparse(table.values) else table.values
    np.testing.assert_array_equal(found, np.array(EXPECTED, dtype), strict=True)
    np.testing.assert_array_equal(values, np.array(CODED, dtype))
    assert str(table.notes[-1]) == "Read -99.99, 9 as missing in 2 cells."
    assert as_table(table, missing=[-99.99, 9]).notes == table.notes


def test_zero_as_a_code_in_sparse_data():
    values = as_table(sparse.csr_array([[0, 2], [3, 0]]), missing=0).values
    np.testing.assert_array_equal(values, [[np.nan, 2], [3, np.nan]])


def test_words_as_codes(read):
    rows = [[1, "<LOD", 3], ["(x)", 5, 0], [2, 4, 7]]
    frame, words = pd.DataFrame(rows, columns=list("abc")), ["<lod", "(x)"]
    tables = as_table(rows, missing=words), as_table(frame, missing=words)
    for table in (*tables, read(frame.to_csv(index=False), missing=words)):
        np.testing.assert_array_equal(table.values, EXPECTED)


def test_codes_reach_the_other_columns():
    frame = FRAME.assign(age=[-99, *range(30, 52, 2)], sex=["unknown", *"FM" * 5, "F"])
    others = as_table(as_table(frame), columns="Q*", missing=[-99, "unknown"]).others
    assert np.isnan(others["age"]).tolist() == [True] + [False] * 11
    assert others["sex"][:2].tolist() == [None, "F"]


def test_a_comma_in_a_code_is_a_question():
    with pytest.raises(InputError, match="one code or several"):
        as_table(FRAME, missing="8,9")
