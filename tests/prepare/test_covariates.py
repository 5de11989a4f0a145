"""Covariates are regressed out with their degrees of freedom."""

import numpy as np
import pandas as pd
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
