"""Data that are ready for the estimators, and the words for what was done to them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rankgap.core.arrays import BoolArray
from rankgap.core.rows import Rows
from rankgap.core.spectrum import EPS, Spectrum
from rankgap.core.words import listing, quoted
from rankgap.errors import InputError

MIN_ROWS, MIN_COLUMNS = 3, 2


@dataclass(frozen=True)
class Prepared:
    """Data ready for the estimators, in their own units, with what was done to them.

    Attributes
    ----------
    columns, lines
        The positions that the remaining columns and rows had in the input.
    names, labels
        Those of all the input's columns and rows; see `column_names` and `row_labels`.
    filled
        The number of missing cells.
    observed
        The remaining cells after codes, transforms and covariates, with missing ones still NaN.
        None if the input was a matrix or eigenvalues.
    """

    spectrum: Spectrum
    columns: np.ndarray
    names: tuple[str, ...] | None = None
    notes: tuple[Any, ...] = ()
    filled: int = 0
    observed: Rows | None = None
    lines: np.ndarray | None = None
    labels: Any = None

    @property
    def column_names(self) -> tuple[str, ...] | None:
        """The names of the analysed columns, if they have any."""
        return self.names and tuple(self.names[j] for j in self.columns)

    @property
    def row_labels(self) -> Any:
        """The labels of the rows of `observed`, or else their positions in the input."""
        if self.labels is None or self.lines is None:
            return self.lines
        indexed = self.labels if hasattr(self.labels, "take") else np.array(self.labels, object)
        return indexed.take(self.lines)

    def keeping_rows(self, which: np.ndarray) -> "Prepared":
        if self.observed is None or self.lines is None:
            return self
        observed = Rows(self.observed, lines=np.arange(len(self.lines))[which])
        return replace(self, observed=observed, lines=self.lines[which])

    def keeping_columns(self, which: np.ndarray) -> "Prepared":
        observed = self.observed and self.observed.subset(which)
        return replace(self, observed=observed, columns=self.columns[which])

    def describe(self, which: Any) -> str:
        return describe_columns(self.columns[which], self.names)

    def describe_lines(self, which: BoolArray) -> str:
        """Some of the lines of the Gram matrix: columns, or in wide data rows."""
        if len(which) == self.spectrum.p and self.spectrum.p < self.spectrum.n:
            return self.describe(which)
        return describe_columns(np.flatnonzero(which), None).replace("column", "row")

    def noting(self, note: str) -> "Prepared":
        return replace(self, notes=(*self.notes, note))


def describe_columns(columns: Any, names: tuple[str, ...] | None) -> str:
    """Columns for a message: by name, or by their position from 1."""
    labels = [quoted(names[j]) if names else str(j + 1) for j in columns]
    return f"column{'s' * (len(labels) > 1)} {listing(labels, 20)}"


def resolution_of(dtype: np.dtype) -> float:
    """The relative rounding error of numbers stored in that type."""
    return max(float(np.finfo(dtype).eps), EPS) if dtype.kind == "f" else EPS


def check_size(n: int, p: int, which: str = "") -> None:
    if n < MIN_ROWS or p < MIN_COLUMNS:
        rows, columns = (which, "") if n < MIN_ROWS else ("", which)
        raise InputError(
            f"The data have {n} row{'s' * (n != 1)}{rows} and {p} column{'s' * (p != 1)}{columns}; "
            f"at least {MIN_ROWS} observations of {MIN_COLUMNS} variables are needed."
        )
