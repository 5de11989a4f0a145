"""Fitting one network to the examples, by log loss. This needs the `train` extra."""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from rankgap.auto.features import SHAPES
from rankgap.auto.network import LENGTHS, Weights, log_probabilities
from rankgap.core.arrays import Array, IntArray
from rankgap.errors import InputError
from rankgap.train.examples import Examples

BATCH = 128
PEAK_RATE, DECAY = 3e-3, 0.05


@dataclass(frozen=True)
class Schedule:
    """A network's size, how many times it sees each example, and how much `_blur` adds."""

    width: int
    depth: int
    epochs: int
    blur: float


def fit_network(
    examples: Examples, schedule: Schedule, rng: np.random.Generator
) -> dict[str, Array]:
    batches = [batch for _ in range(schedule.epochs) for batch in _batches(examples.lengths, rng)]
    if not batches:
        raise InputError(f"training needs at least {BATCH} examples of a size; raise data_sets")
    rate = optax.warmup_cosine_decay_schedule(0, PEAK_RATE, len(batches) // 20, len(batches))
    optimiser = optax.chain(
        optax.clip_by_global_norm(1.0), optax.adamw(rate, b2=0.99, weight_decay=DECAY)
    )

    def loss(weights: Weights, features: Any, targets: Any) -> Any:
        found = log_probabilities(weights, features, jnp)
        return -(found * targets).sum() / BATCH

    @jax.jit
    def step(weights: Any, state: Any, features: Any, targets: Any) -> tuple[Any, Any]:
        updates, state = optimiser.update(
            jax.grad(loss)(weights, features, targets), state, weights
        )
        return optax.apply_updates(weights, updates), state

    weights = _initial(examples.features.shape[1], schedule, rng)
    state = optimiser.init(weights)
    for length, chosen in batches:
        features, targets = examples.padded(chosen, length)
        _blur(features[..., SHAPES], schedule.blur, rng)
        weights, state = step(weights, state, features, targets)
    return {name: np.asarray(layer) for name, layer in weights.items()}


def _blur(shapes: Array, size: float, rng: np.random.Generator) -> None:
    """Add noise to the features of shape, whose fine detail would only identify the generator."""
    common = rng.standard_normal(shapes[:, :1].shape, np.float32)
    own = rng.random(shapes.shape, np.float32) * 2 - 1
    shapes += size * (common + own) * (shapes != 0)


def _batches(lengths: IntArray, rng: np.random.Generator) -> list[tuple[int, IntArray]]:
    """One pass over the examples, in batches of one padded length."""
    size, batches = np.searchsorted(LENGTHS, lengths), []
    for index, length in enumerate(LENGTHS):
        order = rng.permutation(np.flatnonzero(size == index))
        whole = order[: len(order) // BATCH * BATCH]
        batches += [(length, chosen) for chosen in whole.reshape(-1, BATCH)]
    return [batches[index] for index in rng.permutation(len(batches))]


def _initial(features: int, schedule: Schedule, rng: np.random.Generator) -> dict[str, Array]:
    shapes = {
        "first": (features, schedule.width),
        "mix": (schedule.depth, 4 * schedule.width + 1, schedule.width),
        "last": (schedule.width, 2),
    }
    gains = {"first": 1.0, "mix": 0.5, "last": 0.1}
    return {
        name: rng.normal(0, gains[name] / np.sqrt(shape[-2]), shape).astype(np.float32)
        for name, shape in shapes.items()
    }
