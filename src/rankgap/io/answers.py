"""Worded answers to a questionnaire as numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from rankgap.core.notes import Note
from rankgap.core.words import listing, quoted
from rankgap.errors import InputError, option
from rankgap.io import scales
from rankgap.io.grid import Grid, tally
from rankgap.io.notes import CodedAnswers
from rankgap.io.numerals import LETTER, MISSING, NUMBER, WORD
from rankgap.io.selection import Names, title

Coding = dict[int, tuple[tuple[str, int], ...]]
"""For each column that was coded, its answers with their numbers, or nothing for yes and no."""

_BATTERY = 3  # columns with the same answers, from which on they are a questionnaire's items
_MANY = 5  # more than an experiment has factors with the same levels
_HEADERS = 3  # rows, at most
_STRAY = 0.05  # of a column: words that are fewer are slips, and not a further answer
_LEVELS = 11  # of the longest scale, which runs from 0 to 10
_WORDINGS = 4 * _LEVELS  # that the answers on one scale may come in
_NUMBERED = (
    rf"^\(?-?\d\d? *(?:[-=:.)(\u2013] *| ){LETTER}\D*$"
    rf"|^{LETTER}\D*[ (=]-?\d\d?\)$|^AO?\d\d?$"
)


def code_answers(grid: Grid) -> Coding:
    """Turn worded answers into numbers, in place. Words that fit no scale stay words."""
    coding = _numbered(grid)
    words, numbers = (tally(grid.kinds == kind, 0) for kind in (WORD, NUMBER))
    columns = {
        j: _Column(grid, j)
        for j in np.flatnonzero(words > numbers).tolist()
        if len(set(grid.texts(slice(1000), j))) <= _WORDINGS
    }
    offers: dict[int, dict[str, scales.Steps]] = {}
    for j, column in columns.items():
        pair, options = scales.yes_no(column.counts), scales.scales(column.counts)
        covers = {name: scales.cover(steps, column.counts) for name, steps in options.items()}
        best, paired = max(covers.values()), scales.cover(pair, column.counts)
        if 2 * max(best, paired) <= column.answered:
            continue
        others = column.answered - numbers[j] - paired - _HEADERS
        if paired >= best and others > _STRAY * column.answered:
            continue  # Yes, No and Former are groups
        if paired >= best or paired >= column.answered > 0:
            column.put(pair)
            coding[j] = ()
        else:
            offers[j] = {name: options[name] for name in options if covers[name] == best}
    # A column or two of "low" and "high" in a table of measurements name groups.
    if len(offers) < _BATTERY:
        return coding
    votes = Counter(name for options in offers.values() for name in options)
    groups: dict[str, dict[int, scales.Steps]] = defaultdict(dict)
    for j, options in offers.items():
        name = max(options, key=votes.__getitem__)
        groups[name][j] = {a: step for a, step in options[name].items() if a in columns[j].counts}
    for group in groups.values():
        if len(offers) >= _MANY or len({s for steps in group.values() for s in steps.values()}) > 2:
            coding |= _code_scale(group, columns)
    return coding


class _Column:
    """The cells of one column that are not numbers, in the form that scales are written in."""

    def __init__(self, grid: Grid, j: int) -> None:
        self.grid, self.j = grid, j
        # "None" counts as missing elsewhere, but here it is an answer.
        self.rows = np.flatnonzero(np.isin(grid.kinds[:, j], (MISSING, WORD)))
        spelled, self.which = np.unique(grid.spelled[self.rows, j], return_inverse=True)
        texts = [grid.spellings[k] for k in spelled.tolist()]
        self.answers = [scales.plain(text) for text in texts]
        self.written = dict(zip(self.answers, texts, strict=True))
        self.counts: Counter[str] = Counter()
        for answer, count in zip(self.answers, np.bincount(self.which).tolist(), strict=True):
            self.counts[answer] += count
        self.declined = np.array([*map(scales.declines, self.answers)], bool)[self.which]
        given = grid.kinds[:, j] >= NUMBER
        self.answered = int(given.sum() - given[self.rows[self.declined]].sum())

    def put(self, codes: scales.Steps) -> None:
        known = np.array([a in codes for a in self.answers], bool)[self.which] | self.declined
        values = np.array([codes.get(answer, np.nan) for answer in self.answers])[self.which]
        self.grid.put(self.rows[known], self.j, values[known])


def _code_scale(group: dict[int, scales.Steps], columns: dict[int, _Column]) -> Coding:
    """Number from 1 the steps that occur in any of the columns of one scale."""
    used = sorted({step for steps in group.values() for step in steps.values()})
    gaps = {
        j: frozenset(s for s in used if min(own) < s < max(own) and s not in own)
        for j, own in ((j, set(steps.values())) for j, steps in group.items())
    }
    # Several items that skip the same steps have a shorter scale: five points beside seven.
    shared = Counter(gaps.values())
    skipped = {j: gap if shared[gap] >= _BATTERY else frozenset() for j, gap in gaps.items()}
    wording = {s: columns[j].written[a] for j, steps in group.items() for a, s in steps.items()}
    coding = {}
    for j, steps in group.items():
        codes = {step: k for k, step in enumerate((s for s in used if s not in skipped[j]), 1)}
        columns[j].put({answer: codes[step] for answer, step in steps.items()})
        coding[j] = tuple((wording[step], code) for step, code in codes.items())
    return coding


def _numbered(grid: Grid) -> Coding:
    """Code the answers that carry their number: "1 - Never", "Often (4)", LimeSurvey's "A3"."""
    i, j = grid.find(_NUMBERED)
    cells: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, column, text in zip(i.tolist(), j.tolist(), grid.texts(i, j), strict=True):
        cells[column][text].append(row)
    spread = Counter(text for column in cells.values() for text in column)
    codes = {t: int(re.findall(r"-?\d+", t)[0]) for t in spread}
    shared = {text for text, count in spread.items() if count >= _BATTERY}
    # Items may be named A1, A2 and so on too, but then the row has words that are no answers.
    headers = {
        row for found in cells.values() for text in found.keys() - shared for row in found[text]
    }
    headers &= set(range(int(i.min(initial=len(grid.lines))) + 1))
    scale = sorted(shared, key=lambda text: (codes[text], text))
    sets = {tuple(text for text in scale if text in found) for found in cells.values()}
    coding = {}
    for column, found in cells.items():
        if not shared & found.keys():
            continue
        # An item in which nobody chose an end has the scale of those that have all its answers.
        whole = max((own for own in sorted(sets) if shared & found.keys() <= {*own}), key=len)
        gone = scales.non_answers({codes[t]: t for t in (*whole, *found)}, grid.numbers[:, column])
        if sum(codes[text] not in gone for text in found) > _LEVELS + 1:
            continue
        for text, rows in found.items():
            code = np.nan if codes[text] in gone else codes[text]
            grid.put([row for row in rows if row not in headers], column, code)
        _Column(grid, column).put({})
        coding[column] = tuple((text, codes[text]) for text in scale if codes[text] not in gone)
    return coding


def coding_notes(coding: Coding, kept: Sequence[int], names: Names) -> list[Note]:
    """A note for each scale among the columns that are kept."""
    groups = defaultdict(list)
    for j in sorted(coding.keys() & kept):
        groups[coding[j]].append(title(names, j))
    return [CodedAnswers(codes, tuple(titles)) for codes, titles in groups.items()]


def refuse_unknown_scale(grid: Grid, text: Sequence[int], names: Names, variables: int) -> None:
    """Stop if text columns share a few answers, and are too many to be set aside as labels."""
    levels = {}
    for j in text:
        rows = np.flatnonzero(grid.kinds[:1000, j] == WORD)
        found = {cell.lower() for cell in grid.texts(rows, j)}
        if 2 <= len(found) <= min(_LEVELS + 2, len(rows) / 2) and (not names or names[j]):
            levels[j] = found
    spread = Counter(level for found in levels.values() for level in found)
    shared = {level for level, count in spread.items() if count >= _BATTERY}
    items = [j for j, found in levels.items() if 2 * len(found & shared) > len(found)]
    if len(items) >= max(_BATTERY, min(variables / 2, _MANY)):
        answers = listing([quoted(level) for level in sorted(levels[items[0]])], 4)
        raise InputError(
            f"Columns {listing([title(names, j) for j in items], 3)} hold answers whose order is "
            f"not known ({answers}); export or recode them as numbers, or choose other columns "
            f"with {option('columns')}."
        )
