"""Rules from psychometrics for the number of common factors in a correlation matrix."""

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.blas import dger

from rankgap.core.selection import TIE, Selection
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.errors import CannotAnswer
from rankgap.methods.registry import method

MAP_DEFAULT_COLUMNS = 150  # MAP needs eigenvectors, which are cheap only for a small matrix


@method(
    "ekc",
    needs=Needs.CORRELATION,
    question="common",
    spare=0,
    searches=False,
    batched=True,
    default=True,
    assumes="uncorrelated noise; more observations than variables",
    good_for="questionnaires and test batteries with few variables",
)
def empirical_kaiser(spectrum: Spectrum, max_rank: int) -> Selection:
    """Leading run above the empirical Kaiser criterion (Braeken and van Assen, 2017).

    The j-th correlation eigenvalue must exceed both 1 and (1 + sqrt(p / n))^2 times the mean of
    l_j, ..., l_p.
    """
    if spectrum.p >= spectrum.n:
        # With many columns the reference falls faster than noise does, and the run may not end.
        raise CannotAnswer("needs more observations than variables")
    correlation = spectrum.correlation
    remaining = correlation.tails(max_rank - 1) / (spectrum.p - np.arange(max_rank))
    reference = np.maximum((1 + np.sqrt(spectrum.c)) ** 2 * remaining, 1)
    return Selection.leading_run(correlation.leading(max_rank), reference)


@method(
    "map",
    needs=Needs.COVARIANCE,
    question="common",
    default=lambda n, p: p <= MAP_DEFAULT_COLUMNS,
    assumes="several variables with high loadings on each factor",
    good_for="questionnaires; it errs towards too few factors",
)
def minimum_average_partial(spectrum: Spectrum, max_rank: int) -> Selection:
    """Rank that leaves the smallest mean squared partial correlation (Velicer, 1976).

    The partial correlations at rank k are those of R less its first k principal components.
    Rank 0 is a candidate. A rank that splits a tie, or explains a variable wholly, is not.
    """
    p = spectrum.p
    residual = np.array(spectrum.correlation.covariance, order="F")
    values, vectors = eigh(residual, driver="evd", check_finite=False)
    values, vectors = values[::-1], vectors[:, ::-1]
    curve = np.full(max_rank + 1, np.inf)
    for k in range(max_rank + 1):
        variances = residual.diagonal()
        if variances.min() < TIE:
            break
        if k == 0 or values[k] < values[k - 1] * (1 - TIE):
            squares = np.einsum("ij,ij,i->j", residual, residual, 1 / variances) / variances
            curve[k] = (squares.sum() - p) / (p * (p - 1))
        residual = dger(-values[k], vectors[:, k], vectors[:, k], a=residual, overwrite_a=True)
    return Selection.argmin(curve)
