"""Numbers such as -99 that stand for a missing cell, though nobody said so.

A code lies beyond an empty stretch at one end of a column. It is unmistakable if it is one of the
customary numbers, and more cells hold it than the ends of the other columns make credible. A
customary number just off a scale, or any other that many columns pile up on, is doubtful.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rankgap.core.arrays import Array, BoolArray, IntArray, is_whole
from rankgap.core.notes import Note
from rankgap.core.rows import evenly
from rankgap.core.words import counted, listing
from rankgap.errors import InputError, option
from rankgap.prepare.cells import Cells
from rankgap.prepare.prepared import Lines, resolution_of

KEEP = "keep"  # as the value of `missing`: every number is what it says
SAMPLE_ROWS, SAMPLE_COLUMNS = 4000, 24
GENES, LOGARITHMS = 20, 22  # as many columns, none higher: zeros may lie past the tail and be real

_NINES = [10**digits - less for digits in range(2, 11) for less in (1, 2, 3, 4)]
_REPEATS = [int(digit * count) for digit in "678" for count in range(2, 7)]
_DECIMALS = [10**digits - 10.0**-places for digits in range(1, 7) for places in (1, 2, 3)]
_FILLERS = [999.25, 32767, 32768, 65535, 2**31, 1e20, 1e30, 1e35, 9.96921e36, 3.4028234e38]
_LARGE = np.array([*_NINES, *_REPEATS, *_DECIMALS, *_FILLERS])
_EXACT = np.sort(np.r_[_LARGE, -_LARGE, 7:10, -9:0])
CUSTOMARY = _EXACT.astype(np.float32)


class GuessedCodes(Note):
    """Numbers that were taken for missing cells."""

    codes: tuple[float, ...]
    cells: int
    columns: Lines

    def __str__(self) -> str:
        count = len(self.columns.labels)
        where = str(self.columns) if count <= 3 else counted(count, "column")
        return (
            f"Took {listing([f'{code:.10g}' for code in self.codes])} for a missing-value code, in "
            f"{counted(self.cells, 'cell')} of {where}. If the values are real, give "
            f"{option('missing', KEEP)}."
        )


@dataclass(frozen=True)
class _Heap:
    """The cells of one column that lie beyond an empty stretch, at its `end`, +1 or -1."""

    column: int
    end: int
    cells: dict[float, int]
    steps: float  # the empty stretch, over the smallest step between the other values
    ranges: float  # and over their range
    whole: bool  # whether those are whole numbers


def without_codes(cells: Cells, *, refuse: bool) -> Cells:
    """With NaN for each unmistakable code. With `refuse`, a doubtful one is an error."""
    if cells.sparse:
        return cells
    found: list[_Heap] = []
    for end, ends in ((1, cells.high), (-1, cells.low)):
        customary = _is_customary(ends)
        found += _customary_heaps(cells, end, ends, customary, refuse)
        if refuse:
            _check_other_heaps(cells, end, ends, customary)
    if not found:
        return cells
    limits = {1: np.full(cells.rows.p, np.inf), -1: np.full(cells.rows.p, np.inf)}
    for heap in found:
        limits[heap.end][heap.column] = min(heap.end * value for value in heap.cells)
    low, high = -limits[-1], limits[1]
    clean = cells.holding(
        cells.rows.then(lambda x, i, j: np.where((x <= low[j]) | (x >= high[j]), np.nan, x))
    )
    size = np.maximum(np.abs(clean.low), np.abs(clean.high))
    clean = replace(clean, resolution=resolution_of(cells.table.values.dtype) * size)
    codes = sorted(
        {float(f"{value:.7g}" if value % 1 else value) for h in found for value in h.cells}
    )
    where = cells.describe(sorted({heap.column for heap in found}))
    return clean.noting(GuessedCodes(tuple(codes), clean.holes - cells.holes, where))


def _is_customary(values: Array) -> BoolArray:
    with np.errstate(over="ignore"):
        single = values.astype(np.float32)
    found = CUSTOMARY[np.searchsorted(CUSTOMARY[:-1], single)] == single
    # Single precision also rounds every fraction near a large code to that code.
    if (coarse := found & (np.abs(values) > 2**17) & (values != single)).any():
        found[coarse] = is_whole(values[coarse]) | np.isin(values[coarse], _EXACT)
    return found


def _customary_heaps(
    cells: Cells, end: int, ends: Array, customary: BoolArray, refuse: bool
) -> list[_Heap]:
    heaps: list[_Heap] = []
    ordinary = ends[~customary & is_whole(ends)]
    for value in np.unique(ends[customary]):
        columns = np.flatnonzero(ends == value)
        if len(columns) < 2 * int(_ending_near(value, ordinary)):
            continue
        tried = columns[evenly(len(columns), SAMPLE_COLUMNS)]
        some = list(_heaps(cells, end, ends, tried))
        if len(tried) < len(columns) and 4 * len(some) >= len(tried):
            some = list(_heaps(cells, end, ends, columns))
        heaps += some

    if not heaps:
        return []
    others = np.delete(ends, [heap.column for heap in heaps])
    others = others[is_whole(others)]
    chance = {  # the cells that would hold the value if it were one like any other
        value: _ending_near(value, others) + np.sum(np.abs(others - value) <= 1)
        for value in {value for heap in heaps for value in heap.cells}
    }
    sure = set()
    for value in chance:
        own = [heap for heap in heaps if value in heap.cells]
        clear = [heap for heap in own if heap.steps > 2.5 and np.isfinite(heap.steps)]
        needed = 3 + 4 * chance[value]
        remote = abs(value) > 90 and chance[value] < 0.01 and any(h.ranges > 5 for h in clear)
        if remote or sum(heap.cells[value] for heap in clear) >= needed:
            sure.add(value)
    for value in {value for heap in heaps if not sure & heap.cells.keys() for value in heap.cells}:
        own = [h for h in heaps if value in h.cells and h.whole and np.isfinite(h.steps)]
        common = sum(heap.cells[value] for heap in own) >= 5 + 4 * chance[value]
        if refuse and common and len(own) > chance[value]:
            raise _doubt(cells, value, own)
    return [heap for heap in heaps if sure & heap.cells.keys()]


def _ending_near(value: float, ends: Array) -> float:
    """How many columns end on any one whole number of about this size."""
    return float(np.sum((ends / value > 0.5) & (ends / value < 2)) / (1.5 * abs(value)))


def _heaps(cells: Cells, end: int, ends: Array, columns: IntArray) -> Iterator[_Heap]:
    """For each column that has one, the run of customary numbers that an empty stretch cuts off."""
    for j, values, counts in _sorted_columns(cells, end, ends, columns):
        ordinary = np.flatnonzero(~_is_customary(end * values))
        for cut in range(ordinary[-1] + 1 if len(ordinary) else 1, len(values)):
            heap = _heap(j, end, values, counts, cut)
            # Among fractions, many cells on one round number need less of a stretch.
            piled = not heap.whole and cut > 20 and counts[cut] > 2 * counts[:cut].max() + 2
            if heap.steps > 1.5 and heap.ranges > (0.02 if piled else 0.15):
                yield heap
                break


def _sorted_columns(
    cells: Cells, end: int, ends: Array, columns: IntArray
) -> Iterator[tuple[int, Array, IntArray]]:
    """Each column's distinct values, times `end`, and how many sampled cells hold each."""
    lines = evenly(cells.rows.n, SAMPLE_ROWS)
    for part in np.array_split(columns, len(columns) // 256 + 1):
        for j, column in zip(part, cells.rows[lines, part].T, strict=True):
            seen = column[~np.isnan(column)]
            values, counts = np.unique(end * np.append(seen, ends[j]), return_counts=True)
            counts[-1] = max(counts[-1] - 1, 1)
            yield int(j), values, counts


def _heap(j: int, end: int, values: Array, counts: IntArray, cut: int) -> _Heap:
    rest, stretch = values[:cut], values[cut] - values[cut - 1]
    held = dict(zip((end * values[cut:]).tolist(), counts[cut:].tolist(), strict=True))
    if cut == 1:
        return _Heap(j, end, held, np.inf, np.inf, True)
    # A code at the other end must not widen the range.
    ordinary = rest[~_is_customary(end * rest) | (rest > 3 * rest[cut // 2] - 2 * rest[-1] - 2)]
    width = rest[-1] - ordinary[0] or stretch
    return _Heap(j, end, held, stretch / np.diff(rest).min(), stretch / width, not any(rest % 1))


def _check_other_heaps(cells: Cells, end: int, ends: Array, customary: BoolArray) -> None:
    """Refuse a number that is a minority, and far from the rest, in most columns that end on it."""
    shared, counts = np.unique(ends[~customary & is_whole(ends)], return_counts=True)
    logged = cells.rows.p >= GENES and cells.low.min() == 0 and cells.high.max() < LOGARITHMS
    for value in shared[counts >= max(3, cells.rows.p / 10)]:
        columns = np.flatnonzero(ends == value)
        tried, far = columns[evenly(len(columns), SAMPLE_COLUMNS // 2)], []
        for j, values, held in _sorted_columns(cells, end, ends, tried):
            if len(values) > 3 and 1 < held[-1] < held.sum() / 2:
                heap = _heap(j, end, values, held, len(values) - 1)
                apart = heap.ranges > 1 or (not logged and _past_the_tail(values, held))
                far += [heap] * bool(apart and heap.steps > 4 and held[:-1].sum() >= 10)
        if len(far) >= max(3, 0.75 * len(tried)) and (value or not _are_rescaled_counts(cells)):
            raise _doubt(cells, value, far)


def _past_the_tail(values: Array, held: IntArray) -> bool:
    """Whether the last value is over 4 spreads from the others' mean, and 1 from their end."""
    others = np.repeat(values[:-1], held[:-1])
    return bool(values[-1] > max(others.mean() + 4 * others.std(), values[-2] + others.std()))


def _are_rescaled_counts(cells: Cells) -> bool:
    """Whether in most rows several cells share the least fraction above 0, as counts of 1 would."""
    rows = cells.rows[evenly(cells.rows.n, 32), evenly(cells.rows.p, SAMPLE_ROWS)]
    least = np.min(rows, axis=1, where=rows > 0, initial=np.inf, keepdims=True)
    return bool(np.mean((np.sum(rows == least, axis=1) > 1) & ~is_whole(least[:, 0])) > 0.75)


def _doubt(cells: Cells, value: float, heaps: list[_Heap]) -> InputError:
    where, code = cells.describe([heap.column for heap in heaps[:3]]), f"{value:.10g}"
    return InputError(
        f"The value {code} stands apart from the others, as in {where}, and may mark missing "
        f"cells; give {option('missing', float(code) if value % 1 else int(value))} if it does, "
        f"or {option('missing', KEEP)} if it is real."
    )
