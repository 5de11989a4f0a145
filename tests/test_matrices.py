"""Awkward matrices give the clean matrix's answer, or an error that names the cause."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import rankgap
from rankgap import InputError, rows
from samples import factor_data


@pytest.fixture
def x():
    return factor_data(200, 40)


def test_dead_and_dependent_columns_are_dropped_by_name(x):
    frame = pd.DataFrame(x).add_prefix("v")
    extra = {"flat": 7.0, "hollow": np.nan, "twin": -2 * x[:, 0], "total": x[:, :9].sum(1)}
    result = rankgap.estimate(frame.assign(**extra))
    assert result.ranks == rankgap.estimate(x).ranks
    assert (result.p, result.numerical_rank, result.rank) == (40, 40, 3)
    for kind, name in zip(["constant", "empty", "duplicate", "collinear"], extra, strict=True):
        assert any(f"{kind} column '{name}'" in note for note in result.notes)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("n", "p", "k"), [(100, 30, 4), (20, 90, 3), (50, 5, 1), (50, 5, 3)])
def test_noiseless_data_have_their_numerical_rank(n, p, k, dtype):
    rng = np.random.default_rng(0)
    low_rank = (rng.standard_normal((n, k)) @ rng.standard_normal((k, p))).astype(dtype)
    result = rankgap.estimate(low_rank)
    assert result.rank == result.numerical_rank == k


def test_tied_eigenvalues_have_an_answer():
    assert rankgap.estimate(eigenvalues=[5, 5] + [1] * 18, n=500, p=20).rank == 2
    assert rankgap.estimate(cov=np.eye(20), n=500).rank == 0


@pytest.mark.parametrize("change", [lambda x: x * 1e-12, lambda x: x * 1e12, lambda x: x + 1e9])
def test_scale_and_offset_change_nothing(x, change):
    assert rankgap.estimate(change(x)).ranks == rankgap.estimate(x).ranks


def test_float32_rows_that_sum_to_zero(x):
    single = x.astype(np.float32)
    result = rankgap.estimate(single - single.mean(1, keepdims=True))
    assert (result.rank, result.numerical_rank) == (3, 39)


def test_the_input_is_left_alone(x):
    x[3, 4], x[5, 6] = np.nan, 1e4
    before = x.copy()
    rankgap.estimate(x, methods="all", options={"bema": {"draws": 20}})
    assert np.array_equal(x, before, equal_nan=True)


def peak_bytes(data):
    tracemalloc.start()
    try:
        return rankgap.estimate(data), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_wide_data_never_form_p_by_p():
    wide = factor_data(60, 20_000, strength=600)
    result, peak = peak_bytes(wide)
    assert result.rank == 3
    assert peak < 3 * wide.nbytes


@pytest.mark.parametrize("kind", ["sparse", "mapped", "mapped with holes"])
def test_large_data_are_read_in_blocks(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "HELD_CELLS", 0)
    monkeypatch.setattr(rows, "BLOCK_CELLS", 2**15)
    dense = factor_data(20_000, 100, strength=40)
    if kind == "sparse":
        dense *= np.random.default_rng(1).random(dense.shape) < 0.05
        data = sparse.csr_array(dense)
    else:
        if kind != "mapped":
            dense[::50, 3], dense[7] = np.nan, np.nan
        np.save(tmp_path / "x.npy", dense)
        data = rankgap.read_table(tmp_path / "x.npy")
    result, peak = peak_bytes(data)
    assert peak < dense.nbytes / 2
    assert result.ranks == rankgap.estimate(dense).ranks


def test_a_matrix_past_the_limit_is_refused_with_its_memory():
    with pytest.raises(InputError, match=r"would need [\d,.]+ GB .* limit .* 30,000"):
        rankgap.estimate(sparse.eye_array(200_000))


def test_missing_cells_are_filled_and_counted(x):
    x[:90, :12] = np.nan
    x[-1] = np.nan
    result = rankgap.estimate(x, methods=["auto", "lrt"])
    assert (result.n, result.ranks) == (199, {"auto": 3, "lrt": None})
    assert result.notes[:2] == [
        "Dropped 1 empty row.",
        "Filled 1,080 missing cells (13.57%) from a 3-factor model.",
    ]
    test = rankgap.lrt(x, k=3)
    assert (test.n, test.notes[0]) == (109, "Dropped 91 incomplete rows.")


@pytest.mark.parametrize(
    "form",
    [
        lambda r: r,
        lambda r: r.round(2),
        np.tril,
        np.triu,
        lambda r: np.where(np.tri(len(r), k=-1), r, np.nan),
    ],
)
def test_a_correlation_matrix_or_its_triangle(x, form):
    matrix = form(np.corrcoef(x.T))
    assert rankgap.estimate(cov=matrix, n=200).rank == 3
    for call in (lambda: rankgap.estimate(cov=matrix), lambda: rankgap.estimate(matrix)):
        with pytest.raises(InputError, match="needs n"):
            call()


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", [(200, 40), (30, 70)])
def test_a_covariance_matrix_gives_the_rows_answers(shape, scale):
    x, names = factor_data(*shape), ["aic", "gic", "ic2", "pc1", "ed", "act", "dpa"]
    from_rows = rankgap.estimate(x, methods=names, scale=scale)
    from_matrix = rankgap.estimate(cov=np.cov(x.T), n=len(x), methods=names, scale=scale)
    assert from_matrix.ranks == from_rows.ranks


@pytest.mark.parametrize(
    ("matrix", "n", "message"),
    [
        ([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], 50, "negative eigenvalue"),
        ([[1, 0.2, 0.1], [0.5, 1, 0.1], [0.1, 0.1, 1]], 50, "columns 1, 2 differs"),
        ([[-1, 0], [0, 1]], 50, "column 1 is negative"),
        (np.eye(9), 5, "check n"),
    ],
)
def test_an_impossible_covariance_is_refused(matrix, n, message):
    with pytest.raises(InputError, match=message):
        rankgap.estimate(cov=matrix, n=n)


def test_leading_eigenvalues_are_not_the_whole_spectrum():
    values = np.linalg.eigvalsh(np.cov(factor_data(500, 200).T))[-50:]
    result = rankgap.estimate(eigenvalues=values, n=500, p=200)
    answered = {name: rank for name, rank in result.ranks.items() if rank is not None}
    assert answered == dict.fromkeys(["auto", "ed", "er", "on"], 3)
    assert "only the leading 50 of 200" in result.notes[0]
    assert result.numerical_rank is None


def test_a_method_without_room_says_why_and_the_others_answer():
    result = rankgap.estimate(factor_data(100, 4, 1))
    assert (result.rank, result.ranks["ed"]) == (1, None)
    assert "needs 6 non-zero eigenvalues, and has 4" in result.answers["ed"].refusal


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.ones((2, 5)), "2 rows"),
        (np.ones((9, 5)), "0 columns that vary"),
        ([[1, 2], [3, np.inf], [4, 5]], "Row 2 of column 2 is infinite"),
        (1e200 * np.random.default_rng(0).random((9, 3)), "rescale"),
    ],
)
def test_unusable_data_are_refused(data, message):
    with pytest.raises(InputError, match=message):
        rankgap.estimate(data)
