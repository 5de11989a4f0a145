"""From an Excel or OpenDocument workbook to the cells of one sheet."""

import io
import zipfile
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook

from rankgap.core.words import listing, quoted
from rankgap.errors import InputError
from rankgap.io import numerals
from rankgap.io.grid import Grid
from rankgap.io.limits import check_bytes


def sheet_grid(raw: bytes, sheet: str | None, decimal: str | None) -> tuple[Grid, list[str]]:
    """The cells of the named sheet, or else of the first one with numbers, and notes."""
    if raw.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            check_bytes(sum(member.file_size for member in archive.infolist()))
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    names = book.sheet_names
    known = listing([quoted(name) for name in names])
    if sheet is not None and sheet not in names:
        if not (sheet.isdecimal() and 1 <= int(sheet) <= len(names)):
            raise InputError(f"There is no sheet {quoted(sheet)}; give --sheet one of {known}.")
        sheet = names[int(sheet) - 1]

    chosen = names[0]
    rows: list[list[Any]] = []
    for name in names if sheet is None else [sheet]:
        found = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
        numeric = any(sum(isinstance(cell, float | int) for cell in row) > 1 for row in found)
        if numeric or not rows:
            chosen, rows = name, found
        if numeric:
            break
    notes = []
    if len(names) > 1:
        notes.append(f"Read sheet {quoted(chosen)} of {known}; --sheet chooses another.")

    flat = [cell for row in rows for cell in row]
    if decimal is None:
        typed = [cell.strip() for cell in flat if isinstance(cell, str)]
        decimal = numerals.decimal_mark(pa.array(typed, numerals.TEXT))[0]
    # Numeric cells are written with the same mark as the numbers that were typed as text.
    texts = [
        repr(cell).removesuffix(".0").replace(".", decimal)
        if isinstance(cell, float)
        else " ".join(str(cell).split())
        for cell in flat
    ]
    lengths, lines = np.array([len(row) for row in rows] or [0]), np.arange(len(rows) or 1) + 1
    return Grid.parse(pa.array(texts, numerals.TEXT), lengths, lines, decimal, "row"), notes
