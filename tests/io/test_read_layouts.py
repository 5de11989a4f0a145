"""Gene tables, official statistics, stacked and long tables, and the choice of separator."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankgap.cli import options
from rankgap.errors import InputError
from rankgap.io.notes import FirstTable, GenesInRows, MarkedTable
from rankgap.io.objects import as_table
from rankgap.io.read import read_columns

RNG = np.random.default_rng(0)
COUNTS = pd.DataFrame(RNG.poisson(40, (30, 5)), columns=[f"s{j}" for j in range(5)])
RATES = pd.DataFrame(RNG.normal(100, 9, (24, 4)).round(1), columns=list("abcd"))
GENES = tuple(f"g{i}x" for i in range(30))


def has(table, kind):
    return any(isinstance(note, kind) for note in table.notes)


@pytest.mark.parametrize("sep", "\t,")
@pytest.mark.parametrize("exons", [[1], [1, 12, 5], [9]])
def test_gene_annotation_is_not_a_sample(read, sep, exons):
    starts = [RNG.integers(10**8, size=exons[i % len(exons)]) for i in range(30)]
    frame = pd.DataFrame(
        {
            "Geneid": GENES,
            "Chr": [
                ";".join([str(i % 22 + 1) if i < 28 else "X"] * len(s))
                for i, s in enumerate(starts)
            ],
            "Start": [";".join(map(str, s)) for s in starts],
            "End": [";".join(map(str, s + 300)) for s in starts],
            "Strand": [";".join("+-"[i % 2] * len(s)) for i, s in enumerate(starts)],
            "Length": RNG.integers(200, 3000, 30),
        }
    ).join(COUNTS)
    content = "# Program:featureCounts\n" + frame.to_csv(sep=sep, index=False)
    for table in (read(content), as_table(frame)):
        np.testing.assert_array_equal(table.values, COUNTS)
        assert "30 genes by 5 samples; --transpose" in str(table.notes[-1])
    turned = read(content, transpose=True)
    np.testing.assert_array_equal(turned.values, COUNTS.T)
    assert (turned.names, tuple(turned.labels)) == (GENES, tuple(COUNTS))
    assert not has(turned, GenesInRows)


def test_the_hint_to_transpose_needs_genes(read):
    ensembl = COUNTS.set_axis([f"ENSG{i:011}" for i in range(30)])
    assert has(read(ensembl.to_csv()), GenesInRows)
    assert has(as_table(ensembl), GenesInRows)
    assert not has(read(ensembl.T.to_csv()), GenesInRows)
    assert not has(read(COUNTS.set_axis(GENES).to_csv()), GenesInRows)


def test_geo_series_matrix(read):
    table = COUNTS.set_axis(GENES).to_csv(sep="\t", index_label="ID_REF", quoting=2)
    above = '!Series_title\t"A 5" study, in mice"\n\n!Sample_channel_count' + '\t"1"' * 5
    content = f"{above}\n!series_matrix_table_begin\n{table}!series_matrix_table_end\n"
    found = read(content)
    np.testing.assert_array_equal(found.values, COUNTS)
    assert has(found, MarkedTable)
    assert has(found, GenesInRows)
    with pytest.raises(InputError, match="Line 7, column 's0'"):
        read(content.replace(f'"g1x"\t{COUNTS.s0[1]}', '"g1x"\toops'))


@pytest.mark.parametrize(
    "between", ["\n", "Equal weights\n", "\n\nEqual weights, 2020\n", ",,,,\nMore,,,,\n"]
)
@pytest.mark.parametrize("second", [RATES + 1, RATES.iloc[:5, :2], pd.concat([RATES, RATES[::-1]])])
def test_the_first_of_stacked_tables(read, between, second):
    table = read("Value weights\n" + RATES.to_csv() + between + second.to_csv())
    np.testing.assert_array_equal(table.values, RATES)
    assert has(table, FirstTable)


def test_stacked_tables_headed_by_years(read):
    frame = RATES.set_axis([1990, 1995, 2000, 2005], axis=1).rename(index="c{}".format)
    for corner in ("", "Country"):
        one = frame.to_csv(index_label=corner)
        np.testing.assert_array_equal(read(f"Men\n{one}\nWomen\n{one}").values, RATES)


def test_a_gap_or_a_subheading_starts_no_table(read):
    lines = RATES.rename(index="r{}".format).to_csv().splitlines()
    table = read("\n".join([*lines[:9], "", "Second group,,,,", *lines[9:]]))
    np.testing.assert_array_equal(np.delete(table.values, 8, axis=0), RATES)


def test_holidays_and_north_dakota(read):
    frame = RATES.rename(index=lambda i: "ND" if i == 3 else f"S{i}").astype(object)
    frame.iloc[5], expected = "ND", RATES.mask(RATES.index.to_series() == 5, axis=0)
    table = read(frame.to_csv())
    np.testing.assert_array_equal(table.values, expected)
    assert table.labels[3] == "ND"


@pytest.mark.parametrize("decimal", ".,")
def test_eurostat(read, decimal):
    rows = [
        ["freq,unit,geo\\TIME_PERIOD", "2019 ", "2020 ", "2021 "],
        ["A,I15,AT", "101.5 ", ": ", "102.8 p"],
        ["A,I15,BE", "99.1 bep", ": c", "103 p"],
        ["A,I15,CZ", "-0.5 e", "98.25 ", "104.1 p"],
    ]
    content = "\n".join("\t".join(row).replace(".", decimal) for row in rows)
    expected = [[101.5, np.nan, 102.8], [99.1, np.nan, 103], [-0.5, 98.25, 104.1]]
    table = read(content, header=True, transpose=True)
    np.testing.assert_array_equal(table.values.T, expected)
    assert table.labels == ("2019", "2020", "2021")


def test_units_in_cells(read):
    frame = RATES.assign(b=RATES.b.map("{} kg".format), c=RATES.c.map("{}°C".format))
    frame["dose"], frame["room"] = ["10 mg", "20 mg"] * 12, [f"{i % 3} b" for i in range(24)]
    for table in (read(frame.to_csv(index=False)), as_table(frame)):
        np.testing.assert_array_equal(table.values, RATES)


def test_thousands_points_between_tabs_are_a_question(read):
    counts = COUNTS * 23
    content = counts.map(lambda x: f"{x:,}".replace(",", ".")).to_csv(sep="\t", index=False)
    with pytest.raises(InputError, match="--decimal"):
        read(content)
    np.testing.assert_array_equal(read(content, decimal=",").values, counts)
    fixed = RATES.to_csv(sep="\t", float_format="%.3f", index=False)
    np.testing.assert_array_equal(read(fixed).values, RATES)


@pytest.mark.parametrize("rows", [["Transform:,5,2,1,7"], ["factors,1,0,0,1", "transform,5,2,1,7"]])
def test_freds_codes_and_dates_are_kept(read, rows, tmp_path):
    dates = [f"{i % 12 + 1}/1/{1959 + i // 12}" for i in range(24)]
    head, *lines = RATES.set_axis(dates).to_csv(index_label="sasdate").splitlines()
    path = tmp_path / "fred.csv"
    path.write_text("\n".join([head, *rows, *lines]))
    frames = pd.read_csv(path), pd.read_csv(path, index_col=0)
    for table in (read(path.read_text()), *map(as_table, frames)):
        np.testing.assert_array_equal(table.values, RATES)
        assert (table.transforms, list(table.labels)) == ((5, 2, 1, 7), dates)
        assert as_table(table, columns="b,d").transforms == (2, 7)
    assert read(path.read_text(), drop="b").transforms == (5, 1, 7)


LONG = {
    "ids and dates": {
        "id": np.repeat([7, 31, 12, 50], 6),
        "date": np.tile(np.arange(6) + 196001, 4),
    },
    "text": {"firm": np.repeat(list("wxyz"), 6), "item": list("abcdef") * 4},
    "bare numbers": {"permno": np.repeat([107, 311, 122, 509], 6), "item": [3, 1, 2, 6, 5, 4] * 4},
    "three keys": {
        "geo": list("xyz") * 8,
        "sex": np.repeat(list("FM"), 12),
        "year": np.arange(24) // 3 % 4 + 2000,
    },
}


@pytest.mark.parametrize("keys", LONG)
def test_long_form_is_named(read, keys):
    frame = pd.DataFrame(LONG[keys]).assign(ret=RATES.a)
    for attempt in (lambda: read(frame.to_csv(index=False)), lambda: as_table(frame)):
        with pytest.raises(InputError, match=r"long form.*pivot"):
            attempt()


def test_a_panel_of_several_variables_is_not_long(read):
    frame = pd.DataFrame(LONG["ids and dates"]).join(RATES[["a", "b", "c"]])
    np.testing.assert_array_equal(read(frame.to_csv(index=False)).values, RATES[["a", "b", "c"]])


def test_eigenvalues_without_their_sizes(tmp_path):
    path = tmp_path / "top.eigenval"
    path.write_text("259.55\n180.97\n1.7185\n1.6864\n")
    with pytest.raises(InputError, match="--n and --p"):
        options.read(str(path), False, False, None, None, None, None)
    assert options.read(str(path), True, False, None, None, None, None).values.size == 4


LABELS = ["New York {}x", "Smith, J{}", "1;22;{0};{0}", "sp|P{}|HUMAN", "A,B,C{}", "a b c d e f {}"]


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize(
    ("sep", "decimal"), [(",", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", ".")]
)
def test_separators_inside_cells(read, label, sep, decimal):
    frame = RATES.rename(index=label.format, columns="Mean of {}".format)
    table = read(frame.to_csv(sep=sep, decimal=decimal))
    np.testing.assert_array_equal(table.values, RATES)
    assert (table.names, table.labels) == (tuple(frame), tuple(frame.index))


@pytest.mark.parametrize(
    ("sep", "named"), [(":", ":"), ("\t", "tab"), ("\t", r"\t"), (" ", "space"), ("§", "§")]
)
def test_named_separator(read, in_blocks, sep, named):
    np.testing.assert_array_equal(read(RATES.to_csv(sep=sep), sep=named).values, RATES)
    with in_blocks(100):
        np.testing.assert_array_equal(read(RATES.to_csv(sep=sep), sep=named).values, RATES)


@pytest.mark.parametrize(
    "label", ["Plot {0} row {0}", "March {}, 2021", "x{0},{0},{0}y", "{} Mar 2021"]
)
@pytest.mark.parametrize("sep", [";", "; ", "\t", "  "])
@pytest.mark.parametrize("title", ["", "Trial 7: yields, 2019 to 2021\n\n"])
def test_numbers_inside_names_separate_nothing(read, label, sep, title):
    names = [label.format(i + 1) for i in range(24)]
    content = RATES.assign(name=names).to_csv(sep="@", index=False, header=False)
    np.testing.assert_array_equal(read(title + content.replace("@", sep)).values, RATES)
    answers = (RATES > 100).map(lambda high: "Yes" if high else "No").set_axis(names)
    content = answers.to_csv(sep="@", index_label="name").replace("@", sep)
    np.testing.assert_array_equal(read(title + content).values, RATES > 100)


def test_sep_settles_a_doubt(read):
    content = "1,5;2\n3,5;4\n5,5;7\n"
    assert read(content, sep=";").values.tolist() == [[1.5, 2], [3.5, 4], [5.5, 7]]
    assert read(content, sep=",").values.tolist() == [[1], [3], [5]]
    with pytest.raises(InputError, match="not a separator"):
        read(content, sep="ab")


def test_two_marks_that_set_off_numbers_are_a_question(read):
    content = RATES.rename(index="{0}1;{0}22;{0}333;{0}4;{0}5;{0}6;7".format).to_csv(header=False)
    with pytest.raises(InputError, match=r"Both.*--sep"):
        read(content)
    np.testing.assert_array_equal(read(content, sep=",").values, RATES)


@pytest.mark.parametrize("sep", [",", "|", " ", "    "])
@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize("title", ["", "Results; all sites; spring; 2020; ours; final\n\n"])
def test_lists_of_one_length_never_pass_for_the_data(read, sep, place, title):
    frame = RATES[["a", "b"]].copy()
    frame.insert(place, "exons", [f"{i};{i + 40};{i * 7};7;8;9" for i in range(24)])
    header, rows = frame.to_csv(index=False).replace(",", sep).split("\n", 1)
    np.testing.assert_array_equal(read(f"{title}{header}\n{rows}").values, RATES[["a", "b"]])
    with pytest.raises(InputError, match=r"Both.*--sep"):
        read(title + rows)
    np.testing.assert_array_equal(read(title + rows, sep=sep[0]).values, RATES[["a", "b"]])


@pytest.mark.parametrize("row", [0, 11, 23])
@pytest.mark.parametrize("cell", ["2020-01-31", "1.2.3", "1e", "-.-5", "0x10"])
def test_a_cell_that_only_looks_like_a_number_is_named(read, row, cell):
    frame = RATES.astype(object)
    frame.iloc[row, 2] = cell
    with pytest.raises(InputError, match=f"Line {row + 2}, column 'c'"):
        read(frame.to_csv(index=False))


def test_one_column_without_a_header_has_no_name(read):
    assert read("4.5\n2.5\n3.5\n").names is None


def test_utf8_is_never_taken_for_a_code_page(read):
    frame = RATES.map("{} €".format).rename(index="Smith, John{}".format)
    np.testing.assert_array_equal(read(frame.to_csv(sep="\t")).values, RATES)


@given(st.integers(0, 10**6), st.sampled_from(["", "NA", "ND", "-99", "gone"]))
def test_small_parts_give_the_same_table(read, in_blocks, seed, mark):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(90, 5)).round(3)).add_prefix("v")
    frame = frame.mask(rng.random(frame.shape) < 0.03).assign(ok=rng.choice(["yes", "no"], 90))
    frame.insert(int(rng.integers(6)), "name", [f"n{i}" for i in range(90)])
    content = frame.to_csv(index=False, na_rep=mark)
    with in_blocks(400):
        table = read(content, missing=[-99, "gone"])
    expected = frame.drop(columns="name").assign(ok=frame.ok == "yes").astype(float)
    np.testing.assert_array_equal(table.values, expected)
    assert table.labels == tuple(frame.name)


@pytest.mark.parametrize(("copies", "library"), [(600, "pandas"), (1, "pyarrow")])
def test_reading_text_imports_no_more_than_it_needs(tmp_path, copies, library):
    path = tmp_path / "data.csv"
    pd.concat([RATES] * copies).rename(index="r{}".format).to_csv(path)
    code = (
        f"import sys, rankgap; rankgap.read_table({str(path)!r}); print({library!r} in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_every_column_for_covariates(tmp_path):
    frame = pd.DataFrame({"id": [1, 2, 3], "sex": ["F", None, "M"], "age": [31.5, None, 40]})
    frame.to_csv(tmp_path / "all.csv", index=False, sep=";", decimal=",")
    frame.to_parquet(tmp_path / "all.parquet")
    for source in (frame, tmp_path / "all.csv", str(tmp_path / "all.parquet")):
        columns = read_columns(source)
        assert columns["sex"].tolist() == ["F", None, "M"]
        np.testing.assert_array_equal(columns["age"], frame.age, strict=True)
        np.testing.assert_array_equal(columns["id"], [1.0, 2, 3], strict=True)
    (tmp_path / "words.csv").write_text("drug,site\nNone,x\naspirin,y\nNA,x\n")
    assert read_columns(tmp_path / "words.csv")["drug"].tolist() == ["None", "aspirin", None]
    assert read_columns(frame.astype({"id": "category"}))["id"].tolist() == ["1", "2", "3"]


@pytest.mark.parametrize("name", ["Length", "gene_length", "entrez"])
@pytest.mark.parametrize("heading", [None, "Geneid"])
def test_annotation_beside_gene_labels_without_a_heading(read, name, heading):
    frame = COUNTS.assign(**{name: np.arange(30) ** 2 + 300}).rename_axis(heading)
    ensembl = frame.rename(index="ENSG{:011}".format)
    for table in (read(ensembl.to_csv()), as_table(ensembl)):
        np.testing.assert_array_equal(table.values, COUNTS)
    for genes in (ensembl, frame.rename(index=GENES.__getitem__)):
        np.testing.assert_array_equal(read(genes.to_csv(), transpose=True).values, COUNTS.T)


def test_the_length_of_a_fish_is_a_variable(read):
    frame = RATES.rename(columns={"a": "Length"}, index="fish{}".format)
    for table in (read(frame.to_csv()), as_table(frame)):
        np.testing.assert_array_equal(table.values, RATES)


@pytest.mark.parametrize("label", ["All", "Column total", ""])
@pytest.mark.parametrize("index", ["s{}".format, int])
def test_a_last_row_of_sums_is_known_by_its_values(read, label, index):
    exact = (RATES / 7).rename(index=index).mask(np.eye(24, 4, dtype=bool))
    frame = pd.concat([exact, exact.sum().to_frame(label).T]).round(1)
    for table in (read(frame.to_csv()), as_table(frame)):
        np.testing.assert_array_equal(table.values, exact.round(1))
        assert len(table.labels) == 24
        assert "the sums of the rows above" in str(table.notes[0])


def test_margins_of_a_table_that_is_turned(read):
    frame = COUNTS.set_axis(GENES).assign(All=lambda x: x.sum(axis=1))
    frame.loc["All"] = frame.sum()
    np.testing.assert_array_equal(read(frame.to_csv(), transpose=True).values, COUNTS.T)


@pytest.mark.parametrize(
    "frame",
    [
        pd.concat([RATES, RATES[:1] * 20]),
        pd.concat([RATES, RATES[:1] * 0]),
        RATES.cumsum(),
        pd.DataFrame([[1, 0], [0, 1], [1, 1], [0, 0], [2, 2]]),
        RATES.assign(total=RATES.sum(axis=1)).cov(),
        pd.DataFrame(np.outer(2.0 ** np.arange(10), [1.5, 2.5, 3.5])),
    ],
    ids=["outlier", "zeros", "running sums", "chance", "covariances", "doubling"],
)
def test_other_last_rows_stay(frame):
    np.testing.assert_array_equal(as_table(frame.rename(index={0: "All"})).values, frame)


@pytest.mark.parametrize(
    "rows",
    [
        {"Average": "mean", "STDEV": "std"},
        {"Mean": "mean", "Std. Deviation": "std", "S.E.M.": "sem"},
        {"N": "count", "Mean": "mean", "S.D.": "std"},
        {"Min": "min", "Max": "max", "Mittelwert": "mean"},
    ],
    ids=",".join,
)
def test_a_block_of_summaries_is_skipped(read, rows):
    frame = RATES.rename(index="s{}".format)
    block = frame.agg([*rows.values()]).set_axis([*rows])
    np.testing.assert_allclose(read(pd.concat([frame, block]).to_csv()).values, RATES)


def test_a_first_total_goes_and_a_last_max_stays(read):
    frame = RATES.rename(index=lambda i: "Max" if i == RATES.index[-1] else f"s{i}")
    text = pd.concat([frame.sum().to_frame("Total").T, frame]).to_csv()
    np.testing.assert_allclose(read(text).values, RATES)
    scores = RATES.assign(Total=RATES.sum(axis=1)).iloc[:, ::-1].cov()
    np.testing.assert_allclose(read(scores.to_csv(), square=True).values, scores)


@pytest.mark.parametrize("label", ["Subtotal", "{} Total"])
def test_subtotals_are_known_by_their_values(read, label):
    frame = RATES.rename(index="s{}".format)
    groups = [frame[start : start + 8] for start in range(0, 24, 8)]
    totals = [x.sum().to_frame(label.format(k)).T for k, x in enumerate(groups)]
    parts = [part for pair in zip(groups, totals, strict=True) for part in pair]
    text = pd.concat([*parts, frame.sum().to_frame("Grand Total").T]).to_csv()
    np.testing.assert_allclose(read(text).values, RATES)
    kinds = RATES.set_axis(["Free", "Total", "Bound"] * 8)
    np.testing.assert_allclose(read(kinds.to_csv()).values, RATES)
