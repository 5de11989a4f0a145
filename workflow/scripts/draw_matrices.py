"""Draw a chunk of data matrices, and keep their spectra and column variances. Rows are not kept."""

import numpy as np

from rankgap.core.files import atomic
from rankgap.core.spectrum import RowsSpectrum, Spectrum
from rankgap.pipeline import prepare
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting


def observe(setting: Setting, seed: int, replicate: int) -> Spectrum:
    """One replicate, as estimators see it."""
    data = draw_rows(setting, seed, replicate)
    if not setting.has_holes:
        return RowsSpectrum.of(data)
    return prepare(data).spectrum


def main(output: str, setting: Setting, seed: int, replicates: range) -> None:
    spectra = (observe(setting, seed, replicate) for replicate in replicates)
    kept = ((s.values, s.variances, s.correlation.values) for s in spectra)
    values, variances, correlation = zip(*kept, strict=True)
    with atomic(output) as file:
        np.savez(file, values=values, variances=variances, correlation=correlation)
