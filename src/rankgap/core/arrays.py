"""Names for the array types, and views that cannot be written to."""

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
