"""SPSS, Stata, SAS, archives, hidden and scattered sheets, and formats that are not read."""

import bz2
import gzip
import io
import lzma
import pickle
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from scipy import sparse
from scipy.io import savemat

from rankgap.errors import InputError
from rankgap.io import limits, workbook
from rankgap.io.read import read_table

VALUES = np.random.default_rng(0).integers(1, 6, (20, 3)).astype(float)
FRAME = pd.DataFrame(VALUES, columns=["A", "B", "C"])
CSV = FRAME.to_csv(index=False).encode()
RATINGS = {1.0: "Hate", 2.0: "Dislike", 3.0: "Not sure", 4.0: "Like", 5.0: "Love"}


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "por": pyreadstat.write_por,
    "dta": lambda frame, path: frame.to_stata(path, write_index=False, version=118),
    "old dta": lambda frame, path: frame.to_stata(path, write_index=False, version=114),
    "xpt": pyreadstat.write_xport,
    "feather": lambda frame, path: frame.to_feather(path),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_typed_files(tmp_path, read, kind):
    frame = FRAME.mask(FRAME == 2).assign(NAME=[f"p{i}" for i in range(20)])
    WRITERS[kind](frame, tmp_path / "data")
    content = (tmp_path / "data").read_bytes()
    for table in (read(content), read(zipped({"data": content}))):
        np.testing.assert_array_equal(table.values, frame[["A", "B", "C"]])
        assert (table.names, table.labels[1]) == (("A", "B", "C"), "p1")
    with pytest.raises(InputError, match="not a readable"):
        read(content[:300])


def test_a_sas_data_set():
    """pyreadstat cannot write this format, so the `readstat` command converted the sample."""
    table, i = read_table(Path(__file__).with_name("squares.sas7bdat.gz")), np.arange(12)
    assert (table.names, table.labels[1]) == (("A", "B"), "p1")
    np.testing.assert_array_equal(table.values.T, [i / 4, np.where(i == 3, np.nan, i**2)])


def test_spss_missing_values_and_labels(tmp_path):
    frame, expected = FRAME.assign(region=[1.0, 2, 3, 1] * 5), VALUES.copy()
    for i, code in enumerate([9, -98, 8]):
        frame.iloc[i, i], expected[i, i] = code, np.nan
    labels = {"A": RATINGS, "B": RATINGS, "C": RATINGS | {8.0: "Refused"}}
    pyreadstat.write_sav(
        frame,
        tmp_path / "data.sav",
        missing_ranges={"A": [9], "B": [{"lo": -99, "hi": -90}]},
        variable_value_labels=labels | {"region": {1.0: "North", 2.0: "South", 3.0: "East"}},
        variable_measure=dict.fromkeys("ABC", "ordinal") | {"region": "nominal"},
    )
    table = read_table(tmp_path / "data.sav")
    np.testing.assert_array_equal(table.values, expected)
    assert str(table.notes[0]) == "Read 9, -98, 8 ('Refused') as missing in 3 cells."
    assert table.others["region"][:2].tolist() == ["North", "South"]


def test_stata_extended_missing_values(tmp_path):
    frame = FRAME.astype(object)
    frame.iloc[0, 0] = "a"
    path, labels = tmp_path / "data.dta", {"B": {int(k): v for k, v in RATINGS.items()}}
    pyreadstat.write_dta(
        frame, path, missing_user_values={"A": ["a"]}, variable_value_labels=labels
    )
    np.testing.assert_array_equal(read_table(path).values.ravel(), [np.nan, *VALUES.ravel()[1:]])


PACKED = {
    "zip": zipped({"folder/": "", "folder/a.csv": CSV, "__MACOSX/._a.csv": "x", "README.txt": "x"}),
    "zipped workbook": zipped({"a.xlsx": saved(lambda file: FRAME.to_excel(file, index=False))}),
    "zipped gzip": zipped({"a.csv.gz": gzip.compress(CSV, mtime=0)}),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "npz": saved(lambda file: np.savez(file, VALUES)),
    "npz with labels": saved(lambda f: np.savez_compressed(f, y=np.array([{}, {}]), X=VALUES)),
}


@pytest.mark.parametrize("kind", PACKED)
def test_archives(read, kind):
    np.testing.assert_array_equal(read(PACKED[kind]).values, VALUES)


def test_sparse_npz_stays_sparse(read):
    content = saved(lambda file: sparse.save_npz(file, sparse.csr_array(VALUES)))
    np.testing.assert_array_equal(read(content).values.toarray(), VALUES)


def test_several_members_are_a_question(read):
    archives = {
        "b.csv": zipped({"a.csv": "x,y\n1,2\n", "data/b.csv": CSV}),
        "b": saved(lambda file: np.savez(file, a=VALUES + 1, b=VALUES)),
    }
    for name, content in archives.items():
        with pytest.raises(InputError, match=r"holds 'a.*--sheet"):
            read(content)
        np.testing.assert_array_equal(read(content, sheet=name).values, VALUES)
    with pytest.raises(InputError, match="holds 'X'"):
        read(saved(lambda file: np.savez(file, X=VALUES)), sheet="Y")


def test_a_zip_is_measured_before_it_is_unpacked(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="limit is"):
        read(zipped({"a.csv": b"1,2,3\n" * 500}))


UNREAD = {
    "R data": gzip.compress(b"X\n\0\0\0\3\0\4\3\0", mtime=0),
    "RData": gzip.compress(b"RDX3\nX\n", mtime=0),
    "MATLAB": saved(lambda file: savemat(file, {"x": VALUES})),
    "pickle": pickle.dumps(FRAME),
    "JSON": FRAME.to_json().encode(),
    "HTML": FRAME.to_html().encode(),
    "PDF": b"%PDF-1.7\n1 0 obj\n",
    "SQLite": b"SQLite format 3\0",
    "VCF": b"##fileformat=VCFv4.2\n",
    "Word": zipped({"[Content_Types].xml": "", "word/document.xml": ""}),
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\nsize 12\n",
}


@pytest.mark.parametrize("kind", UNREAD)
def test_a_format_that_is_not_read_is_named(read, kind):
    with pytest.raises(InputError, match=f"{kind}.*is not read"):
        read(UNREAD[kind])


def book_with(edit):
    book = openpyxl.Workbook()
    book.active.title = "Data"
    for row in [list(FRAME), *VALUES.tolist()]:
        book.active.append(row)
    edit(book)
    return saved(book.save)


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_hidden_sheets_are_read_only_by_name(read, state):
    def hide(book):
        sheet = book.create_sheet("Lookup", 0)
        for row in (["u", "v"], [1.5, 7], [2.5, 3]):
            sheet.append(row)
        sheet.sheet_state, book.active = state, 1

    content = book_with(hide)
    for sheet in (None, "1"):
        np.testing.assert_array_equal(read(content, sheet=sheet).values, VALUES)
    assert read(content, sheet="Lookup").names == ("u", "v")


@pytest.mark.parametrize(("cell", "value"), [("AZ1048576", " "), ("XFD900", "the end")])
def test_a_far_cell_costs_no_memory(read, monkeypatch, cell, value):
    content = book_with(lambda book: book.active.__setitem__(cell, value))
    monkeypatch.delattr(workbook, "_rows")  # Calamine would hold the whole rectangle
    monkeypatch.setattr(limits, "MAX_CELLS", 200)
    np.testing.assert_array_equal(read(content).values, VALUES)


def test_a_sheet_that_starts_late_keeps_its_row_numbers(read):
    frame = FRAME.astype(object)
    frame.iloc[2, 1] = "oops"
    with pytest.raises(InputError, match="Row 9, column 'B'"):
        read(saved(lambda file: frame.to_excel(file, startrow=5, startcol=3, index=False)))
