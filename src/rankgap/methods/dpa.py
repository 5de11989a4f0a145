"""Deterministic parallel analysis."""

from functools import partial

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.methods.registry import method
from rankgap.theory.edge import critical_spike, psi

dpa_method = partial(
    method,
    needs=Needs.VARIANCES,
    assumes="uncorrelated noise; no dominant factor",
    white_noise=True,
    even_factors=True,
    searches=False,
    batched=True,
)


def _above_edge(spectrum: Spectrum, max_rank: int, variances: Array) -> Selection:
    law = variances, 1 / variances.shape[-1]
    edge = psi(critical_spike(spectrum.c, *law), spectrum.c, *law)
    return Selection.leading_run(spectrum.leading(max_rank), edge[..., None])


@dpa_method("dpa", good_for="parallel analysis without random draws", default=True)
def dpa(spectrum: Spectrum, max_rank: int) -> Selection:
    """Eigenvalues above the edge that the column variances alone give (Dobriban and Owen, 2019)."""
    return _above_edge(spectrum, max_rank, spectrum.variances)


@dpa_method("dpa_thinned", good_for="reproducing the rank paper's DPA column")
def dpa_thinned(spectrum: Spectrum, max_rank: int) -> Selection:
    """DPA after thinning more than 100 variances to their quantiles at k / 101."""
    variances = spectrum.variances
    if spectrum.p > 100:
        variances = np.quantile(variances, np.arange(1, 101) / 101, axis=-1, method="hazen").T
    return _above_edge(spectrum, max_rank, variances)
