"""From an Excel or OpenDocument workbook to the cells of one sheet."""

import io
import re
import zipfile
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from rankgap.core.notes import Note
from rankgap.core.words import listing, quoted
from rankgap.errors import InputError, option
from rankgap.io import numerals
from rankgap.io.grid import Grid
from rankgap.io.limits import check_cells
from rankgap.io.notes import ChosenSheet

Values = dict[int, list[Any]]
"""The rows that hold anything, by their number."""

_EMPTY_CELLS = 10**6  # that a sheet's rectangle may hold beyond ten for each filled cell


def sheet_grid(raw: bytes, sheet: str | None, decimal: str | None) -> tuple[Grid, list[Note]]:
    """The cells of the named sheet, or else of the first visible one with numbers, and notes."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sheets = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    names = [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]
    if not names or (sheet is not None and sheet not in book.sheet_names):
        if not (sheet and sheet.isdecimal() and 1 <= int(sheet) <= len(names)):
            known = listing([quoted(name) for name in names or book.sheet_names])
            wanted = "visible sheet" if sheet is None else f"sheet {quoted(sheet)}"
            raise InputError(f"There is no {wanted}; give {option('sheet')} one of {known}.")
        sheet = names[int(sheet) - 1]

    scattered, chosen, rows = _scattered(raw), sheet or names[0], Values()
    for name in names if sheet is None else [sheet]:
        found = _scattered_rows(raw, name) if scattered else _rows(book, name)
        numeric = any(sum(isinstance(c, float | int) for c in row) > 1 for row in found.values())
        if numeric or len(found) > len(rows):
            chosen, rows = name, found
        if numeric:
            break
    notes: list[Note] = []
    if len(sheets) > 1:
        notes.append(ChosenSheet(chosen, tuple(names), len(sheets) - len(names)))

    if decimal is None:
        typed = [cell for row in rows.values() for cell in row if isinstance(cell, str)]
        decimal = numerals.decimal_mark([typed])[0]
    texts = {line: [_text(cell, decimal) for cell in row] for line, row in rows.items()}
    return Grid.of(texts, decimal, "row"), notes


def _text(cell: Any, decimal: str) -> str:
    """Numeric cells are written with the same mark as the numbers that were typed as text."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return " ".join(str(cell).replace("\0", "").split())


def _rows(book: CalamineWorkbook, name: str) -> Values:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = enumerate(sheet.iter_rows() if sheet.height else (), 1)
    return {line: row for line, row in rows if row.count("") < len(row)}


def _scattered(raw: bytes) -> bool:
    """Whether an .xlsx has a cell far from the rest. Calamine would hold all the cells between."""
    if not raw.startswith(b"PK"):
        return False
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                places = re.findall(rb' r="([A-Z]+)(\d+)"', archive.read(name))
                letters = {column for column, _ in places}
                width = max((_position(column) for column in letters), default=0)
                if places and width * int(places[-1][1]) > 10 * len(places) + _EMPTY_CELLS:
                    return True
    return False


def _position(letters: bytes) -> int:
    return sum((letter - 64) * 26**k for k, letter in enumerate(reversed(letters)))


def _scattered_rows(raw: bytes, name: str) -> Values:
    """The filled rows and columns, through openpyxl, which is slower but holds a row at a time."""
    import openpyxl

    sheet = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)[name]
    sheet.reset_dimensions()  # or each row is padded to the far cell
    filled = {
        line: cells
        for line, row in enumerate(sheet.values, 1)
        if row and (cells := {j: c for j, c in enumerate(row) if c is not None and str(c).strip()})
    }
    used = sorted(set().union(*filled.values()))
    check_cells(len(filled) * len(used))
    return {line: [cells.get(j, "") for j in used] for line, cells in filled.items()}
