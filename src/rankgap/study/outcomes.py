"""Running one method on a setting's replicates."""

import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from rankgap.core.streams import stream
from rankgap.methods.registry import Method, find
from rankgap.pipeline import Prepared, Request, answer, replicate_ranks
from rankgap.simulate.setting import Setting
from rankgap.study.design import Run
from rankgap.study.draws import Kept, observe
from rankgap.study.runs import TRUE_MEAN, is_ours

T = TypeVar("T")

OUTCOME = np.dtype(
    [
        ("rank", "i4"),
        ("low", "i4"),
        ("high", "i4"),
        ("probability", "f8"),
        ("seconds", "f8"),
        ("call", "i4"),
    ]
)
"""One replicate: the rank, or -1 for no answer; the plausible range and the rank's probability, or
-1 and NaN if the method states none; and the time taken. Replicates that were timed together share
a `call`, the number of the first of them."""

QUICK = 0.02  # seconds, below which a batch is timed again in parts
PARTS = 5
DISTURBED = 1.5  # times the quickest part, from which a part is timed again


def run_method(
    run: Run, setting: Setting, seed: int, replicates: range, source: str, kept: Kept | None
) -> np.ndarray:
    """An `OUTCOME` for each replicate. `source` is as `source_of` gives it."""
    method, request = find(run.method), _request(run, setting)
    outcomes = np.zeros(len(replicates), OUTCOME)
    outcomes[:] = -1, -1, -1, np.nan, 0, 0
    outcomes["call"] = replicates
    each: Iterable[Prepared]
    if kept is None:
        each = (observe(setting, seed, replicate, request) for replicate in replicates)
    else:
        kept = Kept(kept.values, kept.shapes) if source == "eigenvalues" else kept
        if method.batched and not (method.random or method.complete) and kept.alike:
            _run_batch(method, kept.settled(request, method, 0), kept, outcomes)
            return outcomes
        each = map(kept.prepared, range(len(replicates)))
    for outcome, replicate, prepared in zip(outcomes, replicates, each, strict=True):
        own = kept.settled(request, method, replicate - replicates.start) if kept else request
        if method.random:  # one seed for all would give them all the same Monte Carlo error
            own = replace(own, seed=int(stream(seed, "0", replicate).integers(2**32)))
        answers, outcome["seconds"] = _timed(method, partial(answer, prepared, own))
        if (selection := answers[method.name].selection) is not None:
            outcome["rank"] = rank = int(selection.rank)
            if hasattr(selection, "plausible") and hasattr(selection, "probabilities"):
                outcome["low"], outcome["high"] = selection.plausible
                outcome["probability"] = selection.probabilities[rank]
    return outcomes


def _request(run: Run, setting: Setting) -> Request:
    def true_mean() -> float:  # the built-in models without a law have unit noise
        return setting.noise.mean if "noise" in setting.arguments else 1.0

    options = {k: true_mean() if v == TRUE_MEAN else v for k, v in run.options.items()}
    return Request(
        methods=[run.method],
        max_rank=run.max_rank,
        scale=run.scale,
        options={run.method: options},
        **run.treatment,  # type: ignore[arg-type]
    )


def _run_batch(method: Method, request: Request, kept: Kept, outcomes: np.ndarray) -> None:
    def run(part: slice) -> tuple[dict[str, np.ndarray], float]:
        seeds = [0] * len(outcomes[part])
        return _timed(method, partial(replicate_ranks, kept.spectrum(part), request, seeds))

    ranks, seconds = run(slice(None))
    outcomes["rank"] = ranks[method.name]
    timings = [(slice(None), seconds)]
    # One timing has no standard error, and one so short is at the scheduler's mercy.
    if seconds < QUICK and len(outcomes) > PARTS:
        size = -(-len(outcomes) // PARTS)
        parts = [slice(start, start + size) for start in range(0, len(outcomes), size)]
        first = [run(part)[1] for part in parts]
        timings = [
            (part, own if own < DISTURBED * min(first[:-1]) else min(own, run(part)[1]))
            for part, own in zip(parts, first, strict=True)
        ]
    for part, seconds in timings:
        own = outcomes[part]
        own["seconds"], own["call"] = seconds / len(own), own["call"][0]


def _timed(method: Method, call: Callable[[], T]) -> tuple[T, float]:
    """The result and its wall time, which counts any program that the method starts."""
    modules, start = len(sys.modules), time.perf_counter()
    result = call()
    if len(sys.modules) > modules and is_ours(method.function):  # that timed a lazy import
        start = time.perf_counter()
        call()
    return result, time.perf_counter() - start
