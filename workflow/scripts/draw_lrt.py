"""Draw a chunk of one cell's likelihood ratio statistics."""

import numpy as np

from rankgap.core.files import atomic
from rankgap.study.lrt_draws import Cell, simulate_cell


def main(output: str, cell: Cell, seed: int, replicates: range) -> None:
    statistics = simulate_cell(cell, replicates, seed)
    with atomic(output) as file:
        np.save(file, statistics)
