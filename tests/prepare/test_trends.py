"""Series that wander are differenced, and all others stay as they are."""

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter

import rankgap
from rankgap import InputError
from rankgap.io.table import Table
from rankgap.pipeline import Request, prepare
from samples import loaded, right_in

WANDERING = {
    "random walks": (0, lambda rng: rng.standard_normal((300, 30)).cumsum(0)),
    "short and wide": (0, lambda rng: rng.standard_normal((60, 200)).cumsum(0)),
    "with drifts": (0, lambda rng: rng.normal(rng.normal(0, 0.3, 30), 1, (200, 30)).cumsum(0)),
    "half of the columns": (
        0,
        lambda rng: np.c_[rng.normal(size=(200, 20)).cumsum(0), rng.normal(size=(200, 20))],
    ),
    "prices": (
        2,
        lambda rng: np.exp(0.03 * loaded(rng, 400, 40, 2).cumsum(0) + rng.normal(3, 2, 40)),
    ),
}


@pytest.mark.parametrize("name", WANDERING)
def test_wandering_noise_is_counted_on_differences(name):
    rank, draw = WANDERING[name]
    assert right_in(rank, draw) >= 9
    assert "Counted on differences" in rankgap.estimate(draw(np.random.default_rng(0))).notes[0]


def test_errors_of_measurement_do_not_hide_a_walk():
    for rng in map(np.random.default_rng, range(10)):
        assert prepare(rng.normal(rng.standard_normal((300, 30)).cumsum(0))).spectrum.n == 299


def chromatogram(rng):
    peaks = np.exp(-(((np.linspace(0, 1, 200)[:, None] - [0.3, 0.5, 0.7]) / 0.1) ** 2))
    return peaks @ rng.random((3, 60)) + 0.003 * rng.standard_normal((200, 60))


STEADY = {
    "a chromatogram": chromatogram,
    "a smoothed one": lambda rng: uniform_filter1d(chromatogram(rng), 7, axis=0),
    "wandering factors": lambda rng: rng.normal(
        rng.normal(size=(200, 3)).cumsum(0) @ rng.normal(size=(3, 40))
    ),
    "sorted groups": lambda rng: rng.normal(np.repeat(rng.normal(0, 5, (4, 50)), 40, axis=0)),
    "sorted answers": lambda rng: np.array(sorted((rng.random((500, 5)) < 0.7).tolist())),
    "autoregression, short": lambda rng: lfilter([1], [1, -0.85], loaded(rng, 100, 60), 0)[40:],
    "autoregression, long": lambda rng: lfilter([1], [1, -0.9], loaded(rng, 500, 30), 0),
}


@pytest.mark.parametrize("name", STEADY)
def test_steady_noise_stays_as_it_is(name):
    assert not any(prepare(STEADY[name](np.random.default_rng(seed))).notes for seed in range(10))


@pytest.mark.parametrize(
    ("transform", "by_hand"),
    [
        ("none", lambda x: x),
        ("log", np.log),
        ("diff", lambda x: x.diff()[1:]),
        ("logdiff", lambda x: np.log(x).diff()[1:]),
    ],
)
def test_a_named_transform_keeps_the_rows_dates(transform, by_hand):
    levels = np.exp(0.1 * loaded(np.random.default_rng(0), 80, 6).cumsum(0))
    frame = pd.DataFrame(levels, pd.date_range("2000-01-01", periods=80))
    prepared = prepare(frame, Request(transform=transform))
    assert np.allclose(prepared.observed.dense(), by_hand(frame))
    assert list(prepared.row_labels) == list(by_hand(frame).index)


def by_code(series, code):
    if code == 7:
        return (series / series.shift() - 1).diff()
    series = np.log(series) if code > 3 else series
    for _ in range((code - 1) % 3):
        series = series.diff()
    return series


def test_each_of_freds_codes():
    levels = np.exp(0.1 * loaded(np.random.default_rng(0), 60, 7).cumsum(0))
    levels[20, 2] = np.nan
    expected = np.column_stack([by_code(pd.Series(levels[:, j]), j + 1) for j in range(7)])
    table = Table(levels, transforms=tuple(range(1, 8)))
    assert np.allclose(prepare(table).observed.dense(), expected[2:], equal_nan=True)
    assert prepare(table, Request(transform="none")).spectrum.n == 60


def test_fred_md_in_levels_equals_the_same_months_transformed_by_hand(real):
    raw = pd.read_csv(real / "fred_md_levels.csv.gz", index_col=0)
    by_hand = raw[1:].apply(lambda series: by_code(series, int(raw[series.name].iloc[0])))[2:]
    ours = rankgap.estimate(rankgap.read_table(real / "fred_md_levels.csv.gz"))
    expected = rankgap.estimate(by_hand)
    assert (ours.n, ours.ranks) == (expected.n, expected.ranks)


def test_public_data_are_neither_differenced_nor_given_codes(real):
    files = [*real.glob("known/*.gz"), *real.glob("fred_?d.csv"), real / "nci60.csv"]
    tables = [rankgap.read_table(file) for file in files if "_cor" not in file.name]
    kinds = {type(note).__name__ for table in tables for note in prepare(table).notes}
    assert len(tables) > 20
    assert not kinds & {"Differenced", "GuessedCodes", "InSubspace", "Unlike"}


def test_a_logarithm_that_does_not_exist_is_refused():
    with pytest.raises(InputError, match=r"no logarithm .* columns 1, 2"):
        rankgap.estimate(loaded(np.random.default_rng(0), 50, 8), transform="logdiff")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("summed", ["series", "noise"])
def test_only_the_wandering_columns_are_differenced_if_that_leaves_fewer_factors(summed, seed):
    rng = np.random.default_rng(seed)
    signal = rng.standard_normal((200, 2)) @ rng.standard_normal((2, 40))
    x = rng.standard_normal((200, 40)) + signal * (summed == "series")
    x[:, :28] = x[:, :28].cumsum(axis=0)
    result = rankgap.estimate(x + signal * (summed == "noise") / 2, methods="auto")
    assert result.rank == result.detectable == 2
    assert any("undifferenced" in note for note in result.notes) == (summed == "series")


@pytest.mark.parametrize("walks", [9, 15])
def test_a_few_series_in_levels_make_no_factor(walks):
    def draw(rng):
        x = 0.7 * rng.standard_normal((240, 3)) @ rng.standard_normal((3, 60))
        x += rng.standard_normal(x.shape)
        return np.c_[100 * np.exp(np.cumsum(0.003 + 0.01 * x[:, :walks], 0)), 5 + x[:, walks:]]

    assert right_in(3, draw) >= 9
