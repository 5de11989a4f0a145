"""Taming data that are too large for a Gram matrix, and finding components down to their noise."""

from dataclasses import dataclass, replace

import numpy as np

from rankgap.auto.counts import Logarithm, are_counts, stays_raw
from rankgap.auto.detectable import LOOSE
from rankgap.auto.edge_test import heights, sampling_unit
from rankgap.auto.equalise import moves, row_divisors
from rankgap.auto.notes import ClippedCells, NoiseNotReached, ReweightedRows, TookLogarithms
from rankgap.auto.tame import Units
from rankgap.auto.wild_cells import clip_wild_cells
from rankgap.core.algebra import orthonormal
from rankgap.core.arrays import Array
from rankgap.core.notes import Note
from rankgap.core.selection import last_true
from rankgap.core.spectrum import Spectrum
from rankgap.prepare.large.lanczos import Lanczos
from rankgap.prepare.large.rows import LargeRows
from rankgap.prepare.large.spectrum import LargeSpectrum, in_single_precision

ROUNDS = 3  # of rescaling the rows and then the columns
FEW_ENTRIES = 20
BEYOND = 24  # eigenvalues after the last component
FINE, ROUGH = 0.5, 0.05  # a change of so many Tracy-Widom units, and of such a share
CLIFF = 1.15  # between neighbouring eigenvalues, which large data's noise never has
COLOURED = 2.0  # eigenvalues so far above the edge of white noise may yet end in a cliff
FARTHEST, MOST = 256, 1000  # eigenvalues: in search of such a cliff, and in all
EXPLAINED = 0.05  # of the variance, from which each line's noise is worth telling from its signal


@dataclass(frozen=True)
class Leading:
    """Large data after taming, with the leading components that have been found so far.

    `rows` and `scale` are what each row's variance and each column were divided by.
    """

    solver: Lanczos
    n: int
    rows: Array
    scale: Array
    notes: tuple[Note, ...] = ()
    logarithm: Logarithm | None = None

    @property
    def spectrum(self) -> Spectrum:
        """The eigenvalues to count in."""
        return self._first(self._wanted(FINE * self.unit))

    @property
    def unit(self) -> float:
        return float(sampling_unit(self._first(1), 1)[0])

    def settle(self, tolerance: float | None = None) -> "Leading":
        """Find eigenvalues until enough of the noise's are known to within that share."""
        solver, tolerance = self.solver, tolerance or FINE * self.unit
        while not (solver.settled(BEYOND, tolerance) and self._has_enough(tolerance)):
            if len(solver.values) > 4 * MOST:
                break
            solver.grow()
        return self

    def count_and_gap(self) -> tuple[int, float]:
        spectrum = self.spectrum
        count = spectrum.nonzero if self.noiseless else heights(spectrum).rank
        return count, _gap(spectrum.values, count)

    def first_impression(self) -> tuple[int, float]:
        """The same from rough eigenvalues, with no gap unless a bulk follows their last cliff."""
        values, count = self.solver.values, self.last_cliff()
        bulk = values[count : count + 4]
        return count, _gap(values, count) if bulk[0] <= CLIFF * bulk[-1] else 1.0

    def last_cliff(self) -> int:
        """How many eigenvalues come before the last cliff, among those that are roughly known."""
        values = self.solver.values[: self.solver.known(ROUGH)]
        if not self.noiseless:  # the smallest eigenvalues of noise lie far apart too
            values = values[: self.solver.size // 2]
        above = values > self._white_edges(values)
        return int(last_true((values[:-1] > CLIFF * values[1:]) & above[:-1]))

    def _white_edges(self, values: Array) -> Array:
        """For each eigenvalue, the edge of white noise that has all the variance below it."""
        taken = np.arange(1, len(values) + 1)
        n, p = np.maximum(self.n - taken, 1), np.maximum(len(self.scale) - taken, 1)
        return (self.solver.trace - np.cumsum(values)) / p * (1 + np.sqrt(p / n)) ** 2

    @property
    def noiseless(self) -> bool:
        return not self.solver.values[-1]

    def _first(self, count: int) -> Spectrum:
        return Spectrum(self.solver.values[:count], self.n, len(self.scale))

    def _wanted(self, tolerance: float) -> int:
        """The edge test covers the upper half of the eigenvalues that it is given."""
        if self.noiseless:
            return len(self.solver.values)
        found, most = self.last_cliff(), min(self.solver.size // 2, MOST)
        while True:
            count = min(max(2 * found + 4, found + BEYOND), most)
            if tolerance >= ROUGH or not self.solver.settled(count, tolerance):
                return count
            test = heights(self._first(count))
            falling = test.unit[-1] > LOOSE * self.unit and count < FARTHEST // 2
            if found == (found := max(found, test.rank, falling * 3 * count // 4)):
                return count

    def _has_enough(self, tolerance: float) -> bool:
        solver, count = self.solver, self._wanted(tolerance)
        if solver.complete or not solver.settled(count, tolerance):
            return solver.complete
        # Many factors of like strength pass for a bulk, but leave too little variance below them.
        values = solver.values[: solver.known(ROUGH)]
        white = self._white_edges(values)[-1]
        return bool(values[-1] < COLOURED * white or len(values) >= FARTHEST)


def tame_large(spectrum: LargeSpectrum, units: Units) -> Leading:
    """What `tame` does. Of counts and their logarithms, only the likelier is worked out fully."""
    data, rescale = spectrum.unscaled, units != "keep"
    if rescale and _are_counts(data):
        return _finished(_of_counts(data))
    rows, wild = (data.rows, 0) if data.sparse else clip_wild_cells(data.rows)
    large = in_single_precision(rows) if wild else data.large
    damping = None if not rescale else _damping(large) if data.sparse else np.ones(data.p)
    tamed = _refined(large, data, _equalised(large, data, damping), columns=rescale).settle()
    if rescale and data.logged and isinstance(logs := data.logged[0], LargeSpectrum):
        logged = tame_large(logs, units)
        if not stays_raw(tamed.count_and_gap(), logged.count_and_gap(), data.logged[1]):
            return replace(logged, notes=(TookLogarithms(), *logged.notes))
    return _finished(replace(tamed, notes=(ClippedCells(wild),) * bool(wild)))


def _are_counts(data: LargeSpectrum) -> bool:
    if data.extent is None or data.extent[0].min() < 0:
        return False
    return are_counts(data, data.extent[1])


def _of_counts(data: LargeSpectrum) -> Leading:
    counts, damping = data.recorded, _damping(data.recorded)
    logarithm, logs = Logarithm.fitted(counts)
    logs = logs.held()
    logged = _refined(logs, data, _equalised(logs, data, damping), columns=True)
    raw = _equalised(counts, data, damping)
    if raw.first_impression()[1] > 1:
        raw = _refined(counts, data, raw, columns=True)

    def beats(rival: tuple[int, float]) -> bool:
        promising = stays_raw(raw.first_impression(), rival)
        return promising and stays_raw(raw.settle().count_and_gap(), rival)

    if beats(logged.first_impression()) or beats(logged.settle().count_and_gap()):
        return raw
    return replace(logged, logarithm=logarithm, notes=(TookLogarithms(),))


def _damping(cells: LargeRows) -> Array:
    """Scaled up in full, columns with a handful of entries make components of two or three rows."""
    entries = cells.n * cells.cellwise(lambda x, _: np.sign(x) ** 2, np.ones(cells.n)).means()
    return np.maximum(min(FEW_ENTRIES, float(np.median(entries))) / entries, 1)


def _gap(values: Array, count: int) -> float:
    return values[max(count - 1, 0)] / values[count] if values[count] else np.inf


def _equalised(rows: LargeRows, data: LargeSpectrum, damping: Array | None) -> Leading:
    """A first look, with each line's variance standing in for its noise (Sinkhorn's scaling).

    Each column is divided by its variance times its `damping`; without that, all by one number.
    """
    x: Array = np.ones(rows.n)
    for done in range(ROUNDS + 1):
        centred, squares = _centred(rows, data, x)
        y = (np.full(rows.p, squares.mean()) if damping is None else squares * damping) / (
            data.n - 1
        )
        centred = centred.rescaled(scale=np.sqrt(y))
        if done == ROUNDS:
            break
        proposed = row_divisors(centred.row_squares() * x, rows.p)
        if not moves(proposed / x):
            break
        x = proposed
    return Leading(Lanczos(centred, (squares / y).sum()), data.n, x, np.sqrt(y)).settle(ROUGH)


def _centred(rows: LargeRows, data: LargeSpectrum, x: Array) -> tuple[LargeRows, Array]:
    """Means and covariates are taken out with the rows' weights, as in `leverage.divided`."""
    root = np.sqrt(x)
    return rows.rescaled(row_scale=root).residuals(orthonormal(data.taken / root[:, None]))


def _refined(rows: LargeRows, data: LargeSpectrum, first: Leading, *, columns: bool) -> Leading:
    """Where strong factors are part of the variance, start again with each line's noise."""
    solver, count = first.solver, first.last_cliff()
    signal = solver.values[:count] - solver.values[count]
    if first.noiseless or signal.sum() < EXPLAINED * solver.trace:
        return first
    vectors, scores = solver.components(count)
    squares, scale = solver.rows.row_squares(), first.scale
    if columns:
        scale = scale * np.sqrt(_unexplained(vectors**2 @ signal * ((rows.n - 1) / (data.n - 1))))
    left = _unexplained(scores**2 @ signal * (rows.n - 1) / np.maximum(squares, 1e-300))
    x = row_divisors(squares * left * first.rows, rows.p)
    centred, squares = _centred(rows, data, x)
    start = vectors if rows.n > rows.p else scores
    again = Lanczos(centred.rescaled(scale=scale), (squares / scale**2).sum(), start)
    return replace(first, solver=again, rows=x, scale=scale).settle(ROUGH)


def _unexplained(share: Array) -> Array:
    """It has a floor, or a component on a few lines would pass for their having no noise."""
    return np.maximum(1 - share, max(float(np.median(1 - share)) / 5, 1e-4))


def _finished(tamed: Leading) -> Leading:
    notes, count = list(tamed.notes), len(tamed.spectrum.values)
    if uneven := int(np.sum(tamed.rows > 2)):
        notes.append(ReweightedRows(uneven))
    if 2 * tamed.count_and_gap()[0] + 4 > count and tamed.solver.values[-1]:
        notes.append(NoiseNotReached(count))
    return replace(tamed, notes=tuple(notes))
