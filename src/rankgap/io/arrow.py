"""Between Arrow's arrays and NumPy's.

`pyarrow.array` and `to_numpy` import pandas, which takes as long as reading 40 MB of text.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()


def strings(texts: Collection[str]) -> pa.Array:
    """Texts, which hold no NUL, as an Arrow array."""
    joined = "\0".join(texts).encode()
    ends = pa.py_buffer(np.array([0, len(joined)], np.int64))
    whole = pa.Array.from_buffers(TEXT, 1, [None, ends, pa.py_buffer(joined)])
    return pc.split_pattern(whole, "\0").flatten()[: len(texts)]


def to_numpy(array: pa.Array) -> Any:
    """Numbers or truth values, with no nulls, as a read-only array."""
    if array.type == pa.bool_():
        return to_numpy(array.cast(pa.uint8())).view(bool)
    return np.from_dlpack(array)


def pick(cells: pa.Array, which: np.ndarray) -> pa.Array:
    """The cells at some positions, or where a mask is set."""
    places = np.ascontiguousarray(np.flatnonzero(which) if which.dtype == bool else which, np.int64)
    return cells.take(pa.Array.from_buffers(pa.int64(), len(places), [None, pa.py_buffer(places)]))


def matches(cells: pa.Array, pattern: str) -> Any:
    """Which cells a regular expression is found in."""
    return to_numpy(pc.match_substring_regex(cells, pattern))


def last_bytes(cells: pa.Array) -> Any:
    """The last byte of each cell, or 0 if it is empty."""
    _, offsets, data = cells.buffers()
    bounds = np.frombuffer(offsets, np.int64)[cells.offset :][: len(cells) + 1]
    last = np.frombuffer(data or b"\0", np.uint8).take(bounds[1:] - 1, mode="clip")
    return last * (bounds[1:] > bounds[:-1])


def floats(cells: pa.Array, chosen: np.ndarray) -> Any:
    """The values of the chosen cells, in their places. The other places hold anything."""
    valid = np.packbits(np.append(np.zeros(cells.offset, bool), chosen), bitorder="little")
    buffers = [pa.py_buffer(valid), *cells.buffers()[1:]]
    values = pa.Array.from_buffers(TEXT, len(cells), buffers, offset=cells.offset).cast("double")
    return np.frombuffer(values.buffers()[1], float, len(cells))


def without_nulls(cells: pa.Array) -> pa.Array:
    """The parser's nulls as empty strings. Unlike `fill_null`, this copies nothing."""
    return pa.Array.from_buffers(TEXT, len(cells), [None, *cells.buffers()[1:]])
