"""A user's data as numbers, with the names of the variables and notes on what was left out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rankgap.errors import InputError


@dataclass(frozen=True)
class Table:
    """Observations in rows and variables in columns.

    `values` is a 2-D array with NaN for missing cells, a read-only memory map or a SciPy sparse
    matrix. It may share memory with the caller's data, so it must not be written to.
    """

    values: Any
    names: tuple[str, ...] | None = None
    notes: tuple[Any, ...] = ()
    labels: Any = None
    """What names or dates the rows, as a sequence or a pandas index; None if nothing does."""
    transforms: tuple[int, ...] | None = None
    """FRED's transformation code for each column, where the file has that row."""
    others: Mapping[str, np.ndarray] = field(default_factory=dict)
    """The named columns that are not variables, as floats or as strings (None where missing)."""


def check_shape(shape: tuple[int, ...]) -> None:
    """Refuse anything but a matrix with at least one cell."""
    if 0 in shape:
        raise InputError(f"The data are empty (shape {shape}); pass at least one row and column.")
    if len(shape) != 2:
        raise InputError(
            f"The data are {len(shape)}-dimensional (shape {shape}); "
            "pass a 2-D table with observations in rows and variables in columns."
        )
