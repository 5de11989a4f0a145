"""What the likelihood-ratio paper's tables and figures are made from."""

from dataclasses import dataclass

import numpy as np

from rankgap.study.lrt_draws import Cell


@dataclass(frozen=True)
class Point:
    """One cell of a table, and the files that hold its statistics."""

    epsilon: float | None
    cell: Cell
    files: list[str]

    def load(self) -> np.ndarray:
        return np.concatenate([np.load(file) for file in self.files])
