"""Finding the header and the observations among titles, units and footnotes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rankgap.core.arrays import Array, BoolArray, IntArray
from rankgap.core.notes import Note
from rankgap.errors import InputError, option
from rankgap.io import exports, labels
from rankgap.io.grid import Grid, tally
from rankgap.io.labels import whole
from rankgap.io.notes import FirstTable, Line, NumericHeader, SkippedEmpty, TransformRow
from rankgap.io.numerals import BLANK, MISSING, NUMBER, WORD

SUMMARY = re.compile(
    r"(?i)((grand )?totals?|sum|summe|gesamt|means?|average|avg|mittelwert|moyenne|median):?"
)
_SPREAD = re.compile(
    r"(?i)(s\.?[de]\.?m?|st(andar)?d?[. ]*(dev(iation)?|err(or)?|abweichung)?|var(iance)?|%?cv"
    r"|min(imum)?|max(imum)?|range|iqr|mode|skew(ness)?|kurt(osis)?|n|count)(\.[sp])?[ .:%]*"
)
_SUBTOTAL = r"(?i)(.*\W)?((sub)?total|(zwischen)?summe)(\W.*)?"
CODES = re.compile(r"(?i)(transform\w*|t?codes?|factors|units?):?")
_TRANSFORM = re.compile(r"(?i)(transform\w*|tcodes?):?")
NOTE = re.compile(r"(?i)(sources?|notes?|quelle)\s*[:.]|[np]\s*[=<]|\*")
_DASHES = re.compile(r"[-=:\u2013\u2014]{2,}")
_DEPTH = 200  # rows that are enough to judge the first one by


@dataclass(frozen=True)
class Body:
    """The rows of a table that are observations, with all of its columns."""

    grid: Grid
    names: list[str] | None
    notes: list[Note]
    transforms: Array | None = None
    dates: Sequence[int] = ()
    """A frame's columns of a date type."""
    dtypes: list[np.dtype] | None = None
    genes: bool = False
    """Whether a frame's index lists genes."""


def find_body(grid: Grid, header: bool | None, commented: Sequence[str] = ()) -> Body:
    """The observations in a trimmed grid. `commented` are names to use if it has no header."""
    numbers, words = grid.kinds == NUMBER, grid.kinds == WORD
    if not numbers.any():
        return _of_words(grid)
    usual = np.bincount(grid.lengths[numbers.any(axis=1)]).argmax()
    numeric = tally(numbers, 0) >= np.maximum(tally(words, 0), 1)
    numeric[usual:] = False  # a number far out in a line of prose makes no column
    if not numeric.any():
        numeric = numbers.any(axis=0)
    count, wordy = tally(numbers & numeric, 1), tally(words & numeric, 1)
    plausible = (count > wordy) if (count > wordy).any() else (count > 0)
    solid = np.flatnonzero(plausible & (count > np.median(count[plausible]) / 2))
    first, last = int(solid[0]), int(solid[-1])
    if following := _next_table(grid, first, count, wordy):
        body = find_body(grid.rows(slice(following[0])).trimmed(), header, commented)
        body.notes.append(FirstTable(grid.show(following[1])))
        return body

    head = None if header is False else _header(grid, first, numeric, wordy, header)
    top = first if head is None else head + 1
    while head is None and top and not _remark(grid, top - 1, wordy):
        top -= 1
    notes = grid.skipped(range(top if head is None else head), Line.ABOVE)
    if head is not None and wordy[head] <= count[head]:
        notes.append(NumericHeader(grid.show(head)))

    start, end = top, len(count)
    while (
        head is not None
        and start < last
        and (wordy[start] > count[start] or _codes(grid, start, numeric))
    ):
        start += 1
    while end - 1 > start and _footer(grid, end - 1, last, wordy):
        end -= 1
    if start >= end:
        raise InputError(
            f"There are no rows under the header; if it is data, pass {option('header', False)}."
        )
    transforms, said = under_header(grid, {i: grid.first(i) for i in range(top, start)})
    notes += said + grid.skipped(range(end, len(count)), Line.FOOTER)
    rows = grid.rows(slice(start, end))
    if empty := int(rows.lines[-1] - rows.lines[0]) + 1 - len(rows.lines):
        notes.append(SkippedEmpty(empty, grid.unit))
    if subtotals := _subtotals(rows):
        notes += rows.skipped(subtotals, Line.SUMS)
        rows = rows.rows(np.delete(np.arange(len(rows.lines)), subtotals))

    width, names = _fit(grid, rows, head)
    if names is None and len(commented) == width and header is not False:
        names = list(commented)
    if names and start > top:
        names = exports.item_names(names, grid.row(top))
    return Body(rows.columns(0, width), names, notes, transforms)


def under_header(grid: Grid, starts: dict[int, str]) -> tuple[Array | None, list[Note]]:
    """FRED's codes, if they are in one of these rows (each with its first cell), and notes."""
    for i, start in starts.items():
        codes = grid.numbers[i]
        if _TRANSFORM.fullmatch(start) and np.isin(codes[~np.isnan(codes)], range(1, 8)).all():
            rest = [k for k in starts if k != i]
            return codes, [*grid.skipped(rest, Line.UNITS), TransformRow(grid.show(i))]
    return None, grid.skipped(list(starts), Line.UNITS)


def _of_words(grid: Grid) -> Body:
    """A table with no number at all, whose header can only be its first full row."""
    reach = grid.extents()
    head = int(np.argmax(reach >= np.median(reach)))
    if head + 1 == len(reach):
        raise no_numbers(grid)
    rows = grid.rows(slice(head + 1, None))
    return Body(rows, grid.row(head), grid.skipped(range(head), Line.ABOVE))


def no_numbers(grid: Grid) -> InputError:
    return InputError(
        f"No cell is a number, from {grid.show(0)} on; give a table of numbers, "
        f"or name what separates its cells with {option('sep')}."
    )


def _next_table(grid: Grid, first: int, count: Array, wordy: Array) -> tuple[int, int] | None:
    """The rows of a second table's title and header. A title or a gap must set it apart."""
    gap = np.diff(grid.lines, prepend=0) > 1
    ragged = grid.lengths != grid.lengths[first]
    after_break = np.flatnonzero(gap[1:-1] | (count[:-2] == 0) | ragged[:-2]) + 1
    for i in after_break[(after_break > first + 2) & (count[after_break + 1] > 0)].tolist():
        # A header of numbers is known only by being the first table's again.
        again = count[i] > 2 and np.array_equal(grid.numbers[i], grid.numbers[first], True)
        worded = wordy[i] > 4 * count[i] and 2 * len(set(grid.row(i))) > grid.lengths[i]
        if not (worded or (again and (np.diff(grid.numbers[i, 1:]) > 0).all())):
            continue
        filled, top = (grid.kinds[i : i + 2] != BLANK).sum(axis=1), i
        while top - 1 > first and _title(grid.kinds[top - 1], ragged[top - 1]):
            top -= 1
        if filled[0] >= filled[1] - 1 and (top < i or gap[i]):
            return top, i
    return None


def _title(kinds: IntArray, ragged: bool) -> bool:
    """Whether a row starts with a word, and is one cell or not as long as the observations."""
    kinds = kinds[kinds != BLANK]
    return bool(kinds[0] == WORD and (ragged or len(kinds) == 1))


def _header(
    grid: Grid, first: int, numeric: BoolArray, wordy: Array, asked: bool | None
) -> int | None:
    """The row that names the columns: the fullest row of words above the data, or their first."""
    width = int(np.flatnonzero(numeric)[-1]) + 1
    reach, length = grid.rows(slice(first + _DEPTH)).extents(), grid.lengths[first]
    filled = (grid.kinds[:first] != BLANK).sum(axis=1)
    for i in range(max(first - 4, 0), first):
        if filled[i] > 2 and exports.survey_columns(grid.row(i)):
            return i
    rows = [
        i
        for i in range(first)
        if wordy[i] and filled[i] > numeric.sum() / 2 and (reach[i] > 1 or width == 1)
    ]

    def merit(i: int) -> tuple[bool, bool, int]:
        fits = width - 1 <= reach[i] <= max(length, reach[first:].max())
        return fits, grid.lines[i + 1] == grid.lines[i] + 1, len(set(grid.row(i)) - {""})

    best = max(rows, key=merit, default=None)
    fits, adjacent, _ = (False, False, 0) if best is None else merit(best)
    if fits and adjacent:
        return best
    if (asked and not fits) or _names_in_numbers(grid, first, numeric, ask=not fits):
        return first
    return best if fits or adjacent else None


def _names_in_numbers(grid: Grid, i: int, numeric: BoolArray, *, ask: bool) -> bool:
    """Whether a row of mostly numbers is a header. If in doubt, and `ask` is set, an error."""
    kinds, below = grid.kinds[i], grid.rows(slice(i + 1, i + 1 + _DEPTH))
    below = below.rows((below.kinds == NUMBER).any(axis=1))
    if not len(below.lines):
        return False
    labelled = (below.kinds[:, 0] == WORD).all()
    labelled |= 0 in labels.numeric_labels(below.numbers, None, {})
    # Above row labels, R leaves the corner out, and others leave it empty or name the labels.
    short = bool(labelled and grid.lengths[i] == below.lengths.min() - 1)
    corner = short or bool(labelled and labels.label_name(grid.texts(i, 0)[0]))
    used = numeric & (kinds == NUMBER)
    used[0] &= short or not labelled
    verdict = _codes_or_values(grid.numbers[i, used], below.numbers[:, used], corner)
    if not verdict and (numeric & (kinds == WORD)).any():
        verdict = corner or None
    if verdict is None and ask:
        raise InputError(
            f"The cells on {grid.show(i)} could be names or data; "
            f"pass {option('header', True)} or {option('header', False)}."
        )
    return bool(verdict)


def _codes_or_values(row: Array, rest: Array, corner: bool) -> bool | None:
    """True if these numbers name the columns under them, False if they are data, else None."""
    if len(row) < 2 or not np.isfinite(row).all() or len(set(row)) < len(row):
        return False
    integers, steps = whole(row).all(), np.diff(row)
    counting = integers and (steps == 1).all()
    years = integers and abs(row - 1950).max() <= 150 and abs(np.sign(steps).mean()) == 1
    unlike = integers and _fractional(rest).mean() > 0.5
    low, high, enough = np.fmin.reduce(rest), np.fmax.reduce(rest), len(rest) >= 5
    outside = ((row < low) | (row > high)).mean()
    with np.errstate(invalid="ignore"):
        far = enough and (abs(2 * row - high - low) > 3 * (high - low)).mean() > 0.8
    from_zero = counting and row[0] == 0 and enough and (outside > 0.5 or (low > 0).all())
    if (
        from_zero
        or (corner and (integers or far))
        or (unlike and (counting or years or len(row) >= 4))
        or (counting and (far or len(row) >= 6))
        or (years and (far or (enough and outside > 0.8)))
    ):
        return True
    suspect = len(row) > 2 and (unlike or (counting and row[0] <= 1))
    return None if far or suspect else False


def _fractional(values: Array) -> BoolArray:
    """The columns in which a whole number would be a surprise."""
    return np.asarray(whole(values).sum(axis=0) < 0.2 * np.isfinite(values).sum(axis=0))


def _codes(grid: Grid, i: int, numeric: BoolArray) -> bool:
    """Whether a row of numbers under the header describes the columns, as FRED-MD's does."""
    if CODES.fullmatch(grid.first(i)) or _dashes(grid, i):
        return True
    # In a covariance matrix, the row of a total score holds the sums too.
    if SUMMARY.fullmatch(grid.first(i)) and len(grid.lines) - i != numeric.sum():
        return labels.ends_in_sums(grid.numbers[i:, numeric][::-1])
    below = grid.numbers[i + 1 : i + 1 + _DEPTH]
    row = grid.numbers[i, numeric & _fractional(below) & (grid.kinds[i] == NUMBER)]
    return len(below) >= 5 and len(row) >= 4 and bool(np.isin(row, range(1, 10)).all())


def _dashes(grid: Grid, i: int) -> bool:
    """Whether a row is a rule, or says with dashes that the columns have no units."""
    return not (grid.kinds[i] == NUMBER).any() and bool(_DASHES.fullmatch("".join(grid.row(i))))


def _footer(grid: Grid, i: int, last: int, wordy: Array) -> bool:
    """Whether the bottom row is a summary or a note. Row `last` is the last full of numbers."""
    start = grid.first(i)
    above = (SUMMARY.fullmatch(grid.first(k)) for k in range(max(i - 8, 0), i))
    # On its own, SD may be South Dakota, and Max a person.
    if _SPREAD.fullmatch(start) and (any(above) or _bounds_or_counts(grid, i)):
        return True
    if i <= last:
        return bool(SUMMARY.fullmatch(start) or (NOTE.match(start) and _remark(grid, i, wordy)))
    apart = grid.lines[last + 1] > grid.lines[last] + 1 and WORD in grid.kinds[i]
    return bool(apart or SUMMARY.fullmatch(start) or NOTE.match(start) or _remark(grid, i, wordy))


def _subtotals(body: Grid) -> list[int]:
    """The rows that are called totals, and hold the sums of those since the last such row."""
    found: list[int] = []
    for i in np.unique(body.find(_SUBTOTAL)[0]).tolist():
        used = body.kinds[i] == NUMBER
        group = body.numbers[found[-1] + 1 if found else 0 : i, used]
        equal = np.isclose(body.numbers[i, used], np.nansum(group, axis=0), rtol=0.01)
        # In a covariance matrix, so does the row of a total score.
        if len(body.lines) != used.sum() >= 2 and equal.mean() > 0.7 and len(group):
            found.append(i)
        elif not found:  # "Total" names a kind of row here
            break
    return found


def _bounds_or_counts(grid: Grid, i: int) -> bool:
    """Whether a row holds every column's least or greatest value above it, or their number."""
    top = i
    while top > 1 and _SPREAD.fullmatch(grid.first(top - 1)):
        top -= 1
    used = grid.kinds[i] == NUMBER
    row, above = grid.numbers[i, used], grid.numbers[:top, used]
    if top < 5 or len(row) < 3:
        return False
    found = np.fmin.reduce(above), np.fmax.reduce(above), np.isfinite(above).sum(axis=0)
    return any(np.array_equal(row, summary) for summary in found)


def _remark(grid: Grid, i: int, wordy: Array) -> bool:
    """Whether a row at the edge of the data is prose rather than a sparse observation."""
    kinds = grid.kinds[i][grid.kinds[i] != BLANK]
    if _title(kinds, grid.lengths[i] != np.median(grid.lengths[:_DEPTH])):
        return True
    return bool(wordy[i] > np.isin(kinds, (NUMBER, MISSING)).sum())


def _fit(grid: Grid, body: Grid, head: int | None) -> tuple[int, list[str] | None]:
    """The number of columns and their names. Rows that do not line up are an error."""
    reach = np.flatnonzero(body.kinds.any(axis=0))[-1] + 1
    usual = int(np.bincount(body.lengths).argmax())
    names = [] if head is None else grid.row(head)[: grid.rows([head]).extents()[0]]
    width = min(max(int(reach), len(names)), usual)
    if (odd := body.kinds[:, usual:].any(axis=1) | (body.lengths < width)).any():
        i = int(odd.argmax())
        raise InputError(
            f"There are {body.lengths[i]} cells on {body.show(i)} but {usual} on most lines; "
            "mark missing cells with NA, quote names that hold the separator, or name it with "
            f"{option('sep')} (one triangle of a correlation matrix needs {option('n')})."
        )
    if head is None:
        return width, None
    if len(names) <= width <= grid.lengths[head]:
        return width, names + [""] * (width - len(names))
    unique = len(set(body.column(0))) == len(body.lines)
    if (
        len(names) == width - 1
        and unique
        and (body.kinds[:, 0] == WORD).any() | whole(body.numbers[:, 0]).all()
    ):
        return width, ["", *names]  # R gives its row names no heading
    raise InputError(
        f"The header on {grid.show(head)} has {len(names)} names for {width} columns; "
        f"correct it, or pass {option('header', False)} to skip it."
    )
