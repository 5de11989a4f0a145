"""Draw a chunk of data matrices, and keep their spectra and column variances. Rows are not kept."""

import numpy as np

from rankgap.core.files import atomic
from rankgap.simulate.setting import Setting
from rankgap.study.draws import Kept


def main(output: str, setting: Setting, seed: int, replicates: range, *, scale: bool) -> None:
    kept = Kept.of_rows(setting, seed, replicates, scale=scale)
    with atomic(output) as file:
        np.savez(file, **vars(kept))
