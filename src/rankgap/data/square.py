"""A covariance or correlation matrix, whole or as one triangle, or a list of eigenvalues."""

from itertools import product

import numpy as np

from rankgap.arrays import Array, IntArray
from rankgap.data.columns import whole
from rankgap.data.grid import BLANK, MISSING, NUMBER, WORD, Grid, extents
from rankgap.data.layout import SUMMARY
from rankgap.data.table import Table, quoted
from rankgap.errors import InputError

_EDGE = 4  # rows with numbers that may belong to a title, header or footnote


def square_table(grid: Grid, commented: list[str]) -> Table:
    """The largest run of rows whose numbers form a square, a triangle, one column or one row."""
    held = np.flatnonzero((grid.kinds == NUMBER).any(axis=1) | _only_marks(grid))
    if not len(held):
        raise InputError("No cell is a number; give a matrix or a list of eigenvalues.")
    tops = _edge(grid, held)
    bottoms = _edge(grid, held[::-1])
    for top, bottom in sorted(product(tops, bottoms), key=lambda ends: ends[0] - ends[1]):
        if top <= bottom and (found := _block(grid, top, bottom + 1)):
            return _named(grid, top, bottom + 1, *found, commented)
    body = grid.rows(slice(tops[-1], max(bottoms[-1], tops[-1]) + 1))
    numbers = body.kinds == NUMBER
    late = np.logical_or.accumulate(numbers, axis=1) | ~numbers.any(axis=1, keepdims=True)
    if len(stray := np.argwhere((body.kinds == WORD) & late)):
        i, j = stray[0]
        raise InputError(
            f"{body.place(i).capitalize()}, column {j + 1}: {quoted(body.cell(i, j))} "
            "is not a number; correct or empty the cell."
        )
    raise InputError(
        f"The {len(numbers)} rows of up to {numbers.sum(axis=1).max()} numbers from "
        f"{body.show(0)} on are not a square matrix, a triangle or a list of eigenvalues; leave "
        "out --n if they are observations, or pass --decimal , if their commas are decimal marks."
    )


def _only_marks(grid: Grid) -> Array:
    """Rows whose one entry is a dash on the diagonal, perhaps after a label."""
    return ((grid.kinds == MISSING).any(axis=1)) & ((grid.kinds == WORD).sum(axis=1) <= 1)


def _edge(grid: Grid, rows: IntArray) -> list[int]:
    """The rows at which the matrix may start, coming from one end of the file."""
    found = []
    for i in rows[:_EDGE].tolist():
        numbers = grid.numbers[i, grid.kinds[i] == NUMBER]
        prose = (grid.kinds[i] == WORD).any() and (len(numbers) <= 1 or whole(numbers).all())
        heading = (
            rows[0] < rows[-1] and len(set(numbers)) == len(numbers) > 1 and whole(numbers).all()
        )
        found.append(i)
        if not (prose or heading or SUMMARY.fullmatch(grid.first(i)) or grid.first(i) in "MSDN"):
            break
    return found


def _block(grid: Grid, top: int, end: int) -> tuple[Array, str, list[str]] | None:
    """The values in these rows, the shape that they form and the row labels, if they fit one."""
    kinds, numbers = grid.kinds[top:end], grid.numbers[top:end]
    m, place = len(kinds), np.arange(kinds.shape[1])
    left, right = extents(kinds == WORD), extents(kinds != BLANK)
    if (left > 0).any() != (left > 0).all() or ((kinds == NUMBER) & (place < left[:, None]))[
        :, 1:
    ].any():
        return None
    lead = numbers[:, 0]
    if (
        np.isnan(lead[0])
        and m > 2
        and np.array_equal(lead[1:], numbers[0, 1:])
        and whole(lead[1:]).all()
    ):
        return None  # numbered rows under the same numbers as a header
    numbered = not left.any() and m > 1 and whole(lead).all() and len(set(lead)) == m
    counting = numbered and m > 2 and lead[0] <= 1 and (np.diff(lead) == 1).all()
    for skip in (1, 0) if counting else (0, 1) if numbered else (0,):
        entries = (kinds != BLANK) & (place >= (left + skip)[:, None])
        start = np.where(entries.any(axis=1), entries.argmax(axis=1), right)
        counts = right - start
        if skip and not counting and counts.max() == 1:
            continue  # 3,21 above 1,5 is more likely a column with decimal commas
        flat = numbers[(place >= start[:, None]) & (place < right[:, None])]
        ends = (left + skip).tolist()
        labels = [
            " ".join(filter(None, grid.texts(top + i, place[:j]).to_pylist()))
            for i, j in enumerate(ends)
            if j
        ]
        if m == 1 or (counts == 1).all():
            return (flat.reshape(m, -1), "list", labels) if len(flat) > 1 else None
        for shape, run in (("lower", counts), ("upper", counts[::-1])):
            if run[0] <= 1 and (np.diff(run) == 1).all():
                return flat, shape if run[0] else f"strictly {shape}", labels
        if right.max() - start.min() == m and (grid.lengths[top:end] >= right.max()).all():
            return numbers[:, start.min() : right.max()], "square", labels
    return None


def _named(
    grid: Grid, top: int, end: int, values: Array, shape: str, labels: list[str], above: list[str]
) -> Table:
    """Attach names and notes to a block, and lay a triangle out as a square."""
    # A triangle without its diagonal has one row that is only a label.
    spare = {"lower": top - 1, "upper": end}.get(shape, -1)
    if labels and 0 <= spare < len(grid.lines) and (grid.kinds[spare] != BLANK).sum() == 1:
        if any(grid.first(spare) in grid.row(i) for i in range(min(top, spare))):
            labels.insert(0 if spare < top else len(labels), grid.first(spare))
            top, end, shape = min(top, spare), max(end, spare + 1), f"strictly {shape}"
    heading = list(filter(None, grid.row(top - 1))) if top else above
    notes = []
    if shape not in ("list", "square"):
        m = end - top
        part = shape.split()[-1]
        triangle = _triangle(values, m, part, 0) if shape == part else None
        if triangle is not None and not _has_diagonal(triangle, heading, labels):
            shape, m = f"strictly {part}", m + 1
        values = _triangle(values, m, part, int(shape != part))
        notes.append(
            f"Read the {part} triangle, {'with' if shape == part else 'without'} its diagonal."
        )
    p = values.shape[1]
    headed = p <= len(heading) <= p + 1
    names = heading[-p:] if headed else None
    if len(labels) == p and shape != "list":
        names = labels
    notes += grid.skipped(range(top - (headed and top > 0)), "text above the table")
    notes += grid.skipped(range(end, len(grid.lines)), "text under the table")
    if labels:
        notes.append(f"Set aside the row labels, such as {quoted(labels[0])}.")
    return Table(values, tuple(names) if names else None, tuple(notes))


def _triangle(flat: Array, p: int, part: str, offset: int) -> Array:
    matrix = np.full((p, p), np.nan)
    matrix[np.tril_indices(p, -offset) if part == "lower" else np.triu_indices(p, offset)] = flat
    return matrix


def _has_diagonal(triangle: Array, heading: list[str], labels: list[str]) -> bool:
    """Whether a triangle's long edge holds variances, rather than one more set of correlations."""
    edge = triangle.diagonal()
    if np.isnan(edge).all() or (edge == 1).all() or (abs(triangle) > 1).any():
        return True
    if heading == labels != [] or (not labels and len(heading) == len(edge) + 1):
        return bool(labels)
    if (edge < 0).any() or (triangle**2 > 1.01 * np.outer(edge, edge)).any():
        return False
    full = np.nan_to_num(np.fmax(triangle, triangle.T))
    named = not labels and len(heading) == len(edge)
    if named or (len(edge) > 3 and np.linalg.eigvalsh(full)[0] >= -1e-3 * edge.max()):
        return True
    raise InputError(
        "The triangle could be covariances, or correlations without their diagonal; "
        "add a header that names every variable, or write out the whole matrix."
    )
