"""Data that are ready for the estimators, and the words for what was dropped from them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rankgap.core.arrays import BoolArray, IntArray
from rankgap.core.notes import Note
from rankgap.core.rows import Rows
from rankgap.core.spectrum import EPS, Spectrum
from rankgap.core.words import counted, listing, quoted
from rankgap.errors import InputError

MIN_ROWS, MIN_COLUMNS = 3, 2


@dataclass(frozen=True)
class Lines:
    """Some columns or rows of the input: by name, or else by their position from 1."""

    labels: tuple[str | int, ...]
    kind: str = "column"

    @classmethod
    def of(
        cls, positions: Iterable[Any], names: tuple[str, ...] | None, kind: str = "column"
    ) -> "Lines":
        return cls(tuple(names[j] if names else int(j) + 1 for j in positions), kind)

    def __str__(self) -> str:
        labels = [quoted(x) if isinstance(x, str) else str(x) for x in self.labels]
        return f"{self.kind}{'s' * (len(labels) > 1)} {listing(labels, 20)}"


class Dropped(Note):
    """Lines that were left out for being `why`: empty, constant and so on."""

    why: str
    lines: Lines

    def __str__(self) -> str:
        determined = ", which others determine exactly" * (self.why in ("duplicate", "collinear"))
        return f"Dropped {self.why} {self.lines}{determined}."


class DroppedRows(Note):
    """The number of rows that were left out for being `why`."""

    why: str
    count: int

    def __str__(self) -> str:
        return f"Dropped {counted(self.count, self.why + ' row')}."


@dataclass(frozen=True)
class Prepared:
    """Data ready for the estimators, in their own units, with what was done to them.

    Attributes
    ----------
    spectrum
        What the methods read. Its n is the number of rows less the degrees of freedom that
        covariates took, so it can be smaller than that of `observed`.
    columns, lines
        The positions that the remaining columns and rows had in the input.
    names, labels
        Those of all the input's columns and rows; see `column_names` and `row_labels`.
    filled
        The number of missing cells.
    observed
        The remaining cells after codes, transforms and covariates, with missing ones still NaN.
        None if the input was a matrix or eigenvalues.
    pearson
        Where `spectrum` holds polychoric correlations, the spectrum of the rows themselves.
    counted
        Where components had been projected out, or categories coded as dummies, what the methods
        read instead: all the columns, restated in as many as `spectrum` keeps. It has the right
        noise, but no columns to name.
    large
        For large data, what `auto` and `edge` read. `spectrum` is the same, and offers only the
        leading eigenvalues, unless all of them were asked for.
    """

    spectrum: Spectrum
    columns: IntArray
    names: tuple[str, ...] | None = None
    notes: tuple[Note, ...] = ()
    filled: int = 0
    observed: Rows | None = None
    lines: IntArray | None = None
    labels: Any = None
    pearson: Spectrum | None = None
    counted: Spectrum | None = None
    large: Spectrum | None = None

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

    def keeping_rows(self, which: IntArray) -> "Prepared":
        if self.observed is None or self.lines is None or len(self.lines) != self.spectrum.n:
            return self
        return replace(self, observed=Rows(self.observed, lines=which), lines=self.lines[which])

    def keeping_columns(self, which: IntArray) -> "Prepared":
        observed = self.observed and self.observed.subset(which)
        return replace(self, observed=observed, columns=self.columns[which])

    def describe(self, which: Any) -> Lines:
        """Some of the analysed columns."""
        return Lines.of(self.columns[which], self.names)

    def describe_lines(self, which: BoolArray) -> Lines:
        """Some of the lines of the Gram matrix: columns, or in wide data rows."""
        if len(which) == self.spectrum.p and self.spectrum.p < self.spectrum.n:
            return self.describe(which)
        known = self.lines is not None and len(self.lines) == len(which)
        return Lines.of(np.compress(which, self.lines if known else range(len(which))), None, "row")  # type: ignore[arg-type]

    def noting(self, *notes: Note) -> "Prepared":
        return replace(self, notes=(*self.notes, *notes))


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
