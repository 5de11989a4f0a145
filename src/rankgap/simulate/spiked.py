"""The rank paper's model: a random rotation of spikes and noise."""

from typing import Any

import numpy as np
from scipy.linalg.blas import dgemm

from rankgap.core.arrays import Array
from rankgap.core.checks import whole_number
from rankgap.errors import InputError
from rankgap.simulate.entries import entry_sampler
from rankgap.simulate.registry import generator
from rankgap.simulate.strengths import Strengths, haar
from rankgap.theory.laws import PAPER_LAWS, NoiseLaw


def _check(*, p: int, entries: str, blocks: int, literal: bool, **keys: Any) -> None:
    Strengths.among(keys).check()
    entry_sampler(str(entries))
    if whole_number("blocks", blocks, 1) > p:
        raise InputError(f"blocks = {blocks} must not exceed p = {p}")
    if not isinstance(literal, bool):
        raise InputError(f"literal is {literal!r}; give true or false")


@generator("spiked", check=_check)
def spiked(
    rng: np.random.Generator,
    *,
    n: int,
    p: int,
    r0: int,
    noise: NoiseLaw = PAPER_LAWS["H4"],
    lambda_r0: float | None = None,
    spikes: tuple[float, ...] = (),
    lambda_1: float | None = None,
    ratio: float | None = None,
    entries: str = "normal",
    blocks: int = 1,
    literal: bool = False,
) -> Array:
    """The paper's Steps 1-3: x = Sigma^(1/2) z, with the symmetric root of Gamma Lambda Gamma'."""
    top = Strengths(r0, lambda_r0, spikes, lambda_1, ratio).draw(rng)
    z = entry_sampler(entries)(rng, (n, p))
    if noise.white and not literal:
        # Over white noise the root differs from a multiple of I only on the spikes' own frame.
        frame, sigma = _rotation(p, blocks, r0, rng), np.sqrt(noise.top)
        added = z @ frame * (np.sqrt(top) - sigma)
        return dgemm(1.0, frame, added.T, sigma, z.T, overwrite_c=True).T
    root = np.sqrt(np.append(top, noise.sample(p - r0, rng)))
    gamma = _rotation(p, blocks, p, rng)
    # Normal entries keep their law under Gamma, which saves one product.
    return ((z if entries == "normal" else z @ gamma) * root) @ gamma.T


def _rotation(p: int, blocks: int, columns: int, rng: np.random.Generator) -> Array:
    """The first columns of the block-diagonal Gamma. The last block takes the remainder."""
    size, gamma = p // blocks, np.zeros((p, columns))
    for start in range(0, min(columns, size * blocks), size):
        stop = p if start == size * (blocks - 1) else start + size
        gamma[start:stop, start:stop] = haar(stop - start, min(stop, columns) - start, rng)
    return gamma
