"""The network that turns features into log probabilities of the ranks.

It slides along the candidate ranks, so it takes any number of them. Training runs the same code
with JAX's NumPy.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from rankgap.auto.features import WIDTH
from rankgap.core.arrays import Array
from rankgap.errors import InputError

Weights = Mapping[str, Any]
SHIPPED = Path(__file__).with_name("weights.npz")
LAYERS = ("first", "mix", "last")
LENGTHS = (12, 24, 48, 128)  # tables are padded to one of these, so that few shapes are compiled


def log_probabilities(weights: Weights, features: Any, xp: Any = np) -> Any:
    """One network's answer, of shape (..., candidates), to features of one more dimension.

    Rows whose last feature is 0 are padding: they get no probability, but the others see them.
    A rank's score has a term for the first component that it leaves out, and one for each that it
    counts.
    """
    present = features[..., -1:]
    hidden = xp.maximum(features @ weights["first"], 0)
    order = xp.arange(features.shape[-2])
    later = (order > order[:, None]).astype(features.dtype)
    for mix in weights["mix"]:
        part, edge = hidden.shape[-1] // 4, xp.zeros_like(hidden[..., :1, :])
        context = [
            hidden,
            xp.concatenate([edge, hidden[..., :-1, :]], axis=-2),
            xp.concatenate([hidden[..., 1:, :], edge], axis=-2),
            xp.log1p(later @ hidden[..., : 2 * part]) / 2,
            xp.log1p(later.T @ hidden[..., 2 * part : 3 * part]) / 2,
            hidden[..., :1, 3 * part :] * present,
            present,
        ]
        hidden = hidden + xp.maximum(xp.concatenate(context, axis=-1) @ mix, 0)
    terms = hidden @ weights["last"]
    score = terms[..., 0] + terms[..., 1] @ later
    score = xp.where(present[..., 0] > 0, score, -1e9)
    score = score - score.max(axis=-1, keepdims=True)
    return score - xp.log(xp.exp(score).sum(axis=-1, keepdims=True))


def probabilities(members: list[Weights], features: Array) -> Array:
    """The mean answer of networks that were trained apart, which differ most on strange data."""
    count = len(features)
    length = next((length for length in LENGTHS if length >= count), count)
    padded = np.pad(features, ((0, length - count), (0, 0)))  # as in training
    found = np.exp([log_probabilities(weights, padded)[:count] for weights in members], dtype=float)
    return found.sum(axis=0) / found.sum()


def load(path: str | Path = SHIPPED) -> list[Weights]:
    """The networks in a file of plain arrays. A user's own may be trained again, so is not kept."""
    return _shipped() if path == SHIPPED else _read(path)


@cache
def _shipped() -> list[Weights]:
    return _read(SHIPPED)


def _read(path: str | Path) -> list[Weights]:
    remedy = "give a file that this version's `snakemake train` wrote."
    try:
        with np.load(Path(path), allow_pickle=False) as stored:
            stacked = {name: stored[name].astype(np.float32) for name in LAYERS}
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile):
        raise InputError(f"There are no weights in {str(path)!r}; {remedy}") from None
    if stacked["first"].shape[1:2] != (WIDTH,):
        raise InputError(f"The weights in {str(path)!r} are for other features; {remedy}")
    return [dict(zip(LAYERS, own, strict=True)) for own in zip(*stacked.values(), strict=True)]
