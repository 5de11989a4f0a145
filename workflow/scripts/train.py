"""The jobs that train `auto`."""

import os
from typing import Any

import numpy as np
import pandas as pd

from rankgap.auto import network
from rankgap.core.files import atomic
from rankgap.core.streams import digest, stream
from rankgap.train.checks import probe, scores
from rankgap.train.examples import Examples, draw_examples
from rankgap.train.prior import Family

from .frames import write_frame


def draw(output: str, family: Family, seed: int, replicates: range) -> None:
    _save(output, draw_examples(family, seed, replicates).arrays())


def fit(output: str, drawn: list[str], sizes: dict[str, Any], seed: int, name: str) -> None:
    # One job has one core, and JAX reads this when it is first imported.
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
    from rankgap.train.fitting import Schedule, fit_network

    _save(output, fit_network(_examples(drawn), Schedule(**sizes), stream(seed, digest(name), 0)))


def collect(output: str, members: list[str], prior: str) -> None:
    """Half precision changes no answer that matters, and halves the file."""
    fitted = [_load(member) for member in members]
    layers = {name: np.array([own[name] for own in fitted], np.float16) for name in network.LAYERS}
    _save(output, layers | {"probe": probe(), "prior": np.array(prior)})


def tabulate(
    output: str, weights: str, everything: str, without: dict[str, str], fresh: dict[str, list[str]]
) -> None:
    """For each kind: the trained networks, and small ones that have and have not met it."""
    rows = []
    for kind, drawn in fresh.items():
        networks: dict[str, list[network.Weights]] = {
            "shipped": network.load(weights),
            "small": [_load(everything)],
            "small, without this kind": [_load(without[kind])],
        }
        examples = _examples(drawn)
        rows += [
            {"kind": kind, "network": name, "examples": len(examples.ranks)} | scores(own, examples)
            for name, own in networks.items()
        ]
    write_frame(output, pd.DataFrame(rows))


def _examples(files: list[str]) -> Examples:
    return Examples.joined(Examples(**_load(file)) for file in files)


def _load(file: str) -> dict[str, Any]:
    with np.load(file) as stored:
        return dict(stored)


def _save(output: str, arrays: dict[str, Any]) -> None:
    with atomic(output) as file:
        np.savez(file, **arrays)
