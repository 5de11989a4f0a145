"""Rows or columns that are in the table more than once.

Copies make a sample look larger than it is, and its noise too wide for that size. Coarse answers
also repeat by chance, but then many more lines agree on most cells without agreeing on all.
"""

from collections.abc import Iterable

import numpy as np

from rankgap.core.arrays import Array, IntArray
from rankgap.core.rows import evenly, scrambled
from rankgap.prepare.cells import Cells
from rankgap.prepare.prepared import Dropped, DroppedRows

GLANCE = 18  # cells of each line, which are enough to clear most tables
FEWEST_DISTINCT = 9  # fewer are a design, or groups without noise
HARMFUL = 0.05  # the share of distinct lines that have a copy
BY_CHANCE = 0.2


def without_repeats(cells: Cells) -> Cells:
    """With one of each set of equal columns, and of equal rows, if such sets are common."""
    if cells.sparse:
        return cells
    rows, whole = cells.rows, slice(None)
    first = rows[evenly(rows.n, GLANCE), whole]
    if _may_repeat(first[0]) and _common(_prints(first.T, np.arange(len(first)))):
        parts = ((block.T, j, np.arange(rows.n)[i]) for block, i, j in rows.blocks())
        if (kept := _originals(parts, rows.p)) is not None:
            copies = np.setdiff1d(np.arange(rows.p), kept)
            cells = cells.noting(Dropped("duplicate", cells.describe(copies))).keeping_columns(kept)
    rows = cells.rows
    glance = rows.subset(evenly(rows.p, GLANCE))
    places = np.arange(glance.p)
    # One column of a file costs a whole pass, and of a memory map brings in all its pages at once.
    elsewhere = rows.depth or isinstance(rows.source, np.memmap)
    likely = glance.tall and (elsewhere or _may_repeat(rows[whole, :1]))
    seen = [_prints(x, places) for x, _, _ in glance.blocks()] if likely else []
    if seen and _common(np.concatenate(seen)):
        parts = ((block, i, np.arange(rows.p)[j]) for block, i, j in rows.blocks())
        if (kept := _originals(parts, rows.n)) is not None:
            cells = cells.noting(DroppedRows("duplicate", rows.n - len(kept))).keeping_rows(kept)
    return cells


def _originals(parts: Iterable[tuple[Array, slice, IntArray]], count: int) -> IntArray | None:
    """The first line of each set, from blocks of lines with the places of their cells."""
    most, rest = np.zeros((2, count), np.uint64)
    for block, lines, places in parts:
        third = places % 3 == 1
        most[lines] += _prints(block[:, ~third], places[~third])
        rest[lines] += _prints(block[:, third], places[third])
    _, first, sizes = np.unique(most + rest, return_index=True, return_counts=True)
    almost = len(first) - len(np.unique(most))
    copied = _common(most + rest) and almost <= BY_CHANCE * np.sum(sizes > 1)
    return np.sort(first) if copied else None


def _may_repeat(cells: Array) -> bool:
    """Whether one cell of each line leaves room for copies to be common, as fractions seldom do."""
    return len(np.unique(cells)) * (1 + HARMFUL) <= cells.size


def _common(prints: IntArray) -> bool:
    sizes = np.unique(prints, return_counts=True)[1]
    return len(sizes) >= FEWEST_DISTINCT and bool(np.mean(sizes > 1) >= HARMFUL)


def _prints(lines: Array, places: IntArray) -> IntArray:
    """A number for each line, which two lines share only if their cells are equal."""
    bits = (lines + 0.0).view(np.uint64)  # the sum turns -0 into 0
    bits ^= bits >> np.uint64(32)
    bits *= scrambled(places) | np.uint64(1)
    return bits.sum(axis=1)
