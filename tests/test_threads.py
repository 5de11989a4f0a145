import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import rankgap
from rankgap.core.threads import in_order, kept_pool
from samples import factor_data


def blas_threads():
    return {
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    }


def test_results_are_taken_in_order_however_long_each_takes():
    naps, taken = np.random.default_rng(0).random(40) / 500, []
    with threadpool_limits(4):
        in_order(lambda k: time.sleep(naps[k]) or k * k, range(40), lambda *got: taken.append(got))
    assert taken == [(k, k * k) for k in range(40)]


@pytest.mark.parametrize("failing", [0, 1, 7])
def test_an_error_stops_the_pass_and_gives_the_threads_back(failing):
    started = []

    def task(k):
        started.append(k)
        time.sleep(0.002)
        return 1 / (k - failing)

    with threadpool_limits(2):
        before = blas_threads()
        with pytest.raises(ZeroDivisionError):
            in_order(task, range(5000), lambda *_: None)
        assert blas_threads() == before
    assert len(started) < 5000


def test_passes_within_passes_share_a_pool_and_leave_no_thread():
    def leaves(depth):
        time.sleep(0.001)
        found = []
        if depth:
            in_order(leaves, [depth - 1] * 8, lambda _, count: found.append(count))
        return sum(found) or 1

    before = threading.active_count()
    with threadpool_limits(4), kept_pool():
        assert leaves(3) == 8**3
    assert threading.active_count() <= before


@pytest.mark.parametrize("shape", [(60, 40_000), (40_000, 60)])
def test_the_number_of_threads_or_of_callers_changes_nothing(shape):
    x = factor_data(*shape, 3)
    with threadpool_limits(1):
        alone = rankgap.estimate(x)
    with threadpool_limits(3), ThreadPoolExecutor(2) as pool:
        before = blas_threads()
        results = [rankgap.estimate(x), *pool.map(rankgap.estimate, [x, x])]
        assert blas_threads() == before
    for result in results:
        assert result.ranks == alone.ranks
        np.testing.assert_allclose(result.eigenvalues, alone.eigenvalues, rtol=1e-12)
