"""Draw a chunk of Gaussian spectra: first the noise, then each setting's spikes upon it."""

import numpy as np

from rankgap.core.files import atomic
from rankgap.simulate.setting import Setting
from rankgap.simulate.spectra import draw_noise, draw_spectra


def noise(output: str, setting: Setting, seed: int, replicates: range) -> None:
    drawn = [draw_noise(setting, seed, replicate) for replicate in replicates]
    with atomic(output) as file:
        np.save(file, drawn)


def spikes(noise_file: str, output: str, setting: Setting, seed: int, replicates: range) -> None:
    values = draw_spectra(setting, np.load(noise_file), seed, replicates)
    with atomic(output) as file:
        np.savez(file, values=values)
