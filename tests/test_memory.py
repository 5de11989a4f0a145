"""A call's copies of the data go when its result does, without the garbage collector."""

import gc
import tracemalloc

import numpy as np
import pytest

import rankgap
from samples import factor_data

TALL = factor_data(4000, 60, 3)
CHANCE = np.random.default_rng(0).random(TALL.shape)
CALLS = {
    "tall": lambda: rankgap.estimate(TALL),
    "very wide": lambda: rankgap.estimate(factor_data(60, 20_000, 3)),
    "rank read later": lambda: rankgap.estimate(TALL, methods="ic2").rank,
    "holes": lambda: rankgap.estimate(np.where(CHANCE < 0.05, np.nan, TALL)),
    "counts": lambda: rankgap.estimate(np.floor(-3 * np.log(CHANCE))),
    "covariates": lambda: rankgap.estimate(TALL, covariates=CHANCE[:, :2]),
    "fit": lambda: rankgap.fit(TALL),
    "lrt": lambda: rankgap.lrt(TALL),
    "AutoPCA": lambda: rankgap.AutoPCA().fit(TALL),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_no_copy_of_the_data_outlives_the_result(call):
    call()  # which fills the caches
    gc.disable()
    tracemalloc.start()
    try:
        call()
        left = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
        gc.enable()
    assert left < TALL.nbytes / 10
