"""Text files as people save and type them."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankgap.errors import InputError

VALUES = (np.random.default_rng(0).normal(size=(12, 4)) * [1, 10, 3000, 1]).round(2)
NAMES = ("a", "b", "c", "d")
HEAD = "a,b,c,d\n"


def body(sep=",", label=None, cell="{:.2f}".format, values=VALUES):
    rows = [[label(i)] if label else [] for i in range(len(values))]
    return "".join(sep.join([*r, *map(cell, x)]) + "\n" for r, x in zip(rows, values, strict=True))


def comma(x):
    return f"{x:.2f}".replace(".", ",")


def german(x):
    return f"{x:,.2f}".translate(str.maketrans(",.", ".,"))


CLEAN = HEAD + body()


SPELLINGS = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", " "),
    "aligned": "   a     b  c     d\n" + body("", cell="{:11.2f}".format),
    "spaces and tabs": "a b c d\n" + body(" ").replace(" ", "\t", 7),
    "space after comma": '"a", "b", "c", "d"\n' + body(", "),
    "decimal commas": "a;b;c;d\n" + body(";", cell=comma),
    "decimal commas, spaces": "a b c d\n" + body(" ", cell=comma),
    "decimal commas, quoted": HEAD + body(cell=lambda x: f'"{comma(x)}"'),
    "thousands commas": HEAD + body(cell='"{:,.2f}"'.format),
    "thousands commas, tabs": "a\tb\tc\td\n" + body("\t", cell="{:,.2f}".format),
    "thousands points": "a;b;c;d\n" + body(";", cell=german),
    "thousands spaces": "a;b;c;d\n" + body(";", cell=german).replace(".", "\u202f"),
    "thousands apostrophes": "a;b;c;d\n" + body(";", cell="{:,.2f}".format).replace(",", "'"),
    "percent": HEAD + body(cell="{:.2f}%".format),
    "dollars": HEAD + body(cell="${:.2f}".format),
    "euros": ("a;b;c;d\n" + body(";", cell=lambda x: comma(x) + " €")).encode("cp1252"),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "brackets": HEAD + body(cell=lambda x: f"({-x})" if x < 0 else f"+{x}"),
    "fortran": HEAD + body(cell="{:.8E}".format).replace("E", "D"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators under the header": HEAD + body().replace("\n", ",\n"),
    "margins": ",,,,\n" + "".join(f",{line}\n" for line in CLEAN.split()) + ",,,,\n\n",
}


@pytest.mark.parametrize("form", SPELLINGS)
def test_spelling_changes_nothing(read, form):
    table = read(SPELLINGS[form])
    np.testing.assert_array_equal(table.values, VALUES)
    assert (table.names, table.notes) == (NAMES, ())


def labelled(name, label):
    return f"{name},{HEAD}" + body(label=lambda i: str(label(i)))


SURROUNDINGS = {
    "title": ("My survey, 2020\n\n" + CLEAN, "My survey"),
    "padded title": ("My survey,,,\nYear,2020,,\n,,,\n" + CLEAN, "My survey"),
    "title, spaces": ("Table 1 of our long survey\n" + CLEAN.replace(",", " "), "Table 1"),
    "title of two lines": ('"Height, weight, age\nof our pupils"\n' + CLEAN, "Height, weight"),
    "group names": ("first,,second,\n" + CLEAN, "first second"),
    "footnote": (CLEAN + "Collected by us\n", "Collected by us"),
    "footnote with a year": (CLEAN + "\nOur own survey,2020,,\n", "Our own survey"),
    "footnote, spaces": (CLEAN.replace(",", " ") + "N = 12\n", "N = 12"),
    "empty rows": (HEAD + body().replace("\n", "\n\n,,,\n", 1), "2 line(s)"),
    "comments": ("# made by us\n" + CLEAN + "# the end\n", "2 comment"),
    "comment with a quotation mark": ('# size, "large\n' + CLEAN, "1 comment"),
    "numpy": ("# a b c d\n" + body(" ", cell="{:.18e}".format), "comment"),
    "numpy, commas": ("# " + CLEAN, "comment"),
    "units": (HEAD + "kg,%,$,m/s\n" + body(), "kg % $ m/s"),
    "no units": (HEAD + "-,-,-,-\n" + body(), "line 2"),
    "codes": (HEAD + "5,5,2,1\n" + body(), "5 5 2 1"),
    "fred": (
        f"sasdate,{HEAD}Transform:,5,5,2,1\n" + body(label=lambda i: f"{i + 1}/1/1959"),
        "Transform:",
    ),
    "total": (labelled("name", lambda i: f"s{i}") + "Total,1.5,2.5,3.5,4.5\n", "Total"),
    "mean and sd": (labelled("name", "s{}".format) + "Mean,1,2,3,4\nSD,1,2,3,4\n", "SD"),
    "last state": (labelled("state", lambda i: "SD" if i == 11 else f"A{i}"), "A0"),
    "starred name": (labelled("name", "*s{}".format), "*s0"),
    "r table": ('"a" "b" "c" "d"\n' + body(" ", lambda i: f'"{i + 1}"'), "running numbers"),
    "r names": ("a\tb\tc\td\n" + body("\t", lambda i: f"car {i}"), "car 0"),
    "r subset": (labelled('""', lambda i: f'"{i * 7 % 13}"'), "identifiers"),
    "aligned names": ("   a  b  c  d\n" + body("   ", lambda i: f"New York{i}"), "New York0"),
    "aligned names with a comma": ("   a  b  c  d\n" + body("   ", "Doe, Jo{}".format), "Doe, Jo0"),
    "pandas index": (labelled("", lambda i: i), "running numbers"),
    "pandas index twice": (labelled("Unnamed: 0", lambda i: 3 * i), "identifiers"),
    "running number": (labelled("k", lambda i: i + 1), "running numbers"),
    "id": (labelled("Subject_ID", lambda i: 1000 + i * 37 % 101), "identifiers"),
    "id with a letter": (labelled("id", lambda i: i or "0b"), "0b"),
    "group": (labelled("group", lambda i: i % 3), "groups"),
    "sex": (labelled("sex", lambda i: "FFM"[i % 3]), "'F'"),
    "dates": (labelled("when", lambda i: f"{i + 1} Jan 2020"), "1 Jan 2020"),
    "dotted dates": (labelled("when", lambda i: f"{i + 1:02}.01.2020"), "01.01.2020"),
    "months": (labelled("when", lambda i: 196001 + i % 6 + i // 6 * 100), "dates"),
    "days": (labelled("when", lambda i: 20200101 + 2 * i), "dates"),
    "serial dates": (labelled("Date", lambda i: 43831 + 7 * i), "dates"),
    "years": (labelled("when", lambda i: 1960 + 5 * i), "years"),
    "quarters": (labelled("when", lambda i: 1960 + i / 4), "years"),
    "panel years": (labelled("Year", lambda i: 2000 + i % 3), "years"),
    "panel clock": (labelled("time", lambda i: i % 4), "times"),
    "quoted line end": (labelled("name", lambda i: f'"x, {i}\ny"'), "x, 0 y"),
    "inch marks": (labelled("name", lambda i: f'{i}" pipe'), "pipe"),
}


@pytest.mark.parametrize("form", SURROUNDINGS)
def test_what_is_not_data_is_left_out_and_reported(read, form):
    content, said = SURROUNDINGS[form]
    table = read(content)
    np.testing.assert_array_equal(table.values, VALUES)
    assert table.names == NAMES
    assert said in " ".join(map(str, table.notes))


@pytest.mark.parametrize("label", [None, "s{}".format, "{}".format])
@pytest.mark.parametrize("title", ["", "Results\n"])
def test_no_header(read, label, title):
    table = read(title + body(label=label))
    np.testing.assert_array_equal(table.values, VALUES)
    assert table.names is None


@pytest.mark.parametrize("names", ["0,1,2,3", "1990,1995,2000,2005", "311,0107,2052,48"])
@pytest.mark.parametrize(
    ("corner", "label"), [("", None), (",", str), ("Country,", "s{}".format), ("", "s{}".format)]
)
def test_header_of_numbers(read, names, corner, label):
    table = read(f"{corner}{names}\n" + body(label=label))
    np.testing.assert_array_equal(table.values, VALUES)
    assert table.names == tuple(names.split(","))


@pytest.mark.parametrize("title", ["", "Our survey of 2020\n\n"])
def test_pandas_header_over_ratings(read, title):
    ratings = np.random.default_rng(0).integers(1, 6, (12, 4))
    content = title + "0 1 2 3\n" + body(" ", cell=str, values=ratings)
    np.testing.assert_array_equal(read(content).values, ratings)


def test_header_of_numbers_over_ratings_is_a_question(read):
    ratings = np.random.default_rng(0).integers(1, 6, (12, 4))
    content = "1,2,3,4\n" + body(cell=str, values=ratings)
    with pytest.raises(InputError, match="--header or --no-header"):
        read(content)
    np.testing.assert_array_equal(read(content, header=True).values, ratings)
    np.testing.assert_array_equal(read(content, header=False).values[1:], ratings)


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("age", [18, 19, 19, 20, 21, 22, 22, 23, 24, 25, 26, 27]),
        ("income", [1810, 1850, 1855, 1900, 1960, 1961, 1990, 2000, 2040, 2050, 2080, 2090]),
        ("time", [310, 325, 377, 380, 402, 455, 460, 512, 530, 600, 710, 900]),
        ("index", np.cumsum(np.arange(12) + 0.5)),
        ("lipid", [5, 9, 2, 7, 12, 30, 4, 8, 1, 6, 3, 11]),
        ("dose", np.arange(12) * 0.5),
        ("constant", [7] * 12),
        ("patient", [3, 5, 1, 2, 2, 4, 5, 3, 1, 4, 2, 3]),
        ("T", [0, 1, 1, 0, 0, 1, 0, 1, 1, 0, 0, 1]),
    ],
)
def test_sorted_or_oddly_named_variable_is_kept(read, name, column):
    table = read(labelled(name, lambda i: column[i]))
    np.testing.assert_array_equal(table.values, np.column_stack([column, VALUES]))


@pytest.mark.parametrize("mark", ["", "NA", "n/a", "#N/A", ".", "-", "?", "NaN", "NULL"])
@pytest.mark.parametrize("row", [0, 5, 11])
def test_missing_cells_stay_in_place(read, mark, row):
    values = VALUES.copy()
    values[row, [0, 2, 3]], values[3, 1] = np.nan, np.inf
    content = "a;b;c;d\n" + body(";", cell=comma, values=values).replace("nan", mark)
    np.testing.assert_array_equal(read(content).values, values)


def test_empty_column_stays_and_names_stay_text(read):
    table = read("[red],$x$,=A1,NA,INF\n1.5,,3,4,2\n2.5,,1,7,9\n")
    assert table.names == ("[red]", "$x$", "=A1", "NA", "INF")
    np.testing.assert_array_equal(table.values, [[1.5, np.nan, 3, 4, 2], [2.5, np.nan, 1, 7, 9]])


def test_answers_become_ones_and_zeros(read):
    table = read("p,q,r\nYes,TRUE,T\nno,false,F\nNA,True,F\n")
    np.testing.assert_array_equal(table.values, [[1, 1, 1], [0, 0, 0], [np.nan, 1, 0]])


@pytest.mark.parametrize(
    ("name", "encoding"), [("Größe", "cp1252"), ("durée", "cp1252"), ("身長", "utf-8")]
)
def test_names_are_decoded(read, name, encoding):
    assert read((name + CLEAN[1:]).encode(encoding)).names[0] == name


@pytest.mark.parametrize("word", ["oops", "no", "<0.01", "1.2.3", "1$5", "1_0", "+1-"])
@pytest.mark.parametrize(("row", "column"), [(0, 0), (0, 3), (6, 1), (11, 0), (11, 3)])
def test_stray_word_is_named(read, word, row, column):
    values = VALUES.copy()
    values[row, column] = np.nan
    content = HEAD + body(values=values).replace("nan", word)
    message = f"Line {row + 2}, column '{NAMES[column]}': '{word}'"
    with pytest.raises(InputError, match=re.escape(message)):
        read(content)
    for drop in (NAMES[column], str(column + 1)):
        np.testing.assert_array_equal(
            read(content, drop=[drop]).values, np.delete(VALUES, column, 1)
        )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEAD + "1,2,3\n" + body(), "3 cells on line 2"),
        (CLEAN + "1.5,2.5\n", "2 cells on line 14"),
        (CLEAN + "1,2,3,4,5\n" + body(), "5 cells on line 14"),
        ("a,b,c,d,e\n" + body(), "5 names for 4 columns"),
        ("a,b,c\n" + body(), "3 names for 4 columns"),
        (CLEAN + CLEAN, "Line 14, column 'a'"),
        (CLEAN + '"1,2,3,4\n' + body(), "quotation mark on line 14"),
        (labelled("name", lambda i: '"x' if i in (2, 5) else "x"), "quotation mark on line 4"),
        ('"a\nb",c\n1,2\n3,x\n5,6\n', "Line 4, column 'c'"),
        ("a;b;c\n1,5;1.5;2,5\n2,5;0.5;3,5\n", "column 'b'.*decimal mark"),
        ("a,b,c\n1,<1,5\n2,<1,3\n4,<1,1\n7,2.5,2\n", "column 'b': '<1'"),
        ("1.5,x,3.5,1\n" + body(), "--header or --no-header"),
        (HEAD, "No cell is a number"),
        ("\n \n", "no data"),
    ],
    ids=range(14),
)
def test_faults_are_named_in_one_line(read, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert "\n" not in str(caught.value)


def test_ambiguous_mark_is_a_question(read):
    content = "a;b\n1,234;5\n12;7,500\n"
    with pytest.raises(InputError, match=r"'1,234'.*--decimal"):
        read(content)
    assert read(content, decimal=",").values.tolist() == [[1.234, 5], [12, 7.5]]
    assert read(content, decimal=".").values.tolist() == [[1234, 5], [12, 7500]]


def test_gene_table(read):
    genes = ["TP53", "7", "BRCA1", "NAT2"]
    rows = body("\t", lambda i: f"{900 - i * 7}\t{genes[i]}", values=VALUES.T)
    table = read(
        "GeneID\tsymbol\t" + "\t".join(f"s{i}" for i in range(12)) + "\n" + rows, transpose=True
    )
    np.testing.assert_array_equal(table.values, VALUES)
    assert table.names == tuple(genes)


@given(st.integers(0, 10**6), st.sampled_from(",;\t "), st.booleans(), st.booleans(), st.booleans())
def test_round_trip_in_many_parts(read, in_blocks, seed, sep, header, labels, decimal_comma):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rng.integers(25, 70), rng.integers(2, 8)))
    values[rng.random(values.shape) < 0.01] = np.nan
    frame = pd.DataFrame(values).add_prefix("v")
    frame.index = [f"row{sep}{i}" + "\nmore" * (i == 20) for i in frame.index]
    decimal = "," if decimal_comma else "."
    content = frame.to_csv(sep=sep, header=header, index=labels, decimal=decimal, na_rep="NA")
    with in_blocks(300):
        np.testing.assert_array_equal(read(content + "The end\n").values, values)
        broken = content + sep.join(["z"] * labels + ["1"] * (values.shape[1] - 1) + ["x\n"])
        with pytest.raises(InputError, match=f"Line {broken.count(chr(10))},"):
            read(broken)
