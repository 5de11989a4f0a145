"""Run one method on one chunk of a setting. -1 stands for no answer."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rankgap.core.files import atomic
from rankgap.core.spectrum import Spectrum
from rankgap.core.streams import stream
from rankgap.errors import CannotAnswer, InputError
from rankgap.methods.registry import find
from rankgap.simulate.setting import Setting
from scripts import own_estimators
from scripts.draw_matrices import observe
from scripts.studies import Run


def main(
    drawn: list[str],
    output: str,
    source: str,
    run: Run,
    estimators: list[str],
    setting: Setting,
    seed: int,
    replicates: range,
) -> None:
    for file in estimators:
        own_estimators.load(file)
    method = find(run.method)
    options = run.options_for(lambda: setting.noise.mean)

    def rank(spectrum: Spectrum, replicate: int) -> Any:
        # Replicates get their own seeds, or they would all share one Monte Carlo error.
        own_seed = int(stream(seed, "0", replicate).integers(2**32))
        if method.complete and setting.has_holes:
            return -1
        try:
            return method.select(spectrum, run.max_rank, own_seed, **options).rank
        except CannotAnswer:
            return -1

    spectra: Iterable[Spectrum]
    if source == "rows":
        observed = (observe(setting, seed, replicate) for replicate in replicates)
        spectra = (spectrum.correlation if run.scale else spectrum for spectrum in observed)
    else:
        stored = _read(drawn[0], source, setting, run.scale)
        spectra = (stored[index] for index in range(len(replicates)))
    together = source != "rows" and method.batched and not method.random
    ranks = np.asarray(rank(stored, 0) if together else -1)
    if np.array_equal(ranks, -1):  # one replicate without an answer must not cost the others theirs
        ranks = np.array([rank(*pair) for pair in zip(spectra, replicates, strict=True)])
    if ranks.shape != (len(replicates),):
        raise InputError(f"{method.name} must return one rank for each replicate")
    with atomic(output) as out:
        np.save(out, ranks.astype(np.int32))


def _read(file: str, source: str, setting: Setting, scale: bool) -> Spectrum:
    with np.load(file) as stored:
        if source != "matrices":
            return Spectrum(stored["values"], setting.n, setting.p)
        variances, correlation = stored["variances"], stored["correlation"]
        values, variances = (
            (correlation, np.ones_like(variances)) if scale else (stored["values"], variances)
        )
    return Spectrum(values, setting.n, setting.p, variances=variances, correlation=correlation)
