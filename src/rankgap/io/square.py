"""A covariance or correlation matrix, whole or as one triangle, or a list of eigenvalues."""

import re
from itertools import product

import numpy as np

from rankgap.core.arrays import Array, IntArray
from rankgap.core.notes import Note
from rankgap.core.words import quoted
from rankgap.errors import InputError, option
from rankgap.io.grid import Grid, extents
from rankgap.io.labels import whole
from rankgap.io.layout import NOTE, SUMMARY
from rankgap.io.notes import Line, RowLabels, Triangle
from rankgap.io.numerals import BLANK, MISSING, NUMBER, WORD
from rankgap.io.table import Table

_MARKED_NUMBER = re.compile(r"\W*\d*[.,]\d+\W*\w?")  # such as .45**, which is no title
_EDGE = 4  # rows with numbers that may belong to a title, header or footnote


def square_table(grid: Grid, commented: list[str]) -> Table:
    """The largest run of rows whose numbers form a square, a triangle, one column or one row."""
    # The short end of a triangle may be no more than a dash on the diagonal.
    dash = ((grid.kinds == MISSING).sum(axis=1) == 1) & ((grid.kinds == WORD).sum(axis=1) <= 1)
    held = np.flatnonzero((grid.kinds == NUMBER).any(axis=1) | dash)
    if not len(held):
        raise InputError("No cell is a number; give a matrix or a list of eigenvalues.")
    tops, bottoms = _edge(grid, held, header=True), _edge(grid, held[::-1], header=False)
    for top, bottom in sorted(product(tops, bottoms), key=lambda ends: ends[0] - ends[1]):
        if top <= bottom and (found := _block(grid.rows(slice(top, bottom + 1)))):
            return _named(grid, top, bottom + 1, *found, commented)
    body = grid.rows(slice(tops[-1], max(bottoms[-1], tops[-1]) + 1))
    numbers = body.kinds == NUMBER
    # A word is out of place unless it can be a label: left of the numbers, and not like one.
    late = np.logical_or.accumulate(numbers, axis=1) | ~numbers.any(axis=1, keepdims=True)
    late |= numbers.mean(axis=0) >= 0.5
    if len(stray := np.argwhere((body.kinds == WORD) & late)):
        i, j = stray[0]
        raise InputError(
            f"{body.place(i).capitalize()}, column {j + 1}: {quoted(body.texts(i, j)[0])} "
            "is not a number; correct or empty the cell."
        )
    raise InputError(
        f"The {len(numbers)} rows of up to {numbers.sum(axis=1).max()} numbers from "
        f"{body.show(0)} on are not a square matrix, a triangle or a list of eigenvalues; leave "
        f"out {option('n')} if they are observations, or pass {option('decimal', ',')} if their "
        "commas are decimal marks."
    )


def _edge(grid: Grid, rows: IntArray, *, header: bool) -> list[int]:
    """The rows at which the matrix may start, coming from one end of the file."""
    found = []
    for i in rows[:_EDGE].tolist():
        found.append(i)
        numbers, start = grid.numbers[i, grid.kinds[i] == NUMBER], grid.first(i)
        words = grid.texts(i, np.flatnonzero(grid.kinds[i] == WORD))
        codes = whole(numbers).all() and len(set(numbers)) == len(numbers)
        if NOTE.match(start) or SUMMARY.fullmatch(start) or start in ("M", "SD", "N"):
            continue
        if not codes or any(map(_MARKED_NUMBER.fullmatch, words[1:])):
            break
        if not words:
            if not (header and (len(numbers) > 1 or start == "0")):
                break
            header = False
    return found


def _block(grid: Grid) -> tuple[Array, str, list[str]] | None:
    """The values in these rows, the shape that they form and the row labels, if they fit one."""
    kinds, numbers = grid.kinds, grid.numbers
    m, place = len(kinds), np.arange(kinds.shape[1])
    left, right = extents(kinds == WORD), extents(kinds != BLANK)
    # Only the first cell of a label may be a number, as in "1. Anxiety".
    if left.any() != left.all() or ((kinds == NUMBER) & (place < left[:, None]))[:, 1:].any():
        return None
    lead = numbers[np.arange(m), np.minimum(left, place[-1])]
    repeated = m > 2 and whole(lead[1:]).all() and np.array_equal(lead[1:], numbers[0, 1:])
    if repeated and np.isnan(numbers[0, 0]):
        return None  # the first row is a header of the same numbers as label the rows
    numbered = m > 1 and whole(lead).all() and len(set(lead)) == m
    counting = numbered and m > 2 and lead[0] in (0, 1) and (np.diff(lead) == 1).all()
    for skip in (1, 0) if counting else (0, 1) if numbered else (0,):
        entries = (kinds != BLANK) & (place >= (left + skip)[:, None])
        start = np.where(entries.any(axis=1), entries.argmax(axis=1), right)
        counts = right - start
        flat = numbers[(place >= start[:, None]) & (place < right[:, None])]
        if m == 1 or (counts == 1).all():
            # 3,21 above 1,5 is more likely a column with decimal commas than a numbered one.
            if len(flat) < 2 or (skip and not counting):
                continue
            if m > 2 and grid.first(0) == "0" and flat[0] == 0 and flat[1] > flat[-1]:
                return None  # pandas' heading for an unnamed column
            values, shape = flat.reshape(m, -1), "list"
        elif (counts == m).all():
            values, shape = flat.reshape(m, m), "square"
        elif counts.min() <= 1 and set(np.diff(counts)) in ({1}, {-1}):
            part = "lower" if counts[0] < counts[-1] else "upper"
            values, shape = flat, part if counts.min() else f"strictly {part}"
        elif np.ptp(left) == 0 and start.min() + m == right.max() <= grid.lengths.min():
            values, shape = numbers[:, start.min() : right.max()], "square"
        else:
            continue
        spans = [place[:j] for j in left + skip if j]
        labels = [" ".join(grid.texts(i, j)).strip() for i, j in enumerate(spans)]
        return values, shape, labels
    return None


def _named(
    grid: Grid, top: int, end: int, values: Array, shape: str, labels: list[str], above: list[str]
) -> Table:
    """Attach names and notes to a block, and lay a triangle out as a square."""
    notes: list[Note] = []
    if shape not in ("list", "square"):
        m, part = end - top, shape.split()[-1]
        # A triangle without its diagonal may have one more row, which is only a label.
        spare = top - 1 if part == "lower" else end
        lone = labels and shape == part and 0 <= spare < len(grid.lines)
        label = grid.first(spare) if lone and (grid.kinds[spare] != BLANK).sum() == 1 else None
        listed = label and any(label in grid.row(i) for i in range(min(top, spare)))
        heading = _heading(grid, top, above)
        strict = shape != part
        if not strict and (
            listed or not _has_diagonal(_triangle(values, m, part), heading, labels)
        ):
            strict, m = True, m + 1
            if label:
                labels = [label, *labels] if part == "lower" else [*labels, label]
                top, end = min(top, spare), max(end, spare + 1)
        values = _triangle(values, m, part, int(strict))
        notes.append(Triangle(part, not strict))
    heading = _heading(grid, top, above)
    p = values.shape[1]
    headed = p <= len(heading) <= p + 1
    names = heading[-p:] if headed else None
    if len(labels) == p and shape != "list":
        names = labels
    notes += grid.skipped(range(top - (headed and top > 0)), Line.ABOVE)
    notes += grid.skipped(range(end, len(grid.lines)), Line.UNDER)
    if labels:
        notes.append(RowLabels(labels[0]))
    return Table(values, tuple(names) if names else None, tuple(notes))


def _heading(grid: Grid, top: int, commented: list[str]) -> list[str]:
    return list(filter(None, grid.row(top - 1) if top else commented))


def _triangle(flat: Array, p: int, part: str, offset: int = 0) -> Array:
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
