"""Logarithms and differences: as asked, by FRED's codes, or because the noise wanders.

Independent random walks look like a few strong factors. Their differences do not, and differences
keep any factors that are there. Trending factors over steady noise need no such help.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, svd, toeplitz

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array, BoolArray, IntArray
from rankgap.core.notes import Note
from rankgap.core.rows import Index, Rows, evenly
from rankgap.core.words import counted
from rankgap.errors import InputError, option
from rankgap.prepare.cells import Cells
from rankgap.prepare.polychoric import MAX_LEVELS
from rankgap.prepare.prepared import Lines, check_size
from rankgap.theory.white import bulk_quantiles

# FRED-MD's codes (McCracken and Ng, 2016): 1 to 3 are the level and its first and second
# differences, 4 to 6 the same for the logarithm, and 7 is the change in the rate of growth.
CODES = {"none": 1, "diff": 2, "log": 4, "logdiff": 5}
LAGS = np.array([0, 0, 1, 2, 0, 1, 2, 2])

FEWEST_ROWS, SAMPLE_ROWS, SAMPLE_COLUMNS = 20, 64, 96
SMOOTH = 0.5  # the correlation of neighbouring rows, above which a column is looked at
WALK = 40  # n times the steps' variance over the levels', which few random walks exceed
STEADY = 0.9  # the most persistent noise that is set against a random walk
FORGETS = 60  # times within the sample: noise that does so is steady, however long its memory
EVIDENT, BIAS = 2.0, 0.03  # a log likelihood ratio, and what fitted factors add for each column


class Transformed(Note):
    """All columns were transformed as the user asked."""

    transform: str

    def __str__(self) -> str:
        what = {"diff": "differences", "log": "logarithms", "logdiff": "differences of logarithms"}
        return f"Counted on {what[self.transform]}."


class FredCodes(Note):
    """Each column was transformed by its code in the file, which cost `rows` rows."""

    rows: int

    def __str__(self) -> str:
        cost = f", which took the first {counted(self.rows, 'row')}" if self.rows else ""
        return (
            f"Transformed each column by its FRED code{cost}. "
            f"For the levels, give {option('transform', 'none')}."
        )


class Differenced(Note):
    """The noise wandered, so differences were taken: of logarithms, in `logged` columns.

    Any `steady` columns were left as they are.
    """

    logged: int
    steady: Lines | None = None

    def __str__(self) -> str:
        logs = f" (of logarithms, in {counted(self.logged, 'column')})" if self.logged else ""
        left = f"Left the steady {self.steady} undifferenced. " if self.steady else ""
        return (
            f"Counted on differences{logs}, since the noise wanders from row to row like a random "
            f"walk, which would pass for factors. {left}"
            f"For the levels, give {option('transform', 'none')}."
        )


def transformed(cells: Cells, transform: str) -> list[Cells]:
    """The cells after `transform`. "auto" follows the table's codes, or else looks at the noise.

    If only some columns wander there are two ways: to difference only those, or else to treat
    all as most of them need.
    """
    if transform == "none":
        return [cells]
    if transform != "auto":
        codes = np.full(cells.rows.p, CODES[transform])
        return [_coded(cells, codes).noting(Transformed(transform))]
    if cells.table.transforms is not None:
        codes = np.array(cells.table.transforms)[cells.columns]
        if not np.isin(codes, range(1, 8)).all():
            raise InputError(
                f"The transformation code of {cells.describe(~np.isin(codes, range(1, 8)))} is not "
                f"from 1 to 7; correct it, or give {option('transform', 'none')}."
            )
        return [_coded(cells, codes).noting(FredCodes(int(LAGS[codes].max())))]
    if (found := _if_wandering(cells)) is None:
        return [cells]
    logged, many = found
    codes = np.where(logged, CODES["logdiff"], CODES["diff"])
    ways = [_coded(cells, codes).noting(Differenced(int(logged.sum()))) if many else cells]
    if (steady := _steady(cells)).sum() >= 2 and not steady.all():
        note = Differenced(int(np.sum(logged & ~steady)), cells.describe(steady))
        ways.append(_coded(cells, np.where(steady, CODES["none"], codes)).noting(note))
    return ways


def _coded(cells: Cells, codes: IntArray) -> Cells:
    logged, lost, n = (codes >= 4) & (codes <= 6), int(LAGS[codes].max()), cells.rows.n
    if (undefined := logged & (cells.low <= 0)).any():
        raise InputError(
            f"There is no logarithm of the zero or negative values in {cells.describe(undefined)}; "
            f"leave out such columns, or give {option('transform', 'diff')}."
        )
    check_size(n - lost, cells.rows.p, " after differencing")
    levels = cells.rows.then(lambda x, i, j: np.log(x, out=x.copy(), where=logged[j])).held()
    now, *earlier = (Rows(levels, lines=np.arange(lost, n) - lag) for lag in range(lost + 1))

    def change(x: Array, i: Index, j: Index) -> Array:
        past = [rows[i, j] for rows in earlier]
        out = np.where(LAGS[codes[j]] > 0, x - past[0], x)
        if lost > 1:
            out -= np.where(LAGS[codes[j]] > 1, past[0] - past[1], 0)
            with np.errstate(divide="ignore", invalid="ignore"):
                growth = x / past[0] - past[0] / past[1]
            out = np.where(codes[j] == 7, np.where(np.isinf(growth), np.nan, growth), out)
        return out

    size = np.maximum(np.abs(cells.low), np.abs(cells.high))
    relative = np.where(codes >= 4, 1 / size, 1)
    return cells.holding(
        now.then(change) if lost else now,
        lines=cells.lines[lost:],
        resolution=cells.resolution * relative,
        recorded=False,
    )


def _if_wandering(cells: Cells) -> tuple[BoolArray, bool] | None:
    """If noise wanders: where it does so in proportion to the level, and if in many columns."""
    rows = cells.rows
    if cells.sparse or rows.n < FEWEST_ROWS:
        return None
    columns, lines = evenly(rows.p, SAMPLE_COLUMNS), evenly(rows.n - 1, 4 * SAMPLE_ROWS)
    # In most data no column is smooth, which a quarter of them mostly settles.
    quarter = columns[evenly(len(columns), SAMPLE_COLUMNS // 4)]
    for chosen in (quarter, columns) if len(columns) > 2 * len(quarter) else (columns,):
        now, after = np.split(rows[np.append(lines, lines + 1), chosen], 2)
        steps, spread, paired = _steps_and_spread(now, after)
        smooth = (paired.sum(axis=0) >= FEWEST_ROWS - 1) & (steps < 2 * (1 - SMOOTH) * spread)
        if not smooth.any():
            return None
    smooth &= np.sum(np.diff(np.sort(now, axis=0), axis=0) > 0, axis=0) > MAX_LEVELS
    # A few slow series, as stationary economic panels have, are no reason to difference them all.
    slow = smooth & (steps * rows.n < WALK * spread)
    many = bool(smooth.mean() >= 0.6 or slow.mean() >= 0.3)
    if (smooth := smooth if many else slow).sum() < 2:
        return None
    columns, now, after, paired = (
        columns[smooth],
        now[:, smooth],
        after[:, smooth],
        paired[:, smooth],
    )

    positive, logged = cells.low[columns] > 0, np.zeros(rows.p, bool)
    if positive.any() and _is_proportional(now[:, positive], after[:, positive]):
        logged = cells.low > 0
    # Long steps tell a walk from noise that was only smoothed, and see past errors of measurement.
    present = lines[paired.mean(axis=1) >= 0.5 * paired.mean(axis=1).max()]
    stride = max((present[-1] - present[0]) // SAMPLE_ROWS, 1)
    levels = rows[np.arange(present[0], present[-1] + 2, stride), columns].copy()
    np.log(levels, out=levels, where=logged[columns])
    persistence = max(STEADY**stride, np.exp(-FORGETS / len(levels)))
    return (logged, many) if _wanders(_unbroken(levels), persistence) else None


def _steady(cells: Cells) -> BoolArray:
    """The columns whose steps are too large, beside their spread, for a random walk."""
    lines = evenly(cells.rows.n - 1, 4 * SAMPLE_ROWS)
    steps, spread, _ = _steps_and_spread(cells.rows[lines, :], cells.rows[lines + 1, :])
    return steps > np.minimum(WALK / cells.count, 2 * (1 - SMOOTH)) * spread


def _steps_and_spread(now: Array, after: Array) -> tuple[Array, Array, BoolArray]:
    """Each column's sums of squares, of steps and about its mean, and which cells have a step."""
    unpaired, centred = np.isnan(change := after - now), now.copy()
    change[unpaired] = centred[unpaired] = 0
    centred -= centred.sum(axis=0) / np.maximum(len(now) - unpaired.sum(axis=0), 1)
    centred[unpaired] = 0
    steps, spread = (np.einsum("ij,ij->j", x, x) for x in (change, centred))
    return steps, spread, ~unpaired


def _is_proportional(now: Array, after: Array) -> bool:
    """Whether normal steps in the logarithm are likelier than normal steps in the level."""
    paired = ~np.isnan(after - now)
    plain, relative = (np.var(x, axis=0, where=paired) for x in (after - now, np.log(after / now)))
    jacobian = 2 * np.mean(np.log(after), axis=0, where=paired)
    moves = (plain > 0) & (relative > 0)
    return bool(np.sum(np.log(plain[moves] / relative[moves]) - jacobian[moves]) > 0)


def _unbroken(levels: Array) -> Array:
    """The columns that span most of the rows, with straight lines across their holes."""
    time, kept = np.arange(len(levels)), []
    for column in levels.T:
        seen = time[~np.isnan(column)]
        if 2 * len(seen) >= len(time) and np.ptp(seen) >= 0.85 * time[-1] and np.ptp(column[seen]):
            kept.append(np.interp(time, seen, column[seen]))
    return np.reshape(kept, (-1, len(time))).T


def _wanders(levels: Array, persistence: float) -> bool:
    """Whether what factors leave is a random walk, and not an AR(1) of that persistence.

    The factors are taken from the steps, which leaves the noise its slow part (Bai and Ng, 2004).
    """
    steps = np.diff(levels, axis=0)
    count, p = steps.shape
    if p < 2 or count < FEWEST_ROWS - 1:
        return False
    steps /= np.linalg.norm(steps, axis=0)
    times, sizes, _ = svd(steps, check_finite=False)
    typical = np.sqrt(np.median(sizes**2) / bulk_quantiles(0.5, min(count, p) / max(count, p)))
    edge = typical * (1 + np.sqrt(min(count, p) / max(count, p)))
    k = min(int(np.sum(sizes > edge)), p // 2, count // 3)
    basis = times[:, k:]
    noise = dot(basis.T, steps)
    left = np.sum(noise * noise, axis=0)
    noise = noise[:, left > 1e-12] / np.sqrt(left[left > 1e-12])
    if noise.shape[1] < 2:
        return False
    ordered = dot(basis, noise)
    carried = np.median(np.sum(ordered[1:] * ordered[:-1], axis=0))
    if carried < -0.3:  # the steps of white noise give -0.5
        return False
    if carried > 0.3 and count >= 2 * FEWEST_ROWS:  # the steps are still shorter than a smoothing
        return _wanders(levels[::2], persistence**2)
    covariances = np.append(2, (persistence - 1) * persistence ** np.arange(count - 1))
    factor = cho_factor(dot(basis.T, dot(toeplitz(covariances), basis)), check_finite=False)
    misfit = np.sum(noise * cho_solve(factor, noise, check_finite=False), axis=0)
    ratios = np.log(factor[0].diagonal()).sum() + (count - k) / 2 * np.log(misfit)
    return bool(ratios.sum() * (1 - k / p) > EVIDENT + BIAS * p)
