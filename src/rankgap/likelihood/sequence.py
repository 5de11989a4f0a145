"""Testing k = 0, 1, ... until a model fits.

With many columns a fit takes seconds once the clear factors are used up, and correlated noise can
need hundreds more. There the search strides, and stops at the bound that other methods have.
"""

import math

import numpy as np

from rankgap.core.checks import check_share, whole_number
from rankgap.core.spectrum import Spectrum
from rankgap.factor.maximum_likelihood import max_factors
from rankgap.likelihood.laws import LEVEL, NullLaw
from rankgap.likelihood.ratio import Tester
from rankgap.likelihood.results import LRTResult, SequentialResult

MANY_COLUMNS = 150
CLEAR_GAP = 1.3  # an eigenvalue over the next
FEWEST_STEPS, SPARE_STEPS = 5, 2


def sequential_test(
    spectrum: Spectrum,
    *,
    max_rank: int | None = None,
    level: float = LEVEL,
    calibration: str = "saddlepoint",
    seed: int = 0,
    restarts: int | None = None,
    assume_normal: bool = False,
) -> SequentialResult:
    """Test k = 0, 1, ... until one is not rejected at `level`, or until `max_rank`.

    The other options are those of `likelihood_ratio_test`. Its default restarts go only to the
    last rejection, on which the answer rests.
    """
    check_share("level", level)
    tester = Tester(spectrum, calibration, seed, restarts, assume_normal)
    last = admissible = max(max_factors(spectrum.p), 0)
    clear, usual = admissible, math.isqrt(4 * spectrum.p)
    if spectrum.p > MANY_COLUMNS:
        values = spectrum.correlation.values[: spectrum.p // 3]
        clear = int(np.flatnonzero(values[:-1] > CLEAR_GAP * values[1:]).max(initial=-1)) + 1
        last = min(max(usual, clear + SPARE_STEPS), admissible)
    if max_rank is not None:
        last = min(whole_number("max_rank", max_rank, 0), admissible)

    tests: dict[int, LRTResult] = {}

    def rejects(k: int) -> bool:
        tests[k] = tests.get(k) or tester.factors(k)
        return tests[k].pvalue < level

    rejected, k = -1, 0
    while k <= last and rejects(k):
        if k < max(FEWEST_STEPS, clear + SPARE_STEPS):
            far = spectrum.p > MANY_COLUMNS and clear > usual and k >= FEWEST_STEPS
            stride = max(clear - k, 1) if far else 1
        else:
            stride = _stride(tests[rejected], tests[k], level)
        rejected, k = k, max(min(k + stride, last), k + 1)
    probe = k - 1  # a stride seldom passes the answer, and then not by much
    while probe > rejected:
        rejected, k = (probe, k) if rejects(probe) else (rejected, probe)
        probe = (rejected + k) // 2
    while k and rejects(k - 1):
        if _is_hopeless(tests[k - 1], level) and spectrum.p > MANY_COLUMNS:
            break
        tests[k - 1] = tester.confirmed(tests[k - 1], level)
        if rejects(k - 1):
            break
        k -= 1
        while k and not rejects(k - 1):
            k -= 1

    done = tuple(tests[j] for j in sorted(tests) if j <= k)
    if done[-1].withheld:
        return SequentialResult(done, "withheld", level)
    if done[-1].pvalue >= level:
        return SequentialResult(done, "chosen", level)
    return SequentialResult(done, "none_fits" if last == admissible else "at_bound", level)


def _critical(test: LRTResult, level: float) -> float:
    return NullLaw(test.n, test.p, test.k or 0).critical(test.calibration, level)


def _stride(before: LRTResult, now: LRTResult, level: float) -> int:
    """The factors that are still needed at the latest gain from each; later ones gain less."""
    excess = [test.statistic - _critical(test, level) for test in (before, now)]
    gain = (excess[0] - excess[1]) / ((now.k or 0) - (before.k or 0))
    return int(excess[1] / gain) if gain > 0 else 1


def _is_hopeless(test: LRTResult, level: float) -> bool:
    """Whether the misfit is far more than restarts have to gain among so many columns."""
    return test.statistic > 2 * _critical(test, level)
