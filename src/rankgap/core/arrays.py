"""Names for the array types, and small helpers for any array."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating[Any]]
IntArray: TypeAlias = NDArray[np.integer[Any]]
BoolArray: TypeAlias = NDArray[np.bool_]


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view of `array` that refuses writes. The array itself stays as it is."""
    view = array.view()
    view.flags.writeable = False
    return view


def is_whole(values: NDArray[Any]) -> BoolArray:
    """Which finite values are whole numbers. NumPy's remainder takes many times as long."""
    return np.asarray(values == np.rint(values))
