"""Keeping counts' log scale open to `auto`, which could not find it after filling or regressing."""

from dataclasses import replace

import numpy as np

from rankgap.auto.counts import Logarithm, as_amounts
from rankgap.core.notes import Note
from rankgap.core.spectrum import MatrixSpectrum, RowsSpectrum
from rankgap.errors import option
from rankgap.prepare.cells import Cells
from rankgap.prepare.prepared import Prepared
from rankgap.prepare.screening import LikeCounts


class OnLogarithms(Note):
    """The solution, and every method, is on the log scale that `auto` chose."""

    def __str__(self) -> str:
        return (
            "Analysed the logarithms of the cells, in which auto counts them. The rows' overall "
            f"level can be a factor. For the cells as recorded, give {option('transform', 'none')}."
        )


def logarithms(cells: Cells) -> tuple[Cells, bool] | None:
    """The cells on `auto`'s log scale, if it would try that, and whether they are counts."""
    if not cells.recorded or cells.low.min() < 0:
        return None
    at_means = cells.centred(held=False).rows.then(lambda block, i, j: np.nan_to_num(block))
    if not (amounts := as_amounts(RowsSpectrum(at_means, means=cells.total / cells.count))):
        return None
    logs = Logarithm.fitted(amounts.cells.held())[1]
    holed = logs.then(lambda block, i, j: np.where(np.isnan(cells.rows[i, j]), np.nan, block))
    resolution = cells.resolution / (1 + cells.high)
    return cells.holding(holed, resolution=resolution, recorded=False), amounts.counts


def attach_logged(raw: Prepared, logged: Prepared, counts: bool) -> None:
    """Offer `auto` the second beside the first, if their preparation left as much of each."""
    own, other = (way.large or way.counted or way.spectrum for way in (raw, logged))
    alike = (own.n, own.p) == (other.n, other.p) and not other.noiseless
    if alike and isinstance(own, MatrixSpectrum) and isinstance(other, MatrixSpectrum):
        own.unscaled.logged = other, counts


def on_logarithms(logged: Prepared) -> Prepared:
    """With a note that says so, in place of the warning about counts."""
    notes = [note for note in logged.notes if note != LikeCounts()]
    return replace(logged, notes=(*notes, OnLogarithms()))
