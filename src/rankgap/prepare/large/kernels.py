"""Compiled loops over the stored entries of a sparse matrix, in compressed rows.

They multiply by 16 single-precision vectors at once, which fill one line of the processor's cache.
That costs about what SciPy takes for two vectors.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from rankgap.core.arrays import Array, IntArray
from rankgap.core.compiled import compiled

LANES = 16


def panel(rows: int) -> Array:
    """Zeros of shape (rows, LANES), each row on one line of the cache."""
    room = np.zeros((rows + 1) * LANES, np.float32)
    start = -room.ctypes.data // room.itemsize % LANES
    return room[start : start + rows * LANES].reshape(rows, LANES)


def _emit_add(_: Any, target: Any, i: Any, factor: Any, source: Any, j: Any) -> Any:
    """target[i] += factor * source[j], for panels. Numba leaves so short a loop unvectorised."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        row, whole = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)

        def address(k: int) -> Any:
            start = context.make_array(signature.args[k])(context, builder, given[k]).data
            return builder.gep(builder.bitcast(start, row.as_pointer()), [given[k + 1]])

        first = builder.insert_element(row(None), given[2], whole(0))
        factors = builder.shuffle_vector(first, first, ir.VectorType(whole, LANES)(None))
        term = builder.fmul(factors, builder.load(address(3), align=4))
        builder.store(builder.fadd(builder.load(address(0), align=4), term), address(0), align=4)

    return numba.void(target, numba.intp, numba.float32, source, numba.intp), emit


_add: Any = intrinsic(_emit_add)


@compiled(nogil=True)
def product(data: Array, indices: IntArray, starts: IntArray, right: Array, out: Array) -> None:
    """Add X times the panel `right` to the panel `out`."""
    for i in range(len(starts) - 1):
        for entry in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            _add(out, i, data[entry], right, indices[entry])


@compiled(nogil=True)
def transposed_product(
    data: Array, indices: IntArray, starts: IntArray, right: Array, out: Array
) -> None:
    """Add X' times the panel `right` to the panel `out`."""
    for i in range(len(starts) - 1):
        for entry in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            _add(out, indices[entry], data[entry], right, i)


@compiled(nogil=True, fastmath=True)
def row_squares(data: Array, indices: IntArray, starts: IntArray, weights: Array) -> Array:
    """Each row's sum of squares, with a weight for each column."""
    sums = np.zeros(len(starts) - 1)
    for i in range(len(sums)):
        total = 0.0
        for entry in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            total += np.float64(data[entry]) ** 2 * weights[np.uint64(indices[entry])]
        sums[i] = total
    return sums


@compiled(nogil=True)
def column_squares(
    data: Array, indices: IntArray, starts: IntArray, weights: Array, p: int
) -> Array:
    """Each column's sum of squares, with a weight for each row."""
    sums = np.zeros(p)
    for i in range(len(starts) - 1):
        weight = weights[i]
        for entry in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            sums[np.uint64(indices[entry])] += np.float64(data[entry]) ** 2 * weight
    return sums
