"""Run one method on one chunk of a setting."""

import numpy as np

from rankgap.core.files import atomic
from rankgap.simulate.setting import Setting
from rankgap.study.design import Run
from rankgap.study.draws import Kept
from rankgap.study.outcomes import run_method


def main(
    drawn: list[str],
    output: str,
    source: str,
    run: Run,
    setting: Setting,
    seed: int,
    replicates: range,
) -> None:
    kept = None
    if drawn:
        with np.load(drawn[0]) as stored:
            spectra = source == "spectra"
            kept = Kept.of_spectra(stored["values"], setting) if spectra else Kept(**stored)
    outcomes = run_method(run, setting, seed, replicates, source, kept)
    with atomic(output) as file:
        np.save(file, outcomes)
