"""Filling cells makes no factor."""

import numpy as np
import pandas as pd
import pytest

import rankgap
from rankgap.core import rows
from rankgap.pipeline import prepare
from samples import loaded, right_in


def late(rng, n, p, k):
    starts = rng.integers(0, 3 * n // 4, p) * (rng.random(p) < 0.6)
    return np.where(np.arange(n)[:, None] < starts, np.nan, loaded(rng, n, p, k))


@pytest.mark.parametrize(("n", "p", "k"), [(240, 100, 3), (120, 40, 0), (80, 150, 5)])
def test_series_that_start_late(n, p, k):
    assert right_in(k, lambda rng: late(rng, n, p, k)) >= 9


def test_the_published_criteria_find_no_factor_in_the_filling_either():
    result = rankgap.estimate(late(np.random.default_rng(0), 240, 100, 3))
    assert [result.ranks[name] for name in ("ic1", "ic2", "ed", "bic")] == [3] * 4


def test_groups_that_are_never_seen_together_are_named():
    frame = pd.DataFrame(loaded(np.random.default_rng(0), 300, 30)).add_prefix("q")
    frame.iloc[:150, :2] = frame.iloc[150:, -3:] = np.nan
    result = rankgap.estimate(frame)
    assert result.rank == 3
    assert "both columns 'q0', 'q1' and columns 'q27', 'q28', 'q29'." in result.notes[0]


def test_the_filling_is_the_same_when_blocks_are_worked_out_again(monkeypatch):
    x = late(np.random.default_rng(0), 1200, 12, 1)
    held = prepare(x).spectrum.rows.dense()
    monkeypatch.setattr(rows, "HELD_CELLS", 0)
    monkeypatch.setattr(rows, "BLOCK_CELLS", 0)
    assert np.allclose(prepare(x).spectrum.rows.dense(), held)


def test_the_euro_area_panel_is_close_to_what_dfms_gives(real):
    ranks = rankgap.estimate(rankgap.read_table(real / "euro_area_ragged.csv.gz")).ranks
    assert (ranks["ic1"], ranks["ic2"]) == pytest.approx((7, 7), abs=1)
