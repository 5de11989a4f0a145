"""Awkward matrices give the clean matrix's answer, or an error that names the cause."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import rankgap
from rankgap import InputError
from rankgap.auto.features import DESCRIBED
from rankgap.core import rows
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
    scores = 8 * len(dense) * DESCRIBED  # which auto holds, however many columns there are
    assert peak - scores < dense.nbytes / 3
    assert result.ranks == rankgap.estimate(dense).ranks


def test_a_matrix_past_the_limit_is_refused_with_its_memory():
    with pytest.raises(InputError, match=r"would need [\d,.]+ GB .* limit .* 30,000"):
        rankgap.estimate(sparse.eye_array(200_000), n=10**6)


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


def strong(n=300, p=30, k=3, size=1.0, seed=0):
    rng = np.random.default_rng(seed)
    return size * rng.standard_normal((n, k)) @ rng.standard_normal((k, p)) + rng.standard_normal(
        (n, p)
    )


@pytest.mark.parametrize(("k", "given"), [(8, 10), (8, 12), (30, 50), (3, 6)])
def test_few_leading_eigenvalues_still_show_their_gap(k, given):
    values = np.linalg.eigvalsh(np.cov(strong(500, 200, k).T))[-given:]
    assert rankgap.estimate(eigenvalues=values, n=500, p=200).rank == k
    with pytest.raises(InputError, match="at least 6"):
        rankgap.estimate(eigenvalues=values[-4:], n=500, p=200)


@pytest.mark.parametrize("seed", range(4))
def test_factors_in_half_of_the_columns_or_more(seed):
    rng = np.random.default_rng(seed)
    pairs = 0.8 * np.tile(rng.standard_normal((500, 5)), 2) + 0.6 * rng.standard_normal((500, 10))
    result = rankgap.estimate(pairs)
    assert result.rank == 5
    assert "Eigenvalue 5 is" in result.reason
    assert rankgap.estimate(strong(500, 20, 12, 3, seed)).rank == 12


@pytest.mark.parametrize("seed", range(4))
def test_rounding_is_noise_and_not_a_lack_of_it(seed):
    correlation = np.corrcoef(strong(size=6, seed=seed).T)
    assert rankgap.estimate(cov=correlation.round(2), n=300).rank == 3
    values = np.linalg.eigvalsh(np.cov(strong(size=6, seed=seed).T))
    assert rankgap.estimate(eigenvalues=values.round(1), n=300, p=30).rank == 3
    with pytest.raises(InputError, match="more digits"):
        rankgap.estimate(eigenvalues=(values / 100).round(2), n=300, p=30)
    for decimals in (4, 6, 7, 10):
        assert rankgap.estimate((strong(size=1e12, seed=seed) / 1e12).round(decimals)).rank == 3
    single = rankgap.estimate((strong(seed=seed) + 5e6).astype(np.float32))
    assert (single.rank, single.p) == (3, 30)


@pytest.mark.parametrize("p", [10, 30])
def test_rounded_totals_and_conversions_are_not_factors(p):
    x = strong(p=p, k=2)
    for extra in (x.sum(1), 2.54 * x[:, :4]):
        result = rankgap.estimate(np.column_stack([x, extra]).round(2))
        assert result.rank == 2
        assert any("almost exactly" in note for note in result.notes)


def test_a_total_beside_missing_cells_is_dropped_before_filling():
    x = np.column_stack([strong(), strong().sum(1)])
    x[np.random.default_rng(1).random(x.shape) < 0.01] = np.nan
    result = rankgap.estimate(x)
    assert (result.rank, result.p) == (3, 30)
    assert "column 31" in result.notes[0]


@pytest.mark.parametrize("repeated", [1, 10, 25])
def test_repeated_rows_in_wide_data_are_dropped(repeated):
    wide = strong(50, 500)
    result = rankgap.estimate(np.vstack([wide, wide[:repeated]]))
    assert (result.n, result.ranks) == (50, rankgap.estimate(wide).ranks)
    assert "duplicate row" in result.notes[0]


def test_constraints_are_told_from_low_rank():
    rng = np.random.default_rng(0)
    one_hot = np.hstack([np.eye(3)[rng.integers(0, 3, 300)] for _ in range(10)])
    assert rankgap.estimate(one_hot).p == 20
    assert (
        rankgap.estimate(rng.standard_normal((90, 15)) @ rng.standard_normal((15, 20))).rank == 15
    )


def test_other_forms_of_a_correlation_matrix_are_not_taken_for_rows():
    frame = pd.DataFrame(strong()).add_prefix("v").assign(flat=1.0)
    correlation = np.corrcoef(strong().T)
    for matrix in (frame.corr(), np.tril(correlation, -1), sparse.csr_array(correlation)):
        with pytest.raises(InputError, match="needs n"):
            rankgap.estimate(matrix)
        assert rankgap.estimate(cov=matrix, n=300).rank == 3


def test_a_known_covariance_is_matched_by_name():
    frame = pd.DataFrame(strong()).add_prefix("v")
    assert rankgap.lrt(frame, sigma=frame.cov().iloc[::-1, ::-1]).statistic == pytest.approx(
        0, abs=1e-6
    )
    with pytest.raises(InputError, match="no column 'v0'"):
        rankgap.lrt(frame, sigma=frame.cov().iloc[1:, 1:])
    with pytest.raises(InputError, match="no option 'level'"):
        rankgap.lrt(frame, k=3, level=0.01)


def test_a_pairwise_matrix_with_a_small_negative_eigenvalue_is_mended():
    frame = pd.DataFrame(strong(300, 30, size=0.8))
    matrix = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.4).corr()
    assert np.linalg.eigvalsh(matrix)[0] < -0.05
    result = rankgap.estimate(cov=matrix, n=108)
    assert result.rank == 3
    assert "made positive definite" in result.notes[0]


def test_some_columns_of_a_matrix():
    frame = pd.DataFrame(strong()).add_prefix("v")
    result = rankgap.estimate(cov=frame.corr(), n=300, columns="v3:v20")
    assert np.allclose(
        result.eigenvalues, np.linalg.eigvalsh(frame.loc[:, "v3":"v20"].corr())[::-1]
    )
