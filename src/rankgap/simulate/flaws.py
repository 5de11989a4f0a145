"""Flaws that the rows of any model can take."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from rankgap.core.arrays import Array
from rankgap.errors import InputError
from rankgap.simulate.arguments import check_pair, check_range


def with_flaws(
    data: Array,
    rng: np.random.Generator,
    *,
    units: float = 0.0,
    row_tails: float | None = None,
    wild_cells: tuple[float, ...] = (),
    missing: float = 0.0,
    ragged: float = 0.0,
) -> Array:
    """A copy of the rows, flawed as `config/README.md` describes."""
    (n, p), data = data.shape, data.copy(order="K")
    if row_tails:
        data /= np.sqrt(rng.chisquare(row_tails, (n, 1)) / row_tails)
    if wild_cells:
        share, size = wild_cells
        signs = rng.choice([-1, 0, 1], (n, p), p=[share / 2, 1 - share, share / 2])
        data += signs * size * np.nanstd(data, axis=0)
    if units:
        data *= 10 ** rng.uniform(0, units, p)
    if missing:
        data[rng.random((n, p)) < missing] = np.nan
    if ragged:
        late_start = rng.integers(0, n // 2 + 1, p) * (rng.random(p) < ragged)
        data[np.arange(n)[:, None] < late_start] = np.nan
    return data


FLAWS = dict(list(inspect.signature(with_flaws).parameters.items())[2:])


def check_flaws(flaws: Mapping[str, Any]) -> None:
    for name, value in flaws.items():
        share = name in ("missing", "ragged")
        strict = name in ("row_tails", "wild_cells")
        check_range(name, value, 0, 1 if share else np.inf, strict=strict)
    if "wild_cells" in flaws:
        check_pair("wild_cells", flaws["wild_cells"])
        if flaws["wild_cells"][0] >= 1:
            raise InputError("wild_cells is [share, size], and the share must be below 1")
