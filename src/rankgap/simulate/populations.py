"""Drawing the rows of a setting."""

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.streams import stream
from rankgap.errors import InputError
from rankgap.simulate.flaws import with_flaws
from rankgap.simulate.setting import BUILT_IN, Setting


def draw_rows(setting: Setting, seed: int, replicate: int) -> Array:
    """One n x p data set, with NaN in its missing cells."""
    rng = stream(seed, setting.key, replicate)
    for _ in range(100):
        data = setting.generator(rng, **setting.arguments)
        if setting.flaws:
            data = with_flaws(data, rng, **setting.flaws)
        # Discrete or holed data can hold a constant column, which would change p.
        redrawn = setting.model in BUILT_IN and not setting.plain
        if not redrawn or np.all(np.fmax.reduce(data) > np.fmin.reduce(data)):
            return data
    raise InputError("this setting keeps drawing constant columns; raise n or mean_count")
