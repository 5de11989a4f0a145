"""From the body of a table to its variables, its row labels and its other columns."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np

from rankgap.core.notes import Note
from rankgap.errors import InputError
from rankgap.io import answers, exports, labels
from rankgap.io.grid import Grid
from rankgap.io.labels import Aside
from rankgap.io.layout import Body, no_numbers
from rankgap.io.marks import missing_note, read_marks
from rankgap.io.notes import GenesInRows, Label, Line, SetAside, SetAsideGroup
from rankgap.io.numerals import BLANK, MISSING, NUMBER, WORD
from rankgap.io.selection import Codes, Columns, resolve, split_codes, title
from rankgap.io.table import Table, as_slice

_ASKED = (Label.DROPPED, Label.UNCHOSEN)
_GROUPED = (Label.SURVEY, Label.ANNOTATION)
_CATEGORIES = {"none", "nd", "-"}  # missing among numbers, but not among words
_VALUE = re.compile(r"(?i)(obs[\W_]?)?values?|response|answer|rating|measurement|expression")


def recode(grid: Grid, missing: Codes) -> tuple[answers.Coding, list[Note]]:
    """Turn the words that stand for numbers, or for their absence, into those, in place."""
    if not grid.worded():
        return {}, []
    notes = read_marks(grid, split_codes(missing)[1])
    i, j = np.nonzero(grid.kinds == WORD)
    coding = answers.code_answers(grid)
    declined = grid.kinds[i, j] == MISSING
    return coding, notes + missing_note(grid, i[declined], j[declined])


def tabulate(
    body: Body, coding: answers.Coding, columns: Columns | None, drop: Columns, transpose: bool
) -> Table:
    """The Table of a body, as the file has it. With `transpose` it will be turned afterwards."""
    if labels.ends_in_sums(body.grid.numbers):
        said = body.grid.skipped([-1], Line.SUMS)
        body = replace(body, grid=body.grid.rows(slice(-1)), notes=body.notes + said)
    grid, names = body.grid, body.names
    genes = _lists_genes(body)
    aside = _aside(body, columns, drop, genes, transpose)
    keep = [j for j in range(grid.width) if j not in aside]
    text = [j for j in sorted(aside) if aside[j] is Label.TEXT]
    answers.refuse_unknown_scale(grid, text, names, len(keep))
    if columns is None and not transpose:
        _refuse_long_form(body, aside, keep)
    notes = _report(body, aside)
    if not keep:
        if grid.unit == "line" and NUMBER not in grid.kinds:
            raise no_numbers(grid)
        found = [note.described() for note in notes if isinstance(note, SetAside)]
        raise InputError(
            f"{': '.join(['No column holds variables', *found])}; code the data as numbers."
        )
    notes = body.notes + notes + answers.coding_notes(coding, keep, names)

    values = grid.numbers[:, as_slice(keep)]
    if body.dtypes:
        values = values.astype(np.result_type(*{body.dtypes[j] for j in keep}), copy=False)
    naming = _naming(body, aside)
    row_labels = None if naming is None else tuple(grid.column(naming))
    codes = None if body.transforms is None else np.nan_to_num(body.transforms[keep], nan=1)
    table = Table(
        values,
        tuple(names[j] or f"column {j + 1}" for j in keep) if names else None,
        tuple(notes),
        row_labels,
        None if codes is None else tuple(map(int, codes)),
        {names[j]: cells(body, j) for j in sorted(aside) if names and names[j] and not transpose},
        frozenset(names[j] for j in coding if names and coding[j]),
    )
    hint = GenesInRows(*values.shape)
    listed = Label.ANNOTATION in aside.values() or (genes and (body.genes or bool(aside)))
    wanted = listed and not transpose and hint.genes > hint.samples
    return replace(table, notes=(*table.notes, hint)) if wanted else table


def _lists_genes(body: Body) -> bool:
    """Whether the first column or the first of text, by its heading or its cells, names genes."""
    grid = body.grid
    first = {0, int(np.argmax(grid.kinds[0] == WORD))}
    return body.genes or any(
        exports.names_genes(body.names[j], grid.texts(slice(5), j)) for j in first if body.names
    )


def _naming(body: Body, aside: Aside) -> int | None:
    """The column that best names the rows: the first of text, or else the first label."""

    def rank(j: int) -> int:
        if aside[j] not in (*_ASKED, *_GROUPED):
            return 0 if aside[j] is Label.TEXT else 2
        # Leaving a column out of the analysis does not stop it from naming the rows.
        named = aside[j] is not Label.DROPPED and body.names and labels.identifies(body.names[j])
        first = j == 0 and aside[j] is Label.UNCHOSEN and WORD in body.grid.kinds[:, 0]
        return 1 if named or first else 3

    best = min(sorted(aside), key=rank, default=None)
    return None if best is None or rank(best) == 3 else best


def cells(body: Body, j: int) -> np.ndarray:
    """A column as floats, or if it has words or categories as strings, with None where missing."""
    kinds = body.grid.kinds[:, j]
    if WORD not in kinds and j not in body.dates:
        return body.grid.numbers[:, j].astype(float, copy=False)
    column = np.array(body.grid.column(j), object)
    gaps = [i for i in np.flatnonzero(kinds == MISSING) if column[i].lower() not in _CATEGORIES]
    column[kinds == BLANK] = column[gaps] = None
    return column


def every_column(body: Body) -> dict[str, np.ndarray]:
    """All the columns by name. A word among numbers is an error, as it is for variables."""
    labels.text_labels(body.grid, body.names, {})
    names = body.names or [""] * body.grid.width
    return {name or f"column {j + 1}": cells(body, j) for j, name in enumerate(names)}


def _aside(
    body: Body, columns: Columns | None, drop: Columns, genes: bool, transpose: bool
) -> Aside:
    """The columns that are not variables. One that the user singles out is a variable."""
    grid, names = body.grid, body.names
    aside = dict.fromkeys(exports.survey_columns(names or ()), Label.SURVEY)
    aside |= dict.fromkeys(
        exports.annotation_columns(names or (), genes, transpose), Label.ANNOTATION
    )
    aside |= dict.fromkeys(body.dates, Label.DATES)
    chosen = resolve(columns, names, grid.width, "columns")
    named = {j for j, singled in chosen.items() if singled}
    aside = {j: kind for j, kind in aside.items() if j not in named}
    if columns is not None:
        aside |= {j: Label.UNCHOSEN for j in range(grid.width) if j not in chosen}
    aside |= dict.fromkeys(resolve(drop, names, grid.width, "drop"), Label.DROPPED)
    aside |= labels.text_labels(grid, names, aside)
    found = labels.numeric_labels(grid.numbers, names, aside)
    if transpose and (rest := [j for j in range(grid.width) if j not in aside and j not in found]):
        summed = labels.ends_in_sums(grid.numbers[:, as_slice(rest)].T)
        found |= {rest[-1]: Label.SUMS} if summed else {}
    return aside | {j: kind for j, kind in found.items() if j not in named}


def _report(body: Body, aside: Aside) -> list[Note]:
    grid, names, notes = body.grid, body.names, list[Note]()
    for kind in _GROUPED:
        if titles := tuple(title(names, j) for j in sorted(aside) if aside[j] is kind):
            notes.append(SetAsideGroup(kind, titles))

    def example(j: int) -> str:
        return grid.texts(np.argmax(grid.kinds[:, j] == WORD), j)[0] * (aside[j] is Label.TEXT)

    rest = [j for j in sorted(aside) if aside[j] not in (*_GROUPED, Label.UNCHOSEN)]
    if rest:
        notes.append(SetAside(tuple((title(names, j), aside[j], example(j)) for j in rest)))
    return notes


def _refuse_long_form(body: Body, aside: Aside, keep: list[int]) -> None:
    """Stop at a table with one value in each row, and keys that say whose and which it is."""
    grid, names, n = body.grid, body.names, len(body.grid.lines)
    if not 0 < len(keep) <= 4 or n < 12 or grid.width > 30:
        return
    keys = {j: _levels(grid, j) for j in range(grid.width) if aside.get(j) not in _ASKED}
    keys = {j: key for j, key in keys.items() if 2 < key.max() + 1 <= n / 2}
    labelling = [j for j in keys if j in aside]
    valued = [j for j in keep if names and _VALUE.fullmatch(names[j])]
    found = labelling if len(keep) == 1 else []
    for a, b in combinations(keys, 2):
        rest = set(keep) - {a, b}
        crossed = len(np.unique(keys[a] * n + keys[b])) == n
        full = 2 * n > (keys[a].max() + 1) * (keys[b].max() + 1)
        if crossed and full and (len(rest) == 1 or rest & set(valued)):
            found = [a, b]
    if found:
        each = " and ".join(title(names, j) for j in found[:3])
        raise InputError(
            f"The table is in long form, with a row for each {each}; "
            "pivot it, so that each variable has a column and each observation a row."
        )


def _levels(grid: Grid, j: int) -> np.ndarray:
    column = grid.column(j) if WORD in grid.kinds[:, j] else grid.numbers[:, j]
    return np.unique(column, return_inverse=True)[1]
