"""Covariance and correlation matrices, and lists of eigenvalues."""

import itertools

import numpy as np
import pytest

from rankgap.errors import InputError
from rankgap.io.read import read_table

COVARIANCE = np.cov(np.random.default_rng(1).normal(size=(5, 30)) + np.linspace(-1, 1, 30))
SD = np.sqrt(COVARIANCE.diagonal())
CORRELATION = (COVARIANCE / np.outer(SD, SD)).round(3)
NAMES = ("u", "v", "w", "x", "y")
PARTS = {
    "whole": np.ones((5, 5), bool),
    "lower": np.tri(5, dtype=bool),
    "upper": np.tri(5, dtype=bool).T,
    "strictly lower": np.tri(5, k=-1, dtype=bool),
    "strictly upper": np.tri(5, k=-1, dtype=bool).T,
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "matrix.txt").write_text(content)
        return read_table(tmp_path / "matrix.txt", square=True, **options)

    return read


def written(matrix, part, sep, ragged, header, labels):
    lines = [sep.join([""] * bool(labels) + list(header))] if header else []
    for i in range(5):
        cells = [str(x) if shown else "" for x, shown in zip(matrix[i], part[i], strict=True)]
        line = sep.join([labels[i], *cells] if labels else cells)
        lines.append(line.rstrip(sep) if ragged else line)
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize(("sep", "ragged"), [(",", False), (",", True), (" ", True)])
def test_every_layout_of_correlations(read, part, sep, ragged):
    expected = np.where(PARTS[part], CORRELATION, np.nan)
    for header, labels in [*itertools.product([(), NAMES], repeat=2), ("12345", "12345")]:
        content = written(CORRELATION, PARTS[part], sep, ragged, header, labels)
        for title in ("", "Table 1\n"):
            table = read(title + content + "N = 30\n" * bool(title))
            np.testing.assert_array_equal(table.values, expected, err_msg=title + content)
            assert table.names == (tuple(header or labels) or None), title + content


@pytest.mark.parametrize("part", ["whole", "lower", "upper"])
@pytest.mark.parametrize("scale", [1e-4, 1, 50])
def test_covariances_keep_their_diagonal(read, part, scale):
    content = written(COVARIANCE * scale, PARTS[part], ",", True, (), ())
    expected = np.where(PARTS[part], COVARIANCE * scale, np.nan)
    np.testing.assert_array_equal(read(content).values, expected)


def test_table_from_a_paper(read):
    table = read(
        "Variable\t1\t2\t3\n1. Fear\t-\n2. Low mood\t.45\t-\n3. Sleep\t-.20\t.31\t-\n"
        "M\t3.1\t2.2\t4.5\nSD\t1.1\t0.9\t1.3\nNote. N = 200.\n"
    )
    np.testing.assert_array_equal(table.values[np.tril_indices(3, -1)], [0.45, -0.2, 0.31])
    assert table.names == ("1. Fear", "2. Low mood", "3. Sleep")


def test_labels_with_spaces_in_aligned_text(read):
    table = read("Item 1 1.0\nItem 2 0.5 1.0\nItem 3 0.2 0.3 1.0\n")
    assert table.names == ("Item 1", "Item 2", "Item 3")
    assert table.values[2].tolist() == [0.2, 0.3, 1]


@pytest.mark.parametrize(
    "content",
    [
        "4.5\n3\n2\n0.5\n",
        "4.5,3,2,0.5\n",
        "4.5 3 2 0.5\n",
        "eigenvalue\n4.5\n3\n2\n0.5\n",
        '"","x"\n"1",4.5\n"2",3\n"3",2\n"4",0.5\n',
        ",0\n0,4.5\n1,3\n2,2\n3,0.5\n",
        "0\n4.5\n3\n2\n0.5\n",
        "PC1;4,5\nPC2;3\nPC3;2\nPC4;0,5\n",
        "PC1,PC2,PC3,PC4\n4.5,3,2,0.5\n",
        "1,2,3,4\n4.5,3,2,0.5\n",
    ],
)
def test_eigenvalues(read, content):
    values = read(content).values
    assert 1 in values.shape
    assert values.ravel().tolist() == [4.5, 3, 2, 0.5]


def test_column_with_decimal_commas_is_a_question(read):
    content = "4,5\n3,25\n2,1\n0,5\n"
    with pytest.raises(InputError, match="--decimal ,"):
        read(content)
    assert read(content, decimal=",").values.ravel().tolist() == [4.5, 3.25, 2.1, 0.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,1\nb,.5**,1\nc,.2,.3,1\n", r"Line 2, column 2: '\.5\*\*'"),
        ("a,one,.5,.2\nb,.5,1,.3\nc,.2,.3,1\n", "Line 1, column 2: 'one'"),
        ("1\n.5,1\n.2,1\n.1,.2,.3,1\n", "not a square matrix"),
        ("a,b\n.1,.2\n.3,.5\n.7,.1\n", "leave out --n"),
        ("4.5\nx\n2.5\n0.5\n", "Line 2, column 1: 'x'"),
        (".5\n.4,.6\n", "covariances, or correlations"),
    ],
)
def test_faults(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
