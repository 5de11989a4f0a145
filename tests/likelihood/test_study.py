"""The simulations. Run this file as a script for the Gaussian tables in the documentation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rankgap.core.spectrum import RowsSpectrum
from rankgap.errors import InputError
from rankgap.likelihood.ratio import likelihood_ratio_test
from rankgap.report.plots.lrt import histogram_figure, selection_figure, size_figure
from rankgap.report.plots.style import save
from rankgap.study.lrt_draws import Cell, dimension, grid, simulate_cell
from rankgap.study.lrt_tables import histogram_rows, selection_rows, size_rows

CELLS = [Cell("T0", 30, 20), Cell("Tprime", 30, 20), Cell("Tk", 60, 11, 2, 0.6)]


def test_dimension_is_exact():
    assert dimension(1000, 16) == 100
    for N in (100, 500, 1000, 2000, 4096):
        for i in range(1, 25):
            assert dimension(N, i) ** 24 <= N**i < (dimension(N, i) + 1) ** 24


def test_cells_without_a_test_are_skipped():
    assert [cell.p for _, cell in grid("Tk", [100], range(8, 14), 3, 0.6)] == [10, 12]
    assert [cell.p for _, cell in grid("T0", [100], [3, 4, 24])] == [2]
    with pytest.raises(InputError, match="no test"):
        simulate_cell(Cell("Tk", 100, 3, 1, 0.3), range(1), 0)


@pytest.mark.parametrize("cell", CELLS)
def test_chunks_concatenate(cell):
    whole = simulate_cell(cell, range(5), 1)
    chunks = [simulate_cell(cell, chunk, 1) for chunk in (range(2), range(2, 5))]
    assert whole.shape == (5, cell.k + 1)
    assert np.array_equal(whole, np.concatenate(chunks))
    assert not np.array_equal(whole, simulate_cell(cell, range(5), 2))


@pytest.mark.parametrize("cell", CELLS)
def test_draws_have_the_law_of_the_literal_statistic(cell):
    rng, sigma = np.random.default_rng(0), np.eye(cell.p)
    if cell.k:
        sigma[:5, :5] = sigma[5:, 5:] = 0.36
        np.fill_diagonal(sigma, 1)
    drawn = simulate_cell(cell, range(400), 0)
    for k in {0, cell.k}:
        options = {"sigma": sigma} if cell.statistic == "Tprime" else {"k": k}
        samples = rng.multivariate_normal(np.zeros(cell.p), sigma, (300, cell.N))
        literal = [
            likelihood_ratio_test(RowsSpectrum.of(rows), assume_normal=True, **options).statistic
            for rows in samples
        ]
        assert stats.ks_2samp(drawn[:, k], literal).pvalue > 0.001


@pytest.mark.parametrize(
    "cell", [Cell("T0", 60, 54), Cell("Tprime", 60, 54), Cell("Tk", 80, 60, 3, 0.7)]
)
def test_only_the_saddlepoint_keeps_its_size(cell):
    chi2, bartlett, saddlepoint = size_rows(cell, simulate_cell(cell, range(400), 0))
    assert min(chi2["size"], bartlett["size"]) > 0.3
    assert saddlepoint["size"] == pytest.approx(0.05, abs=3 * np.sqrt(0.05 * 0.95 / 400))


def test_tables_count_outcomes_and_failures():
    big, nan = 1e6, np.nan
    statistics = np.array(
        [[big, big, 0], [big, big, big], [0, big, big], [big, 0, nan], [big, nan, 0]]
    )
    row = selection_rows(CELLS[2], statistics)[0]
    assert [row[key] for key in ("correct", "over", "under", "failed")] == [0.25, 0.25, 0.5, 1]
    row = size_rows(CELLS[2], statistics)[0]
    assert [row[key] for key in ("size", "size_se", "failed")] == [0.5, 0.25, 1]


def test_figures_draw(tmp_path):
    samples = {CELLS[0]: simulate_cell(CELLS[0], range(500), 0)}
    chi2, _, saddlepoint = histogram_rows(CELLS[0], samples[CELLS[0]])
    assert abs(saddlepoint["bias"]) < 0.2 < chi2["bias"]
    runs = [(c, simulate_cell(c, range(5), 0), e) for e, c in grid("Tk", [100], [10, 14], 1, 0.3)]
    sizes, choices = (
        pd.DataFrame([row for run in runs for row in rows(*run)])
        for rows in (size_rows, selection_rows)
    )
    figures = [histogram_figure(samples), size_figure(sizes), selection_figure(choices)]
    assert [len(figure.axes) for figure in figures] == [3, 1, 2]
    for figure in figures:
        save(figure, tmp_path / "figure.png")


if __name__ == "__main__":
    for N, p, replicates in [*((200, p, 2000) for p in (10, 50, 100, 180)), (1000, 500, 1000)]:
        for cell in (Cell("T0", N, p), Cell("Tk", N, p, 1, 0.6), Cell("Tk", N, p, 3, 0.6)):
            statistics = simulate_cell(cell, range(replicates), 0)
            sizes = [f"{100 * row['size']:.1f}" for row in size_rows(cell, statistics)]
            chosen = selection_rows(cell, statistics)[-1]
            print(cell.name, *sizes, f"correct {chosen['correct']:.1%} failed {chosen['failed']}")
