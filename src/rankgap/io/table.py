"""A user's data as numbers, with the names of the variables and notes on what was left out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rankgap.core.notes import Note
from rankgap.errors import InputError


@dataclass(frozen=True)
class Table:
    """Observations in rows and variables in columns, as `read_table` returns them.

    Attributes
    ----------
    values : array of shape (n, p)
        An array with NaN for missing cells, a read-only memory map, a SciPy sparse matrix, or a
        `Stored` matrix that is read when it is sliced. It may share memory with the caller's
        data, so it must not be written to.
    names : tuple of str, or None
        The name of each variable.
    notes : tuple
        What was left out or recoded. `str` puts a note into words.
    labels : sequence or pandas index, or None
        What names or dates the rows.
    transforms : tuple of int, or None
        FRED's transformation code for each variable, where the file has that row.
    others : mapping of str to array of shape (n,)
        The named columns that are not variables, as floats or as strings (None where missing).
    categorical : frozenset of str
        The columns whose numbers stand for levels, as those with value labels do. As covariates
        they get one mean for each level.

    Examples
    --------
    >>> import numpy as np
    >>> from rankgap.io.table import Table
    >>> Table(np.ones((5, 2)), names=("height", "weight")).values.shape
    (5, 2)
    """

    values: Any
    names: tuple[str, ...] | None = None
    notes: tuple[Note, ...] = ()
    labels: Any = None
    transforms: tuple[int, ...] | None = None
    others: Mapping[str, np.ndarray] = field(default_factory=dict)
    categorical: frozenset[str] = frozenset()

    @property
    def lists_eigenvalues(self) -> bool:
        """Whether this is a single row or column of numbers that fall from a positive one."""
        if not isinstance(self.values, np.ndarray) or 1 not in self.values.shape:
            return False
        flat = self.values.ravel().astype(float)
        return bool(flat[0] > max(flat[-1], 0) and (np.diff(flat) <= 0).all())

    def transposed(self) -> "Table":
        names = None if self.labels is None else tuple(map(str, self.labels))
        return Table(self.values.T, names, self.notes, self.names)


def check_shape(shape: tuple[int, ...]) -> None:
    """Refuse anything but a matrix with at least one cell."""
    if 0 in shape:
        raise InputError(f"The data are empty (shape {shape}); pass at least one row and column.")
    if len(shape) != 2:
        raise InputError(
            f"The data are {len(shape)}-dimensional (shape {shape}); "
            "pass a 2-D table with observations in rows and variables in columns."
        )


def checked(matrix: Any) -> Any:
    """The matrix, once it is known to have two dimensions and real numbers."""
    check_shape(matrix.shape)
    if matrix.dtype.kind == "c":
        raise InputError("The data are complex numbers; pass their real parts or magnitudes.")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"The data are of type {matrix.dtype}; pass real numbers or a DataFrame.")
    return matrix


def as_slice(places: Any) -> Any:
    """Ascending positions as a slice if they have no gaps, since that takes a view and no copy."""
    adjacent = len(places) and places[-1] - places[0] + 1 == len(places)
    return slice(int(places[0]), int(places[-1]) + 1) if adjacent else places
