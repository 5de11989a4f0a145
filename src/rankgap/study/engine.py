"""Running a whole design in this process. The workflow takes the same steps as separate jobs."""

from functools import lru_cache

import numpy as np
from threadpoolctl import threadpool_limits

from rankgap.simulate.spectra import draw_noise, draw_spectra
from rankgap.study.design import Design
from rankgap.study.draws import Kept, source_of
from rankgap.study.outcomes import run_method

NUMBERS_KEPT = 10**7  # of one setting's eigenvalues at a time, which bounds the memory


def run_design(design: Design, seed: int) -> list[np.ndarray]:
    """The outcomes of each of the design's cells."""
    noises: dict[tuple[str, range], list[np.ndarray]] = {}

    @lru_cache(maxsize=4)
    def draw(number: int, source: str, replicates: range) -> Kept | None:
        setting = design.cases[number - 1].setting
        if source == "rows":
            return None
        if source != "spectra":
            return Kept.of_rows(setting, seed, replicates, scale=source == "scaled")
        if (key := (setting.noise_key, replicates)) not in noises:
            noises.clear()
            noises[key] = [draw_noise(setting, seed, replicate) for replicate in replicates]
        return Kept.of_spectra(draw_spectra(setting, noises[key], seed, replicates), setting)

    outcomes: list[np.ndarray] = []
    with threadpool_limits(1):  # as in the workflow: threads can change a last digit
        for case in design.cases:
            setting = case.setting
            size = max(1, NUMBERS_KEPT // (setting.n + 2 * setting.p))
            parts: list[list[np.ndarray]] = [[] for _ in design.runs]
            for start in range(0, max(count for _, count in design.runs), size):
                for own, (run, count) in zip(parts, design.runs, strict=True):
                    if replicates := range(start, min(start + size, count)):
                        source = source_of(design.draws, setting, run)
                        kept = draw(case.number, source, replicates)
                        own.append(run_method(run, setting, seed, replicates, source, kept))
            outcomes += map(np.concatenate, parts)
    return outcomes
