"""Dummy columns, which are correlated by their coding and so would pass for factors.

Each category is counted as uncorrelated contrasts, as in multiple correspondence analysis. What it
shares with other columns stays.
"""

from dataclasses import replace

import numpy as np
from scipy.fft import dct
from scipy.linalg import eigh

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array, IntArray, is_whole
from rankgap.core.notes import Note
from rankgap.core.rows import Rows
from rankgap.core.spectrum import RowsSpectrum
from rankgap.prepare.cells import Cells
from rankgap.prepare.prepared import MIN_COLUMNS, Dropped, Lines, Prepared

# Unrelated columns that should share this many ones share none with a chance of exp(-8).
FEWEST_EXPECTED = 8


class AsContrasts(Note):
    """Sets of 0/1 columns of which no row has two ones."""

    columns: Lines

    def __str__(self) -> str:
        return (
            f"Counted {self.columns} as the levels of categories, without the correlation that "
            "dummy coding puts between them."
        )


def find_categories(cells: Cells) -> tuple[Cells, list[IntArray]]:
    """The cells less one level of each complete set, and the sets by position in the table."""
    sets, spare = [], []
    for run, complete in _exclusive_runs(cells):
        ones = cells.total[run]
        if (ones.sum() ** 2 - ones @ ones) / 2 >= FEWEST_EXPECTED * cells.rows.n:
            sets.append(cells.columns[run])
            spare += [run[ones.argmax()]] * complete
    if spare and cells.rows.p - len(spare) >= MIN_COLUMNS:
        cells = cells.noting(Dropped("collinear", cells.describe(spare)))
        cells = cells.keeping_columns(np.setdiff1d(np.arange(cells.rows.p), spare))
    return cells, sets


def as_contrasts(prepared: Prepared, sets: list[IntArray]) -> Prepared:
    """The same data, with contrasts in the place of those columns for the methods to read."""
    spectrum = prepared.counted or prepared.spectrum
    places = [np.flatnonzero(np.isin(prepared.columns, columns)) for columns in sets]
    places = [place for place in places if len(place) > 1]
    if not places or not isinstance(spectrum, RowsSpectrum):
        return prepared
    values = np.array(spectrum.rows.dense())
    for place in places:
        values[:, place] = _contrasts(values[:, place])
    counted = RowsSpectrum(Rows(values), resolution=spectrum.resolution)
    note = AsContrasts(prepared.describe(np.concatenate(places)))
    return replace(prepared, counted=counted).noting(note)


def _exclusive_runs(cells: Cells) -> list[tuple[IntArray, bool]]:
    """Neighbouring 0/1 columns that share no one, and whether each full row has a one in them."""
    columns = np.flatnonzero((cells.low == 0) & (cells.high == 1) & is_whole(cells.total))
    if len(columns) < 2:
        return []
    values = cells.rows.subset(columns).dense()
    ones, holes = np.ascontiguousarray((values == 1).T), np.isnan(values).T
    binary = ones.sum(axis=1) == cells.total[columns]
    runs: list[list[int]] = []
    seen = np.ones(cells.rows.n, bool)
    for j in np.flatnonzero(binary):
        if (seen & ones[j]).any():
            runs.append([])
            seen[:] = False
        runs[-1].append(int(j))
        seen |= ones[j]
    return [
        (columns[run], bool((ones[run] | holes[run]).any(axis=0).all()))
        for run in runs
        if len(run) > 1
    ]


def _contrasts(levels: Array) -> Array:
    """As many uncorrelated columns of the same span, mixed so that none is one rare level."""
    squares, axes = eigh(dot(levels.T, levels))
    sizes = np.sqrt(squares.mean() / np.maximum(squares, 1e-9 * squares[-1]))
    return np.asarray(dct(dot(levels, dot(axes * sizes, axes.T)), type=4, norm="ortho"))
