"""The network that turns features into log probabilities of the ranks.

It slides along the candidate ranks, so it takes any number of them. Training runs the same code
with JAX's NumPy.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rankgap.core.arrays import Array

Weights = Mapping[str, Any]
SHIPPED = Path(__file__).with_name("weights.npz")
LAYERS = ("first", "mix", "last")


def log_probabilities(weights: Weights, features: Any, xp: Any = np) -> Any:
    """One network's answer, of shape (..., candidates), to features of one more dimension.

    Rows whose last feature is 0 are padding. A rank's score has a term for the first component
    that it leaves out, and one for each that it counts.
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
    found = [np.exp(log_probabilities(weights, features).astype(float)) for weights in members]
    return np.sum(found, axis=0) / np.sum(found, axis=(0, -1))[..., None]


@cache
def load(path: str | Path = SHIPPED) -> list[Weights]:
    """The networks in a file of plain arrays, whose first axis runs over them."""
    with np.load(path, allow_pickle=False) as stored:
        stacked = {name: stored[name].astype(np.float32) for name in LAYERS}
    return [dict(zip(LAYERS, own, strict=True)) for own in zip(*stacked.values(), strict=True)]
