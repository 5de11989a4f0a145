"""Covariates are regressed out with their degrees of freedom."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy import sparse

import rankgap
from rankgap import InputError
from rankgap.pipeline import Request, prepare
from samples import loaded


def study(n=120, p=20, seed=0):
    """Two factors, an effect of age, and one of each of four sites."""
    rng = np.random.default_rng(seed)
    known = pd.DataFrame({"age": rng.normal(40, 10, n), "site": np.resize(list("abcd"), n)})
    design = np.c_[known["age"] / 10, pd.get_dummies(known["site"])].astype(float)
    data = pd.DataFrame(loaded(rng, n, p, 2) + design @ rng.normal(0, 2, (5, p))).add_prefix("v")
    return data, known, design


@pytest.mark.parametrize("p", [20, 300])
def test_the_spectrum_is_that_of_the_residuals_over_their_degrees_of_freedom(p):
    data, known, design = study(p=p)
    residuals = data.to_numpy() - design @ np.linalg.lstsq(design, data)[0]
    result = rankgap.estimate(data, covariates=known, scale=False)
    expected = np.linalg.svd(residuals, compute_uv=False) ** 2 / 115
    assert (result.rank, result.n) == (2, 116)
    assert np.allclose(result.eigenvalues, expected[: min(p, 115)])
    assert np.allclose(prepare(data, Request(covariates=known)).observed.dense(), residuals)
    assert "'age' (a number), 'site' (4 categories)" in result.notes[0]


def test_every_way_to_give_them(tmp_path):
    data, known, design = study()
    names = [f"id{i}" for i in range(120)]
    known.to_csv(tmp_path / "plain.csv", index=False)
    known.set_axis(names).rename_axis("id")[::-1].to_csv(tmp_path / "keyed.csv")
    whole = pd.concat([data, known], axis=1)
    ways = [
        (data, design),
        (data, known.assign(site=pd.Categorical(np.arange(120) % 4))),
        (data, {"age": list(known["age"]), "site": list(known["site"])}),
        (data, tmp_path / "plain.csv"),
        (data.set_axis(names), str(tmp_path / "keyed.csv")),
        (data.set_axis(names), known.set_axis(names)[::-1]),
        (sparse.csr_array(data.to_numpy()), known),
        (whole, ["age", "site"]),
        (whole, "age,site"),
        (whole, known),
    ]
    expected = rankgap.estimate(data, covariates=known, methods="ed").eigenvalues
    for source, covariates in ways:
        found = rankgap.estimate(source, covariates=covariates, methods="ed")
        assert np.allclose(found.eigenvalues, expected)
    chosen = rankgap.estimate(whole, columns="v*", covariates=["age", "site"], methods="ed")
    assert np.allclose(chosen.eigenvalues, expected)


def test_one_category_as_a_list():
    data, known, _ = study()
    assert rankgap.estimate(data, covariates=list(known["site"])).n == 117


def test_missing_cells_and_missing_covariates():
    data, known, _ = study(200, 40)
    data = data.mask(np.random.default_rng(1).random(data.shape) < 0.1)
    known.loc[:2, "age"], known.loc[5, "site"] = np.nan, None
    result = rankgap.estimate(data, covariates=known)
    assert (result.rank, result.n) == (2, 192)
    assert "Dropped 4 rows in which a covariate is missing." in result.notes


def test_the_likelihood_ratio_test_keeps_its_level_after_many_covariates():
    def pvalues(seed):
        rng = np.random.default_rng(seed)
        x, z = loaded(rng, 80, 8, 1), rng.standard_normal((80, 35))
        design = np.c_[np.ones(80), z]
        residuals = x - design @ np.linalg.lstsq(design, x)[0]
        return rankgap.lrt(x, 1, covariates=z).pvalue, rankgap.lrt(residuals, 1).pvalue

    ours, naive = np.mean([np.less(pvalues(seed), 0.05) for seed in range(100)], axis=0)
    assert ours < 0.11
    assert naive > 0.4


@pytest.mark.parametrize(
    ("covariates", "message"),
    [
        ("weight", "neither a column nor a file"),
        (np.ones(7), "have 7 rows and the data have 120"),
        (np.eye(120), "degrees of freedom"),
        ({"id": [f"s{i}" for i in range(120)]}, "only name the rows"),
        (np.full(120, np.inf), "infinite"),
        (3.5, "not a table"),
    ],
)
def test_unusable_covariates_are_refused(covariates, message):
    with pytest.raises(InputError, match=message):
        rankgap.estimate(study()[0], covariates=covariates)


def test_a_matrix_takes_no_covariates():
    with pytest.raises(InputError, match="needs the observations"):
        rankgap.estimate(cov=np.eye(5), n=50, covariates=np.arange(50))


def test_rows_are_never_matched_wrongly_without_a_word(tmp_path):
    rng = np.random.default_rng(0)
    z = pd.DataFrame({"z": rng.normal(size=300)})
    signal = np.column_stack([rng.normal(size=(300, 2)), z]) @ rng.normal(size=(3, 40))
    y = pd.DataFrame(signal + rng.normal(size=(300, 40))).add_prefix("x")
    shuffled = y.sort_values("x0")
    for data, covariates in ((shuffled, z), (y, z.sort_values("z"))):
        with pytest.raises(rankgap.InputError, match="different orders"):
            rankgap.estimate(data, covariates=covariates)
    names = [f"s{i}" for i in range(300)]
    with pytest.raises(rankgap.InputError, match="no row named 's5'"):
        rankgap.estimate(y.set_axis(names), covariates=z.set_axis(names).rename({"s5": "s5x"}))
    y.to_csv(tmp_path / "y.csv")
    z.sort_values("z").to_csv(tmp_path / "z.csv")
    for data, covariates in (
        (shuffled, z.sort_values("z")),
        (y[::2], z),
        (rankgap.read_table(tmp_path / "y.csv"), tmp_path / "z.csv"),
    ):
        assert rankgap.estimate(data, covariates=covariates, methods="auto").rank == 2


def eigenvalues(data, covariates, **options):
    return rankgap.estimate(data, covariates=covariates, methods="ed", **options).eigenvalues


def assert_same(data, covariates, plain_data, plain_covariates, **options):
    found = eigenvalues(data, covariates, **options)
    np.testing.assert_allclose(found, eigenvalues(plain_data, plain_covariates, missing="keep"))


SITES = np.arange(120) % 4 + 1
LABELS = {"g": dict(enumerate("NSEW", 1))}
LEVELS = {
    "Stata": lambda x, path: pyreadstat.write_dta(x, path, variable_value_labels=LABELS),
    "SPSS": lambda x, path: pyreadstat.write_sav(x, path, variable_value_labels=LABELS),
    "nominal": lambda x, path: pyreadstat.write_sav(x, path, variable_measure={"g": "nominal"}),
    "Parquet": lambda x, path: x.astype({"g": "category"}).to_parquet(path),
}


@pytest.mark.parametrize("kind", LEVELS)
def test_a_files_levels_get_one_mean_each(tmp_path, kind):
    data, known, _ = study()
    LEVELS[kind](data.assign(g=SITES), tmp_path / "whole")
    LEVELS[kind](pd.DataFrame({"g": SITES}), tmp_path / "apart")
    assert_same(rankgap.read_table(tmp_path / "whole"), "g", data, known["site"])
    assert_same(data, tmp_path / "apart", data, known["site"])


def test_categories_and_numbered_groups_get_one_mean_each():
    data, known, _ = study()
    for g in (pd.Categorical(known["site"], ordered=True), pd.Categorical(SITES)):
        assert_same(data.assign(g=g), "g", data, known["site"])
    for name in ("batch", "subject_id"):
        groups = {name: np.where(SITES == 4, 99, SITES)}
        assert_same(data.assign(**groups), name, data, known["site"])
        assert_same(data, groups, data, known["site"])
    assert rankgap.estimate(data, covariates=SITES).n == 119


def test_an_age_with_one_label_is_a_number(tmp_path):
    data, age, path = study()[0], np.arange(120.0) // 2 + 30, tmp_path / "data.sav"
    described = {"variable_value_labels": {"age": {89: "89 or older"}}}
    pyreadstat.write_sav(
        data.assign(age=age), path, variable_measure={"age": "nominal"}, **described
    )
    assert_same(rankgap.read_table(path), "age", data, age)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("S.{}", "s-{}"), ("X{}.a", "{}_A"), ("S{:03}", "S {}"), ("1.{}a", "1-{}A")],
)
def test_names_match_apart_from_punctuation(tmp_path, ours, theirs):
    data, known, _ = study()
    other = known.rename(index=theirs.format).sort_values("age")
    other.to_csv(tmp_path / "known.csv")
    for covariates in (other, other.reset_index(), tmp_path / "known.csv"):
        assert_same(data.rename(index=ours.format), covariates, data, known)


def test_other_names_are_refused_unless_they_show_the_order():
    data, known, _ = study()
    named = data.rename(index="S{}".format)
    for form in ("sample{}", "S{}_L001.bam"):
        other = known.rename(index=form.format)
        assert_same(named, other, data, known)
        for shuffled in (other[::-1], other[::-1].reset_index()):
            with pytest.raises(InputError, match=r"no row named 'S0'.*as an array"):
                eigenvalues(named, shuffled)
    with pytest.raises(InputError, match="several rows of one name"):
        eigenvalues(named[1:], known.rename(index="S{}".format).rename({"S0": "S1"})[::-1])
    # Groups and the numbers of the rows are not names.
    for unnamed in (data.assign(sex=["F", "M"] * 60), data.rename(index=lambda i: 2 * i)):
        assert_same(unnamed, known.rename(index="P{}".format), data, known)
    assert_same(named, known.set_index("site"), data, known["age"])


def test_rows_match_by_a_column_that_both_have():
    data, known, _ = study()
    ids = {"id": [f"P{i}" for i in range(120)]}
    assert_same(
        data.rename(index="S{}".format).assign(**ids), known.assign(**ids)[::-1], data, known
    )


@pytest.mark.parametrize(("code", "missing"), [(-99, ()), (-99, -99), (41, 41), ("gone", "gone")])
def test_missing_value_codes_in_covariates(tmp_path, code, missing):
    data, known, _ = study()
    coded = pd.DataFrame({"age": [code] * 6 + list(known["age"][6:])})
    coded.to_csv(tmp_path / "age.csv", index=False)
    for pair in ((data.join(coded), "age"), (data, coded), (data, tmp_path / "age.csv")):
        assert_same(*pair, data[6:], known["age"][6:].to_numpy(), missing=missing)


def test_a_guessed_code_is_named_and_can_be_kept():
    data, known, _ = study()
    known.loc[:5, "age"] = -99
    notes = " ".join(rankgap.estimate(data, covariates=known).notes)
    assert "Took -99 for a missing-value code, in 6 cells of column 'age'" in notes
    assert rankgap.estimate(data, covariates=known, missing="keep").n == 116


def test_doses_and_dummies_hold_no_codes():
    data, _, design = study()
    assert rankgap.estimate(data, covariates=2.0 ** (SITES - 1)).n == 119
    assert_same(data, design, data, design, missing=0)


@pytest.mark.parametrize("form", [None, "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d"])
def test_dates_are_one_slope_or_a_few_batches(tmp_path, form):
    data, known, _ = study()
    rng = np.random.default_rng(0)
    repeated, distinct = rng.integers(300, size=120), rng.permutation(120)
    for days, plain in ((repeated, repeated), (distinct, distinct), (SITES * 20, known["site"])):
        dates = pd.Timestamp("2020") + pd.to_timedelta(days, "D")
        frame = pd.DataFrame({"when": dates if form is None else dates.strftime(form)})
        frame.to_csv(tmp_path / "when.csv", index=False)
        for pair in ((data.join(frame), "when"), (data, frame), (data, tmp_path / "when.csv")):
            assert_same(*pair, data, plain)


def test_dates_name_the_rows_however_a_spreadsheet_saves_them():
    data, known, _ = study()
    days = pd.date_range("2021-01-01", periods=120)
    for spelled in (44197 + np.arange(120), days.strftime("%d %b %Y")):
        shuffled = known.assign(date=spelled).sample(frac=1, random_state=0, ignore_index=True)
        assert_same(data.set_axis(days), shuffled, data, known)


def test_times_of_day_and_dates_that_name_the_rows():
    data, known, _ = study()
    runs = pd.Timestamp("2020-01-01 09:00") + pd.to_timedelta(SITES * 1440 + np.arange(120), "min")
    assert_same(data, {"run": runs}, data, known["site"])
    assert_same(data, {"wait": pd.to_timedelta(known["age"], "D")}, data, known["age"])
    months = pd.date_range("2000", periods=120, freq="MS")
    dated = known.set_axis(months).reset_index()
    assert_same(data, dated, data, known.assign(days=(months - months[0]).days))
    fred = known.set_axis([f"{month.month}/1/{month.year}" for month in months])
    assert_same(data.set_axis(months), fred[::-1], data, known)
    assert_same(data.set_axis(months), dated.sample(frac=1, ignore_index=True), data, known)
    assert_same(data.set_axis(months + pd.offsets.MonthEnd()), dated, data, known)
    assert rankgap.estimate(data, covariates=pd.Categorical(months[np.arange(120) // 3])).n == 81


@pytest.mark.parametrize("name", ["sample", "eid", "SEQN"])
def test_a_numbered_column_on_both_sides_joins_them(name):
    data, known, _ = study()
    key = {name: np.random.default_rng(0).choice(9000, 120, replace=False)}
    sheet = known.assign(**key)
    assert_same(data.assign(**key), sheet.sort_values("site", ignore_index=True), data, sheet)


@pytest.mark.parametrize("days", [[0, 1, 2, 3, 7], [1, 2, 3, 4, 9], [-1, 1, 2, 3]])
def test_a_level_of_the_design_is_no_code(days):
    data, day = study()[0], np.resize(days, 120)
    assert_same(data, {"day": day}, data, day)


@pytest.mark.parametrize("name", ["batch_no", "SeqBatch", "plate"])
def test_numbered_batches_under_other_names(name):
    data, known, _ = study()
    assert_same(data, {name: SITES}, data, known["site"])
