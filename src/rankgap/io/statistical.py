"""Files whose columns have types: Parquet, Feather, SPSS, Stata and SAS."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from rankgap.core.notes import Note
from rankgap.core.words import quoted
from rankgap.errors import InputError
from rankgap.io import scales
from rankgap.io.labels import are_few
from rankgap.io.limits import check_cells
from rankgap.io.notes import MissingCodes
from rankgap.io.source import Format, Source

_READSTAT = {
    Format.SPSS: "read_sav",
    Format.SPSS_PORTABLE: "read_por",
    Format.STATA: "read_dta",
    Format.SAS: "read_sas7bdat",
    Format.SAS_TRANSPORT: "read_xport",
}


def read_frame(source: Source) -> tuple[pd.DataFrame, list[str], list[Note]]:
    """The table, with NaN where it declares so; the columns whose numbers are levels; and notes."""
    with source.reading():
        if source.format in _READSTAT:
            return _labelled(source)
        from pyarrow import BufferReader, feather, parquet

        if source.format is Format.FEATHER:
            return feather.read_table(BufferReader(source.raw)).to_pandas(), [], []
        if source.format is not Format.PARQUET:
            raise InputError(f"A {source.format} has no named columns; give a table such as CSV.")
        file = parquet.ParquetFile(BufferReader(source.raw))
        check_cells(file.metadata.num_rows * file.metadata.num_columns)
        # Categories come back as such only if they are text.
        kinds = (file.schema_arrow.pandas_metadata or {}).get("columns", ())
        levels = [kind["name"] for kind in kinds if kind["pandas_type"] == "categorical"]
        return file.read().to_pandas(), levels, []


def _labelled(source: Source) -> tuple[pd.DataFrame, list[str], list[Note]]:
    import pyreadstat

    read = getattr(pyreadstat, _READSTAT[source.format])
    _, meta = read(source.file, metadataonly=True)
    check_cells((meta.number_rows or 0) * meta.number_columns)
    # SPSS's codes are kept at first, so that the note can name them. Stata's .a has no number.
    keeping = {"user_missing": True} if source.format is Format.SPSS else {}
    frame, meta = read(source.file, dates_as_pandas_datetime=True, **keeping)
    found: Counter[str] = Counter()
    for name, column in frame.items():
        labels = meta.variable_value_labels.get(name, {})
        gone = pd.Series(False, column.index)
        for span in meta.missing_ranges.get(name, ()):
            gone |= column.between(span["lo"], span["hi"])
        if labels:
            declared = set(column[gone])
            rest = {code: text for code, text in labels.items() if code not in declared}
            gone |= column.isin(scales.non_answers(rest, column[~gone].dropna().unique()))
        if gone.any():
            for code, count in column[gone].value_counts().items():
                shown = quoted(code) if isinstance(code, str) else f"{code:g}"
                found[f"{shown} ({quoted(labels[code])})" if code in labels else shown] += count
            frame[name] = column.mask(gone)
    for name in _nominal(frame, meta):
        frame[name] = frame[name].map(meta.variable_value_labels[name])
    frame = frame.drop(columns="filter_$", errors="ignore")  # SPSS's record of selected cases
    levels = [name for name, column in frame.items() if _has_levels(column, meta)]
    return frame, levels, [MissingCodes(tuple(found), found.total())] if found else []


def _has_levels(column: pd.Series, meta: Any) -> bool:
    """Whether every value has a label, or a few whole numbers are declared nominal.

    An age may have a label for "89 or older", and be nominal because nobody said otherwise.
    """
    labels = meta.variable_value_labels.get(column.name, {})
    nominal = meta.variable_measure.get(column.name) == "nominal"
    if column.dtype.kind not in "iuf" or not (labels or nominal):
        return False
    values = column.dropna().unique()
    few = nominal and are_few(len(values), len(column)) and not any(values % 1)
    return few or {*values} <= labels.keys()


def _nominal(frame: pd.DataFrame, meta: Any) -> list[str]:
    """The columns whose numbers only stand for categories, such as regions.

    SPSS calls a variable nominal unless it is told otherwise, so that counts only where the file
    has ordinal or scale variables with labels too, and no other column has the same labels.
    """
    labels, measure = meta.variable_value_labels, meta.variable_measure
    if not any(measure.get(name) in ("ordinal", "scale") for name in labels):
        return []
    shared = Counter(frozenset(texts.values()) for texts in labels.values())
    return [
        name
        for name, texts in labels.items()
        if measure.get(name) == "nominal"
        and shared[frozenset(texts.values())] == 1
        and np.isin(frame[name].dropna().unique(), list(texts)).all()
    ]
