"""From a table of observations to a centred matrix without holes or dead columns."""

import numpy as np

from rankgap.core.arrays import Array, BoolArray
from rankgap.core.rows import Rows
from rankgap.core.spectrum import EPS, RowsSpectrum, Spectrum
from rankgap.errors import InputError
from rankgap.io.table import Table
from rankgap.prepare.prepared import MIN_ROWS, Prepared, check_size, describe_columns, resolution_of

LARGEST = 1e60  # fourth powers of the data must stay inside double precision


def screened(table: Table) -> Prepared:
    """Drop empty and constant columns, and centre the rest. Missing cells stay."""
    data, notes = table.values, list(table.notes)
    check_size(*data.shape)
    if not isinstance(data, np.ndarray):
        data = data.tocsr() if data.shape[0] > data.shape[1] else data.tocsc()
    scan = _Scan(Rows(data), table.names)

    precision = resolution_of(data.dtype)
    rounding = max(2 * precision, 8 * EPS) * scan.size
    empty = scan.count == 0
    sparse = (scan.count < MIN_ROWS) & ~empty
    constant = ~empty & ~sparse & (scan.high - scan.low <= rounding)
    for which, kind in ((empty, "empty"), (sparse, "almost empty"), (constant, "constant")):
        if which.any():
            notes.append(f"Dropped {kind} {describe_columns(np.flatnonzero(which), table.names)}.")
    kept = np.flatnonzero(~(empty | sparse | constant))
    check_size(data.shape[0], len(kept), " that vary")
    if scan.size[kept].max() > LARGEST or scan.size[kept].min() < 1 / LARGEST:
        raise InputError("The values are beyond 1e60 or below 1e-60 in size; rescale the columns.")

    rows = Rows(data, None if len(kept) == data.shape[1] else kept)
    means = scan.total[kept] / scan.count[kept]
    spectrum = RowsSpectrum(
        rows.rescaled(centre=means).held(), resolution=precision * scan.size[kept], means=means
    )
    holes = int(np.sum(rows.n - scan.count[kept]))
    lines = np.arange(rows.n)
    prepared = Prepared(spectrum, kept, table.names, tuple(notes), holes, rows, lines, table.labels)
    if not holes and _like_counts(
        scan.low[kept], scan.high[kept], scan.total[kept] / scan.count[kept], prepared.spectrum
    ):
        return prepared.noting(
            "These look like counts: the variance grows with the mean. auto and dyson allow for "
            "that; the other methods do not, and tend to overcount."
        )
    return prepared


class _Scan:
    """Each column's count, sum and range, over the cells that are present."""

    def __init__(self, rows: Rows, names: tuple[str, ...] | None) -> None:
        self.count, self.total = np.zeros((2, rows.p))
        self.low, self.high = np.full(rows.p, np.inf), np.full(rows.p, -np.inf)
        for block, i, j in rows.blocks():
            low, high = np.fmin.reduce(block), np.fmax.reduce(block)
            if np.isinf(low).any() or np.isinf(high).any():
                row, column = np.argwhere(np.isinf(block))[0] + (i.start or 0, j.start or 0)
                raise InputError(
                    f"Row {row + 1} of {describe_columns([column], names)} is infinite; "
                    "correct the cell, or leave it empty."
                )
            self.low[j], self.high[j] = np.fmin(self.low[j], low), np.fmax(self.high[j], high)
            with np.errstate(over="ignore", invalid="ignore"):  # such sizes are refused later
                total = block.sum(axis=0)
            missing: BoolArray | None = np.isnan(block) if np.isnan(total).any() else None
            self.count[j] += len(block) - (0 if missing is None else missing.sum(axis=0))
            self.total[j] += total if missing is None else block.sum(axis=0, where=~missing)
        self.low, self.high = (np.where(self.count, end, 0) for end in (self.low, self.high))
        self.size = np.maximum(np.abs(self.low), np.abs(self.high))


def _like_counts(low: Array, high: Array, means: Array, spectrum: Spectrum) -> bool:
    if len(low) < 10 or low.min() < 0 or high.max() < 12 or np.any(high != np.round(high)):
        return False
    x, y = np.log(means), np.log(spectrum.variances)
    return bool(x.std() > 0.05 and y.std() > 0 and np.corrcoef(x, y)[0, 1] > 0.7)
