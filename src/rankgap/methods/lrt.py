"""The sequential likelihood ratio test as an estimator of the number of factors."""

import numpy as np

from rankgap.core.selection import Selection
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.errors import CannotAnswer
from rankgap.likelihood.laws import LEVEL
from rankgap.likelihood.ratio import Untestable
from rankgap.likelihood.sequence import sequential_test
from rankgap.methods.registry import method


@method(
    "lrt",
    needs=Needs.COVARIANCE,
    prefers=Needs.ROWS,
    question="common",
    complete=True,
    assumes="n > p; independent, nearly Gaussian rows; uncorrelated errors",
    good_for="a test with a stated error rate, even when p is close to n",
)
def sequential_likelihood_ratio(
    spectrum: Spectrum,
    max_rank: int,
    *,
    level: float = LEVEL,
    calibration: str = "saddlepoint",
    restarts: int | None = None,
    assume_normal: bool = False,
    seed: int = 0,
) -> Selection:
    """First number of factors that the likelihood ratio test accepts (He, Wang and Xu, 2021).

    The curve holds the p-values for 0, 1, ... factors, and the threshold is the level. A k that
    a long search passed over has NaN.
    """
    try:
        result = sequential_test(
            spectrum,
            max_rank=max_rank,
            level=level,
            calibration=calibration,
            seed=seed,
            restarts=restarts,
            assume_normal=assume_normal,
        )
    except Untestable as error:
        raise CannotAnswer(str(error)) from None
    if result.outcome in ("none_fits", "withheld"):
        raise CannotAnswer(result.reason)
    pvalues = np.full((result.tests[-1].k or 0) + 1, np.nan)
    pvalues[[test.k or 0 for test in result.tests]] = [test.pvalue for test in result.tests]
    return Selection(
        np.asarray(len(pvalues) - 1),
        pvalues,
        threshold=np.full_like(pvalues, level),
        notes=result.notes,
    )
