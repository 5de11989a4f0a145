"""An estimator's answer, with its evidence."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rankgap.core.arrays import Array, BoolArray, IntArray

TIE = 1e-10  # eigenvalues closer than this, relative to their size, count as equal


@dataclass(frozen=True)
class Selection:
    """A chosen rank. With replicates, every array has their axis first.

    Attributes
    ----------
    rank
        The answer.
    curve
        The criterion or test statistic at ranks `first_rank`, `first_rank` + 1, and so on.
    threshold
        What `curve` was compared with; None where its optimum was taken.
    bound
        The largest rank that was open to the method. An answer equal to it means "at least".
    notes
        What a user should know about this answer, as strings or as `Note` records.

    Examples
    --------
    >>> import numpy as np
    >>> from rankgap import Selection
    >>> int(Selection.argmin(np.array([5.0, 2.0, 3.0])).rank)
    1
    >>> int(Selection.leading_run(np.array([9.0, 4.0, 1.0]), threshold=2.0).rank)
    2
    """

    rank: IntArray
    curve: Array | None = None
    first_rank: int = 0
    threshold: Array | None = None
    bound: int | None = None
    notes: tuple[Any, ...] = ()

    @classmethod
    def argmin(cls, curve: Array, *, first_rank: int = 0) -> "Selection":
        """The rank at which `curve` is smallest."""
        return cls(np.argmin(curve, axis=-1) + first_rank, curve, first_rank)

    @classmethod
    def argmax(cls, curve: Array, *, first_rank: int = 0) -> "Selection":
        """The rank at which `curve` is largest."""
        return cls(np.argmax(curve, axis=-1) + first_rank, curve, first_rank)

    @classmethod
    def leading_run(cls, curve: Array, threshold: ArrayLike) -> "Selection":
        """How many of `curve`'s values, for ranks 1, 2, ..., exceed `threshold` without a break."""
        limit = np.broadcast_to(threshold, curve.shape)
        return cls(np.cumprod(curve > limit, axis=-1).sum(axis=-1), curve, 1, limit)

    @classmethod
    def last_above(cls, curve: Array, threshold: ArrayLike) -> "Selection":
        """The largest of the ranks 1, 2, ... at which `curve` exceeds `threshold`, or 0."""
        limit = np.broadcast_to(threshold, curve.shape)
        return cls(last_true(curve > limit), curve, 1, limit)


def last_true(passed: BoolArray) -> IntArray:
    """The position, counted from 1, of the last True along the last axis; 0 if there is none."""
    return np.max(passed * np.arange(1, passed.shape[-1] + 1), axis=-1, initial=0)
