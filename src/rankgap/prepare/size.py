"""Which data are large: those whose leading components cost far less than their Gram matrix."""

import numpy as np

from rankgap.core.rows import Rows, evenly
from rankgap.io.limits import decomposition_obstacle

# The shorter side, and the multiplications in a Gram matrix, from which data are large.
LARGE_IF_SPARSE = (600, 5e9)
LARGE_IF_DENSE = (2000, 2e10)
MOSTLY_ZERO = 0.3  # the share of cells that are not


def is_large(rows: Rows) -> bool:
    """For cells that are not yet centred."""
    return _reaches(rows, *LARGE_IF_DENSE) or (may_be_large(rows) and is_sparse(rows))


def may_be_large(rows: Rows) -> bool:
    """Whether sparse data of this shape would be."""
    return _reaches(rows, *LARGE_IF_SPARSE)


def is_sparse(rows: Rows) -> bool:
    """Whether the cells are stored so, or a sample of them is mostly zero."""
    if rows.compressed:
        return True
    return bool(np.mean(rows[evenly(rows.n, 16), evenly(rows.p, 2000)] != 0) < MOSTLY_ZERO)


def _reaches(rows: Rows, side: int, work: float) -> bool:
    m = min(rows.shape)
    return (m >= side and rows.n * rows.p * m >= work) or bool(decomposition_obstacle(*rows.shape))
