"""Telling when the columns' own units are the right ones to count in."""

import numpy as np

from rankgap.auto.edge_test import heights
from rankgap.auto.equalise import beyond_chance
from rankgap.core.arrays import Array
from rankgap.core.spectrum import MatrixSpectrum


def in_shared_units(equalised: MatrixSpectrum, noise: Array) -> MatrixSpectrum | None:
    """The data back in their own units, if those reveal factors that sit on a few columns.

    Equalising takes such factors for noisy columns. The units are trusted when the noise is white
    in them, and each column that stands out shares its components with another column. One that
    is merely in other units has a component to itself.
    """
    excess = beyond_chance(noise, equalised.n // 2)
    large = np.flatnonzero(excess > 1)
    if not len(large) or np.mean(excess != 1) > 0.25:
        return None
    shared = equalised.divided(np.median(noise) / noise)
    if shared.nonzero < equalised.nonzero:
        return None
    test = heights(shared)
    if not 0 < test.rank < len(test.white) or not test.white[test.rank]:
        return None
    components = shared.components(test.rank)
    for column in large:
        overlap = np.delete(components @ components[column], column) ** 2
        if overlap.max() <= (2 * np.log(shared.p) + 5) * overlap.mean():  # as chance would have it
            return None
    return shared
